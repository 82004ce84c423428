"""spell: one character at a time, with no dictionary and no tokenizer.

After the recipe of kesku/jev-freeform. Each option is shown as the whole resulting reply, since
models choose badly among bare letters.
"""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from decidedly.protocol.drafts import Option, Place
from decidedly.protocol.questions import Choice, Question
from decidedly.tasks.compose.composer import COMPLETE, Brief, Composed, ComposerSettings
from decidedly.tasks.compose.events import Drafted, Word
from decidedly.tasks.rivals import Rival, rivals
from decidedly.tasks.task import Task, send

END = ""
_CHARACTERS = (*map(chr, range(32, 127)), "\n", "\t", END)
# Opaque names, because a name such as "a" would draw probability by itself.
_NAMES = {character: f"k{number:02}x" for number, character in enumerate(_CHARACTERS)}
_REJECT = "reject"
_RULES = (
    "The assistant's reply is being typed one character at a time. Read every text literally: a "
    "misspelling stays. The reply should be one short, correct sentence."
)


class SpellSettings(ComposerSettings, frozen=True):
    mode: Literal["search", "greedy"] = Field("search", description="search, or greedy")
    beam: int = Field(3, ge=1, le=20, description="prefixes that are extended in a step")
    root_width: int = Field(12, ge=1, description="first characters that are kept")
    width: int = Field(5, ge=1, description="characters kept after any other prefix")
    compared: int = Field(40, ge=1, le=254, description="open prefixes in the second Choice")
    archive: int = Field(128, ge=0, description="prefixes that are kept to backtrack to")
    max_stalls: int = Field(4, ge=1, description="stalls that end a greedy reply")
    stall_spaces: int = Field(
        4, ge=2, le=100, description="white-space characters that make a stall"
    )
    stall_characters: int = Field(8, ge=2, le=100, description="repeats of a character that do")
    stall_words: int = Field(6, ge=2, le=100, description="repeats of a word that do")
    stall_blocks: int = Field(4, ge=2, le=100, description="repeats of 6 to 40 characters that do")
    max_steps: int = Field(200, ge=1, le=2000, description="the hard stop")

    def stalled(self, text: str) -> bool:
        """Whether the text ends in a loop."""
        loops = (
            rf"\s{{{self.stall_spaces}}}",
            rf"(.)\1{{{self.stall_characters - 1}}}",
            rf"\b(\w+)(?:\W+\2){{{self.stall_words - 1}}}",
            rf"(.{{6,40}})\3{{{self.stall_blocks - 1}}}",
        )
        tail = text[-40 * max(self.stall_blocks, self.stall_words) :]
        return re.search(rf"(?:{'|'.join(loops)})\Z", tail, re.DOTALL) is not None


@dataclass(frozen=True, eq=False)
class _Prefix:
    characters: tuple[Word, ...]
    text: str
    logprob: float = 0.0
    picks: int = 0
    ended: bool = False

    @classmethod
    def given(cls, text: str) -> "_Prefix":
        return cls(tuple(Word(text=character, lead="") for character in text), text)

    @property
    def mean_logprob(self) -> float:
        return self.logprob / max(1, self.picks)

    def followed_by(self, character: str, options: Sequence[tuple[str, float]]) -> "_Prefix":
        probability = dict(options)[character]
        others = rivals(option for option in options[:7] if option[0] not in (character, END))
        word = Word(text=character, probability=probability, rivals=others, lead="")
        return _Prefix(
            (*self.characters, word) if character else self.characters,
            self.text + character,
            self.logprob + math.log(max(probability, 0.001)),
            self.picks + 1,
            ended=character == END,
        )


def spell(brief: Brief, settings: SpellSettings) -> Task[Composed]:
    return _greedy(brief, settings) if settings.mode == "greedy" else _Search(brief, settings).run()


def _greedy(brief: Brief, settings: SpellSettings) -> Task[Composed]:
    prefix, stalls = _Prefix.given(brief.prefix), 0
    withheld: set[str] = set()
    for _ in range(settings.max_steps):
        [options] = yield from _next_characters(brief, [prefix], withheld)
        longer = prefix.followed_by(options[0][0], options)
        if longer.ended:
            return _report(brief, "finish", longer, stop=COMPLETE)
        if settings.stalled(longer.text):
            stalls, withheld = stalls + 1, {longer.text[-1]}
            if stalls == settings.max_stalls:
                return _report(brief, "stop", prefix, stop="stalled")
            _report(brief, "stall", prefix)
        else:
            prefix, withheld = longer, set()
            _report(brief, "add", prefix, rivals((prefix.text[:-1] + c, p) for c, p in options))
    return _report(brief, "stop", prefix, stop="max_steps")


@dataclass
class _Search:
    brief: Brief
    settings: SpellSettings
    archive: list[_Prefix] = field(default_factory=list)
    banned: set[str] = field(default_factory=set)  # rejected or invalid, with all that follows them

    def run(self) -> Task[Composed]:
        brief = self.brief
        beam = [best := _Prefix.given(brief.prefix)]
        for _ in range(self.settings.max_steps):
            candidates = yield from self.expand(beam)
            ending = candidates.pop(0) if candidates and candidates[0].ended else None
            finished, ranked = yield from self.judge(ending, candidates)
            if ending and finished:
                return _report(brief, "finish", ending, stop=COMPLETE)

            move, beam = "add", self.allowed([prefix for prefix, _ in ranked])[: self.settings.beam]
            self.shelve([prefix for prefix in candidates if prefix not in beam])
            if not beam:
                move, beam = "backtrack", self.backtrack()
            if not beam:
                return _report(brief, "stop", best, stop="no_moves")
            best = beam[0]
            _report(brief, move, best, rivals(((prefix.text, p) for prefix, p in ranked), 8))
        return _report(brief, "stop", best, stop="max_steps")

    def shelve(self, prefixes: list[_Prefix]) -> None:
        self.archive = _by_rank(self.allowed(self.archive + prefixes))[: self.settings.archive]

    def backtrack(self) -> list[_Prefix]:
        beam, self.archive = self.archive[: self.settings.beam], self.archive[self.settings.beam :]
        return beam

    def expand(self, beam: list[_Prefix]) -> Task[list[_Prefix]]:
        """The beam's children, best first. Each has one parent, so none is ever expanded twice."""
        children = [prefix for prefix in beam if prefix.ended]
        growing = [prefix for prefix in beam if not prefix.ended]
        for prefix, options in zip(
            growing, (yield from _next_characters(self.brief, growing)), strict=True
        ):
            width = self.settings.width if prefix.text else self.settings.root_width
            for character, probability in options[:width]:
                stray_space = character.isspace() and not prefix.text[-1:].strip()
                if probability > 0 and not stray_space:
                    children.append(prefix.followed_by(character, options))
        return _by_rank([child for child in children if not self.settings.stalled(child.text)])

    def judge(
        self, ending: _Prefix | None, candidates: list[_Prefix]
    ) -> Task[tuple[bool, list[tuple[_Prefix, float]]]]:
        """Whether the ending is complete, and the open prefixes by merit. Bans what is refused."""
        compared = [prefix for prefix in candidates if not prefix.ended][: self.settings.compared]
        questions: dict[str, Question] = {}
        if ending:
            questions["status"] = _status_question(ending.text)
        if compared:
            questions["best"] = _comparison(compared)
        if not questions:
            return False, []
        response = yield from send(self.brief.request(questions, rules=_RULES))
        status = response.choice("status").choice if ending else None
        if ending and status == "invalid":
            self.banned.add(ending.text)
        shares = response.choice("best").probabilities if compared else {}
        ranked = sorted(
            ((prefix, shares[f"p{n}x"]) for n, prefix in enumerate(compared)),
            key=lambda pair: -pair[1],
        )
        if ranked and shares[_REJECT] > ranked[0][1]:
            self.banned.update(prefix.text for prefix in compared)
        return status == COMPLETE, ranked

    def allowed(self, prefixes: list[_Prefix]) -> list[_Prefix]:
        banned = tuple(self.banned)
        return [prefix for prefix in prefixes if not prefix.text.startswith(banned)]


def _by_rank(prefixes: list[_Prefix]) -> list[_Prefix]:
    return sorted(prefixes, key=lambda prefix: -prefix.mean_logprob)


def _next_characters(
    brief: Brief, prefixes: Sequence[_Prefix], withheld: Collection[str] = ()
) -> Task[list[list[tuple[str, float]]]]:
    """For each prefix, the characters from most to least probable."""
    if not prefixes:
        return []
    offered = [c for c in brief.shuffled(_CHARACTERS, "characters") if c not in withheld]
    end = Option(role="end", meaning="The reply is finished as it stands").content()
    question = "Which is the best way for the reply to go on by one character?"
    questions = {
        str(number): Choice(
            instructions=Place(question=question, kind="fill", before=prefix.text).content(),
            criteria={_NAMES[c]: {"reply": prefix.text + c} if c else end for c in offered},
        )
        for number, prefix in enumerate(prefixes)
    }
    response = yield from send(brief.request(questions, rules=_RULES))
    return [
        sorted(
            # An empty reply is no reply, whatever the model thinks of it.
            (
                (c, response.choice(name).probabilities[_NAMES[c]])
                for c in offered
                if c or prefix.text.strip()
            ),
            key=lambda option: -option[1],
        )
        for name, prefix in zip(questions, prefixes, strict=True)
    ]


def _comparison(prefixes: Sequence[_Prefix]) -> Choice:
    place = Place(question="Which of these beginnings can become the best reply?", kind="best")
    options = {f"p{n}x": Option(reply=prefix.text).content() for n, prefix in enumerate(prefixes)}
    reject = Option(role="reject", meaning="Every one is misspelt or leads nowhere").content()
    return Choice(instructions=place.content(), criteria={**options, _REJECT: reject})


def _status_question(text: str) -> Choice:
    question = f"What is '{text}', read literally as the whole reply?"
    place = Place(question=question, kind="status", before=text)
    statuses = [
        Option(role="complete", meaning="A finished, correctly spelt answer"),
        Option(role="incomplete", meaning="Sound so far, but unfinished"),
        Option(role="invalid", meaning="Misspelt, garbled or off topic"),
    ]
    return Choice(
        instructions=place.content(),
        criteria={str(status.role): status.content() for status in statuses},
    )


def _report(
    brief: Brief,
    move: str,
    prefix: _Prefix,
    frontier: tuple[Rival, ...] = (),
    stop: str | None = None,
) -> Composed:
    words = prefix.characters
    brief.emit(
        Drafted(attempt=0, move=move, text=prefix.text, words=words, frontier=frontier, stop=stop)
    )
    return Composed(prefix.text, words, stop or "")
