"""Reads the verdict in a written reply: generous about form, and never guessing."""

import re

_WORDS = {"similar": True, "true": True, "yes": True, "same": True} | dict.fromkeys(
    ["dissimilar", "not similar", "false", "no", "different"], False
)
_VERDICT = "|".join(_WORDS)
# As in `"similar": true` or `Verdict: dissimilar`, but not `similar: true or false`.
_LABELLED = re.compile(
    rf"(?<!not )\b(?:(?:are_?|is_?)?similar|verdict|answer|prints)[\"' ]{{0,3}}[:=][\"'\s]{{0,9}}"
    rf"({_VERDICT})\b(?![\"' ]{{0,3}}(?:or\b|[|/?:]))(?! \w)"
)
_CLAUSE = re.compile(r"[^.;!?\n]+\??")
_DOUBT = re.compile(
    r"\b(not|no|never|neither|nor|hardly|or|if|whether|unless|maybe|may|might|cannot)\b|n['\u2019]t\b"
)
_MARKUP = re.compile(r"```\w*(?=\n)|[`*]")


def verdict_in(reply: str) -> bool | None:
    """True for the same meaning, False for another, and None if the reply says neither or both."""
    text = _MARKUP.sub("", reply.lower())
    if labelled := _LABELLED.findall(text):
        return _agreed({_WORDS[word] for word in labelled})
    stated = [_stated(clause) for clause in _CLAUSE.findall(text) if re.search(r"\w", clause)]
    if stated and stated[-1] is not None:
        return stated[-1]
    return _agreed({each for each in stated if each is not None})


def _stated(clause: str) -> bool | None:
    """What a clause says, if it is a lone verdict or plainly ends in (dis)similar."""
    words = clause.strip(" \t\r\"'()[]{}/>,_")
    if words in _WORDS:
        return _WORDS[words]
    closing = re.search(r"(?<![\w-])(not similar|dissimilar|similar)$", words)
    if closing is None or _DOUBT.search(words[: closing.start()].removeprefix("no,")):
        return None
    return _WORDS[closing[1]]


def _agreed(verdicts: set[bool]) -> bool | None:
    return verdicts.pop() if len(verdicts) == 1 else None
