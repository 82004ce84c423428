"""The readouts, over a server's token probabilities. It says what to ask, and does no I/O."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any, NamedTuple, NoReturn
from weakref import WeakKeyDictionary

from decidedly.errors import ModelError, UnreachableError
from decidedly.lockstep import together
from decidedly.protocol.answers import Answer
from decidedly.protocol.drafts import BLANK, DraftState, read_as
from decidedly.protocol.questions import Request
from decidedly.readouts.dispatch import answer_request, place_of
from decidedly.readouts.plain.profiles import Profile, Weights
from decidedly.readouts.plain.similarity import EncoderLoader
from decidedly.readouts.probes import Node, Probe, Probing
from decidedly.readouts.scorer import Scorer
from decidedly.readouts.served.byte_tokens import ByteTokens
from decidedly.readouts.served.listings import ByteTree, Calling, call_at
from decidedly.readouts.tokens import TokenIds

# To see that a word is whole costs a call, which only a serious rival gets.
_ENDING_MARGIN = 2.0
_FAINT_ENDING = -5.0


class _ScoredAnswer(NamedTuple):
    """An answer that was scored, and how many of its first bytes the server's tokens spelled."""

    spelling: bytes
    listed_bytes: int


@dataclass(frozen=True)
class _LineWanted:
    """It stands as a probe's `read` to ask for a whole line in one call, not a token a call."""

    max_tokens: int

    def __call__(self, row: object) -> NoReturn:
        raise AssertionError("A line is written by the server, and not read from probabilities.")


class _ListingScorer(Scorer):
    """A scorer that knows which of its probabilities are a server's, and which are estimates."""

    def __init__(self, tree: ByteTree, name: str) -> None:
        super().__init__(tree, ByteTokens())
        self._continuations, self._name = tree.continuations, name
        self._scored: WeakKeyDictionary[Node, set[_ScoredAnswer]] = WeakKeyDictionary()

    def ending_bar(self, best: float) -> float:
        return max(best - _ENDING_MARGIN, _FAINT_ENDING)

    def exact(
        self, node: Node, tokens: Sequence[int], ending: TokenIds | None = None
    ) -> Probing[float]:
        last = self.tree.extend(node, tokens)  # It keeps its ancestors' continuations alive.
        logprob = yield from super().exact(node, tokens, ending)
        spelling = b"".join(self.tokens.spellings[token] for token in tokens)
        listed_bytes, parent = len(spelling), last.parent
        for index in reversed(range(len(spelling))):
            assert parent is not None
            if not self._continuations[parent].lists(spelling[index]):
                listed_bytes = index
            parent = parent.parent
        self._scored.setdefault(node, set()).add(_ScoredAnswer(spelling, listed_bytes))
        return logprob

    def write_line(self, node: Node, max_tokens: int) -> Probing[str]:
        [line] = yield [Probe(self.tree.extend(node, self.tokens.cue), _LineWanted(max_tokens))]
        return str(line)

    def is_heard(self, start: Node, logprobs: Iterable[float]) -> bool:
        """Tell whether a listed token favours an answer, as one that they all share does not."""
        if math.exp(max(logprobs)) <= self._continuations[start].unlisted:
            return False
        readings = self._scored.get(start)
        if not readings:
            return True
        spellings = [reading.spelling for reading in readings]
        shared_bytes = len(commonprefix(spellings))  # noqa: RUF071  (These are not paths.)
        return any(
            reading.listed_bytes > shared_bytes or reading.listed_bytes == len(reading.spelling)
            for reading in readings
        )

    def check_heard(self, start: Node, logprobs: Iterable[float]) -> None:
        if not self.is_heard(start, logprobs):
            raise ModelError(
                f"No answer on offer is among the {len(self._continuations[start].rests)} "
                f"likeliest tokens that {self._name} listed, so it gave no probabilities for them."
            )


class ServedEngine:
    """Answers requests by saying which calls to make, and reading the tokens that they list.

    `continues` says whether the server can go on from a text that it is given.
    """

    def __init__(
        self,
        name: str,
        profile: Profile,
        load_encoder: EncoderLoader,
        *,
        continues: bool,
        think: bool = False,
    ) -> None:
        self._think = think
        self._name, self._continues = name, continues
        self._profile = profile if continues else _without_free_answers(profile)
        self._tree, self._load_encoder = ByteTree(), load_encoder
        self._scorer = _ListingScorer(self._tree, name)

    def answers(self, request: Request) -> Calling[dict[str, Answer]]:
        """Answer a request. A step with no calls waits for a reading that another has begun."""
        self._check(request)
        reading = answer_request(
            self._scorer, self._profile, self._load_encoder, request, think=self._think
        )
        try:
            probes = next(reading)
            while True:
                if not probes:
                    yield []
                probes = reading.send((yield from self._replies(probes)))
        except StopIteration as finished:
            answered: dict[str, Answer] = finished.value
            return answered
        finally:
            reading.close()

    def _replies(self, probes: Sequence[Probe]) -> Calling[list[Any]]:
        """Return what each probe reads. Probes of one node share its calls."""
        lines = [probe for probe in probes if isinstance(probe.read, _LineWanted)]
        nodes = list(dict.fromkeys(probe.node for probe in probes if probe not in lines))
        found = yield from together(map(self._tree.row, nodes))
        rows = dict(zip(nodes, found, strict=True))
        written = dict(zip(lines, (yield from together(map(_written, lines))), strict=True))
        return [
            written[probe] if probe in written else probe.read(rows[probe.node]) for probe in probes
        ]

    def _check(self, request: Request) -> None:
        """Refuse a question about a draft that this server could not be asked."""
        state = read_as(DraftState, request.state)
        if state is None:
            return
        for place in filter(None, map(place_of, request.questions.values())):
            if not self._continues:
                raise UnreachableError(
                    f"The server of {self._name} cannot continue a given text, which composing "
                    "needs. It can still ask, choose and pick."
                )
            before = state.draft if place.before is None else place.before
            if place.kind in ("soon", "anywhere") or place.after.strip() or BLANK in before.split():
                raise UnreachableError(
                    f"{self._name} sees only the next word, and talk and diffuse look further "
                    "ahead. Use say or spell."
                )


def _written(probe: Probe) -> Calling[str]:
    """Have the server write the line that a probe asks for."""
    assert isinstance(probe.read, _LineWanted)
    [listing] = yield [call_at(probe.node)._replace(write_tokens=probe.read.max_tokens)]
    text = b"".join(line for line, _ in listing).decode(errors="ignore")
    return text.strip().partition("\n")[0]


def _without_free_answers(profile: Profile) -> Profile:
    """Drop the evidence of descriptions that the model is not shown, as it would not write one."""

    def without(weights: Weights) -> Weights:
        return {name: weight for name, weight in weights.items() if not name.startswith("free")}

    return {readout: list(map(without, looks)) for readout, looks in profile.items()}
