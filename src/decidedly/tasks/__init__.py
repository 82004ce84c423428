"""The tasks, which get answers, settings, values and text out of a decider.

A task is a generator. It yields a round of independent requests, is sent their responses, and
returns its result. It does no I/O, and sees only probabilities over options that it offered.
"""
