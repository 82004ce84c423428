"""Drives composers against a model: splitting, budgets, cancellation, traces and replay."""
