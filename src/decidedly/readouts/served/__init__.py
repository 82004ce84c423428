"""The readouts over a server that lists only its likeliest next tokens."""
