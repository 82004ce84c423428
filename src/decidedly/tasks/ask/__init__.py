"""Puts the user's own questions to a text."""
