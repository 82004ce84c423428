"""The forms of English words."""

from collections.abc import Iterable

from decidedly.tasks.compose.vocabulary import distinct

# The lexicon has nouns, verbs, adjectives and adverbs. As in Ogden's Basic English, one pronoun
# stands for its person in every number and gender.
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
    """The words, then their plurals, tenses, degrees and cases. A name has none."""
    from lemminflect import getAllInflections

    listed, forms = list(words), []
    for word in listed:
        forms += _OTHER_FORMS.get(word.lower(), "").split()
        if word.islower():
            forms += [form for each in getAllInflections(word).values() for form in each]
    return distinct([*listed, *filter(str.isalpha, forms)])
