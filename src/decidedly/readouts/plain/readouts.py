"""Gathers the evidence on a plain question, for the model's profile to weigh.

| column | for each outcome |
|---|---|
| `listed` | its name's log-probability as the answer, once the model has read the options |
| `reminded` | the same, with a reminder of the question after a short text |
| `defined` | the same for a Noul's side, with its definition as its name |
| `free` | its description's log-probability as the answer, with no options shown |
| `listed prior`, `free prior` | the mean of the same over fixed texts, computed once a question |
| `guessed` | its name's log-probability among all of a long menu's, roughly |
| `likeness`, `mentioned` | how much the text resembles it, and whether the text names it |
| `yes` | 1 for a Noul's yes, so that its weight centres the answers |
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from decidedly.lockstep import together
from decidedly.protocol.portable import asked_by
from decidedly.protocol.questions import Choice, Content, Noul, Question, Side
from decidedly.protocol.texts import as_text
from decidedly.readouts.plain import menus
from decidedly.readouts.plain.menus import Item
from decidedly.readouts.plain.profiles import Column, Evidence, Profile, Readout
from decidedly.readouts.plain.prompts import YES_OR_NO, Prompts, listing, reminder
from decidedly.readouts.plain.similarity import Likeness
from decidedly.readouts.probes import Node, Probing
from decidedly.readouts.scorer import Branch, Scorer, log_sum

# They stand in for a table's other rows, on which an answer may not depend.
_FIXED_TEXTS = ("N/A", "Wonderful, thank you!", "Dreadful. Never again.", "Can I move it to June?")
_UNDEFINED_SIDE = "anything else"
# A guess this far behind the best is not followed further.
_GUESS_MARGIN = 4.0
# A guess is a poorer guide to a shortlist than the encoder is.
_GUESS_SHARE = 0.3
# In a long menu, no name counts as further behind the best than this.
_FAINTEST = -10.0


class View(NamedTuple):
    """One way to put a question, and to read its outcomes from where the answer starts."""

    asked: str
    read: Callable[[Node], Probing[Column]]
    again: str = ""

    def start(self, prompts: Prompts) -> Node:
        return prompts.answer_start(self.asked, again=self.again)


class PlainReadouts:
    """The plain questions of one request."""

    def __init__(
        self, scorer: Scorer, profile: Profile, likeness: Likeness, state: Content
    ) -> None:
        self._scorer = scorer
        self._profile = profile
        self._likeness = likeness
        self._text = as_text(state)

    @cached_property
    def _prompts(self) -> Prompts:
        return Prompts(self._scorer, self._text)

    def evidence(self, question: Question) -> Probing[Evidence]:
        asked = as_text(asked_by(question))
        if isinstance(question, Noul):
            return self._noul(asked, question.criteria or {})
        if isinstance(question, Choice):
            described = {name: as_text(text) for name, text in question.criteria.items()}
            return self._choice(asked, menus.items_of(described))
        return self._score(asked, [Item(menus.plainly(as_text(it))) for it in question.criteria])

    def _noul(self, asked: str, sides: Mapping[Side, Content | None]) -> Probing[Evidence]:
        no, yes = as_text(sides.get("false")), as_text(sides.get("true"))
        readout: Readout = "sides" if no or yes else "noul"
        no, yes = no or _UNDEFINED_SIDE, yes or _UNDEFINED_SIDE
        form = listing([f"yes: {yes}", f"no: {no}"]) if readout == "sides" else YES_OR_NO
        again = reminder(asked) + form * (readout == "sides")
        meanings = [menus.plainly(no), menus.plainly(yes)]
        views = {
            "reminded": View(asked + form, self._yes_or_no, again),
            "defined": View(asked + listing(sorted(meanings)), partial(self._named, meanings)),
        }
        columns = yield from self._seen(readout, (asked, form), views)
        return Evidence(readout, columns | {"yes": np.array([0.0, 1.0])})

    def _score(self, asked: str, levels: Sequence[Item]) -> Probing[Evidence]:
        return Evidence("score", (yield from self._whole_menu("score", asked, levels)))

    def _choice(self, asked: str, given: Sequence[Item]) -> Probing[Evidence]:
        # In sorted order, so that the caller's cannot matter.
        order = sorted(range(len(given)), key=given.__getitem__)
        items = [given[index] for index in order]
        columns = {"mentioned": menus.mentions(self._text, items) * menus.crowding(items)}
        readout: Readout
        if menus.is_short(items):
            readout = "choice"
            columns |= yield from self._whole_menu(readout, asked, items)
            if menus.crowding(items):
                columns["likeness"] = self._resemblance(items)[0] * menus.crowding(items)
        elif "names" in self._profile and not any(item.description for item in items):
            readout = "names"
            columns["guessed"] = yield from self._guesses(asked, items, [])
        else:
            readout = "long"
            columns |= yield from self._shortlisted(asked, items, columns["mentioned"])
        return Evidence(readout, {name: it[np.argsort(order)] for name, it in columns.items()})

    def _whole_menu(
        self, readout: Readout, asked: str, items: Sequence[Item]
    ) -> Probing[dict[str, Column]]:
        menu, names = listing([item.line for item in items]), [item.name for item in items]
        texts = [item.description or item.name for item in items]
        views = {
            "listed": View(asked + menu, partial(self._named, names)),
            "reminded": View(asked + menu, partial(self._named, names), reminder(asked, names)),
            "free": View(asked, partial(self._spelled_out, texts)),
        }
        return self._seen(readout, (asked, *items), views)

    def _shortlisted(
        self, asked: str, items: Sequence[Item], mentioned: Column
    ) -> Probing[dict[str, Column]]:
        likeness, catch_alls = self._resemblance(items)
        columns, scores, favour = {"likeness": likeness}, likeness, mentioned + catch_alls
        if "guessed" in self._profile["long"]:
            guessed = yield from self._guesses(asked, items, menus.skimmed(items))
            columns["guessed"], scores = guessed, likeness + _GUESS_SHARE * guessed
            favour[guessed.argmax()] += 1
        kept = menus.shortlist(items, scores, favour)
        menu = listing([items[i].line for i in kept])
        start = self._prompts.answer_start(asked, menu, reminder(asked))
        listed = np.full(len(items), -np.inf)
        listed[kept] = yield from self._named([items[i].name for i in kept], start)
        self._scorer.check_heard(start, listed)
        return columns | {"listed": _behind_best(listed)}

    def _resemblance(self, items: Sequence[Item]) -> tuple[Column, Column]:
        scores, catch_alls = self._likeness(self._text, tuple(item.line for item in items))
        # A catch-all stands level with the runner-up, so that the model's word decides.
        return np.where(catch_alls, np.sort(scores)[-2], scores), catch_alls.astype(float)

    def _seen(
        self, readout: Readout, question: Hashable, views: Mapping[str, View]
    ) -> Probing[dict[str, Column]]:
        """Those of the views, and of their priors, that the profile weighs."""
        weighed, readings = self._profile[readout], {}
        starts = {
            name: view.start(self._prompts) for name, view in views.items() if name in weighed
        }
        for name, view in views.items():
            if name in weighed:
                readings[name] = view.read(starts[name])
            if f"{name} prior" in weighed:
                readings[f"{name} prior"] = self._prior((readout, name, question), view)
        columns = dict(zip(readings, (yield from together(readings.values())), strict=True))
        for name in starts.keys() - {"free"}:  # shown no options, a model may well say another
            self._scorer.check_heard(starts[name], columns[name])
        return columns

    def _prior(self, key: Hashable, view: View) -> Probing[Column]:
        def mean() -> Probing[Column]:
            fixed = (Prompts(self._scorer, text, own=True) for text in _FIXED_TEXTS)
            each = yield from together(view.read(view.start(prompts)) for prompts in fixed)
            return np.asarray(np.mean(each, axis=0))

        return self._scorer.once(key, mean, bulky=True)

    def _yes_or_no(self, start: Node) -> Probing[Column]:
        words = map(self._scorer.tokens.encode, (" no", " No", " yes", " Yes"))
        logprobs = yield from together(self._scorer.exact(start, word) for word in words)
        return np.array([log_sum(logprobs[:2]), log_sum(logprobs[2:])])

    def _named(self, names: Sequence[str], start: Node) -> Probing[Column]:
        """An answer is copied from the list, so a name is read only until no other is like it."""
        tokens = self._scorer.tokens
        encoded = [tokens.encode(f" {name}") for name in names]
        spelled = [[tokens.spellings[token] for token in name] for name in encoded]

        def read(index: int, own: Sequence[int]) -> Probing[float]:
            rivals = spelled[:index] + spelled[index + 1 :]
            for length in range(1, len(own) + 1):
                if not (rivals := [it for it in rivals if it[:length] == spelled[index][:length]]):
                    return self._scorer.exact(start, tokens.head(own, length))
            return self._scorer.exact(start, own, tokens.line_ends)

        return np.array((yield from together(read(*each) for each in enumerate(encoded))))

    def _spelled_out(self, texts: Sequence[str], start: Node) -> Probing[Column]:
        # Without an ending, the first word of a longer answer would beat a whole short one.
        tokens = self._scorer.tokens
        readings = (
            self._scorer.exact(start, tokens.encode(f" {menus.plainly(text)}"), tokens.line_ends)
            for text in texts
        )
        return np.array((yield from together(readings)))

    def _guesses(self, asked: str, items: Sequence[Item], shown: Sequence[str]) -> Probing[Column]:
        """Spends nothing on names that are hopeless. With no list to copy, capitals are natural."""
        tokens = self._scorer.tokens
        start = self._prompts.answer_start(asked + listing(shown) if shown else asked)
        branches = [
            Branch(start, tokens.encode(f" {form}"))
            for item in items
            for form in ([item.name] if shown else [item.name, item.name.title()])
        ]
        logprobs = yield from self._scorer.best_first(branches, tokens.line_ends, _GUESS_MARGIN)
        return _behind_best(np.reshape(logprobs, (len(items), -1)).max(axis=1))


def _behind_best(logprobs: Column) -> Column:
    return np.asarray(np.maximum(logprobs - logprobs.max(), _FAINTEST))
