"""Reads the verdict in a written reply: generous about form, and never guessing."""

import re

_WORDS = {"similar": True, "true": True, "yes": True, "same": True} | dict.fromkeys(
    ["dissimilar", "not similar", "false", "no", "different"], False
)
_VERDICT = "|".join(_WORDS)
# As in `"similar": true` or `Verdict: dissimilar`, but not `similar: true or false`.
_LABELLED = re.compile(
    rf"(?<!not )\b(?:(?:are_?|is_?)?similar|verdict|answer|prints)[\"' ]{{0,3}}[:=][\"'\s]{{0,9}}"
    rf"({_VERDICT})\b(?![\"' ]{{0,3}}(?:(?:[,(] ?)?or\b|[|/?:]))(?![ -]\w)"
)
_CLAUSE = re.compile(r"[^.;!?\n]+\??")
# The whole of a plain statement. A list of negations could never be complete, so there is none.
_OPENER = r"(?:(?:so|thus|therefore|hence|and|overall|yes|no|in short|i think|i would say),? )*"
_SUBJECT = (
    r"(?:they|these|both|(?:(?:the|these|both|their|its) )?(?:two )?"
    r"(?:meaning|sense|use|usage|word|context|definition|answer|verdict)s?"
    r"(?: (?:of|for) (?:the word )?\S+)?(?: in (?:both|the|these|the two|these two) \w+)?)"
)
_EMPHASIS = r"(?: (?:very|quite|clearly|indeed|therefore|thus|completely|entirely|highly))*"
_PLAIN = re.compile(
    rf"{_OPENER}(?:{_SUBJECT}(?: are| is|['\u2019]re){_EMPHASIS} )?"
    r"[\"']?(not similar|(?:dis)?similar)"
)
_JOINT = re.compile(r", (?=so |thus |therefore |hence )|: | [-=]+> | [-\u2013\u2014] ")
_MARKUP = re.compile(r"```\w*(?=\n)|[`*]")


def verdict_in(reply: str) -> bool | None:
    """True for the same meaning, False for another, and None if the reply says neither or both."""
    text = _MARKUP.sub("", reply.lower())
    if labelled := _LABELLED.findall(text):
        return _agreed({_WORDS[word] for word in labelled})
    verdicts = set()
    for clause in _CLAUSE.findall(text):
        stated = _stated(clause)
        if stated is not None:
            verdicts.add(stated)
        elif re.search(r"similar\W*$", clause) and not clause.endswith("?"):
            verdicts.clear()  # what came before may just have been taken back
    return _agreed(verdicts)


def _stated(clause: str) -> bool | None:
    """What a clause says, if it is a lone verdict or plainly ends in (dis)similar."""
    words = clause.strip(" \t\r\"'()[]{}/>,_-")
    if words in _WORDS:
        return _WORDS[words]
    plain = _PLAIN.fullmatch(_JOINT.split(words)[-1])
    return _WORDS[plain[1]] if plain else None


def _agreed(verdicts: set[bool]) -> bool | None:
    return verdicts.pop() if len(verdicts) == 1 else None
