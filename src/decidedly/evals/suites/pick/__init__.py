"""Measures how often `pick` finds the labelled value of each field."""
