"""The suites, a package each.

In each, `rows.py` defines what is recorded, `run.py` calls the models and makes the record, and
`scores.py` scores a record and implements `Suite`.
"""
