"""Runs a task over every row of a table."""
