"""A language's words in order of frequency, from wordfreq.

wordfreq is slow to import, so each function imports it when it is called.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.tasks.compose.words import WORD

_LAST_LATIN_LETTER = "\u017f"
# Obscenities and slurs: stems anywhere in a word, then stems that begin one, then whole words.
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
# Chat shorthand, markup, and what a tokenizer leaves of contractions and web addresses.
_DEBRIS = re.compile(
    r"https?|www|com|org|html?|php|jpe?g|png|gif|amp|nbsp|lol|lmao|omg|(ha)+h?|rt|idk|btw|tbh|imo"
    r"|im|dont|didnt|doesnt|isnt|thats|youre|ive|ur|ya|ll|ve|re|em|co|de|et|al|th|pre|non|mid"
)


def check_language(language: str) -> str:
    """Return a language's code, or raise InputError if there is no word list for it."""
    import wordfreq

    known = sorted(wordfreq.available_languages())
    if language not in known:
        raise InputError(f"no word list for {quoted(language)}; there are {', '.join(known)}")
    return language


@lru_cache(maxsize=8)
def frequent_words(count: int, language: str = "en") -> tuple[str, ...]:
    """Return a language's most frequent words, in order. Only the English list is cleaned."""
    import wordfreq

    words = filter(_is_word, wordfreq.iter_wordlist(language))
    if language == "en":
        words = filter(_is_clean_english, words)
    return tuple(islice(words, count))


def by_frequency(words: Iterable[str], language: str = "en") -> list[str]:
    """Sort words from most to least frequent. Unknown words and phrases come last, in order."""
    import wordfreq

    frequencies = wordfreq.get_frequency_dict(language)
    return sorted(words, key=lambda word: -frequencies.get(word.casefold(), 0.0))


def _is_word(entry: str) -> bool:
    """Tell whether an entry of wordfreq's is a word, since it also lists numbers and symbols."""
    return WORD.fullmatch(entry) is not None and not any(map(str.isdigit, entry))


def _is_clean_english(word: str) -> bool:
    is_fragment = (len(word) == 1 and word not in ("a", "i")) or "." in word
    is_foreign = not word[0].isascii() or max(word) > _LAST_LATIN_LETTER
    return not (is_fragment or is_foreign or _DEBRIS.fullmatch(word) or _OFFENSIVE.fullmatch(word))
