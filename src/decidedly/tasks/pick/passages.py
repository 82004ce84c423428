"""Picks each field's value from a text of any length, whose passages are read side by side."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from decidedly.lockstep import together
from decidedly.names import Scalar
from decidedly.protocol.drafts import Form
from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.fields import Picked, PickField
from decidedly.tasks.pick.form_filler import FormFiller
from decidedly.tasks.pick.questions import FieldQuestions
from decidedly.tasks.pick.spans import Span, passages
from decidedly.tasks.rivals import rivals
from decidedly.tasks.task import Task

_TYPESET_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_CONTEXT_CHARS = 150


def pick(
    text: str, fields: Sequence[PickField], conventions: Conventions, *, share_spans: bool
) -> Task[dict[str, Picked]]:
    """Return each field's span and value, by the field's name."""
    # A model reads a no-break space as a break in a value. One for one, so the offsets hold.
    source = _Source(text, _TYPESET_SPACE.sub(" ", text), conventions)
    parts = list(passages(source.plain))
    forms = yield from together(
        FormFiller(part.of(source.plain), fields, share_spans=share_spans).fill() for part in parts
    )

    def merged(field: PickField) -> Task[Picked]:
        results = [
            source.placed(picked, part.start, field)
            for part, form in zip(parts, forms, strict=True)
            for picked in form[field.name]
        ]
        found = [picked for picked in results if picked.text or picked.value is not None]
        if not found:
            return min(results, key=lambda picked: picked.probability)
        if field.is_list:
            picked = _as_list(text, found)
        else:
            picked = yield from _likeliest(source.plain, field, found)
        problem = None if picked.value is None else field.validate(picked.value)
        return picked.refused(problem) if problem else picked

    picks = yield from together(map(merged, fields))
    return {field.name: picked for field, picked in zip(fields, picks, strict=True)}


@dataclass(frozen=True)
class _Source:
    """Holds the whole text, both as it was given and with plain spaces."""

    given: str
    plain: str
    conventions: Conventions

    def placed(self, picked: Picked, offset: int, field: PickField) -> Picked:
        """Move a passage's span into the whole text, and read its value there."""
        if picked.start is None or picked.end is None:
            return picked
        span = Span(picked.start + offset, picked.end + offset)
        changes: dict[str, object] = {"text": span.of(self.given), **span._asdict()}
        if field.kind == "string":
            changes["value"] = span.of(self.given)
        elif field.kind != "option":
            from decidedly.tasks.pick.values.reader import read_value  # it is slow to import

            changes |= read_value(field.kind, self.plain, span, self.conventions)._asdict()
        return picked.model_copy(update=changes)


def _as_list(text: str, found: Sequence[Picked]) -> Picked:
    """Join items into a list, which is as sure as its least sure item."""
    # Passages may overlap, and so find an item twice.
    distinct = {(item.start or 0, str(item.value)): item for item in found}
    items = tuple(distinct[key] for key in sorted(distinct))
    start, end = items[0].start or 0, max(item.end or 0 for item in items)
    whole = Picked(
        text=text[start:end],
        start=start,
        end=end,
        probability=min(item.probability for item in items),
        value=[item.value for item in items if isinstance(item.value, Scalar)],
        items=items,
    )
    for item in items:
        if item.value is None:
            return whole.refused(f"{item.text}: {item.reason}")
    return whole


def _likeliest(text: str, field: PickField, found: Sequence[Picked]) -> Task[Picked]:
    """Let the model choose among values from different passages, each with the words around it."""
    option_names = {repr(value): name for name, value in field.options.items()}
    by_name: dict[str, Picked] = {}
    for picked in sorted(found, key=lambda picked: -picked.probability):
        if field.kind == "option":
            by_name.setdefault(option_names[repr(picked.value)], picked)
        else:
            by_name.setdefault(" ".join((picked.text or "").split()), picked)
    if len(by_name) == 1:
        return next(iter(by_name.values()))
    places = sorted((picked.start or 0, picked.end or 0) for picked in by_name.values())
    excerpts = (
        text[max(0, start - _CONTEXT_CHARS) : end + _CONTEXT_CHARS] for start, end in places
    )
    form = Form(text="\n…\n".join(excerpts), fields={field.name: field.described})
    shares = yield from FieldQuestions(form, field.name).which("value", dict.fromkeys(by_name))
    scale = max(picked.probability for picked in by_name.values())
    scaled = [(name, round(scale * share, 4)) for name, share in shares.items()]
    (best, probability), *others = sorted(scaled, key=lambda pair: -pair[1])
    return by_name[best].model_copy(update={"probability": probability, "rivals": rivals(others)})
