"""Measures models. Each suite records what a model did, and then scores the record.

A run leaves a record (`records.py`, `recording.py`). Its suite scores the record into arms
(`arms.py`), and comparisons, gates and reports work on arms alone, whatever their suite.
"""
