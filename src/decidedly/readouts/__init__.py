"""How a question becomes probes of a language model, and their results become probabilities."""
