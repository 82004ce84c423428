"""Measures models: each suite records what a model did, and then scores the record."""
