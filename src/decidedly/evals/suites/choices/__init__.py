"""Measures whether a model's choices from a menu follow what the user asked for."""
