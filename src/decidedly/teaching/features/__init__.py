"""Turns texts into the arrays that classifiers are fitted on and predict from."""
