"""The one vocabulary for values, from its written form to a `Rule`."""

import datetime
import math
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any
from weakref import WeakValueDictionary

from pydantic import BeforeValidator, ConfigDict, Field, StrictBool
from typing_extensions import TypeAliasType

from crew_tester.base.formats.mistakes import all_of, library_words, shown
from crew_tester.base.formats.tables import is_near_miss
from crew_tester.base.messages import marked, tr
from crew_tester.base.models.case import Rule
from crew_tester.base.text import fold
from crew_tester.cases.written import Text, Texts, Written, either, plain, read_as

# An API may well have nested names such as these, so they make a rule only beside other words of the vocabulary.
_ORDINARY_NAMES = ("above", "below", "named")
_SURE_WORDS = tuple(word for word in Rule.model_fields if word not in _ORDINARY_NAMES)
_RELATIVE_DATE = r"[+-][0-9]{1,4}[dwm]"
# Anchors and lookarounds let a pattern match empty text and still fail elsewhere.
_ASSERTION = re.compile(r"(?<!\[)\^|\$|\\[AZbB]|\(\?<?[=!]")
_RULES: WeakValueDictionary[str, Rule] = WeakValueDictionary()


def _rule(**parts: Any) -> Rule:
    """A suite says the same things again and again, so equal rules are one object, which nobody may change."""
    key = repr(parts)
    return _RULES.get(key) or _RULES.setdefault(key, Rule(**parts))


def as_number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and not isinstance(value, bool) else None


def _bound(value: Any) -> float:
    if (number := as_number(value)) is None:
        raise ValueError(tr("{value} is not a number. Write one with no unit, such as 100.", value=shown(value)))
    return number


def _whole(value: Any) -> int:
    number = as_number(value)
    if number is None or number < 0 or not number.is_integer():
        raise ValueError(
            tr('{value} is not a count. Write a whole number from 0, or {{"min": 3}}.', value=shown(value))
        )
    return int(number)


def _choices(value: Any) -> Any:
    if not isinstance(value, list) or not value:
        raise ValueError(tr('{value} is not a list of values. Write one such as ["广东", "浙江"].', value=shown(value)))
    return value


def _pieces(texts: list[str]) -> list[str]:
    if not texts:
        raise ValueError(tr("is empty, so it checks nothing. Fill it in or remove it."))
    return texts


def _pattern(pattern: str) -> str:
    try:
        with warnings.catch_warnings(action="error"):
            matches_nothing = re.search(pattern, "")
    except (re.error, Warning, OverflowError, RecursionError) as error:
        message = marked("{pattern} is not a regular expression ({reason}). Mend it, or use contains.")
        raise ValueError(tr(message, pattern=shown(pattern), reason=library_words(error))) from error
    if matches_nothing and not _ASSERTION.search(pattern):
        raise ValueError(
            tr("{pattern} matches any text, so it checks nothing. Make it ask for something.", pattern=shown(pattern))
        )
    return pattern


def _date(value: Any) -> str:
    text = fold(str(value))
    if re.fullmatch(_RELATIVE_DATE, text):
        return text
    try:
        return datetime.datetime.strptime(text, "%Y-%m-%d").date().isoformat()
    except ValueError as error:
        raise ValueError(
            tr('{value} is not a date. Write "+3d", "-1w", "+2m" or "2027-01-31".', value=shown(value))
        ) from error


_Bound: Any = plain(_bound, type=["number", "string"], pattern=r"^-?[0-9]+(\.[0-9]+)?$")
_Whole: Any = plain(_whole, type=["integer", "string"], minimum=0, pattern="^[0-9]+$")
_Date: Any = plain(_date, type="string", pattern=f"^({_RELATIVE_DATE}|[0-9]{{4}}-[0-9]{{1,2}}-[0-9]{{1,2}})$")
_NOT_EMPTY = Field(json_schema_extra={"not": {"const": []}})
_Pieces: Any = Annotated[read_as(Texts, _pieces), _NOT_EMPTY]
_Pattern: Any = read_as(Text, _pattern)
_Choices = Annotated[list[Any], BeforeValidator(_choices), _NOT_EMPTY]
_Counts = Annotated[list[_Whole], BeforeValidator(_choices), _NOT_EMPTY]


class _Words(Written):
    model_config = ConfigDict(json_schema_extra={"minProperties": 1})

    def read(self) -> Rule:
        if not (parts := self.stated):
            words = all_of(type(self).model_fields)
            raise ValueError(tr("the rule is empty, so it checks nothing. Give a value or use {words}.", words=words))
        rule = _rule(**parts)
        if len(parts) > 1 and (clash := next(_contradictions(rule), None)):
            raise ValueError(clash)
        return rule


class WrittenRule(_Words):
    equals: Any = Field(None, description="Equal, whatever the letter case, character width and list order.")
    one_of: _Choices | None = Field(None, description="Equal to any of these.")
    min: _Bound | None = Field(None, description="At least this number.")
    max: _Bound | None = Field(None, description="At most this number.")
    above: _Bound | None = Field(None, description="More than this number.")
    below: _Bound | None = Field(None, description="Less than this number.")
    contains: _Pieces | None = Field(None, description="Contains this, or all of these.")
    not_contains: _Pieces | None = Field(None, description="Contains none of these.")
    matches: _Pattern | None = Field(None, description="A regular expression, in Python's syntax.")
    means: Text | None = Field(None, description="Means the same as this, by the judge.")
    absent: StrictBool | None = Field(None, description="true: the value is not there. false: it is there.")
    date: _Date | None = Field(
        None, description="A day, such as 2027-01-31, or +3d, -1w or +2m from the day the reply was fetched."
    )

    def read(self) -> Rule:
        if self.equals is None and "equals" in self.model_fields_set:
            self.absent = True
        return super().read()


class WrittenProductRule(WrittenRule):
    named: _Pieces | None = Field(None, description="Names one of these, by a code, by the docs' words or as a part.")


class WrittenCount(_Words):
    advice = marked(" Any other word does not apply to a count.")

    equals: _Whole | None = Field(None, description="Exactly this many.")
    one_of: _Counts | None = Field(None, description="Any of these counts.")
    min: _Whole | None = Field(None, description="At least this many. 0 allows an empty result.")
    max: _Whole | None = Field(None, description="At most this many.")


def _contradictions(rule: Rule) -> Iterator[str]:
    low = -math.inf if rule.min is None else rule.min
    high = math.inf if rule.max is None else rule.max
    if low > high:
        yield tr(
            "min {low:g} is above max {high:g}, so the rule can never hold. Change one of them.", low=low, high=high
        )
    if (rule.above is not None and rule.above >= high) or (rule.below is not None and rule.below <= low):
        yield tr("no number lies within its bounds, so the rule can never hold. Change one of them.")
    if rule.absent and rule.is_positive:
        yield tr("it asks for a value and for its absence, so the rule can never hold. Change one of them.")
    numbers = [as_number(value) for value in (rule.one_of if rule.equals is None else [rule.equals])]
    if numbers and all(number is not None and not low <= number <= high for number in numbers):
        yield tr("the value lies outside min and max, so the rule can never hold. Change one of them.")
    wanted = fold(" \0 ".join([*rule.contains, rule.equals if isinstance(rule.equals, str) else ""]))
    for unwanted in rule.not_contains:
        if fold(unwanted) in wanted:
            yield tr(
                "{text} is both wanted and unwanted, so the rule can never hold. Change one of them.",
                text=shown(unwanted),
            )


def _bare_or(rule: type[_Words], bare: Any) -> Any:
    return either(
        lambda written: "rule" if isinstance(written, dict) else "bare", bare=bare, rule=read_as(rule, rule.read)
    )


def _by_name(rule: type[WrittenRule], itself: str) -> Any:
    """Rules by dotted path. An object that uses no word of the vocabulary is a nested value, of the type `itself`."""
    words = rule.model_fields.keys()

    def form_of(written: Any) -> str:
        if not isinstance(written, dict):
            return "bare"
        is_rule = written.keys() <= words or not written.keys().isdisjoint(_SURE_WORDS)
        return "rule" if is_rule else "nested"

    not_a_rule = Field(json_schema_extra={"minProperties": 1, "propertyNames": {"not": {"enum": [*_SURE_WORDS]}}})
    nested = Annotated[itself, BeforeValidator(_without_slips), not_a_rule]  # type: ignore[valid-type]
    value = either(form_of, bare=_BareValue, rule=read_as(rule, rule.read), nested=nested)
    return read_as(dict[str, value], _dotted)  # type: ignore[valid-type]


def _without_slips(nested: dict[str, Any]) -> dict[str, Any]:
    for key in nested:
        if meant := _word_meant(key):
            message = marked(
                'unknown key {key}. Did you mean "{meant}"? If it is a nested field, join the two names with a dot.'
            )
            raise ValueError(tr(message, key=shown(key), meant=meant))
    return nested


@lru_cache(maxsize=1024)
def _word_meant(key: str) -> str | None:
    return next((word for word in _SURE_WORDS if is_near_miss(fold(key), word)), None)


def _dotted(values: dict[str, Rule | dict[str, Rule]]) -> dict[str, Rule]:
    rules: dict[str, Rule] = {}
    for key, value in values.items():
        name = key.strip()
        if not all(name.split(".")):
            raise ValueError(tr("{path} lacks a name. Write one such as maxPrice or price.max.", path=shown(name)))
        found = {name: value} if isinstance(value, Rule) else {f"{name}.{inner}": it for inner, it in value.items()}
        if twice := found.keys() & rules.keys():
            raise ValueError(tr("{path} has two rules. Put them into one.", path=shown(min(twice))))
        rules |= found
    return rules


def _equal_to(value: Any) -> Rule:
    return _rule(absent=True) if value is None else _rule(equals=value)


_BareValue = plain(_equal_to, type=["string", "number", "boolean", "array", "null"])
Value: Any = _bare_or(WrittenRule, _BareValue)
Wording: Any = _bare_or(WrittenRule, read_as(_Pieces, lambda texts: _rule(contains=texts)))
Count: Any = _bare_or(WrittenCount, read_as(_Whole, _equal_to))
Params: Any = TypeAliasType("Params", _by_name(WrittenRule, "Params"))
Fields: Any = TypeAliasType("Fields", _by_name(WrittenProductRule, "Fields"))
