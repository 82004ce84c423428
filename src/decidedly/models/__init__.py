"""The two roles a model can play, deciding and writing, and the back ends that play them."""
