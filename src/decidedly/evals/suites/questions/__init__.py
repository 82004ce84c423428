"""Measures how often a model gives the user's own labels to the user's own questions."""
