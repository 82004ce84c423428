"""The requests that offer a page of the dictionary, and the one that measures the model's lean."""

from collections.abc import Sequence
from dataclasses import dataclass

from decidedly.protocol.drafts import Option, Place
from decidedly.protocol.questions import Choice, Content, Request
from decidedly.tasks.compose.composer import Brief
from decidedly.tasks.compose.word_by_word.dictionary import DictionaryPage, DictionarySection
from decidedly.tasks.task import Task, send

# The id of the question in a request for the next word, and the name of its option to end.
NEXT_WORD = "next"
END = "(end)"

_NOT_HERE = "(not here)"
_WILDCARD = "…"
_RULES = (
    "The assistant's reply is being written word by word. {} Ignore letter case and punctuation."
)
_HOW_TO_USE_STARTS = (
    " If that word is not listed, choose the longest option that gives its start, such as 'p…' "
    "or 'pa…' for 'parrot'."
)
# The question quotes this many of the draft's last words, which others found enough on Jev.
_QUOTED_WORDS = 8

# A word's share is divided by its lean to this power, which others found best on Jev.
_LEAN_POWER = 0.45
# Jev rounds to two decimals, so a share no larger than this shows no lean.
_LEAST_VISIBLE_SHARE = 0.01


def section_name(section: DictionarySection) -> str:
    """Return the name of the option that stands for a section, such as "pa…"."""
    return section.start + _WILDCARD


@dataclass(frozen=True)
class NextWordQuestion:
    """The question of which word follows a draft. It can be asked over any page."""

    brief: Brief
    aim: str  # what the reply should be, in a sentence
    draft: Sequence[str]

    def request(self, page: DictionaryPage, *, is_front: bool) -> Request:
        """Build the request that offers a page's words and sections.

        A front page also offers to end the reply. Any other offers to say that the word is not
        on it, since its options would otherwise share all the probability, however bad they are.
        """
        options = _word_options(page.words)
        for section in page.sections:
            options[section_name(section)] = None
        if not is_front:
            options[_NOT_HERE] = Option(role="other", meaning="None of these").content()
        elif self.draft:
            options[END] = Option(role="end", meaning="The reply is finished").content()
        question = Choice(
            instructions=self._instructions(page).content(),
            criteria=dict(self.brief.shuffled(list(options.items()), len(self.draft))),
        )
        return self.brief.request(
            {NEXT_WORD: question}, rules=_RULES.format(self.aim), draft=" ".join(self.draft)
        )

    def _instructions(self, page: DictionaryPage) -> Place:
        if self.draft:
            last_words = " ".join(self.draft[-_QUOTED_WORDS:])
            question = f"Which word follows '{last_words}' in the reply?"
        else:
            question = "Which word opens the reply?"
        if page.sections:
            return Place(question=question + _HOW_TO_USE_STARTS, kind="fill", wildcard=_WILDCARD)
        return Place(question=question, kind="fill")


def lean_divisors(brief: Brief, words: Sequence[str]) -> Task[dict[str, float]]:
    """Return what to divide each word's share by, since some words draw a model whatever it reads.

    The words are offered once with nothing to go on. A word's lean is how many times an even share
    it gets then, which is also known as its content-free prior. No word is ever favoured for it.
    """
    if len(words) < 2:
        return {}
    place = Place(question="Which word comes next in the reply?", kind="lean")
    options = _word_options(brief.shuffled(words, "lean"))
    request = Request(
        state={"messages": [{"role": "user", "content": "N/A"}], "draft": "N/A"},
        questions={"lean": Choice(instructions=place.content(), criteria=options)},
    )
    response = yield from send(request)
    shares = response.choice("lean").probabilities
    even_share = max(_LEAST_VISIBLE_SHARE, 1 / len(words))
    return {word: max(1.0, shares[word] / even_share) ** _LEAN_POWER for word in words}


def _word_options(words: Sequence[str]) -> dict[str, Content | None]:
    """Return words as bare options. A phrase such as "I want…" is described, as it is no start."""
    return {
        word: Option(meaning="These very words").content() if word.endswith(_WILDCARD) else None
        for word in words
    }
