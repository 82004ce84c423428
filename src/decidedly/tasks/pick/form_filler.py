"""Fills in a form from one passage, a field at a time, so that each sees what the others took."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from decidedly.protocol.drafts import Form, Option
from decidedly.tasks.pick.fields import Picked, PickField
from decidedly.tasks.pick.questions import FieldQuestions
from decidedly.tasks.pick.run_ons import without_run_on
from decidedly.tasks.pick.span_finder import SpanCandidate, SpanFinder, ranked
from decidedly.tasks.pick.spans import Span
from decidedly.tasks.rivals import rivals
from decidedly.tasks.task import Task

MAX_ITEMS = 100

# A field that loses its span takes its second choice only if that had this much of the first's
# probability.
_MIN_SECOND_CHOICE_SHARE = 0.25
_MAX_RIVALS = 3


@dataclass(frozen=True)
class _Claim:
    """Records that a field has taken the first of its candidates, at this span."""

    field: PickField
    candidates: Sequence[SpanCandidate]
    span: Span | None

    @property
    def taken(self) -> SpanCandidate:
        return self.candidates[0]


class FormFiller:
    """Finds each field's spans in one passage. Only an option gets its value here."""

    def __init__(self, text: str, fields: Sequence[PickField], *, share_spans: bool) -> None:
        self._text = text
        self._fields = fields
        self._share_spans = share_spans
        self._finder = SpanFinder(text)
        self._claims: list[_Claim] = []
        self._if_absent: dict[str, Picked] = {}  # for each field that has been asked about

    def fill(self) -> Task[dict[str, list[Picked]]]:
        """Return for each field its span, or its items, or one entry that says it is absent."""
        for field in self._fields:
            for _ in range(MAX_ITEMS if field.is_list else 1):
                stated, candidates = yield from self._candidates(field)
                self._if_absent.setdefault(field.name, Picked.absent(1 - stated))
                if not candidates or not (yield from self._claim(field, candidates)):
                    break
        picks = {}
        for field in self._fields:
            found = [self._picked(claim) for claim in self._claims_of(field)]
            picks[field.name] = found or [self._if_absent[field.name]]
        return picks

    def _candidates(self, field: PickField) -> Task[tuple[float, list[SpanCandidate]]]:
        """Return the probability that the field has a value, or another item, and which it is."""
        if field.kind == "option":
            return (yield from self._options(field))
        if not self._finder.openings:
            return 0.0, []
        questions = self._questions(field)
        options = dict.fromkeys(self._finder.openings)
        stated, openings = yield from questions.stated_and_which("opening", options)
        if not openings:
            return stated, []
        candidates = yield from self._finder.candidates(questions, openings, stated)
        return stated, self._without_run_ons(field, candidates)

    def _without_run_ons(
        self, field: PickField, candidates: Sequence[SpanCandidate]
    ) -> list[SpanCandidate]:
        """Count each candidate that runs on past its value as a vote for that value."""
        probabilities: dict[str, float] = defaultdict(float)
        places: dict[str, set[Span]] = defaultdict(set)
        for candidate in candidates:
            spans = [without_run_on(self._text, span, field) for span in candidate.spans]
            words = spans[0].on_one_line(self._text)
            probabilities[words] += candidate.probability
            places[words].update(spans)
        return ranked(probabilities, {words: sorted(places[words]) for words in places}, 1.0)

    def _options(self, field: PickField) -> Task[tuple[float, list[SpanCandidate]]]:
        taken = {claim.taken.text for claim in self._claims_of(field)}
        options: dict[str, Option | None] = {}
        for name in field.options:
            if name not in taken:
                description = field.option_descriptions.get(name)
                options[name] = Option(meaning=description) if description else None
        if not options:
            return 0.0, []
        stated, probabilities = yield from self._questions(field).stated_and_which("value", options)
        return stated, ranked(probabilities, dict.fromkeys(options, ()), stated)

    def _questions(self, field: PickField) -> FieldQuestions:
        found: dict[str, str | list[str] | None] = {}
        for other in self._fields:
            texts = [claim.taken.text for claim in self._claims_of(other)]
            if other is field:
                if field.is_list:
                    found[field.name] = texts
            elif texts:
                found[other.name] = texts if other.is_list else texts[0]
            elif other.name in self._if_absent:
                found[other.name] = None
        descriptions = {other.name: other.described for other in self._fields}
        return FieldQuestions(Form(text=self._text, fields=descriptions, found=found), field.name)

    def _claims_of(self, field: PickField) -> list[_Claim]:
        return [claim for claim in self._claims if claim.field is field]

    def _claim(self, field: PickField, candidates: Sequence[SpanCandidate]) -> Task[bool]:
        """Give a field its best candidate, and return whether it got any.

        Where two fields want one span, the surer gets it.
        """
        best = candidates[0]
        if field.kind == "option":
            self._claims.append(_Claim(field, candidates, (yield from self._evidence(field, best))))
            return True
        if free := self._free_spans(field, best):
            span = yield from self._finder.occurrence(self._questions(field), free)
            self._claims.append(_Claim(field, candidates, span))
            return True
        holders = [claim for span in best.spans for claim in self._holders(field, span)]
        if any(claim.field is field for claim in holders):  # the list has begun to repeat itself
            return False
        holder = min(holders, key=lambda claim: claim.taken.probability)
        if holder.taken.probability >= best.probability:
            return self._claim_second_choice(field, candidates, holder.field)
        self._claims.remove(holder)
        self._claims.append(_Claim(field, candidates, self._free_spans(field, best)[0]))
        self._claim_second_choice(holder.field, holder.candidates, field)
        return True

    def _claim_second_choice(
        self, field: PickField, candidates: Sequence[SpanCandidate], winner: PickField
    ) -> bool:
        """Give a field that lost its span another that was nearly as likely, if there is one."""
        lost, *others = candidates
        remaining = []
        for other in others:
            free = self._free_spans(field, other)
            if apart := [span for span in free if not any(map(span.overlaps, lost.spans))]:
                remaining.append(other._replace(spans=apart))
        if remaining and remaining[0].probability >= _MIN_SECOND_CHOICE_SHARE * lost.probability:
            self._claims.append(_Claim(field, remaining, remaining[0].spans[0]))
            return True
        reason = f"Its likeliest span went to {winner.name}, and fields do not share spans."
        absence = 1 - sum(other.probability for other in remaining)
        self._if_absent[field.name] = Picked.absent(absence, reason)
        return False

    def _free_spans(self, field: PickField, candidate: SpanCandidate) -> list[Span]:
        return [span for span in candidate.spans if not self._holders(field, span)]

    def _holders(self, field: PickField, span: Span) -> list[_Claim]:
        """Return the claims that keep a field from taking a span."""
        place = span.without_signs(self._text)
        return [
            claim
            for claim in self._claims
            if claim.span and claim.field.kind != "option"
            if claim.field is field or not self._share_spans
            if claim.span.without_signs(self._text) == place
        ]

    def _evidence(self, field: PickField, option: SpanCandidate) -> Task[Span | None]:
        """Return the words that show an option, whose own name need not be in the text."""
        openings = self._finder.openings
        if not openings:
            return None
        if isinstance(field.options[option.text], str):
            for word, spans in openings.items():
                if word.casefold() == option.text.casefold():
                    return spans[0]
        form = self._questions(field).form
        form = form.model_copy(update={"found": {**form.found, field.name: option.text}})
        questions = FieldQuestions(form, f"words in the text that show {field.name}")
        probabilities = yield from questions.which("opening", dict.fromkeys(openings))
        candidates = yield from self._finder.candidates(questions, probabilities, 1.0)
        return candidates[0].spans[0]

    def _picked(self, claim: _Claim) -> Picked:
        span = claim.span
        losers = ((other.text, round(other.probability, 4)) for other in claim.candidates[1:])
        return Picked(
            text=span.of(self._text) if span else None,
            start=span.start if span else None,
            end=span.end if span else None,
            probability=round(claim.taken.probability, 4),
            rivals=rivals(losers, _MAX_RIVALS),
            value=claim.field.options.get(claim.taken.text),
        )
