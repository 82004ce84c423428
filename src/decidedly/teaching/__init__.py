"""Fits heads on a user's labels, keeps them in a taught file, and answers with them."""
