"""Measures whether a model can tell if a word means the same in two sentences (Word-in-Context)."""
