"""Scores the options for a draft's next word, so that no word is counted under two of them.

An option may be a word, an exact text, all other words that start in some way, or the end.
"""

import math
import re
from collections.abc import Collection, Mapping, Sequence

from decidedly.lockstep import together
from decidedly.protocol.drafts import Option
from decidedly.readouts.draft import characters
from decidedly.readouts.draft.words import WordScorer, letter_cases
from decidedly.readouts.probes import Node, Probing
from decidedly.readouts.scorer import IMPOSSIBLE, Branch, log, log_sum

# A share of e^-6 rounds to nothing at two decimals.
_LEAST_VISIBLE = -6.0
# An option this far behind cannot win, so the rest of it is estimated in place of being read.
_MARGIN = 3.5
# What ends a word for the model, though an option may go on. A number is read whole in any case.
_INNER_MARK = re.compile(r"[-/& ]|[.,](?![0-9])")
_ENDING_ROLES = ("end", "skip")


def next_word_logprobs(
    word_scorer: WordScorer, node: Node, options: Mapping[str, Option]
) -> Probing[list[float]]:
    """Return the log-probability of each option for what comes right after `node`."""
    words, texts, starts = [], {}, {}
    for name, option in options.items():
        if option.role == "other":
            starts[name] = option.starts.lower()
        elif not option.role and option.text is None:
            words.append(name)
        elif not option.role and option.text is not None:
            texts[name] = option.text
    # With "any other word" on offer, a word that is faint in itself cannot show.
    floor = _LEAST_VISIBLE if "" in starts.values() else -math.inf
    of_words, of_texts, of_starts, [closing] = yield from together(
        [
            _word_logprobs(word_scorer, node, words, floor),
            _text_logprobs(word_scorer, node, list(texts.values())),
            together(_start_logprob(word_scorer, node, start) for start in starts.values()),
            together([word_scorer.closing(node)]),
        ]
    )
    logprobs = dict(zip([*words, *texts], [*of_words, *of_texts], strict=True))

    offered = set(words)
    for word, logprob in zip(words, of_words, strict=True):
        if stem := _offered_stem(word, offered):
            logprobs[stem] = log(math.exp(logprobs[stem]) - math.exp(logprob))
    taken = [
        (text_of(name, options[name]).lower(), math.exp(logprob))
        for name, logprob in logprobs.items()
    ]
    endings = [name for name, option in options.items() if option.role in _ENDING_ROLES]
    if endings:
        taken.append(("", math.exp(closing)))
    logprobs |= _left_over(starts, of_starts, taken) | dict.fromkeys(endings, closing)
    return [logprobs.get(name, IMPOSSIBLE) for name in options]


def text_of(name: str, option: Option) -> str:
    """Return the text that an option stands for, which is its name unless it gives another."""
    return name if option.text is None else option.text


def with_wildcards_described(options: Mapping[str, Option], wildcard: str) -> dict[str, Option]:
    """Give each bare option that ends in the wildcard the description that it is short for."""
    described = dict(options)
    for name, option in options.items():
        if wildcard and name.endswith(wildcard) and not option.model_fields_set:
            described[name] = Option(role="other", starts=name.removesuffix(wildcard))
    return described


def _word_logprobs(
    word_scorer: WordScorer, node: Node, words: Sequence[str], floor: float
) -> Probing[list[float]]:
    if not words:
        return []
    scored = yield from word_scorer.next_words(node, words, _MARGIN, floor)
    return [word.logprob for word in scored]


def _text_logprobs(
    word_scorer: WordScorer, node: Node, texts: Sequence[str]
) -> Probing[list[float]]:
    """Return the log-probability of each text exactly as it is written, with no other case."""
    scorer = word_scorer.scorer
    space = "" if node is word_scorer.start else " "
    branches = [
        Branch(node, scorer.tokens.encode(space + text if text[:1].isalnum() else text))
        for text in texts
    ]
    return scorer.best_first(branches, scorer.tokens.word_ends, _MARGIN)


def _start_logprob(word_scorer: WordScorer, node: Node, letters: str) -> Probing[float]:
    """Return the log-probability that the next word starts with `letters`, in any letter case."""
    if not letters:
        return 0.0
    ways = [
        (start, (start.space + form).encode(errors="replace"))
        for start in (yield from word_scorer.word_starts(node))
        for form in letter_cases(letters)
    ]
    logprobs = yield from together(
        characters.begins(
            word_scorer.scorer, start.node, text, -_MARGIN - start.logprob, insist=False
        )
        for start, text in ways
    )
    return log_sum(
        start.logprob + logprob for (start, _), logprob in zip(ways, logprobs, strict=True)
    )


def _left_over(
    starts: Mapping[str, str], logprobs: Sequence[float], taken: Sequence[tuple[str, float]]
) -> dict[str, float]:
    """Return what each start keeps of its words, once all narrower options have had their share."""
    taken_under = dict.fromkeys(starts.values(), 0.0)
    longest = max(map(len, taken_under), default=0)

    def take(text: str, probability: float) -> None:
        for length in range(min(len(text), longest) + 1):
            if text[:length] in taken_under:
                taken_under[text[:length]] += probability

    for text, probability in taken:
        take(text, probability)
    logprob_of = dict(zip(starts, logprobs, strict=True))
    left = {}
    for name in sorted(starts, key=lambda name: -len(starts[name])):
        rest = max(0.0, math.exp(logprob_of[name]) - taken_under[starts[name]])
        left[name] = log(rest)
        take(starts[name], rest)
    return left


def _offered_stem(word: str, offered: Collection[str]) -> str | None:
    """Return the longest offered word that this one extends, as "ice cream" extends "ice"."""
    stems = [word[: mark.start()] for mark in _INNER_MARK.finditer(word)]
    return next((stem for stem in reversed(stems) if stem in offered), None)
