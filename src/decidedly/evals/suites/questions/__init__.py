"""How often does a model give the user's own labels to the user's own questions?"""
