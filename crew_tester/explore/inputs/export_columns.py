"""Which field of the replies each column of an export holds, and how its cells become that field's values."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache, partial
from typing import Any

from crew_tester.base.language.amounts import read_amount
from crew_tester.base.language.units import UNITS, Unit
from crew_tester.base.text import fold
from crew_tester.base.values import all_among, as_list, as_number, as_text, is_blank, lookup
from crew_tester.spec.profile import Field
from crew_tester.spec.profile.described import Described, first_clause
from crew_tester.spec.profile.matching import Fit, Topic, best_fields
from crew_tester.spec.profile.measures import MONEY_SUBJECTS, unit_of

# Shown products, each with its rows in the export.
Joined = list[tuple[dict[str, Any], list[int]]]
Reader = Callable[[str], Any]

_POWERS = [Decimal(10) ** power for power in (0, 2, -2, 1, -1, 3, -3)]
_OUNCE = Unit("weight", UNITS["pound"].size / 16)
_SEPARATORS = "|;；、\n,，/"
# With no name to go by, this share of the values must agree, and so many that are not the commonest.
_NEARLY_ALL, _SEVERAL = 0.8, 3
# Enough to tell how a column is written, and enough products to tell what it holds.
_SAMPLED = 200


@dataclass
class Match:
    header: str
    name: str
    cells: list[str]
    # Gives None for a cell that it cannot read.
    read: Reader
    # What parts the items of a cell, where the field is a list.
    separator: str = ""
    # Other columns that may as well be the field, as "Sale price" beside "Price".
    rivals: list["Match"] = field(default_factory=list)
    is_named: bool = False
    has_stated_units: bool = False
    # The replies' values that it has, and pairs of its own and theirs that differ.
    hits: list[Any] = field(default_factory=list)
    misses: list[tuple[Any, Any]] = field(default_factory=list)


def value_of(match: Match, rows: list[int]) -> Any:
    """None where a product's rows, or the columns that may be the field, do not give one value."""
    texts = [text for at in rows if (text := match.cells[at])]
    if match.separator:
        texts = [item for text in texts for part in text.split(match.separator) if (item := part.strip(" []\"'"))]
    values = list(dict.fromkeys(map(match.read, texts)))
    if not values or None in values or (len(values) > 1 and not match.separator):
        return None
    value = values if match.separator else values[0]
    return value if all(value_of(rival, rows) in (None, value) for rival in match.rivals) else None


def matches(
    export: Mapping[str, list[str]], fields: Sequence[Field], joined: Joined, keys: dict[str, str]
) -> list[Match]:
    """`keys` are the headers that are already known, with their fields."""
    found = []
    for header, path in keys.items():
        is_whole = all(type(lookup(product, path)) is int for product, _ in joined)
        found.append(Match(header, path, export[header], _whole if is_whole else str))
    free = [it for it in fields if not any(map(it.is_at, keys.values()))]
    tried = [it for header in export if header not in keys for it in _tried(header, export[header], free, joined)]
    tried.sort(key=lambda it: (not it.is_named, -len(it.hits), len(it.misses)))
    for match in tried:
        is_borne_out = len(match.hits) > len(match.misses)
        has_another = any(it.hits and it is not match and it.header == match.header for it in tried)
        is_free = all(match.header != it.header and match.name != it.name for it in found)
        if is_free and (is_borne_out or (match.has_stated_units and not has_another)):
            found.append(match)
    spare = [it for it in tried if all(it.header != taken.header for taken in found)]
    for match in found:
        match.read = cache(match.read) if match.header not in keys else match.read
        match.rivals = [it for it in spare if it.name == match.name and len(it.misses) <= len(match.misses)]
    return found


def _tried(header: str, cells: list[str], fields: Sequence[Field], joined: Joined) -> Iterator[Match]:
    """The column as each field that its name or its values speak for."""
    column = Described(header, None, None, (header,), unit_of(header, None, [header], None))
    best, fit = best_fields(Topic(header, column.named, column.labelled), fields)
    filled = list(filter(None, cells))
    sample = filled[:: len(filled) // _SAMPLED + 1]
    for it in fields if sample else ():
        theirs = [
            (value, rows) for product, rows in joined[:_SAMPLED] if not is_blank(value := lookup(product, it.name))
        ]
        items = [item for value, _ in theirs for item in as_list(value)]
        is_list = it.kind == "list" or any(isinstance(value, list) for value, _ in theirs)
        blank = Match(header, it.name, cells, str, "|" if is_list else "", is_named=fit >= Fit.SAME and it in best)
        if is_a_measure := _is_a_measure(it, items):
            ways = list(_as_numbers(blank, column, it, sample, items))
        else:
            marks = [mark for mark in _SEPARATORS if mark in "".join(sample) and mark not in "".join(map(str, items))]
            ways = [
                replace(blank, read=_as_words(it, items), separator=marks[0] if marks and is_list else blank.separator)
            ]
        if not ways:
            continue
        match = max((_compared(way, theirs) for way in ways), key=lambda way: len(way.hits))
        match.has_stated_units &= best == [it] and match.is_named and not is_list
        # A former price often equals the price, and is not it.
        is_another = is_a_measure and column.subjects and it.subjects and column.subjects != it.subjects
        if (match.is_named or (_is_telling(match) and not is_another)) and not _is_rounded(match, it):
            yield match


def _compared(match: Match, theirs: list[tuple[Any, list[int]]]) -> Match:
    match = replace(match, hits=[], misses=[])
    for value, rows in theirs:
        own = value_of(match, rows)
        if own is None or (own is not False and own == value == 0):
            # Zero is the same at any scale.
            continue
        if all_among(as_list(own), as_list(value)) and all_among(as_list(value), as_list(own)):
            match.hits.append(value)
        else:
            match.misses.append((own, value))
    return match


def _is_telling(match: Match) -> bool:
    """Whether the values alone show it. Any two columns that are nearly all "yes" agree."""
    hits = Counter(map(as_text, match.hits))
    rarer = len(match.hits) - max(hits.values(), default=0)
    return rarer >= _SEVERAL and rarer / (rarer + len(match.misses)) >= _NEARLY_ALL


def _is_rounded(match: Match, it: Field) -> bool:
    """2.2 lb is about 1000 g, and would pass for a wrong fact. A sum of money is never about."""
    pairs = [(as_number(own), as_number(value)) for own, value in match.misses]
    near = [own for own, value in pairs if own and value and abs(own / value - 1) < Decimal("0.05")]
    return len(near) > len(pairs) / 2 and bool(it.unit) and not _is_money(it)


def _is_money(it: Field) -> bool:
    return bool(it.is_money or it.subjects & MONEY_SUBJECTS or (it.unit and it.unit.kind == "money"))


def _is_coded(it: Field, items: list[Any]) -> bool:
    """A stock is not, though the docs say that 0 is sold out."""
    return len(it.codes) > 1 and all(map(it.code_words, items))


def _is_a_measure(it: Field, items: list[Any]) -> bool:
    """Digits in a string may be a code, unless they are a price."""
    if _is_coded(it, items) or not items:
        return it.kind == "number" and not it.codes
    return all(type(item) in (int, float) or (_is_money(it) and as_number(item) is not None) for item in items)


def _as_words(it: Field, items: list[Any]) -> Reader:
    if it.kind == "flag":
        return it.is_on
    labels = it.listed | it.codes
    codes = {loosely(text): code for code, words in labels.items() for text in (first_clause(words), code)}
    typed = _whole if items and all(type(item) is int for item in items) else str
    # Where the docs explain codes, a label that they lack is not a code.
    is_closed = _is_coded(it, items)

    def read(text: str) -> Any:
        code = codes.get(loosely(text), None if is_closed else text)
        return code and typed(code)

    return read


def loosely(label: object) -> str:
    """`ROAD_BIKES` and "Road bikes" are one label."""
    return re.sub("[_-]", " ", fold(as_text(label)))


def _as_numbers(blank: Match, column: Described, it: Field, sample: list[str], items: list[Any]) -> Iterator[Match]:
    """At the scale that the two units give, or else at each that they may."""
    kind = it.unit.kind if it.unit else None
    has_commas = any(re.search(r"\d,\d\d?(?!\d)", text) for text in sample)
    marks = str.maketrans(",.", ".," if has_commas else ",.", "\xa0\u202f")
    amounts = [amount for text in sample if (amount := read_amount(text.translate(marks), kind))]
    if len(amounts) <= len(sample) / 2 and not blank.separator:
        return
    written = next((amount.unit for amount in amounts if amount.unit), None)
    unit = column.unit or written
    places = max((-int((as_number(item) or Decimal()).normalize().as_tuple().exponent) for item in items), default=6)

    def read(scale: Decimal, text: str) -> int | float | None:
        amount = read_amount(text.translate(marks), kind)
        size = _per(amount.unit, unit) if amount and amount.unit and unit else 1
        if not amount or not size or amount.low != amount.high:
            return None
        number = amount.low * size * scale
        if (size * scale).normalize().as_tuple().digits not in ((1,), (2,), (5,)):
            # Pounds give no exact number of grams, so it has as many decimals as the replies have.
            number = round(number, max(places, 0))
        return int(number) if number == int(number) else float(number)

    if unit and it.unit:
        scales = [_per(unit, it.unit)]
    else:
        known = unit or it.unit
        others = [other for other in UNITS.values() if known and other.kind == known.kind != "money"]
        scales = [*_POWERS, *(_per(unit or other, it.unit or other) for other in others)]
    for scale in dict.fromkeys(filter(None, scales)):
        yield replace(blank, read=partial(read, scale), has_stated_units=bool(unit and it.unit))


def _per(unit: Unit, other: Unit) -> Decimal | None:
    """Beside a weight, an ounce is one."""
    one, two = (_OUNCE if it.kind == "ounces" else it for it in (unit, other))
    return one.per(two)


def _whole(text: str) -> int | str:
    return int(text) if re.fullmatch(r"-?[0-9]{1,30}", text) else text
