"""The suites. Each records what a model did, and scores the record."""
