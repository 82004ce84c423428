"""Makes users' text fit to be written into a document."""

import re

# Control characters are not allowed in XML, and a lone surrogate cannot be written at all.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Return the text with the replacement character in place of each unprintable one."""
    return _UNPRINTABLE.sub("\ufffd", text)
