"""Composers: recipes that turn decisions into text.

A composer is a generator. It yields a round of independent requests, is sent their responses, and
reports what it does as events. It does no I/O, and sees only probabilities over its own options.
"""
