"""Copies the value of each field out of a text."""
