"""Learns from a table that has no labels, so that the judge need read only a few of its rows.

`policy` says when that is tried, and on which rows. `learner` fits a classifier for each question
and tests it against the judge. `table_job` puts it to work on a table, and `saving` writes it to a
taught file.
"""
