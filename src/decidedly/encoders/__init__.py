"""Sentence encoders, which run on ONNX Runtime."""
