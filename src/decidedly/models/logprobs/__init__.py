"""A generative model on an OpenAI-compatible server as a decider, by its likeliest tokens."""
