"""Checks that take minutes or need more than the package: `python3 run test -m slow`.

They need Debian's qemu-user, and torch and transformers in the interpreter that PEER_PYTHON names.
"""

import os
import platform
import shutil
import subprocess
import sys

import numpy as np
import pytest
from checkpoints import FAMILIES, SMALL, tiny_checkpoint
from paths import ROOT
from probing import PASSAGE, TRANSFORMERS_LOGPROBS, mean_kl, rows_along, tokens_of

from decidedly.engine.engine import Engine

pytestmark = pytest.mark.slow


def python(script, *launcher):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests" / "support")}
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
@pytest.mark.parametrize(("cpu", "lanes"), [("Haswell", 8), ("Nehalem", 4)])
def test_on_an_older_cpu_int8_is_as_close_to_float32(cpu, lanes, monkeypatch):
    monkeypatch.setenv("OPENBLAS_CORETYPE", cpu)  # numpy's own choice crashes qemu's Nehalem
    text = PASSAGE[:80]
    reference = rows_along(Engine(SMALL, "float32"), text)
    python(
        f"""
import numpy, probing, products
from decidedly.engine.engine import Engine
assert (products.DOT.lanes, products.DOT.zero_point) == ({lanes}, 128)
products.check_products()
numpy.save("rows.npy", probing.rows_along(Engine({SMALL!r}), {text!r}))
""",
        *["qemu-x86_64", "-cpu", cpu, sys.executable],
    )
    assert mean_kl(reference, np.load("rows.npy")) < 0.005


@pytest.mark.skipif(platform.machine() != "x86_64", reason="numba can hide only x86's")
def test_products_are_exact_with_no_special_instruction(monkeypatch):
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    python("import products; assert products.DOT.zero_point == 0; products.check_products()")


def test_8000_tokens_fit_in_bounded_memory(monkeypatch):
    monkeypatch.setenv("DECIDEDLY_PREFIX_CACHE_MB", "0")  # a prompt from disk would go uncounted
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
    engine = Engine(source, "float32")
    tokens = tokens_of(engine, PASSAGE)
    python(
        f"""
import numpy, torch, transformers
model = transformers.AutoModelForCausalLM.from_pretrained({source!r}, dtype=torch.float32)
numpy.save("rows.npy", model(torch.tensor([{tokens}])).logits[0].softmax(-1).detach().numpy())
""",
        os.environ["PEER_PYTHON"],
    )
    assert np.abs(np.log(rows_along(engine, PASSAGE) / np.load("rows.npy"))).max() < 2e-3


if __name__ == "__main__":
    tokens = tokens_of(Engine(SMALL), PASSAGE)
    script = f"""
import json, torch, transformers
model = transformers.AutoModelForCausalLM.from_pretrained({SMALL!r}, dtype=torch.float32)
out = model(torch.tensor([{tokens}]), output_hidden_states=True)
logprobs, likeliest = out.logits[0].log_softmax(-1).topk(4)
print(json.dumps(dict(
    tokens={tokens},
    likeliest=likeliest.tolist(),
    logprobs=logprobs.double().round(decimals=5).tolist(),
    state=out.hidden_states[20][0, -1, :16].double().round(decimals=4).tolist(),
)))
"""
    TRANSFORMERS_LOGPROBS.write_text(python(script, os.environ["PEER_PYTHON"]))
