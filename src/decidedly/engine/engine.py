"""The embedded engine's front: the readouts, over a network in this process."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

from decidedly.engine.loading import open_trees
from decidedly.engine.network import Halt
from decidedly.engine.scheduler import Scheduler
from decidedly.engine.tree import PrefixTree
from decidedly.progress import Progress, quietly
from decidedly.protocol.answers import (
    Response,
    Usage,
)
from decidedly.protocol.questions import Request
from decidedly.readouts.dispatch import answers
from decidedly.readouts.plain.profiles import profile_of
from decidedly.readouts.plain.similarity import Likeness
from decidedly.readouts.probes import Floats, Probing
from decidedly.readouts.scorer import Scorer
from decidedly.readouts.tokens import Tokens

T = TypeVar("T")


class NetworkScorer(Scorer):
    def __init__(self, tree: PrefixTree, tokens: Tokens) -> None:
        super().__init__(tree, tokens)
        self.scheduler = Scheduler(tree)

    def run(self, reading: Probing[T], halt: Halt) -> T:
        return self.scheduler.finish(self.scheduler.submit(reading, halt))


class Engine:
    """One loaded model and its prefix cache. Any thread may `submit`; one does all the rest."""

    def __init__(
        self,
        source: str,
        precision: Literal["int8", "float32"] = "int8",
        *,
        progress: Progress = quietly,
        cache_slots: int | None = None,
    ) -> None:
        self._trees = open_trees(source, precision, progress, cache_slots)
        self.source = source
        self.context = self._trees.whole.context
        self.profile = profile_of(source)
        self.likeness = Likeness()
        self.scorer = NetworkScorer(self._trees.whole, self._trees.tokens)

    def answer(self, request: Request, halt: Halt | None = None) -> Response:
        return self.submit(request, halt or Halt())()

    def submit(self, request: Request, halt: Halt) -> Callable[[], Response]:
        """Let the request share passes from now on. What is returned works until it is answered.

        The usage counts the tokens that were computed for it, so what was cached is free.
        """
        reading = answers(self.scorer, self.profile, self.likeness, request)
        job = self.scorer.scheduler.submit(reading, halt)

        def finish() -> Response:
            answered = self.scorer.scheduler.finish(job)
            usage = Usage(input_tokens=job.computed_tokens, output_tokens=0)
            return Response(model=self.source, answers=answered, usage=usage)

        return finish

    def states(self, prompts: Sequence[Sequence[int]], halt: Halt) -> Floats:
        """The hidden state of each prompt's last token, two thirds of the way up the layers."""
        tree = self._trees.shallow
        return tree.states([tree.extend(tree.root, prompt) for prompt in prompts], halt.check)
