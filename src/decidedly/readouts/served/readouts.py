"""The readouts, over a server's token probabilities. It says what to ask, and does no I/O."""

import math
from collections.abc import Iterable

from decidedly.errors import ModelError, UnreachableError
from decidedly.lockstep import together
from decidedly.protocol.answers import Answer
from decidedly.protocol.drafts import BLANK, DraftState, read_as
from decidedly.protocol.questions import Request
from decidedly.readouts.dispatch import answer_request, place_of
from decidedly.readouts.plain.profiles import Profile
from decidedly.readouts.plain.similarity import EncoderLoader, Likeness
from decidedly.readouts.probes import Node
from decidedly.readouts.scorer import Scorer
from decidedly.readouts.served.byte_tokens import ByteTokens
from decidedly.readouts.served.listings import ByteTree, Calling

# To see that a word is whole costs a call, which only a serious rival gets.
_ENDING_MARGIN = 2.0
_FAINT_ENDING = -5.0


class _ListingScorer(Scorer):
    """A scorer for which each probe may cost a call, and an answer may have gone unlisted."""

    def __init__(self, tree: ByteTree, name: str) -> None:
        super().__init__(tree, ByteTokens())
        self._continuations, self._name = tree.continuations, name

    def ending_bar(self, best: float) -> float:
        return max(best - _ENDING_MARGIN, _FAINT_ENDING)

    def check_heard(self, start: Node, logprobs: Iterable[float]) -> None:
        listed = self._continuations[start]
        if math.exp(max(logprobs)) <= listed.unlisted:
            raise ModelError(
                f"No answer on offer is among the {len(listed.rests)} likeliest tokens that "
                f"{self._name} listed, so it gave no probabilities for them."
            )


class ServedEngine:
    """Turns requests into calls to a server, and the server's listings into answers.

    `continues` says whether the server can go on from a text that it is given.
    """

    def __init__(
        self, name: str, profile: Profile, load_encoder: EncoderLoader, *, continues: bool
    ) -> None:
        self._name, self._continues = name, continues
        self._profile = profile if continues else _without_free_answers(profile)
        self._tree, self._likeness = ByteTree(), Likeness(load_encoder)
        self._scorer = _ListingScorer(self._tree, name)

    def answers(self, request: Request) -> Calling[dict[str, Answer]]:
        """Answer a request. A step with no calls waits for work that another request has begun."""
        self._check(request)
        probing = answer_request(self._scorer, self._profile, self._likeness, request)
        try:
            probes = next(probing)
            while True:
                nodes = list(dict.fromkeys(probe.node for probe in probes))
                if not nodes:
                    yield []
                found = yield from together(map(self._tree.row, nodes))
                rows = dict(zip(nodes, found, strict=True))
                probes = probing.send([probe.read(rows[probe.node]) for probe in probes])
        except StopIteration as finished:
            answered: dict[str, Answer] = finished.value
            return answered
        finally:
            probing.close()

    def _check(self, request: Request) -> None:
        """Refuse draft questions that need more than this server can show."""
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


def _without_free_answers(profile: Profile) -> Profile:
    """Drop the evidence that needs a server to continue a description that it was not shown."""
    return {
        readout: {name: weight for name, weight in weights.items() if not name.startswith("free")}
        for readout, weights in profile.items()
    }
