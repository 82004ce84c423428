"""Picks one question's classifier by cross-validation. It takes arrays, and knows of no model.

- `search` has the procedure, from start to end. Read it first.
- `candidates` has the table of what is tried.
- `thresholds` has every number that a decision depends on, with its reason.
- `comparisons` has the tests that those numbers go into.
- `stacking` and `linear` fit and cross-validate a candidate.
- `regions` fits where the labelled texts lie, so that strangers can be told.
- `targets` and `scope` are the inputs: the labels, and how much the search may ask for.
"""
