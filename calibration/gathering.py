"""A model's evidence on labelled questions.

Reading is the slow part, so every log-probability is kept in a folder under the tokens that led to
it. A changed prompt is read again, and a run that needs nothing new never loads the model.
"""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from labelled import Example

from decidedly.engine.building import built_model
from decidedly.engine.checkpoints.config import read_config
from decidedly.engine.checkpoints.tokenizer import ModelTokens
from decidedly.engine.engine import Engine
from decidedly.engine.network import Halt
from decidedly.lockstep import together
from decidedly.models.menu_encoder import MenuEncoders
from decidedly.progress import quietly
from decidedly.readouts.plain.profiles import Evidence, Profile
from decidedly.readouts.plain.readouts import PlainReadouts
from decidedly.readouts.scorer import Scorer

_AT_ONCE = 12
_encoders = MenuEncoders()


class _Paths:
    """Stands in for the prefix tree: a node is the tuple of its tokens."""

    root = ()

    def extend(self, node, tokens):
        return (*node, *tokens)

    def keep(self, node):
        return node


class Gatherer:
    """Stands in for the scorer, and asks the real one only what the folder does not hold."""

    tree = _Paths()

    def __init__(self, source: str, folder: Path) -> None:
        built = built_model(source, quietly)
        self.tokens = ModelTokens(built, read_config(built / "config.json", source))
        self._source = source
        folder.mkdir(parents=True, exist_ok=True)
        self._file = folder / f"{source.replace('/', '--')}.jsonl"
        self._file.touch()
        self._known = dict(map(json.loads, self._file.read_text().splitlines()))

    def evidence(self, examples: Sequence[Example], profile: Profile) -> list[Evidence]:
        """Return the evidence on each example, as far as the profile has the model read."""
        found = []
        for start in range(0, len(examples), _AT_ONCE):
            reading = together(
                PlainReadouts(self, profile, _encoders, example.state).evidence(example.question)
                for example in examples[start : start + _AT_ONCE]
            )
            found += self._run(reading)
        return found

    reply_start, after = Scorer.reply_start, Scorer.after
    is_heard, check_heard = Scorer.is_heard, Scorer.check_heard

    def once(self, key, start, *, bulky):
        return start()

    def exact(self, node, tokens, ending=None):
        key = (node, tuple(tokens), ending is None)
        return self._kept(key, lambda: self._real.exact(self._node(node), tokens, ending))

    def best_first(self, branches, ending, margin):
        def read():
            start = self._node(branches[0].node)
            real = [branch._replace(node=start) for branch in branches]
            return self._real.best_first(real, ending, margin)

        return self._kept((branches[0].node, [branch.tokens for branch in branches], margin), read)

    def _run(self, reading):
        try:
            first = next(reading)
        except StopIteration as finished:
            return finished.value

        def resumed():
            probes = first
            try:
                while True:
                    probes = reading.send((yield probes))
            except StopIteration as finished:
                return finished.value

        return self._real.run(resumed(), Halt())

    @cached_property
    def _real(self):
        return Engine(self._source).scorer

    def _node(self, path):
        return self._real.tree.extend(self._real.tree.root, path)

    def _kept(self, key, read):
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
        if digest not in self._known:
            self._known[digest] = yield from read()
            with self._file.open("a") as file:
                print(json.dumps([digest, self._known[digest]]), file=file)
        return self._known[digest]
