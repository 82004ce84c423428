"""Says what the report's words mean, for a reader who has not read the manual."""

from collections.abc import Iterable

# Each explains the columns whose name starts with its own.
_TERMS = {
    "n": "The labelled rows. A failed call counts among them.",
    "accuracy": "The share of answers that were right.",
    "majority": "The accuracy of always giving the commonest label. A useful model beats it.",
    "precision": (
        "How often an answer of yes was right. With options, the mean of that over the options."
    ),
    "recall": "The share of true yeses that were found. With options, the mean over the options.",
    "F1": "Precision and recall in one figure, their harmonic mean. 1 is perfect.",
    "distance": "How many levels of a scale an answer was off, on average.",
    "ECE": (
        "Calibration error: the mean gap between an answer's probability and how often such "
        "answers were right. 0 is perfect."
    ),
    "automated": (
        "How many rows could go unchecked, and from which probability up. They are shown, with "
        "90% confidence, to be right that often, which for 99% takes at least 230 rows."
    ),
    "surest": "The accuracy on just that share of rows, those with the highest probabilities.",
    "valid": "Decisions that have exactly the menu's fields, each with an offered value.",
    "explicit": "Fields that a case asked for in so many words, and got. Each is one point.",
    "contrast": "Pairs of opposite wishes that got different decisions, right or not.",
    "correct": "Answers that were right, of those that have a right answer.",
    "nouns": "Right answers among the pairs whose word is a noun.",
    "verbs": "Right answers among the pairs whose word is a verb.",
    "yes": "How often the model said that the meanings are the same. Half of WiC's pairs are.",
    "unparsed": "Replies that were not plainly one verdict. They do not count as right.",
    "AUC": (
        "The chance that a pair with the same meaning gets a higher probability than one without. "
        "0.5 is guessing, and 1 is perfect."
    ),
    "threshold": "The probability above which the answer is yes, as fitted on training pairs.",
    "complete": "Replies that ended of their own accord, and not at a limit.",
    "grade": "The mean of a judge's marks, from 0 to 4, with its 95% interval.",
    "ungraded": "Replies whose grading failed.",
    "by seed": "The mean grade for each seed, which shows how much is chance.",
    "tokens": "Input tokens for one answer.",
    "cost": "Dollars for one answer.",
    "hosted s": "The seconds that one answer would take on Jev.",
    "seconds": "The measured time for one answer.",
    "failed": "Calls that brought no reply. They do not count as right.",
    "shared": "The cases that all the compared runs have.",
}
P_VALUE = (
    "The chance of so uneven a split of cases if the two runs were equally good (the exact sign "
    "test). From 0.05 up, the lead may be noise."
)


def terms_in(columns: Iterable[str]) -> dict[str, str]:
    """Return the meaning of each term that heads one of these columns."""
    names = [f"{column.rstrip('*')} " for column in columns]
    return {
        term: meaning
        for name in names
        for term, meaning in _TERMS.items()
        if name.startswith(f"{term} ")
    }
