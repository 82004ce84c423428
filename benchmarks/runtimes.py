"""Runs the same weights under this engine, llama.cpp and transformers."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from harness import peer_command

from decidedly.engine.checkpoints.fetching import checkpoint_of
from decidedly.files.folders import cache_folder
from decidedly.progress import quietly

OURS = "this engine"
LLAMA_CPP = ("llama.cpp Q8_0", "llama.cpp Q4_0")

_QUANTISE = """
import sys, llama_cpp
settings = llama_cpp.llama_model_quantize_default_params()
settings.ftype = getattr(llama_cpp, "LLAMA_FTYPE_MOSTLY_" + sys.argv[3])
sys.exit(llama_cpp.llama_model_quantize(sys.argv[1].encode(), sys.argv[2].encode(), settings))
"""


def gguf(source, kind):
    """Made once, by the converter in the llama.cpp sources that LLAMA_CPP names."""
    folder = cache_folder() / "benchmarks" / source.replace("/", "--")
    whole, quantised = folder / "f16.gguf", folder / f"{kind}.gguf"
    if not whole.exists():
        folder.mkdir(parents=True, exist_ok=True)
        converter = Path(os.environ["LLAMA_CPP"], "convert_hf_to_gguf.py")
        original = checkpoint_of(source, quietly)
        _peer_python(converter, original, "--outtype", "f16", "--outfile", whole)
    if not quantised.exists():
        _peer_python("-c", _QUANTISE, whole, quantised, kind)
    return str(quantised)


def _peer_python(*arguments):
    subprocess.run([peer_command("python"), *arguments], check=True, capture_output=True)


@contextmanager
def runtime(name, source):
    """Gives `seconds(tokens, cached, rows)`, as `runtime_worker.py` describes."""
    python, arguments = sys.executable, ["decidedly", source]
    if name in LLAMA_CPP:
        python, arguments = peer_command("python"), ["llama_cpp", gguf(source, name.split()[1])]
    elif name == "transformers":
        python, arguments = peer_command("python"), [name, source]
    command = [python, Path(__file__).with_name("runtime_worker.py"), *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, **pipes) as worker:

        def seconds(tokens, cached=0, rows=None):
            asked = {"tokens": tokens, "cached": cached, "rows": rows}
            print(json.dumps(asked), file=worker.stdin, flush=True)
            return float(worker.stdout.readline())

        seconds([1, 2, 3])
        yield seconds
