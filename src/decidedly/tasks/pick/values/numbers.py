"""The grammar of numbers: fractions, scales, money and signs. All arithmetic is exact."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from wordfreq import available_languages, get_frequency_dict

from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.values.chart import Chart, Doubt, Phrase, Rule, not_understood, same
from decidedly.tasks.pick.values.grammar import Grammar, items_after
from decidedly.tasks.pick.values.lexicon import known_words, spelled_numbers
from decidedly.tasks.pick.values.numerals import written_phrases
from decidedly.tasks.pick.values.tokens import Token

_MAX_UNIT_TOKENS = 4
_UNIT_ROLES = ("measure", "cent", "currency", "currency_name")
_NEVER_IN_A_UNIT = (
    *("number", "fraction", "ordinal", "parts", "scale"),
    *("vague_after", "bound", "list", "range", "minus"),
)
# In "5 to 500k" the ends are too far apart to say whether the first is 5 or 5,000.
_MAX_RANGE_RATIO = 20
_UNCLEAR_SCALE = Doubt("It may or may not share the scale of a number after it.")
_UNCLEAR_CENTS = Doubt("It is in cents, and the field may be in whole units.")
_NOTED_SCALE = Doubt("The words before it give a scale, such as thousands, that it may be in.")
_UNCLEAR_BRACKETS = Doubt("Its brackets may or may not make it negative.")


@dataclass(frozen=True)
class Amount:
    """A number, with the factor of its last scale word and whether it names a currency."""

    value: Fraction
    scale: int = 1
    is_money: bool = False


class NumberGrammar(Grammar):
    """Reads a number or, with `whole`, an integer."""

    role = "value"
    noun = "number"

    def __init__(self, conventions: Conventions, language: str, *, whole: bool = False) -> None:
        super().__init__(conventions, language)
        self._whole = whole

    def words(self, tokens: Sequence[Token]) -> Iterable[Phrase]:
        known = list(known_words(tokens, self.language, "number"))
        yield from known
        # text2num reads "hundreds" as 100, and misplaces the thousands after Spanish "millones".
        vague = [word for word in known if word.role == "vague"]
        large = [word for word in known if word.role == "scale" and word.value >= 10**6]
        for word in spelled_numbers(tokens, self.language):
            is_vague = any((word.first, word.stop) == (other.first, other.stop) for other in vague)
            if not is_vague and not any(map(word.contains, large)):
                yield word
        yield from written_phrases(tokens, self.conventions.locale, is_count=self._whole)

    def rules(self) -> list[Rule]:
        if self._whole:
            return _RULES
        return [*_RULES, Rule("number cent", "value", lambda _number: _UNCLEAR_CENTS)]

    def completes(self, value: Amount, wider: Amount) -> bool:
        return value.value == wider.value

    def in_context(self, phrase: Phrase, chart: Chart) -> Amount | Doubt:
        """Give the 80 of "$80-100k" the scale that it shares."""
        amount: Amount = phrase.value
        notes = chart.with_role(["scale_note"])
        if amount.scale == 1 and any(note.stop <= phrase.first for note in notes):
            return _NOTED_SCALE
        if amount.scale > 1 or abs(amount.value) >= 1000:
            return amount
        # The "3m" of "£2-3m" is millions only by the currency of the first item.
        roles = [self.role, "scaled_if_money"] if amount.is_money else [self.role]
        for item in items_after(chart, phrase, roles):
            if item.is_doubtful and item.connector == "range":
                return _UNCLEAR_SCALE
            if item.is_doubtful or item.connector == "comma":
                continue
            other = max(item.values, key=lambda value: value.scale)
            if other.scale == 1:
                continue
            # In "$5 or $50k", each amount is written out in full.
            is_like = item.connector == "range" or not amount.is_money
            shared = amount.value * other.scale
            if is_like and abs(shared) < abs(other.value) <= _MAX_RANGE_RATIO * abs(shared):
                return Amount(shared, other.scale, amount.is_money)
            return _UNCLEAR_SCALE if amount.value else amount
        return amount

    def settled(self, value: Amount) -> list[Fraction | Doubt]:
        if self._whole and value.value.denominator != 1:
            return [Doubt("It is not a whole number.")]
        return [value.value]

    def is_unit(self, chart: Chart, first: int, stop: int) -> bool:
        """Accept a few everyday words, as in "13 people". A rare one may be a misspelt scale."""
        if stop - first > _MAX_UNIT_TOKENS:
            return False
        for index in range(first, stop):
            word = chart.tokens[index].text.casefold()
            if chart.starting_at(index, _NEVER_IN_A_UNIT) and word != "-":
                return False
            if not chart.starting_at(index, _UNIT_ROLES) and not self._is_everyday(word):
                return False
        return True

    def _is_everyday(self, word: str) -> bool:
        if not word.isalpha():
            return word in ("-", "/", "°", "²", "³", "'", '"')
        if self.language not in available_languages("small"):
            return False
        return word in get_frequency_dict(self.language, "small")


def _hundred_and(_one: int, digits: str) -> Fraction | None:
    """Read "a hundred and five", whose "a" text2num does not know."""
    return Fraction(digits) if len(digits) == 3 and digits.startswith("1") else None


def _decimals(digits: str) -> str | None:
    """Refuse a round number: in "two point five thousand", the last word is a scale."""
    return None if digits.endswith("00") else digits


def _decimal(whole: Fraction, decimals: str) -> Fraction | None:
    return whole + Fraction(f"0.{decimals}") if whole.denominator == 1 else None


def _one_part(one: int | Fraction, ordinal: int) -> Fraction | None:
    return Fraction(1, ordinal) if one == 1 and ordinal > 2 else None


def _ratio(numerator: Fraction, denominator: Fraction | int) -> Fraction | None:
    return numerator / denominator if numerator.denominator == 1 and denominator > 1 else None


def _slashed(numerator: Fraction, denominator: Fraction) -> Fraction | Doubt | None:
    """Read 3/4, but not 24/7 or 14/2026."""
    if numerator < denominator <= 100:
        return _ratio(numerator, denominator)
    return not_understood()


def _mixed(whole: Fraction, fraction: Fraction) -> Fraction | None:
    """Read "two and a half". After a scale word, the half may be half of that scale."""
    is_plain = whole.denominator == 1 and whole % 1000 != 0
    return whole + fraction if is_plain and fraction < 1 else None


def _scaled(number: Fraction | int, scale: int) -> Amount:
    return Amount(Fraction(number * scale), scale)


def _scaled_again(amount: Amount, scale: int) -> Amount | None:
    """Read "two thousand million"."""
    return _scaled(amount.value, scale) if amount.value < scale else None


def _with_smaller(amount: Amount, smaller: Amount) -> Amount | None:
    """Read "3 million 200 thousand"."""
    if smaller.value >= amount.scale or amount.value % amount.scale:
        return None
    return Amount(amount.value + smaller.value, smaller.scale)


def _with_rest(amount: Amount, digits: str) -> Amount | Doubt | None:
    """Read "a million and forty". In speech, "a million two" may be 1,200,000."""
    if len(digits) == 1:
        return not_understood()
    return _with_smaller(amount, Amount(Fraction(digits)))


def _with_part_of_scale(amount: Amount, fraction: Fraction) -> Amount | Doubt:
    """Read "three million and a half", which is three and a half million."""
    if amount.scale in (100, 1000) or fraction >= 1:
        return not_understood()
    return replace(amount, value=amount.value + fraction * amount.scale)


def _money(amount: Amount) -> Amount:
    return replace(amount, is_money=True)


def _scaled_money(number: Fraction, scale: int) -> Amount:
    return _money(_scaled(number, scale))


def _with_cents(whole: Fraction | Amount, cents: Fraction | int) -> Amount | None:
    units = whole.value if isinstance(whole, Amount) else whole
    if units.denominator != 1 or units < 0 or cents.denominator != 1 or cents >= 100:
        return None
    return Amount(units + Fraction(cents, 100), is_money=True)


def _negative(amount: Amount) -> Amount | None:
    return replace(amount, value=-amount.value) if amount.value >= 0 else None


def _bracketed(amount: Amount) -> Amount | Doubt | None:
    """Read an accountant's negative. A small count or a year in brackets may be an aside."""
    is_bare = not amount.is_money and amount.value.denominator == 1 and amount.value < 2100
    return _UNCLEAR_BRACKETS if is_bare else _negative(amount)


_CURRENCY = "currency|currency_name"
_RULES = [
    # Numbers with no scale
    Rule("digits", "number", Fraction),
    Rule("spelled", "digits", str),
    Rule("article digits", "number", _hundred_and),
    Rule("digits", "decimals", _decimals),
    Rule("digits decimals", "decimals", lambda one, rest: one + rest if len(one) == 1 else None),
    Rule("number point decimals", "plain", _decimal),
    Rule("point decimals", "plain", lambda decimals: _decimal(Fraction(0), decimals)),
    Rule("number no_cents|ordinal_ending?", "plain", same),
    Rule("article|number dash? ordinal", "fraction", _one_part),
    Rule("number dash? parts", "fraction", _ratio),
    Rule("article parts", "fraction", _one_part),
    Rule("number over number", "fraction", _ratio),
    Rule("number slash number", "written_fraction", _slashed),
    Rule("written_fraction", "fraction", same),
    Rule("article fraction", "fraction", lambda _one, fraction: fraction),
    Rule("number dash? and dash? fraction", "plain", _mixed),
    Rule("number dash? written_fraction", "plain", _mixed),
    Rule("fraction|mixed", "plain", same),
    # Scales
    Rule("plain|article|decimal_before_scale dash? scale", "scaled", _scaled),
    Rule("fraction of? article scale", "scaled", lambda part, _one, scale: _scaled(part, scale)),
    Rule("fraction of scale", "scaled", _scaled),
    Rule("scaled of? scale", "scaled", _scaled_again),
    Rule("scaled and? scaled", "scaled", _with_smaller),
    Rule("scaled and? digits", "scaled", _with_rest),
    Rule("scaled and fraction", "scaled", _with_part_of_scale),
    Rule("plain", "quantity", Amount),
    Rule("scaled", "quantity", same),
    # Money
    Rule("country|currency? currency", "symbol"),
    Rule("symbol plus? quantity", "money", _money),
    Rule("symbol minus quantity", "money", lambda amount: _negative(_money(amount))),
    Rule("symbol open quantity close", "money", lambda amount: _negative(_money(amount))),
    Rule(f"quantity|money of? {_CURRENCY}", "money", _money),
    Rule(f"plain {_CURRENCY} scale", "money", _scaled_money),
    Rule("symbol plain money_scale", "money", _scaled_money),
    Rule(f"plain money_scale of? {_CURRENCY}", "money", _scaled_money),
    Rule("plain money_scale", "scaled_if_money", _scaled),
    Rule("digits", "two_digits", lambda digits: int(digits) if len(digits) == 2 else None),
    Rule(f"number {_CURRENCY} with? two_digits", "amount", _with_cents),
    Rule("money and? number cent", "amount", _with_cents),
    # Signs
    Rule("quantity percent?", "amount", same),
    Rule("money", "amount", same),
    Rule("plus? amount", "value", same),
    Rule("minus amount", "value", _negative),
    Rule("amount trailing_minus", "value", _negative),
    Rule("open amount close", "value", _bracketed),
    Rule("about value", "value", same),
    # Words that change a number in a way that is not read
    Rule("vague_before value|scale", "value", not_understood),
    Rule("value dash? vague_after", "value", not_understood),
    Rule("number ordinal", "value", not_understood),
    Rule("scaled number", "value", not_understood),
    Rule("number fraction", "value", not_understood),
    Rule("fraction of amount", "value", not_understood),
    Rule("vague of? amount", "value", not_understood),
    Rule("number measure and? number|fraction measure?", "value", not_understood),
]
