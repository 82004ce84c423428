"""Gathers the evidence on a plain question, for the model's profile to weigh.

A first look reads little more than the text. Where that leaves the answer in doubt, and the profile
has a closer look, the columns that it weighs are read too.

| column | what it holds for each outcome |
|---|---|
| `listed` | its name's log-probability as the answer, once the model has read the options |
| `reminded` | the same, with a reminder of the question after a short text |
| `defined` | the same for a Noul's side, with its definition as its name |
| `free` | its description's log-probability as the answer, with no options shown |
| `listed prior` and so on | the mean of that column over fixed texts, computed once a question |
| `guessed` | its name's log-probability among all of a long menu's, roughly |
| `shortlisted` | its name's log-probability among a long menu's likeliest few |
| `cosine`, `likeness` | how much the text resembles it, by a sentence encoder |
| `mentioned` | 1 if the text names it |
| `yes` | 1 for a Noul's yes, so that its weight moves the line between no and yes |
"""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np

from decidedly.lockstep import together
from decidedly.protocol.portable import asked_by
from decidedly.protocol.questions import Choice, Content, Noul, Question, Side
from decidedly.protocol.texts import as_text
from decidedly.readouts.plain import menus
from decidedly.readouts.plain.answer_likelihoods import (
    guesses,
    listed_names,
    whole_lines,
    yes_or_no,
)
from decidedly.readouts.plain.menus import MenuItem, plain_words
from decidedly.readouts.plain.profiles import SURE, Column, Evidence, Profile, Readout
from decidedly.readouts.plain.prompts import YES_OR_NO, Prompts, definitions, listing, reminder
from decidedly.readouts.plain.similarity import EncoderLoader, resemblance
from decidedly.readouts.probes import Node, Probing
from decidedly.readouts.scorer import Scorer

Columns: TypeAlias = dict[str, Column]
# Given the columns so far and the names of those that are missing, it returns the missing ones.
_ColumnReader: TypeAlias = Callable[[Columns, Collection[str]], Probing[Columns]]

# They stand in for a table's other rows, on which an answer may not depend.
_FIXED_TEXTS = ("N/A", "Wonderful, thank you!", "Dreadful. Never again.", "Can I move it to June?")
_UNDEFINED_SIDE = "anything else"
# A guess is a poorer guide to a shortlist than the encoder is.
_GUESS_SHARE = 0.5
# In a long menu, no name counts as further behind the best than this.
_FAINTEST = -12.0


class _Phrasing(NamedTuple):
    """One way to put a question, and to score its outcomes from where the answer starts."""

    asked: str
    score: Callable[[Node], Probing[Column]]
    reminder: str = ""

    def start(self, prompts: Prompts) -> Node:
        return prompts.answer_start(self.asked, reminder=self.reminder)


class PlainReadouts:
    """Answers the plain questions of one request."""

    def __init__(
        self, scorer: Scorer, profile: Profile, load_encoder: EncoderLoader | None, state: Content
    ) -> None:
        self._scorer = scorer
        self._profile = profile
        self._load_encoder = load_encoder
        self._text = as_text(state)

    @cached_property
    def _prompts(self) -> Prompts:
        return Prompts(self._scorer, self._text)

    def probabilities(self, question: Question) -> Probing[Column]:
        """Return the probability of each option or level, or of no and then yes."""
        return (yield from self.evidence(question)).probabilities(self._profile)

    def evidence(self, question: Question) -> Probing[Evidence]:
        """Return the evidence of the first look that is sure, or else of the last."""
        asked = as_text(asked_by(question))
        if isinstance(question, Noul):
            return self._noul(asked, question.criteria or {})
        if isinstance(question, Choice):
            described = {name: as_text(text) for name, text in question.criteria.items()}
            return self._choice(asked, menus.items_of(described))
        levels = [MenuItem(plain_words(as_text(level))) for level in question.criteria]
        return self._looks("score", partial(self._short_menu, asked, levels))

    def _looks(self, readout: Readout, read: _ColumnReader) -> Probing[Evidence]:
        columns: Columns = {}
        for look, weights in enumerate(self._profile[readout]):
            columns |= yield from read(columns, weights.keys() - columns.keys())
            evidence = Evidence(readout, look, columns)
            if evidence.probabilities(self._profile).max() >= SURE:
                break
        return evidence

    def _noul(self, asked: str, sides: Mapping[Side, Content | None]) -> Probing[Evidence]:
        no, yes = as_text(sides.get("false")), as_text(sides.get("true"))
        whole = asked + YES_OR_NO + definitions(yes, no)
        meanings = [plain_words(no or _UNDEFINED_SIDE), plain_words(yes or _UNDEFINED_SIDE)]
        score = partial(yes_or_no, self._scorer)
        phrasings = {
            "listed": _Phrasing(whole, score),
            "reminded": _Phrasing(whole, score, reminder(asked) + definitions(yes, no)),
            "defined": _Phrasing(
                asked + listing(sorted(meanings)), partial(listed_names, self._scorer, meanings)
            ),
        }

        def read(known: Columns, wanted: Collection[str]) -> Probing[Columns]:
            columns = yield from self._phrased((asked, no, yes), phrasings, known, wanted)
            return columns | {"yes": np.array([0.0, 1.0])}

        if no or yes:
            return self._looks("sides", read)
        if "passage" in self._profile and not self._prompts.text_is_short(whole):
            return self._looks("passage", read)
        return self._looks("noul", read)

    def _choice(self, asked: str, given: Sequence[MenuItem]) -> Probing[Evidence]:
        # The model reads the options in sorted order, so that the caller's cannot matter.
        order = sorted(range(len(given)), key=given.__getitem__)
        items = [given[index] for index in order]
        if menus.is_short(items):
            looks = self._looks("choice", partial(self._short_menu, asked, items))
        elif "names" in self._profile and not any(item.description for item in items):
            looks = self._looks("names", partial(self._long_menu, asked, items, []))
        else:
            looks = self._looks(
                "long", partial(self._long_menu, asked, items, menus.skimmed(items))
            )
        evidence = yield from looks
        given_order = np.argsort(order)
        columns = {name: column[given_order] for name, column in evidence.columns.items()}
        return evidence._replace(columns=columns)

    def _short_menu(
        self, asked: str, items: Sequence[MenuItem], known: Columns, wanted: Collection[str]
    ) -> Probing[Columns]:
        whole = asked + listing([item.line for item in items])
        by_name = partial(listed_names, self._scorer, [item.name for item in items])
        meanings = [item.description or item.name for item in items]
        phrasings = {
            "listed": _Phrasing(whole, by_name),
            "reminded": _Phrasing(whole, by_name, reminder(asked)),
            "free": _Phrasing(asked, partial(whole_lines, self._scorer, meanings)),
        }
        columns = yield from self._phrased((asked, *items), phrasings, known, wanted)
        if "cosine" in wanted:
            columns |= self._resemblance(items)
        return columns

    def _long_menu(
        self,
        asked: str,
        items: Sequence[MenuItem],
        shown: Sequence[str],
        known: Columns,
        wanted: Collection[str],
    ) -> Probing[Columns]:
        """Read a long menu, of which the model's first guess sees only the lines in `shown`."""
        columns = known | {"mentioned": menus.mentions(self._text, items)}
        if "likeness" in wanted:
            columns |= self._resemblance(items)
        if "guessed" in wanted:
            start = self._prompts.answer_start(asked + listing(shown) if shown else asked)
            # With no list to copy from, it is natural to write a name with capitals.
            spellings = [[item.name] if shown else [item.name, item.name.title()] for item in items]
            columns["guessed"] = _behind_best((yield from guesses(self._scorer, spellings, start)))
        if "shortlisted" in wanted:
            columns["shortlisted"] = yield from self._shortlisted(asked, items, columns)
        return columns

    def _shortlisted(
        self, asked: str, items: Sequence[MenuItem], columns: Columns
    ) -> Probing[Column]:
        favour = columns["mentioned"] + columns["catch-all"]
        favour[columns["guessed"].argmax()] += 1
        scores = columns["likeness"] + _GUESS_SHARE * columns["guessed"]
        kept = menus.shortlist(items, scores, favour)
        menu = listing([items[index].line for index in kept])
        start = self._prompts.answer_start(asked, afterword=menu, reminder=reminder(asked))
        logprobs = np.full(len(items), -np.inf)
        names = [items[index].name for index in kept]
        logprobs[kept] = yield from listed_names(self._scorer, names, start)
        self._scorer.check_heard(start, logprobs)
        return _behind_best(logprobs)

    def _resemblance(self, items: Sequence[MenuItem]) -> Columns:
        lines = [item.line for item in items]
        cosines, likeness, catch_alls = resemblance(self._load_encoder, self._text, lines)

        def levelled(scores: Column) -> Column:
            # A catch-all stands level with the runner-up, so that the model's word decides.
            return np.where(catch_alls, np.sort(scores)[-2:][0], scores)

        return {
            "cosine": levelled(cosines),
            "likeness": levelled(likeness),
            "catch-all": catch_alls.astype(float),
        }

    def _phrased(
        self,
        question: Hashable,
        phrasings: Mapping[str, _Phrasing],
        known: Columns,
        wanted: Collection[str],
    ) -> Probing[Columns]:
        """Return the wanted columns of these phrasings, and their wanted priors."""
        starts, readings = {}, {}
        for name, phrasing in phrasings.items():
            if name in wanted:
                starts[name] = phrasing.start(self._prompts)
                readings[name] = phrasing.score(starts[name])
            if f"{name} prior" in wanted:
                readings[f"{name} prior"] = self._prior((name, question), phrasing)
        columns = dict(zip(readings, (yield from together(readings.values())), strict=True))

        # A server lists only its likeliest tokens, and after some phrasing none may be an option.
        # That is no fault where the model was shown no options, so `free` is always kept.
        shown = [name for name in starts if name != "free"]
        unheard = [name for name in shown if not self._scorer.is_heard(starts[name], columns[name])]
        for name in unheard:
            if unheard == shown and not known:
                self._scorer.check_heard(starts[name], columns[name])
            del columns[name]
            columns.pop(f"{name} prior", None)
        return columns

    def _prior(self, key: Hashable, phrasing: _Phrasing) -> Probing[Column]:
        def mean() -> Probing[Column]:
            starts = [
                phrasing.start(Prompts(self._scorer, text, fixed=True)) for text in _FIXED_TEXTS
            ]
            return np.asarray(np.mean((yield from together(map(phrasing.score, starts))), axis=0))

        return self._scorer.once(key, mean, bulky=True)


def _behind_best(logprobs: Column) -> Column:
    return np.asarray(np.maximum(logprobs - logprobs.max(), _FAINTEST))
