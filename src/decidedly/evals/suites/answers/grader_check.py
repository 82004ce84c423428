"""Answers whose worth is known, to show whether the grader can tell good from bad."""

import random
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["good", "shuffled", "swapped"]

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


def check_answers() -> list[tuple[Kind, str, str]]:
    """Each good answer, the same with its words shuffled, and another question's in its place."""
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
    return triples
