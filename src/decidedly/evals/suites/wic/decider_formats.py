"""The three formats for a decider. Each ends in one Noul."""

import re
from collections.abc import Sequence

from decidedly.evals.suites.wic.pairs import Pair
from decidedly.evals.suites.wic.shots import shots_for
from decidedly.protocol.questions import Noul, Request
from decidedly.tasks.compose.catalogue import COMPOSERS
from decidedly.tasks.compose.job import CompositionJob

DECIDER_FORMATS = ("decide", "decide-shots", "decide-think")

# A record that was begun in the first wording is finished in it.
FIRST_WORDING, WORDING = 1, 2

# WiC's sentences are tokenised: "He did n't go ."
_SPACE_BEFORE = re.compile(r" (?=[.,;:!?%)]|n't\b|'(?:s|re|ve|ll|d|m)\b)")


def _untokenised(sentence: str) -> str:
    return _SPACE_BEFORE.sub("", " ".join(sentence.split()))


def verdict_request(
    pair: Pair, format_name: str, senses: Sequence[str] = (), wording: int = WORDING
) -> Request:
    lines = []
    if format_name == "decide-shots":
        lines += [
            f'Example: {shot.sentence1} {shot.sentence2} Here "{shot.word}" means {shot.meaning1}, '
            f"then {shot.meaning2}: {'the same meaning' if shot.same else 'different meanings'}."
            for shot in shots_for(pair.pos)
        ]
    asked = f'Does the word "{pair.word}" have the same meaning in both sentences?'
    if wording == FIRST_WORDING:
        lines.append(f'Compare the meaning of the word "{pair.word}" in these two sentences.')
        asked = "Is the word about the same kind of thing both times?"
    lines += [
        f"1. {_untokenised(pair.sentence1)}",
        f"2. {_untokenised(pair.sentence2)}",
        *(f"In sentence {number}: {sense}" for number, sense in enumerate(senses, 1)),
    ]
    return Request(state="\n".join(lines), questions={"same": Noul(instructions=asked)})


def sense_jobs(pair: Pair, composer: str, seed: int) -> list[CompositionJob]:
    """For each sentence, the job of saying what the word means there."""
    one_try = {"tries": 1} if "tries" in COMPOSERS[composer].settings.model_fields else {}
    return [
        CompositionJob.of(
            composer,
            f'What does "{pair.word}" mean in this sentence? {_untokenised(sentence)}',
            one_try,
            prefix=f"Here {pair.word} means",
            seed=seed,
        )
        for sentence in (pair.sentence1, pair.sentence2)
    ]
