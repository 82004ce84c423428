"""The inflected forms of English words, from LemmInflect's lexicon."""

from collections.abc import Iterable

from decidedly.tasks.compose.words import distinct

# The lexicon has only nouns, verbs, adjectives and adverbs, so these are added to it. As in Ogden's
# Basic English, one pronoun stands for its person in every number and gender.
_OTHER_FORMS = {
    "i": "me my mine myself we us our ours ourselves",
    "you": "your yours yourself yourselves",
    "he": "him his himself she her hers herself it its itself they them their theirs themselves",
    "she": "her hers herself",
    "it": "its itself",
    "we": "us our ours ourselves",
    "they": "them their theirs themselves",
    "who": "whom whose which what",
    "this": "these",
    "that": "those",
    "a": "an",
}


def with_forms(words: Iterable[str]) -> tuple[str, ...]:
    """Return the words, followed by their plurals, tenses, degrees and cases. A name has none."""
    from lemminflect import getAllInflections

    words = list(words)
    forms = []
    for word in words:
        forms += _OTHER_FORMS.get(word.lower(), "").split()
        if word.islower():
            for inflections in getAllInflections(word).values():
                forms += inflections
    return distinct([*words, *(form for form in forms if form.isalpha())])
