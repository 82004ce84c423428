"""Ways to score each possible answer, from the node at which an answer starts."""

from collections.abc import Sequence

import numpy as np

from decidedly.lockstep import together
from decidedly.readouts.plain.menus import plain_words
from decidedly.readouts.plain.profiles import Column
from decidedly.readouts.probes import Node, Probing
from decidedly.readouts.scorer import Branch, Scorer, log_sum

# A guess this far behind the best is not followed further.
_GUESS_MARGIN = 4.0


def yes_or_no(scorer: Scorer, start: Node) -> Probing[Column]:
    """Return the log-probabilities of no and of yes, each with or without a capital."""
    words = map(scorer.tokens.encode, (" no", " No", " yes", " Yes"))
    logprobs = yield from together(scorer.exact(start, word) for word in words)
    return np.array([log_sum(logprobs[:2]), log_sum(logprobs[2:])])


def listed_names(scorer: Scorer, names: Sequence[str], start: Node) -> Probing[Column]:
    """Return the log-probability of each name in a list that the model was shown.

    An answer is copied from the list, so a name is read only until no other begins like it.
    """
    tokens = scorer.tokens
    encoded = [tokens.encode(f" {name}") for name in names]
    spelled = [[tokens.spellings[token] for token in name] for name in encoded]

    def read(index: int) -> Probing[float]:
        rivals = spelled[:index] + spelled[index + 1 :]
        for length in range(1, len(encoded[index]) + 1):
            rivals = [rival for rival in rivals if rival[:length] == spelled[index][:length]]
            if not rivals:
                return scorer.exact(start, tokens.head(encoded[index], length))
        return scorer.exact(start, encoded[index], tokens.line_ends)

    return np.array((yield from together(map(read, range(len(names))))))


def whole_lines(scorer: Scorer, texts: Sequence[str], start: Node) -> Probing[Column]:
    """Return the log-probability of each text as the whole answer.

    Without an ending, the first word of a longer answer would beat a whole short one.
    """
    tokens = scorer.tokens
    lines = (tokens.encode(f" {plain_words(text)}") for text in texts)
    logprobs = yield from together(scorer.exact(start, line, tokens.line_ends) for line in lines)
    return np.array(logprobs)


def guesses(scorer: Scorer, spellings: Sequence[Sequence[str]], start: Node) -> Probing[Column]:
    """Return each name's log-probability in the best of its spellings, roughly.

    Nothing is spent on a name once it is hopeless, so this suits a menu of any length.
    """
    tokens = scorer.tokens
    branches = [Branch(start, tokens.encode(f" {form}")) for forms in spellings for form in forms]
    logprobs = yield from scorer.best_first(branches, tokens.line_ends, _GUESS_MARGIN)
    return np.asarray(np.reshape(logprobs, (len(spellings), -1)).max(axis=1))
