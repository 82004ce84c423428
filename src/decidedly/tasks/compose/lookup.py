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
_RULES = (
    "The assistant's reply is being written word by word; the draft is what stands so far. It "
    "should be one short, true sentence. An option such as 'pa…' stands for every word that starts "
    "so and is not listed. Ignore letter case and punctuation."
)
_NEXT = Place(question="Which word comes next in the reply?", kind="fill")
# Shares of different pages that add up to more than this cannot all be right.
_CONSISTENT = 1.1
_FINALISTS = 12


def _name(section: Section) -> str:
    return f"{section.start}…"


def page_request(brief: Brief, draft: Sequence[str], page: Page, *, front: bool) -> Request:
    """A page as a Choice. The front page can end the reply; any other can be the wrong page."""
    options: dict[str, object] = dict.fromkeys(brief.shuffled(page.words, "page"))
    options |= {
        _name(each): Option(role="other", starts=each.start).content() for each in page.sections
    }
    if not front:
        options[_ELSEWHERE] = Option(role="other", meaning="None of these").content()
    elif draft:
        options[END] = Option(role="end", meaning="The reply is a finished sentence").content()
    question = Choice.model_validate({"instructions": _NEXT.content(), "criteria": options})
    return brief.request({"next": question}, rules=_RULES, draft=" ".join(draft))


@dataclass
class Lookup:
    """The search for one word. Pages are opened most probable first."""

    brief: Brief
    draft: Sequence[str]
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
        responses = yield [
            page_request(self.brief, self.draft, page, front=False) for page in whole
        ]
        for page, response in zip(pages, responses, strict=True):
            self.read(page, response.choice("next"))

    def settle(self) -> Task[None]:
        """If several pages each claim the word, let their best meet in a final."""
        if len(self.seen) == 1 or sum(self.words.values()) <= _CONSISTENT:
            return
        ranked = sorted(self.words, key=lambda word: -self.words[word])[:_FINALISTS]
        final = Page([word for word in ranked if word != END], [])
        response = yield from send(page_request(self.brief, self.draft, final, front=True))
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
