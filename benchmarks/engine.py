"""The engine against transformers and against its own float32 path, on the medium model.

python benchmarks/engine.py
"""

import random
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from statistics import median

import numpy as np
from decidedly.engine.onnx_writer import OnnxWriter
from harness import MEDIUM, answer_numbers, largest_gap, shared_request, transformers_peer

from decidedly.engine.checkpoint import read_shape
from decidedly.engine.engine import Engine
from decidedly.engine.network import Halt
from decidedly.engine.runtime import open_session
from decidedly.engine.store import built_model
from decidedly.engine.tree import Probe
from decidedly.models.model import BUILT_IN
from decidedly.protocol.questions import Request

PROMPT_TOKENS = 512


def read(engine, tokens, every=False):
    tree = engine.scorer.tree
    _, *nodes = accumulate(zip(tokens), tree.extend, initial=tree.root)
    return np.array(
        tree.read([Probe(each, np.copy) for each in nodes[0 if every else -1 :]], Halt())
    )


def timed(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def int8_products_a_second():
    """This CPU's rate on one bare int8 matmul, the best of a few shapes."""
    rates = []
    for rows, width in ((256, 1024), (1024, 1024), (1024, 2048)):
        with tempfile.TemporaryDirectory() as folder:
            graph = OnnxWriter(Path(folder) / "matmul.onnx")
            weights = graph.constant(np.ones((width, width)), np.int8)
            graph.save(
                {
                    graph.op(
                        "MatMulInteger", graph.input("x", np.uint8, rows, width), weights
                    ): np.int32
                }
            )
            session, x = (
                open_session(Path(folder) / "matmul.onnx"),
                np.ones((rows, width), np.uint8),
            )
            rates.append(
                rows * width**2 / min(timed(session.run, None, {"x": x}) for _ in range(40))
            )
    return max(rates)


def speed(engine):
    ours, theirs = [], []
    with transformers_peer() as peer_seconds:
        for seed in range(7):
            tokens = random.Random(seed).choices(range(100, 40_000), k=PROMPT_TOKENS)
            ours.append(PROMPT_TOKENS / timed(read, engine, tokens))
            theirs.append(PROMPT_TOKENS / peer_seconds(tokens))
    ours, theirs = median(ours), median(theirs)
    print(
        f"prompt tokens a second: {ours:.0f}, transformers {theirs:.0f}: {ours / theirs:.2f} times"
    )
    shape = read_shape(built_model(MEDIUM, print) / "config.json", MEDIUM)
    widths = (
        2 * (shape.num_attention_heads + shape.kv_heads) * shape.head_size
        + 3 * shape.intermediate_size
    )
    peak = int8_products_a_second()
    share = ours * shape.num_hidden_layers * shape.hidden_size * widths / peak
    print(f"that is {share:.0%} of {peak / 1e9:.0f} G int8 multiply-adds a second")


def divergence(tuned, exact):
    texts = [
        shared_request("ticket-8-questions")["state"],
        Path(__file__).with_name("questions.txt").read_text(),
    ]
    losses = []
    for text in texts:
        tokens, _ = tuned.scorer.tokens.chat_around([("system", ["Read."]), ("user", [text])])
        p, q = read(exact, tokens, every=True) + 1e-30, read(tuned, tokens, every=True) + 1e-30
        losses += list((p * np.log(p / q)).sum(axis=1))
    print(f"KL from float32: {np.mean(losses):.4f} over {len(losses)} tokens")


def drift(source, precision):
    """How far the ticket's answers move when each question is asked alone, or in reverse order."""
    ticket = Request.model_validate(shared_request("ticket-8-questions"))
    questions = list(ticket.questions.items())

    def numbers(groups):
        engine, found = Engine(source, precision), {}
        for group in groups:
            response = engine.answer(Request(state=ticket.state, questions=dict(group)))
            found |= answer_numbers(response.model_dump())
        return found

    together = numbers([questions])
    gap = max(
        largest_gap(together, numbers(way)) for way in ([[q] for q in questions], [questions[::-1]])
    )
    print(f"largest drift on the ticket, {source} in {precision}: {gap:.2g}", flush=True)


if __name__ == "__main__":
    engine = Engine(MEDIUM)
    speed(engine)
    divergence(engine, Engine(MEDIUM, "float32"))
    drift(MEDIUM, "float32")
    drift(MEDIUM, "int8")
    drift(BUILT_IN["large"], "int8")
