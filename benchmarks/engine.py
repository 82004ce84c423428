"""Times a pass, against llama.cpp. The runtimes take turns.

python benchmarks/engine.py [medium large]
"""

import os
import random
import sys
import time
import timeit
from contextlib import ExitStack
from functools import partial
from statistics import median

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from runtimes import LLAMA_CPP, OURS, runtime

from decidedly.encoders.runtime import open_session
from decidedly.engine.building import built_model
from decidedly.engine.checkpoints.config import read_config
from decidedly.models.built_in import BUILT_IN
from decidedly.progress import quietly

# New tokens, cached ones, and how many times.
PASSES = {"medium": [(256, 1, 7), (1, 256, 25)], "large": [(64, 1, 3), (1, 256, 9), (8, 1024, 7)]}
dice = random.Random(0)


def tokens(count):
    return dice.choices(range(100, 40_000), k=count)


def int8_products_a_second():
    """ONNX Runtime's rate on one bare int8 matmul, the best of a few shapes."""
    rates = []
    for rows, width in ((256, 1024), (1024, 1024), (1024, 2048)):
        graph = helper.make_graph(
            [helper.make_node("MatMulInteger", ["x", "weights"], ["y"])],
            "bare",
            [helper.make_tensor_value_info("x", TensorProto.UINT8, [rows, width])],
            [helper.make_tensor_value_info("y", TensorProto.INT32, None)],
            [numpy_helper.from_array(np.ones((width, width), np.int8), "weights")],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 23)], ir_version=10)
        session = open_session(model.SerializeToString())
        work = partial(session.run, None, {"x": np.ones((rows, width), np.uint8)})
        rates.append(rows * width**2 / min(timeit.repeat(work, number=1, repeat=40)))
    return max(rates)


def products_a_token(source):
    shape = read_config(built_model(source, quietly) / "config.json", source)
    attention = 2 * (shape.num_attention_heads + shape.kv_heads) * shape.head_size
    return shape.num_hidden_layers * shape.hidden_size * (attention + 3 * shape.intermediate_size)


def compare(size):
    source, context = BUILT_IN[size], [1, *tokens(1023)]
    with ExitStack() as stack:
        peers = LLAMA_CPP if "PEER_PYTHON" in os.environ else ()
        names = [OURS, *peers]
        runtimes = {name: stack.enter_context(runtime(name, source)) for name in names}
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
