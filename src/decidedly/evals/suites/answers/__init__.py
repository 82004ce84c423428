"""Measures which composer gives the best answers for its cost."""
