"""The three formats in which a decider is asked about a pair. Each ends in one Noul."""

import re
from collections.abc import Sequence

from decidedly.evals.suites.wic.pairs import Pair
from decidedly.evals.suites.wic.shots import Shot, shots_for
from decidedly.protocol.questions import Noul, Request
from decidedly.tasks.compose.catalogue import COMPOSERS
from decidedly.tasks.compose.job import CompositionJob

PLAIN_FORMAT = "decide"
SHOTS_FORMAT = "decide-shots"
THINK_FORMAT = "decide-think"
DECIDER_FORMATS = (PLAIN_FORMAT, SHOTS_FORMAT, THINK_FORMAT)

# Records name this, so that one record never mixes two wordings. Raise it if the question changes.
WORDING_VERSION = 2

# WiC's sentences are tokenised: "He did n't go ."
_SPACE_BEFORE_ENDING = re.compile(r" (?=[.,;:!?%)]|n't\b|'(?:s|re|ve|ll|d|m)\b)")


def verdict_request(pair: Pair, format_name: str, senses: Sequence[str] = ()) -> Request:
    """Return the request whose Noul `same` asks if the word means the same in both sentences.

    `senses` says what the word means in each sentence, if that was composed beforehand.
    """
    lines = []
    if format_name == SHOTS_FORMAT:
        lines += [_example_line(shot) for shot in shots_for(pair.pos)]
    lines += [f"1. {_detokenise(pair.sentence1)}", f"2. {_detokenise(pair.sentence2)}"]
    lines += [f"In sentence {number}: {sense}" for number, sense in enumerate(senses, 1)]
    question = f'Does the word "{pair.word}" have the same meaning in both sentences?'
    return Request(state="\n".join(lines), questions={"same": Noul(instructions=question)})


def sense_jobs(pair: Pair, composer: str, seed: int) -> list[CompositionJob]:
    """Return a job for each sentence, which composes what the word means there."""
    takes_tries = "tries" in COMPOSERS[composer].settings.model_fields
    settings = {"tries": 1} if takes_tries else {}
    return [
        CompositionJob.of(
            composer,
            f'What does "{pair.word}" mean in this sentence? {_detokenise(sentence)}',
            settings,
            prefix=f"Here {pair.word} means",
            seed=seed,
        )
        for sentence in (pair.sentence1, pair.sentence2)
    ]


def _example_line(shot: Shot) -> str:
    verdict = "the same meaning" if shot.same else "different meanings"
    return (
        f'Example: {shot.sentence1} {shot.sentence2} Here "{shot.word}" means {shot.meaning1}, '
        f"then {shot.meaning2}: {verdict}."
    )


def _detokenise(sentence: str) -> str:
    return _SPACE_BEFORE_ENDING.sub("", " ".join(sentence.split()))
