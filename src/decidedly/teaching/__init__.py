"""Fits a classifier for each question on a user's labels, saves it, and answers with it.

The work has three stages, each in a package of its own:

1. `features` turns texts into arrays. It calls models, so it is asynchronous and cached.
2. `selection` picks a classifier by cross-validation. It sees only arrays. To learn how `teach`
   decides, start at `selection/search.py`.
3. `prediction` answers new texts with the classifiers of a taught file.

`plan` bounds the work of the first two, and `training` joins them. `taught_file` is the format
that carries the result to the third. `runs` and `use` are what the commands, the page and the
Python functions call.
"""
