"""A GGUF file as a decider, on a llama-server that is started for it."""
