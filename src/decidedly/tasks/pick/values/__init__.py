"""Reads the words that a model chose as a number, a date or a time: all of them, or none.

`lexicon` says what each word can mean, `chart` joins words into phrases by the rules in `numbers`,
`dates` and `times`, and `reader` decides whether a span has exactly one value.
"""
