"""A language model as it is published: its configuration, weights, tokenizer and chat template."""
