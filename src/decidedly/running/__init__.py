"""Runs tasks on a model: splitting, budgets, rows side by side, resuming, traces and replay."""
