"""The kernels' machine code on disk, as one command after another finds it."""

import os
import subprocess
import sys

# It prints whether the kernel had to be compiled, and what it computed.
SCRIPT = """
import numpy as np
from decidedly.engine.kernels.compiling import on_compiling
from decidedly.engine.kernels.float32 import column_squares
reports = []
with on_compiling(lambda: reports.append(1)):
    [total] = column_squares(np.float32([[3], [4]]))
print("compiled" if reports else "loaded", total)
"""


def command(cache):
    environment = os.environ | {"DECIDEDLY_CACHE": str(cache)}
    return subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True)


def test_code_is_kept_in_the_cache_and_compiled_again_when_damaged(tmp_path):
    assert command(tmp_path) == "compiled 25.0\n"
    [code] = (tmp_path / "kernels").iterdir()
    code.write_bytes(code.read_bytes()[:-100] + bytes(100))
    assert command(tmp_path) == "compiled 25.0\n"

    # Loading writes nothing, so a cache that is read-only serves as well.
    written_at = code.stat().st_mtime_ns, code.parent.stat().st_mtime_ns
    assert command(tmp_path) == "loaded 25.0\n"
    assert (code.stat().st_mtime_ns, code.parent.stat().st_mtime_ns) == written_at


def test_a_cache_that_cannot_be_written_stops_nothing(tmp_path):
    (tmp_path / "kernels").write_text("This file is in the folder's way.")
    assert command(tmp_path) == "compiled 25.0\n"
