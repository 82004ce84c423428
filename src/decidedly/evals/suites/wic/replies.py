"""Reads the verdict in a written reply. It is generous about the form, but never guesses."""

import re

_VERDICTS = {
    **dict.fromkeys(["similar", "true", "yes", "same"], True),
    **dict.fromkeys(["dissimilar", "not similar", "false", "no", "different"], False),
}
_VERDICT = "|".join(_VERDICTS)

# A verdict after a label, as in `"similar": true` or `Verdict: dissimilar`. One that goes on, as in
# `similar: true or false` or `Answer: no idea`, is not taken.
_LABELLED = re.compile(
    rf"(?<!not )\b(?:(?:are_?|is_?)?similar|verdict|answer|prints)[\"' ]{{0,3}}[:=][\"'\s]{{0,9}}"
    rf"({_VERDICT})\b(?![\"' ]{{0,3}}(?:(?:[,(] ?)?or\b|[|/?:]))(?![ -]\w)"
)
_CLAUSE = re.compile(r"[^.;!?\n]+\??")
_ENDS_IN_SIMILAR = re.compile(r"similar\W*$")

# A plain statement, such as "So the two meanings are quite similar". It is matched whole, since a
# list of the ways to negate one could never be complete.
_OPENER = r"(?:(?:so|thus|therefore|hence|and|overall|yes|no|in short|i think|i would say),? )*"
_SUBJECT = (
    r"(?:they|these|both|(?:(?:the|these|both|their|its) )?(?:two )?"
    r"(?:meaning|sense|use|usage|word|context|definition|answer|verdict)s?"
    r"(?: (?:of|for) (?:the word )?\S+)?(?: in (?:both|the|these|the two|these two) \w+)?)"
)
_EMPHASIS = r"(?: (?:very|quite|clearly|indeed|therefore|thus|completely|entirely|highly))*"
_PLAIN_STATEMENT = re.compile(
    rf"{_OPENER}(?:{_SUBJECT}(?: are| is|['\u2019]re){_EMPHASIS} )?"
    r"[\"']?(not similar|(?:dis)?similar)"
)

# What may join a reason to its conclusion: ", so", a colon, an arrow or a dash.
_BEFORE_CONCLUSION = re.compile(r", (?=so |thus |therefore |hence )|: | [-=]+> | [-\u2013\u2014] ")
_MARKUP = re.compile(r"```\w*(?=\n)|[`*]")


def verdict_in(reply: str) -> bool | None:
    """Return True for the same meaning, False for another, and None for neither or both."""
    text = _MARKUP.sub("", reply.lower())
    labelled = _LABELLED.findall(text)
    if labelled:
        return _only_verdict({_VERDICTS[word] for word in labelled})
    verdicts = set()
    for clause in _CLAUSE.findall(text):
        stated = _stated_verdict(clause)
        if stated is not None:
            verdicts.add(stated)
        elif _ENDS_IN_SIMILAR.search(clause) and not clause.endswith("?"):
            verdicts.clear()  # what came before may just have been taken back
    return _only_verdict(verdicts)


def _stated_verdict(clause: str) -> bool | None:
    """Return what a clause says, if it is a lone verdict or ends in a plain statement."""
    words = clause.strip(" \t\r\"'()[]{}/>,_-")
    if words in _VERDICTS:
        return _VERDICTS[words]
    statement = _PLAIN_STATEMENT.fullmatch(_BEFORE_CONCLUSION.split(words)[-1])
    return _VERDICTS[statement[1]] if statement else None


def _only_verdict(verdicts: set[bool]) -> bool | None:
    """Return the verdict if there is exactly one."""
    return verdicts.pop() if len(verdicts) == 1 else None
