"""The readouts need only numpy, so a client of a server does not pay for the engine."""

import subprocess
import sys

HEAVY = {"numba", "llvmlite", "onnxruntime", "tokenizers", "sklearn", "huggingface_hub"}


def test_opening_a_logprobs_model_imports_no_engine_and_no_encoder():
    script = """
import sys, decidedly.cli.main, decidedly.models.logprobs
from decidedly.models.menu_encoder import MenuEncoders
from decidedly.readouts.plain.profiles import profile_of
from decidedly.readouts.served.readouts import ServedEngine
ServedEngine("any", profile_of("any"), MenuEncoders(), continues=True)
print(*sys.modules)
"""
    imported = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "numpy" in imported
    assert not imported & HEAVY
