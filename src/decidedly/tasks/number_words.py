"""The languages in which a number that is spelled out can be recognised."""

# Those of text2num, which does not list them.
SPELLED_IN = ("en", "de", "es", "fr", "it", "nl", "pt")
