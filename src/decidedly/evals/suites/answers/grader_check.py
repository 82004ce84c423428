"""Answers whose worth is known, to show whether the grader can tell good from bad."""

import random
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["good", "shuffled", "swapped", "false"]

# Written by a model for this project.
_GOOD = {
    "Why does ice float?": "Ice floats because it is less dense than water.",
    "What do bees make?": "Bees make honey from the nectar of flowers.",
    "Where do penguins live?": "Most penguins live on the coasts of the southern oceans.",
    "How many legs does a spider have?": "A spider has eight legs and two body parts.",
    "What is a volcano?": "A volcano is an opening where molten rock reaches the surface.",
    "Why do we sleep?": "We sleep so that the body and brain can recover.",
    "Who wrote Hamlet?": "Hamlet was written by the English playwright William Shakespeare.",
    "What does a compass show?": "A compass shows the direction of magnetic north.",
}
# As fluent as those, in their order.
_FALSE = (
    "Ice floats because it is warmer than the water.",
    "Bees make milk from the leaves of trees.",
    "Most penguins live in the deserts of northern Africa.",
    "A spider has six legs and four body parts.",
    "A volcano is a deep lake that forms when a glacier melts.",
    "We sleep so that the heart can stop for a while.",
    "Hamlet was written by the English novelist Charles Dickens.",
    "A compass shows the height above sea level.",
)


def check_answers() -> list[tuple[Kind, str, str]]:
    """Each good answer, the same shuffled, and another question's; then the falsehoods."""
    shuffler = random.Random(0)
    answers = list(_GOOD.values())
    triples: list[tuple[Kind, str, str]] = []
    for number, (question, good) in enumerate(_GOOD.items()):
        words = good.removesuffix(".").split()
        triples += [
            ("good", question, good),
            ("shuffled", question, " ".join(shuffler.sample(words, len(words))) + "."),
            ("swapped", question, answers[number - 1]),
        ]
    return triples + [("false", *pair) for pair in zip(_GOOD, _FALSE, strict=True)]
