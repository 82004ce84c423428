"""Fills in a form from one passage, a field at a time, so that each sees what the others took."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from decidedly.protocol.drafts import Form
from decidedly.tasks.pick.conventions import Conventions, Parsed
from decidedly.tasks.pick.edges import Candidate, Edges, by_text, ranked
from decidedly.tasks.pick.fields import Field, Picked
from decidedly.tasks.pick.form import Blank
from decidedly.tasks.pick.spans import Span
from decidedly.tasks.rivals import rivals
from decidedly.tasks.task import Task

MAX_ITEMS = 100

# A field that loses its span takes its second choice only if that had this much of the first's.
_CLOSE = 0.25


@dataclass(frozen=True)
class _Claim:
    field: Field
    candidates: Sequence[Candidate]  # the first is claimed
    span: Span | None


class Sheet:
    def __init__(
        self, text: str, fields: Sequence[Field], conventions: Conventions, *, share_spans: bool
    ) -> None:
        self._text, self._fields, self._share_spans = text, fields, share_spans
        self._edges = Edges(text)
        self._parsed = {it: _parsed(text, it, conventions) for it in {f.kind for f in fields}}
        self._claims: list[_Claim] = []
        self._absent: dict[str, Picked] = {}

    def fill(self) -> Task[dict[str, list[Picked]]]:
        """For each field its value, or its items, or one entry that says it is absent."""
        for field in self._fields:
            for _ in range(MAX_ITEMS if field.many else 1):
                stated, candidates = yield from self._candidates(field)
                self._absent.setdefault(field.name, Picked.absent(1 - stated))
                if not (candidates and (yield from self._claim(field, candidates))):
                    break
        return {
            field.name: list(map(self._picked, self._held(field))) or [self._absent[field.name]]
            for field in self._fields
        }

    def _candidates(self, field: Field) -> Task[tuple[float, list[Candidate]]]:
        blank = self._blank(field)
        if field.kind == "string":
            places: Mapping[str, Sequence[Span]] = self._edges.openings
        elif field.kind == "option":
            given = {claim.candidates[0].text for claim in self._held(field)}
            places = {name: () for name in field.options if name not in given}
        else:
            places = by_text(self._text, self._parsed[field.kind])
        if not places:
            return 0.0, []
        stated, shares = yield from blank.stated_and_which(
            "opening" if field.kind == "string" else "value", dict.fromkeys(places)
        )
        if shares and field.kind == "string":
            return stated, (yield from self._edges.spans(blank, shares, stated))
        return stated, ranked(shares, places, stated)

    def _blank(self, field: Field) -> Blank:
        found: dict[str, str | list[str] | None] = {}
        for other in self._fields:
            texts = [claim.candidates[0].text for claim in self._held(other)]
            if other is field and other.many:
                found[other.name] = texts
            elif other is not field and other.name in self._absent:
                found[other.name] = (texts if other.many else texts[0]) if texts else None
        described = {it.name: it.described for it in self._fields}
        return Blank(Form(text=self._text, fields=described, found=found), field.name)

    def _held(self, field: Field) -> list[_Claim]:
        return [claim for claim in self._claims if claim.field is field]

    def _claim(self, field: Field, candidates: Sequence[Candidate]) -> Task[bool]:
        """Where two fields want one span, the surer gets it."""
        best = candidates[0]
        if field.kind == "option":
            self._claims.append(_Claim(field, candidates, (yield from self._source(field, best))))
        elif free := self._free(field, best):
            span = yield from self._edges.occurrence(self._blank(field), free)
            self._claims.append(_Claim(field, candidates, span))
        else:
            holders = [it for span in best.spans for it in self._holders(field, span)]
            holder = min(holders, key=lambda it: it.candidates[0].probability)
            if any(it.field is field for it in holders):  # the list has begun to repeat itself
                return False
            if holder.candidates[0].probability >= best.probability:
                return self._settle_for_less(field, candidates, holder.field)
            self._claims.remove(holder)
            self._claims.append(_Claim(field, candidates, self._free(field, best)[0]))
            self._settle_for_less(holder.field, holder.candidates, field)
        return True

    def _settle_for_less(self, field: Field, candidates: Sequence[Candidate], to: Field) -> bool:
        lost = candidates[0]
        left = [
            it._replace(spans=apart)
            for it in candidates[1:]
            if (apart := [s for s in self._free(field, it) if not any(map(s.overlaps, lost.spans))])
        ]
        if left and left[0].probability >= _CLOSE * lost.probability:
            self._claims.append(_Claim(field, left, left[0].spans[0]))
            return True
        reason = f"Its likeliest span went to {to.name}; --share-spans lets both have it."
        self._absent[field.name] = Picked.absent(1 - sum(it.probability for it in left), reason)
        return False

    def _free(self, field: Field, candidate: Candidate) -> list[Span]:
        return [span for span in candidate.spans if not self._holders(field, span)]

    def _holders(self, field: Field, span: Span) -> list[_Claim]:
        return [
            claim
            for claim in self._claims
            if claim.span and claim.field.kind != "option"
            if claim.field is field or not self._share_spans
            if claim.span.core(self._text) == span.core(self._text)
        ]

    def _source(self, field: Field, option: Candidate) -> Task[Span | None]:
        """An option need not be in the text, so the words that show it are picked as well."""
        folded, openings = option.text.casefold(), self._edges.openings
        named = [spans[0] for word, spans in openings.items() if word.casefold() == folded]
        if (named and isinstance(field.options[option.text], str)) or not openings:
            return next(iter(named), None)
        form = self._blank(field).form
        form = form.model_copy(update={"found": {**form.found, field.name: option.text}})
        blank = Blank(form, f"words in the text that show {field.name}")
        shares = yield from blank.which("opening", dict.fromkeys(openings))
        return (yield from self._edges.spans(blank, shares, 1.0))[0].spans[0]

    def _picked(self, claim: _Claim) -> Picked:
        (best, *others), field, span = claim.candidates, claim.field, claim.span
        parsed = Parsed(field.options.get(best.text))
        if span and field.kind != "option":
            parsed = self._parsed[field.kind].get(span, Parsed(span.of(self._text)))
        return Picked(
            text=span.of(self._text) if span else None,
            start=span.start if span else None,
            end=span.end if span else None,
            probability=round(best.probability, 4),
            rivals=rivals(((it.text, round(it.probability, 4)) for it in others), 3),
            value=parsed.value,
            reason=parsed.reason,
        )


def _parsed(text: str, kind: str, conventions: Conventions) -> dict[Span, Parsed]:
    """The spans that can be read as a type. Its library is slow to import."""
    if kind in ("integer", "number"):
        from decidedly.tasks.pick.numbers import numbers

        return numbers(text, conventions, whole=kind == "integer")
    if kind in ("date", "time"):
        from decidedly.tasks.pick.dates import dates, times

        return (dates if kind == "date" else times)(text, conventions)
    return {}
