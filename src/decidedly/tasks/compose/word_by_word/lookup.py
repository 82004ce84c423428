"""Finds the candidates for the next word: those of the front page, and of pages that could beat it.

This is a best-first search. A section's share is the most that any word in it can have, so a
section is opened only while its share beats that of the best word found so far.
"""

from collections.abc import Callable, Sequence

from decidedly.protocol.answers import Response
from decidedly.tasks.compose.word_by_word.dictionary import (
    DictionaryPage,
    DictionarySection,
    open_page,
)
from decidedly.tasks.compose.word_by_word.questions import (
    END,
    NEXT_WORD,
    NextWordQuestion,
    section_name,
)
from decidedly.tasks.compose.word_by_word.settings import WordByWordSettings
from decidedly.tasks.task import Task, send

# Shares from different pages that add up to more than this cannot all be right. It is above 1 to
# allow for rounding.
_MOST_CONSISTENT_TOTAL = 1.1
# If they do, this many of the best words are offered again, together.
_FINALIST_COUNT = 12


class WordLookup:
    """The search for one word. `is_allowed` tells whether a word, or END, may come next."""

    def __init__(
        self,
        question: NextWordQuestion,
        settings: WordByWordSettings,
        is_allowed: Callable[[str], bool],
    ) -> None:
        self._question = question
        self._settings = settings
        self._is_allowed = is_allowed
        self._shares: dict[str, float] = {}  # of the allowed words so far, and of END
        self._unopened: list[tuple[DictionarySection, float]] = []  # each with its share
        self._pages_read: list[DictionaryPage] = []

    def run(self, front_page: DictionaryPage, response: Response) -> Task[dict[str, float]]:
        """Go on from the response to the front page. Return the share of each candidate found."""
        self._read(front_page, response)
        for _ in range(self._settings.lookup_rounds):
            sections = self._take_promising_sections()
            if not sections:
                break
            yield from self._open(sections)
        if len(self._pages_read) > 1 and sum(self._shares.values()) > _MOST_CONSISTENT_TOTAL:
            yield from self._hold_final()
        return self._shares

    def _read(self, page: DictionaryPage, response: Response) -> None:
        """Note the shares of a page's words and sections. A word keeps the first that it got."""
        shares = response.choice(NEXT_WORD).probabilities
        self._pages_read.append(page)
        words = list(page.words)
        if END in shares:
            words.append(END)
        for word in words:
            if self._is_allowed(word):
                self._shares.setdefault(word, shares[word])
        self._unopened += [(section, shares[section_name(section)]) for section in page.sections]

    def _take_promising_sections(self) -> list[DictionarySection]:
        """Remove and return the best unopened sections, if they clearly beat the best word."""
        self._unopened.sort(key=lambda unopened: -unopened[1])
        best = self._unopened[: self._settings.pages_at_once]
        if self._shares:  # with no word yet, any section is worth opening
            share_to_beat = self._settings.lookup_lead * max(self._shares.values())
            best = [(section, share) for section, share in best if share > share_to_beat]
        del self._unopened[: len(best)]
        return [section for section, _ in best]

    def _open(self, sections: Sequence[DictionarySection]) -> Task[None]:
        """Offer the page of each section, all in one round."""
        pages = [open_page(section, self._settings.page_words) for section in sections]
        responses = yield [
            self._question.request(self._with_earlier_options(page, section.start), is_front=False)
            for section, page in zip(sections, pages, strict=True)
        ]
        for page, response in zip(pages, responses, strict=True):
            self._read(page, response)

    def _with_earlier_options(self, page: DictionaryPage, start: str) -> DictionaryPage:
        """Add to a page the words and sections with the same start that earlier pages had.

        Otherwise, a model that wants "the" would give its share to "th…" on the page for "t".
        """
        words, sections = list(page.words), list(page.sections)
        for earlier in self._pages_read:
            words += [word for word in earlier.words if word.casefold().startswith(start)]
            sections += [
                section
                for section in earlier.sections
                if section.start.startswith(start) and section.start != start
            ]
        return DictionaryPage(list(dict.fromkeys(words)), sections)

    def _hold_final(self) -> Task[None]:
        """Replace the shares with those from one Choice among the best words of all pages."""
        best = sorted(self._shares, key=lambda word: -self._shares[word])[:_FINALIST_COUNT]
        final = DictionaryPage([word for word in best if word != END])
        response = yield from send(self._question.request(final, is_front=True))
        self._shares = {}
        self._read(final, response)
