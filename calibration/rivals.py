"""What a user would pick instead: `embed`, and transformers' zero-shot pipeline.

The pipeline lives in an environment of its own, whose interpreter PEER_PYTHON names.
"""

import json
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from labelled import Example

import decidedly
from decidedly.protocol.questions import Choice, Noul
from decidedly.protocol.texts import as_text

_PIPELINE = """
import json, sys, transformers
judge = transformers.pipeline("zero-shot-classification", "facebook/bart-large-mnli", batch_size=16)
for line in sys.stdin:
    text, labels, options = json.loads(line)
    result = judge(text, labels, **options)
    scores = dict(zip(result["labels"], result["scores"]))
    print(json.dumps([scores[label] for label in labels]), flush=True)
"""


def _labels(example: Example) -> list[str]:
    """Return descriptions where they tell the options apart, and else names as words."""
    criteria = example.question.criteria
    if not isinstance(example.question, Choice):
        return [as_text(level) for level in criteria]
    names = [name.replace("_", " ") for name in criteria]
    meanings = map(as_text, criteria.values())
    described = [meaning or name for name, meaning in zip(names, meanings, strict=True)]
    return described if len(set(described)) == len(names) else names


def embed(example: Example) -> np.ndarray:
    """Ask `embed`. It only picks among options, so it has even odds on a Noul."""
    if isinstance(example.question, Noul):
        return np.full(2, 0.5)
    question = {"type": "choice", "criteria": dict.fromkeys(_labels(example))}
    answer = decidedly.ask(example.state, {"q": question}, model="embed").answers["q"]
    return np.array([answer.probabilities[label] for label in _labels(example)])


@contextmanager
def zero_shot() -> Iterator[Callable[[Example], np.ndarray]]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([os.environ["PEER_PYTHON"], "-c", _PIPELINE], text=True, **pipes) as peer:

        def scores(example: Example, labels: list[str], **options: object) -> list[float]:
            print(
                json.dumps([as_text(example.state), labels, options]), file=peer.stdin, flush=True
            )
            return json.loads(peer.stdout.readline())

        def judge(example: Example) -> np.ndarray:
            if not isinstance(example.question, Noul):
                return np.array(scores(example, _labels(example)))
            # It tests statements, so "Is the door shut?" becomes "the door is shut".
            asked = as_text(example.question.instructions).partition("?")[0]
            claim = re.sub(
                r"^(Is|Was|Has|Are) (the \w+)",
                lambda match: f"{match[2]} {match[1].lower()}",
                asked,
            )
            [yes] = scores(example, [claim], hypothesis_template="{}.")
            return np.array([1 - yes, yes])

        yield judge
