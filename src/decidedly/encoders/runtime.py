"""ONNX Runtime, imported so that it reports to nobody. No other module imports it."""

import os
from pathlib import Path

from decidedly.environment import thread_count

# Importing it would store a device id and send telemetry. Only this, set first, stops both.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime as ort

ort.disable_telemetry_events()  # Windows reports through the system, and needs this instead

__all__ = ["open_session", "ort"]

_FATAL_ONLY = 4


def open_session(path: Path | bytes) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    options.intra_op_num_threads = thread_count()
    # Every pass has another shape, so a memory plan for each would only pile up.
    options.enable_mem_pattern = False
    # Threads stay awake from one small matmul to the next, but not through other long work.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "200")
    return ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
