"""The settings of the composers that write one Choice a word, `say` and `title`."""

from typing import Annotated

from pydantic import AfterValidator, Field

from decidedly.errors import InputError, Setting
from decidedly.tasks.compose.composer import MAX_TRIES
from decidedly.tasks.compose.frequency import check_language
from decidedly.tasks.compose.vocabulary import MAX_WORDS
from decidedly.tasks.compose.word_by_word.guarantees import Guarantees


class WordByWordSettings(Guarantees, frozen=True):
    """The guarantees, the size of the dictionary and its pages, and the last check's bars."""

    language: Annotated[str, AfterValidator(check_language)] = Field(
        "en", description="whose word list to use"
    )
    vocabulary_size: int = Field(
        100_000, ge=1, le=MAX_WORDS, description="frequent words in the dictionary"
    )
    tries: int = Field(
        2, ge=1, le=MAX_TRIES, description="the most tries; the next follows a failed check"
    )
    front_words: int = Field(75, ge=2, le=250, description="words offered at every place")
    page_words: int = Field(110, ge=10, le=250, description="words on a page of the dictionary")
    pages_at_once: int = Field(1, ge=1, le=20, description="pages opened in one round")
    lookup_rounds: int = Field(10, ge=0, le=30, description="the most rounds of pages for one word")
    lookup_lead: float = Field(
        1.2, ge=0, description="how far a start must lead the best word to be opened"
    )
    pass_grade: float = Field(1.5, ge=0, le=4, description="below this the check fails")
    sure_at: float = Field(
        0.2, ge=0, le=1, description="a looked-up word below this makes the reply weak"
    )
    end_at: float = Field(
        0.05, ge=0, le=1, description="the least chance of an end, to cut a long reply there"
    )

    def check(self, question: str, prefix: str) -> None:
        if self.inflect and self.language != "en":
            raise InputError(Setting("inflect"), " knows only the forms of English words.")
        super().check(question, prefix)
