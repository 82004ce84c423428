"""pick: each field's value, from a text of any length. Its passages are read side by side."""

import re
from collections.abc import Callable, Sequence

from decidedly.lockstep import together
from decidedly.names import Scalar
from decidedly.protocol.drafts import Form
from decidedly.tasks.pick.fields import Field, Picked
from decidedly.tasks.pick.form import Blank
from decidedly.tasks.pick.sheet import Sheet
from decidedly.tasks.pick.spans import passages
from decidedly.tasks.rivals import rivals
from decidedly.tasks.task import Task

_TYPESET_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_CONTEXT_CHARS = 150


def pick(
    text: str, fields: Sequence[Field], sheet_for: Callable[[str], Sheet]
) -> Task[dict[str, Picked]]:
    # A model reads a no-break space as a break in a value. One for one, so the offsets hold.
    plain = _TYPESET_SPACE.sub(" ", text)
    parts = list(passages(plain))
    sheets = yield from together(sheet_for(part.of(plain)).fill() for part in parts)

    def settled(field: Field) -> Task[Picked]:
        each = [
            _placed(picked, text, part.start, field)
            for part, sheet in zip(parts, sheets, strict=True)
            for picked in sheet[field.name]
        ]
        found = [it for it in each if it.text is not None or it.value is not None]
        if not found:
            return min(each, key=lambda it: it.probability)
        picked = _listed(text, found) if field.many else (yield from _best(plain, field, found))
        fault = None if picked.value is None else field.validation_error(picked.value)
        return picked.refused(fault) if fault else picked

    picks = yield from together(map(settled, fields))
    return {field.name: picked for field, picked in zip(fields, picks, strict=True)}


def _placed(picked: Picked, text: str, offset: int, field: Field) -> Picked:
    if picked.start is None or picked.end is None:
        return picked
    start, end = picked.start + offset, picked.end + offset
    value = text[start:end] if field.kind == "string" else picked.value
    place = {"start": start, "end": end, "text": text[start:end], "value": value}
    return picked.model_copy(update=place)


def _listed(text: str, found: Sequence[Picked]) -> Picked:
    """As sure as its least sure item."""
    distinct = {(it.start or 0, str(it.value)): it for it in found}  # passages may overlap
    items = tuple(distinct[key] for key in sorted(distinct))
    start, end = items[0].start or 0, max(it.end or 0 for it in items)
    whole = Picked(
        text=text[start:end],
        start=start,
        end=end,
        probability=min(it.probability for it in items),
        value=[it.value for it in items if isinstance(it.value, Scalar)],
        items=items,
    )
    doubts = [f"{it.text}: {it.reason}" for it in items if it.value is None]
    return whole.refused(doubts[0]) if doubts else whole


def _best(text: str, field: Field, found: Sequence[Picked]) -> Task[Picked]:
    """Values from different passages meet, each with the words around it."""
    names: dict[str, str] = {repr(value): name for name, value in field.options.items()}
    by_name: dict[str, Picked] = {}
    for it in sorted(found, key=lambda it: -it.probability):
        name = names[repr(it.value)] if names else " ".join((it.text or "").split())
        by_name.setdefault(name, it)
    if len(by_name) == 1:
        return next(iter(by_name.values()))
    places = sorted((it.start or 0, it.end or 0) for it in by_name.values())
    excerpts = (text[max(0, a - _CONTEXT_CHARS) : b + _CONTEXT_CHARS] for a, b in places)
    form = Form(text="\n…\n".join(excerpts), fields={field.name: field.described})
    shares = yield from Blank(form, field.name).which("value", dict.fromkeys(by_name))
    scale = max(it.probability for it in by_name.values())
    (best, probability), *others = sorted(
        ((name, round(scale * share, 4)) for name, share in shares.items()), key=lambda it: -it[1]
    )
    return by_name[best].model_copy(update={"probability": probability, "rivals": rivals(others)})
