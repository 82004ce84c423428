"""Answers new texts with the classifiers of a taught file. It never imports scikit-learn."""
