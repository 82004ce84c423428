"""ONNX Runtime, imported so that it reports to nobody. No other module imports it."""

import os

# Importing it would store a device id and send telemetry. Only this, set first, stops both.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime as ort

ort.disable_telemetry_events()  # Windows reports through the system, and needs this instead

__all__ = ["ort"]
