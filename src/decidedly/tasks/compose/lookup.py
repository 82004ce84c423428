"""Finds say's next word: one Choice over the front page, then only the pages that could beat it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from decidedly.protocol.answers import ChoiceAnswer
from decidedly.protocol.drafts import Option, Place
from decidedly.protocol.questions import Choice, Request
from decidedly.tasks.compose.composer import Brief
from decidedly.tasks.compose.dictionary import Page, Section
from decidedly.tasks.task import Task, send

END = "(end)"
_ELSEWHERE = "(not here)"
_WILDCARD = "…"
_RULES = (
    "The assistant's reply is being written word by word. {} Ignore letter case and punctuation."
)
_STARTS = (
    " If that word is not listed, choose the longest option that gives its start, such as 'p…' "
    "or 'pa…' for 'parrot'."
)
# A word's share is divided by its lean to this power, which is what others found best on Jev.
_LEAN_POWER = 0.45
# Shares of different pages that add up to more than this cannot all be right.
_CONSISTENT = 1.1
_FINALISTS = 12
_SHOWN_WORDS = 8


def _name(section: Section) -> str:
    return section.start + _WILDCARD


def _bare(words: Sequence[str]) -> dict[str, object]:
    # A description keeps a phrase such as "I want…" from being read as a start.
    return {it: {"meaning": "These very words"} if it.endswith(_WILDCARD) else None for it in words}


def leans(brief: Brief, words: Sequence[str]) -> Task[dict[str, float]]:
    """What to divide each word's share by, since some names draw a model whatever the draft."""
    if len(words) < 2:
        return {}
    place = Place(question="Which word comes next in the reply?", kind="lean")
    options = _bare(brief.shuffled(words, "lean"))
    question = Choice.model_validate({"instructions": place.content(), "criteria": options})
    empty = {"messages": [{"role": "user", "content": "N/A"}], "draft": "N/A"}
    response = yield from send(Request(state=empty, questions={"lean": question}))
    shares = response.choice("lean").probabilities
    # Two decimals cannot show a small lean.
    return {it: max(1.0, shares[it] / max(0.01, 1 / len(words))) ** _LEAN_POWER for it in words}


@dataclass(frozen=True)
class Gap:
    """The place after a draft."""

    brief: Brief
    aim: str  # what the reply should be, in a sentence
    draft: Sequence[str]

    def request(self, page: Page, *, front: bool) -> Request:
        """A page as a Choice. The front page can end the reply; any other can be the wrong page."""
        options = _bare(page.words) | dict.fromkeys(map(_name, page.sections))
        if not front:
            options[_ELSEWHERE] = Option(role="other", meaning="None of these").content()
        elif self.draft:
            options[END] = Option(role="end", meaning="The reply is finished").content()
        draft = " ".join(self.draft)
        asked = f"follows '{' '.join(self.draft[-_SHOWN_WORDS:])}' in" if draft else "opens"
        place = Place(
            question=f"Which word {asked} the reply?" + _STARTS * bool(page.sections),
            kind="fill",
            wildcard=_WILDCARD * bool(page.sections),
        )
        criteria = dict(self.brief.shuffled(list(options.items()), len(self.draft)))
        question = Choice.model_validate({"instructions": place.content(), "criteria": criteria})
        return self.brief.request({"next": question}, rules=_RULES.format(self.aim), draft=draft)


@dataclass
class Lookup:
    """The search for one word. Pages are opened most probable first."""

    gap: Gap
    allowed: Callable[[str], bool]
    words: dict[str, float] = field(default_factory=dict)  # END among them
    unopened: list[tuple[float, Section]] = field(default_factory=list)
    seen: list[Page] = field(default_factory=list)

    def read(self, page: Page, answer: ChoiceAnswer) -> None:
        shares = answer.probabilities
        self.seen.append(page)
        for word in [*page.words, *([END] if END in shares else [])]:
            if self.allowed(word):
                self.words.setdefault(word, shares[word])
        self.unopened += [(shares[_name(section)], section) for section in page.sections]

    def promising(self, count: int, lead: float) -> list[Section]:
        """Take the sections that hold `lead` times the probability of the best word so far."""
        bar = lead * max(self.words.values(), default=0.0)
        self.unopened.sort(key=lambda section: -section[0])
        chosen = [section for p, section in self.unopened[:count] if p > bar or not self.words]
        del self.unopened[: len(chosen)]
        return chosen

    def open(self, sections: Sequence[Section], pages: Sequence[Page]) -> Task[None]:
        whole = [
            self._with_neighbours(each.start, page)
            for each, page in zip(sections, pages, strict=True)
        ]
        responses = yield [self.gap.request(page, front=False) for page in whole]
        for page, response in zip(pages, responses, strict=True):
            self.read(page, response.choice("next"))

    def settle(self) -> Task[None]:
        """If several pages each claim the word, let their best meet in a final."""
        if len(self.seen) == 1 or sum(self.words.values()) <= _CONSISTENT:
            return
        ranked = sorted(self.words, key=lambda word: -self.words[word])[:_FINALISTS]
        final = Page([word for word in ranked if word != END], [])
        response = yield from send(self.gap.request(final, front=True))
        self.words = {}
        self.read(final, response.choice("next"))

    def _with_neighbours(self, start: str, page: Page) -> Page:
        """The page, and what earlier pages hold under the same start, so that nothing overlaps."""
        words = [w for seen in self.seen for w in seen.words if w.casefold().startswith(start)]
        narrower = [
            section
            for seen in self.seen
            for section in seen.sections
            if section.start.startswith(start) and section.start != start
        ]
        return Page(list(dict.fromkeys([*page.words, *words])), [*page.sections, *narrower])
