"""KL from transformers in float32, over a support ticket and the twelve test questions.

    python benchmarks/divergence.py MODEL [peers]

MODEL is a built-in size or a repository. The build's own sample has neither text in it.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import shared_request
from runtimes import LLAMA_CPP, OURS, runtime

from decidedly.engine.building import built_model
from decidedly.engine.checkpoints.config import read_config
from decidedly.engine.checkpoints.tokenizer import ModelTokens
from decidedly.models.built_in import BUILT_IN
from decidedly.progress import quietly

source = BUILT_IN.get(sys.argv[1], sys.argv[1])
build = built_model(source, quietly)
tokens = ModelTokens(build, read_config(build / "config.json", source))
texts = [
    shared_request("ticket-8-questions")["state"],
    Path(__file__).with_name("questions.txt").read_text(encoding="utf-8"),
]
prompts = [tokens.chat_around([("system", ["Read."]), ("user", [text])])[0] for text in texts]


def rows(name):
    with tempfile.TemporaryDirectory() as folder, runtime(name, source) as seconds:
        files = [f"{folder}/{number}.npy" for number in range(len(prompts))]
        for prompt, file in zip(prompts, files, strict=True):
            seconds(prompt, rows=file)
        return np.concatenate([np.load(file) for file in files]).astype(float) + 1e-30


exact = rows("transformers")
for name in [OURS, *LLAMA_CPP] if sys.argv[2:] else [OURS]:
    losses = (exact * np.log(exact / rows(name))).sum(axis=1)
    print(f"{source}, {name}: KL {losses.mean():.4f} over {len(losses)} tokens", flush=True)
