"""The functions that `decidedly` exports: they open a model, run the library, and close it."""
