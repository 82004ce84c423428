"""The words that a composer may offer."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import Annotated, TypeAlias

from pydantic import AfterValidator

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting

MAX_WORDS = 200_000
MAX_WORD_CHARS = 100

# Letters, digits and combining marks, held together by what may stand inside a word or a number.
_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0981-\u0dff])"
_WORD = re.compile(
    rf"(?:[A-Za-z]\.){{2,}}(?!\w)|{_LETTER}+(?:(?:['&.-]|(?<=\d)[,:](?=\d)){_LETTER}+)*"
)
_SEPARATORS = re.compile(r"[\s/;|]+|(?<!\d),|,(?!\d)")

_GAP = r"[,;:|=\t ]{1,40}+"
_COUNT = r'["(]?-?\d+(?:[,.]\d+)*(?:[eE]-?\d+)?[%.]?[")]?'
_ENTRY = rf"(?P<word>[^,;|\t]{{1,{MAX_WORD_CHARS}}}?)"
_COUNTED = (re.compile(_ENTRY + _GAP + _COUNT), re.compile(_COUNT + _GAP + _ENTRY))
_COUNT_NAME = r'"?(?:counts?|freq\w*|n|rank|weight)"?'
_COUNT_HEADER = re.compile(rf'"?\w+"?{_GAP}{_COUNT_NAME}', re.IGNORECASE)
_WORD_HEADER = re.compile(
    rf'^(?=(?:.*[,;\t])? *{_COUNT_NAME} *(?:[,;\t]|$))(?:.*[,;\t])? *"?(words?)"? *(?:[,;\t]|$)',
    re.IGNORECASE | re.MULTILINE,
)

_SPACES_OR_COMMAS = re.compile(r"\s+|(?<!\d),|,(?!\d)")
_SENTENCE_MARKS = '"\u201c\u201d();:!?'
_INITIALISM = re.compile(r"([^\W\d]\.){2,}")

_LAST_LATIN_LETTER = "\u017f"
_OFFENSIVE = re.compile(
    r"""\w*(fuck|shit(?!ake)|bitch|whore|asshole|blowjob|handjob|porn|dickhead|faggot)[\w']*
    | (cunt|nigg|slut|wank|twat|jizz|bollock|cocksuck|dildo|masturbat|bastard|goddam|piss)[\w']*
    | (ass|arse|arsehole|dumbass|jackass|badass|cock|dick|prick|pussy|pussie|tit|tittie|boob|cum
      | crap|crappy|damn|damned|dammit
      | fag|dyke|tranny|trannie|chink|gook|kike|spic|coon|paki|wetback|jap
      | negro|negroe|retard|retarded|homo|hoe|milf|horny|douche|douchebag|skank|hentai|xxx|wtf|stfu
      )(s|es|'s)?""",
    re.VERBOSE,
)
# Chat shorthand, markup, and what a tokenizer leaves of contractions and addresses.
_DEBRIS = re.compile(
    r"https?|www|com|org|html?|php|jpe?g|png|gif|amp|nbsp|lol|lmao|omg|(ha)+h?|rt|idk|btw|tbh|imo"
    r"|im|dont|didnt|doesnt|isnt|thats|youre|ive|ur|ya|ll|ve|re|em|co|de|et|al|th|pre|non|mid"
)


def words_in(text: str) -> list[str]:
    """A text's words and numbers, in order, without the punctuation around them."""
    plain = unicodedata.normalize("NFC", text).replace("\u2019", "'")
    return [word for word in _WORD.findall(plain) if len(word) <= MAX_WORD_CHARS]


def as_typed(text: str) -> list[str]:
    """Words that a user gave, kept whole (C++, $5, -3) but for a sentence's punctuation."""
    pieces = (piece.strip(_SENTENCE_MARKS) for piece in _SPACES_OR_COMMAS.split(text))
    words = (piece if _INITIALISM.fullmatch(piece) else piece.rstrip(".") for piece in pieces)
    return [word for word in words if any(map(str.isalnum, word))]


def folded(word: str) -> str:
    """What two spellings of one word have in common."""
    return unicodedata.normalize("NFC", word).replace("\u2019", "'").casefold()


def check_within(
    vocab: Sequence[str] | None, words: Iterable[str], setting: Setting, source: Setting
) -> None:
    allowed = set(map(folded, vocab or ()))
    for word in words:
        if vocab and folded(word) not in allowed:
            raise InputError(f"{quoted(word)} is in ", setting, " but not in ", source, ".")


def distinct(words: Iterable[str]) -> tuple[str, ...]:
    """The first spelling of each word, whatever its letter case."""
    first: dict[str, str] = {}
    for word in words:
        first.setdefault(folded(word), word)
    return tuple(first.values())


def own_words(text: str) -> tuple[str, ...]:
    """A text's words as a reply would use them: a capital counts only inside a sentence."""
    sentences = [words_in(sentence) for sentence in re.split(r"(?<=[.?!])\s+|\n", text)]
    inner = [word for words in sentences for word in words[1:]]
    openers = [word for words in sentences for word in words[:1]]
    return distinct([*inner, *(word.lower() if word.istitle() else word for word in openers)])


def word_column(text: str) -> str | None:
    """The name of the words' column, if the text is a table that has one for counts too."""
    header = _WORD_HEADER.search("\n".join(line[:200] for line in text.split("\n", 8)[:8]))
    return header[1] if header and re.search(r"\d", text) else None


def listed_lines(text: str) -> list[str]:
    """A word list's lines, without its comments, and without counts if every line has one."""
    lines = [line for each in text.split("\n") if (line := each.strip(" \t,;"))]
    plain = [line for line in lines if not line.lstrip('"').startswith(("#", "```"))]
    lines = plain or [line for line in lines if re.fullmatch(r"#\w+", line)]  # hashtags
    if len(lines) == 1 and len(lines[0].split()) > 2:  # words in a row, not a word and its count
        return lines
    rows = lines[1:] if lines and _COUNT_HEADER.fullmatch(lines[0]) else lines
    for form in _COUNTED:
        words = [match["word"] for match in takewhile(bool, map(form.fullmatch, rows)) if match]
        if len(words) == len(rows) and any(map(str.isalpha, "".join(words))):
            return words
    return lines


def closed_vocabulary(entries: Iterable[str]) -> tuple[str, ...]:
    """The words of a user's list. An entry may hold several, as `grey/gray` does."""
    pieces = (piece.strip('"[]') for entry in entries for piece in _SEPARATORS.split(entry))
    words = distinct(
        unicodedata.normalize("NFC", piece) for piece in pieces if any(map(str.isalnum, piece))
    )
    if not words:
        raise ValueError("the vocabulary holds no words")
    if len(words) > MAX_WORDS:
        raise ValueError(f"the vocabulary has {len(words):,} words; the limit is {MAX_WORDS:,}")
    if odd := next((w for w in words if len(w) > MAX_WORD_CHARS or not w.isprintable()), None):
        raise ValueError(f"{odd[:30]!r} is not a word; a vocabulary is plain text, one word a line")
    return words


ClosedVocabulary: TypeAlias = Annotated[tuple[str, ...], AfterValidator(closed_vocabulary)]


def check_language(language: str) -> str:
    import wordfreq

    if language not in (known := sorted(wordfreq.available_languages())):
        raise InputError(f"no word list for {quoted(language)}; there are {', '.join(known)}")
    return language


@lru_cache(8)
def frequent_words(count: int, language: str = "en") -> tuple[str, ...]:
    """The most frequent words of a language, in order. Only English has its list cleaned."""
    import wordfreq

    def wanted(word: str) -> bool:
        if not _WORD.fullmatch(word) or any(map(str.isdigit, word)):
            return False
        if language != "en":
            return True
        stray = (len(word) == 1 and word not in "ai") or "." in word
        foreign = not word[0].isascii() or max(word) > _LAST_LATIN_LETTER
        return not (stray or foreign or _DEBRIS.fullmatch(word) or _OFFENSIVE.fullmatch(word))

    return tuple(islice(filter(wanted, wordfreq.iter_wordlist(language)), count))


def by_frequency(words: Iterable[str], language: str = "en") -> list[str]:
    import wordfreq

    frequencies = wordfreq.get_frequency_dict(language)
    return sorted(words, key=lambda word: -frequencies.get(word.casefold(), 0.0))
