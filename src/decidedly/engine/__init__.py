"""The embedded model: a causal language model made to answer typed questions.

Every option is scored by the likelihood of its own text, and a whole request is evaluated as one
prefix tree. Only probabilities leave this package.
"""
