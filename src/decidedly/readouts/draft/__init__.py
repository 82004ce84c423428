"""The readouts for questions about a place in a text that is being composed."""
