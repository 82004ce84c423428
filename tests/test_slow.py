"""Checks that take minutes or need more than the package: `python3 run test -m slow`.

They need Debian's qemu-user, and torch and transformers in the interpreter that PEER_PYTHON names.
"""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from checkpoints import FAMILIES, SMALL, tiny_checkpoint
from probing import PASSAGE, mean_kl, rows_along

from decidedly.engine.engine import Engine
from decidedly.engine.store import built_model
from decidedly.progress import quietly

pytestmark = pytest.mark.slow


def python(script, *launcher):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    run = subprocess.run(
        [*(launcher or [sys.executable]), "-c", script],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    return run.stdout


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-x86_64"
)
def test_without_vnni_saturation_is_found_and_cured():
    text = PASSAGE[:80]
    out = python(
        f"""
import numpy, pathlib, probing
from decidedly.engine.engine import Engine
from decidedly.engine.network import int8_saturates
print(int8_saturates(pathlib.Path({str(built_model(SMALL, "int8", quietly))!r})))
numpy.save("rows.npy", probing.rows_along(Engine({SMALL!r}), {text!r}))
""",
        *["qemu-x86_64", "-cpu", "Haswell", sys.executable],
    )
    assert out.strip() == "True"
    assert mean_kl(rows_along(Engine(SMALL, "float32"), text), np.load("rows.npy")) < 0.02


def test_8000_tokens_fit_in_bounded_memory():
    out = python(f"""
import pathlib, re
from decidedly.engine.engine import Engine
from decidedly.protocol.questions import Noul
from decidedly.protocol.questions import Request
request = Request(state="word " * 7900, questions={{"q": Noul(instructions="Is it long?")}})
print(Engine({SMALL!r}).answer(request).usage.input_tokens)
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
""")
    tokens, peak_kb = map(int, out.split())
    assert tokens > 8000
    assert peak_kb < 1_200_000


LLAMA3 = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 128,
}


@pytest.mark.skipif("PEER_PYTHON" not in os.environ, reason="PEER_PYTHON is not set")
@pytest.mark.parametrize(
    "config",
    [None, {"model_type": "mistral"}, {"rope_scaling": LLAMA3}]
    + [{"model_type": family, **config} for family, config in FAMILIES.items()],
    ids=["small", "mistral", "llama3", *FAMILIES],
)
def test_float32_matches_transformers(config, tmp_path, monkeypatch):
    source = SMALL
    if config:
        source = str(tiny_checkpoint(tmp_path / "tiny", **config))
        monkeypatch.setenv("DECIDEDLY_CACHE", str(tmp_path / "cache"))
    engine = Engine(source, "float32")
    tokens, _ = engine.scorer.tokens.chat_around([("system", ["Read."]), ("user", [PASSAGE])])
    python(
        f"""
import numpy, torch, transformers
model = transformers.AutoModelForCausalLM.from_pretrained({source!r}, dtype=torch.float32)
numpy.save("rows.npy", model(torch.tensor([{tokens}])).logits[0].softmax(-1).detach().numpy())
""",
        os.environ["PEER_PYTHON"],
    )
    assert np.abs(np.log(rows_along(engine, PASSAGE) / np.load("rows.npy"))).max() < 2e-3
