"""What a record of Word-in-Context holds for each pair."""

from decidedly.evals.records import RecordRow
from decidedly.evals.suites.wic.pairs import Pair
from decidedly.protocol.answers import Probability, Reason


class WicRow(RecordRow, frozen=True):
    """One model's answer on one pair. Its `variant` is the format."""

    pair: Pair
    training: bool = False  # the pair only serves to fit a decider's threshold
    reply: str | None = None  # what a writer wrote
    probability: Probability | None = None  # a decider's probability that the meanings are the same
    senses: tuple[str, ...] = ()  # what was composed for decide-think
    reason: Reason = None  # what a model that can think wrote for decide-think
    input_tokens: int | None = None
    published: bool | None = None  # in a file of the study, the study's own reading of the reply
