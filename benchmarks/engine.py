"""The time of a pass, against the last release and llama.cpp. The runtimes take turns.

python benchmarks/engine.py [medium large]
"""

import os
import random
import sys
import tempfile
import time
import timeit
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from harness import RELEASE
from runtimes import LLAMA_CPP, OURS, UNCURED, runtime
from safetensors.numpy import load_file

from decidedly.engine.checkpoint import read_shape
from decidedly.engine.matmuls import Matmuls, MatmulWriter
from decidedly.engine.store import built_model
from decidedly.models.built_in import BUILT_IN
from decidedly.progress import quietly

# New tokens, cached ones, and how many times.
PASSES = {"medium": [(256, 1, 3), (1, 256, 15)], "large": [(64, 1, 3), (8, 1024, 7)]}
dice = random.Random(0)


def tokens(count):
    return dice.choices(range(100, 40_000), k=count)


def int8_products_a_second():
    """This CPU's rate on one bare int8 matmul, the best of a few shapes."""
    rates = []
    for rows, width in ((256, 1024), (1024, 1024), (1024, 2048)):
        with tempfile.TemporaryDirectory() as folder:
            writer = MatmulWriter(Path(folder))
            index = np.array(writer.add(np.ones((width, width), np.int8)))
            writer.save()
            matmuls = Matmuls(Path(folder), [(width, width)])
            work = partial(matmuls.product, index, np.ones((rows, width), np.uint8))
            rates.append(rows * width**2 / min(timeit.repeat(work, number=1, repeat=40)))
    return max(rates)


def products_a_token(source):
    shape = read_shape(built_model(source, quietly) / "config.json", source)
    attention = 2 * (shape.num_attention_heads + shape.kv_heads) * shape.head_size
    return shape.num_hidden_layers * shape.hidden_size * (attention + 3 * shape.intermediate_size)


def matmul_seconds(source):
    """Gives the time of a pass's integer matmuls alone: a floor for any engine built on them."""
    folder = built_model(source, quietly)
    vectors = load_file(folder / "vectors.safetensors")
    names = sorted((it for it in vectors if it.endswith(":index")), key=lambda it: int(vectors[it]))
    shapes = [
        tuple(len(vectors[name.replace("index", part)]) for part in ("input_means", "bias"))
        for name in names
    ]
    matmuls = Matmuls(folder, shapes)

    def seconds(asked, cached):
        rows = [len(asked) - cached] * (len(shapes) - 1) + [1]  # the head reads one token
        inputs = [np.ones((n, width), np.uint8) for n, (width, _) in zip(rows, shapes, strict=True)]
        started = time.perf_counter()
        for index, levels in enumerate(inputs):
            matmuls.product(np.array(index), levels)
        return time.perf_counter() - started

    return seconds


def compare(size):
    source, context = BUILT_IN[size], [1, *tokens(1023)]
    with ExitStack() as stack:
        peers = LLAMA_CPP if size == "medium" and "PEER_PYTHON" in os.environ else ()
        names = [OURS, RELEASE, UNCURED, *peers]
        runtimes = {name: stack.enter_context(runtime(name, source)) for name in names}
        runtimes["our matmuls alone"] = matmul_seconds(source)
        for new, cached, repeats in PASSES[size]:
            times = {name: [] for name in runtimes}
            for _ in range(repeats):
                asked = context[:cached] + tokens(new)
                for name, seconds in runtimes.items():
                    times[name].append(seconds(asked, cached))
                    time.sleep(0.1)  # its threads spin for a while, and would slow the next
            ours = median(times[OURS])
            print(f"{size}, {new} new after {cached}:")
            for name, taken in ((name, median(each)) for name, each in times.items()):
                print(f"  {name:22}{taken * 1e3:8.1f} ms{new / taken:8.1f}/s{taken / ours:6.2f}")
            if new > cached:
                peak = int8_products_a_second()
                share = new / ours * products_a_token(source) / peak
                print(f"  ours is {share:.0%} of {peak / 1e9:.0f} G int8 multiply-adds a second")


for size in sys.argv[1:] or ["medium", "large"]:
    compare(size)
