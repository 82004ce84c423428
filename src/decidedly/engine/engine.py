"""The embedded engine's front: the readouts, over a network in this process."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from decidedly.engine.loading import Precision, load_model
from decidedly.engine.network import Halt
from decidedly.engine.scheduler import Scheduler
from decidedly.engine.tree import PrefixTree
from decidedly.progress import Progress, quietly
from decidedly.protocol.answers import Response, Usage
from decidedly.protocol.questions import Request
from decidedly.readouts.dispatch import answer_request
from decidedly.readouts.plain.profiles import profile_of
from decidedly.readouts.plain.similarity import EncoderLoader
from decidedly.readouts.probes import Floats, Probing
from decidedly.readouts.scorer import Scorer
from decidedly.readouts.tokens import Tokens

T = TypeVar("T")


class NetworkScorer(Scorer):
    """A scorer whose probes are answered by passes of the embedded network."""

    def __init__(self, tree: PrefixTree, tokens: Tokens) -> None:
        super().__init__(tree, tokens)
        self.scheduler = Scheduler(tree)

    def run(self, probing: Probing[T], halt: Halt) -> T:
        """Answer a computation's probes until it ends, and return its result."""
        return self.scheduler.finish(self.scheduler.submit(probing, halt))


class Engine:
    """One loaded model and its prefix cache. Any thread may `submit`; one does all the rest.

    `load_encoder` is called when a menu needs a sentence encoder.
    """

    def __init__(
        self,
        source: str,
        precision: Precision = "int8",
        *,
        load_encoder: EncoderLoader | None = None,
        progress: Progress = quietly,
        cache_slots: int | None = None,
    ) -> None:
        model = load_model(source, precision, progress, cache_slots)
        self.source = source
        self.context = model.full.context
        self.scorer = NetworkScorer(model.full, model.tokens)
        self._shallow_tree = model.shallow
        self._profile = profile_of(source)
        self._load_encoder = load_encoder

    def answer(self, request: Request, halt: Halt | None = None) -> Response:
        """Answer a request on this thread."""
        finish = self.submit(request, halt or Halt())
        return finish()

    def submit(
        self, request: Request, halt: Halt, *, think: bool = False
    ) -> Callable[[], Response]:
        """Let a request share passes from now on, and return a function that finishes it.

        The usage counts the tokens that were computed for it, so what was cached is free.
        """
        probing = answer_request(
            self.scorer, self._profile, self._load_encoder, request, think=think
        )
        submission = self.scorer.scheduler.submit(probing, halt)

        def finish() -> Response:
            answers = self.scorer.scheduler.finish(submission)
            usage = Usage(input_tokens=submission.computed_tokens, output_tokens=0)
            return Response(model=self.source, answers=answers, usage=usage)

        return finish

    def hidden_states(self, prompts: Sequence[Sequence[int]], halt: Halt) -> Floats:
        """Return the hidden state of each prompt's last token, two thirds up the layers."""
        tree = self._shallow_tree
        ends = [tree.extend(tree.root, prompt) for prompt in prompts]
        return tree.hidden_states(ends, halt.check)
