"""Holding a number or a day to a limit, each in its own unit."""

import operator
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, tzinfo
from decimal import Context, Decimal
from typing import Any, NamedTuple

from crew_tester.base.language.amounts import Amount, read_amount
from crew_tester.base.language.dates import read_days
from crew_tester.base.language.names import says, spaced
from crew_tester.base.language.units import Unit, unit_named
from crew_tester.base.models.finding import Code
from crew_tester.base.values import as_text, equal, is_blank, is_plain_unit
from crew_tester.spec.profile import Field, Param
from crew_tester.spec.profile.conflicts import known_scale
from crew_tester.spec.profile.measures import MONEY_SUBJECTS
from crew_tester.spec.profile.scales import scales

# Whether it holds and, where that is unknown for more than an unreadable value, why.
Doubted = tuple[bool | None, Code | None]
_RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
# A sixtieth has no end, so 600 seconds would be a hair over 10 minutes without rounding.
_scaled = Context(prec=24).multiply
# In "1.299 €" the point may group thousands.
_POINT_OR_THOUSANDS = re.compile(r"(?<![\d,.])[1-9]\d{0,2}\.\d{3}(?!\d)")


class Measured(NamedTuple):
    value: Any
    field: Field
    # The one that its product states.
    currency: str = ""
    zone: tzinfo | None = None

    @property
    def amount(self) -> Amount | None:
        """With its unit."""
        field = self.field
        amount = read_amount(self.value, field.unit.kind if field.unit else None)
        # The docs may give -1 a meaning of its own, such as "for life".
        if amount is None or (amount.low < 0 and re.search(rf"(?<![\d.]){amount.low}(?![\d.])", field.description)):
            return None
        unit = amount.unit or field.unit
        if not (field.subjects & MONEY_SUBJECTS or (unit and unit.kind == "money")):
            return Amount(amount.low, amount.high, unit)
        # A negative price is a placeholder, and would be under every limit.
        if amount.low < 0 or (isinstance(self.value, str) and _POINT_OR_THOUSANDS.search(self.value)):
            return None
        if self.currency and not amount.unit:
            named = unit_named(self.currency, "money")
            unit = replace(unit or Unit("money"), currency=named.currency if named else self.currency.upper())
        return Amount(amount.low, amount.high, unit)

    def against(self, relation: str, limit: Any, param: Param | None) -> Doubted:
        """`limit` is an `Amount`, a day, or as reported."""
        if isinstance(limit, date) or (param and "date" in (self.field.kind, param.kind)):
            return self._against_a_day(relation, limit), None
        unit = param.unit if param else self.field.unit
        kind = known.kind if (known := unit or self.field.unit) else None
        amount, bound = self.amount, limit if isinstance(limit, Amount) else read_amount(limit, kind)
        if amount is None or bound is None:
            return None, None
        found = {_relates(amount, relation, bound, scale) for scale in self._scales(amount, bound, param)}
        if len(found) == 1:
            return found.pop(), None
        is_foreign = len({known.currency for known in (unit, amount.unit) if known and known.currency}) > 1
        return None, None if param is None else "scale_in_doubt" if found else "other_currency" if is_foreign else None

    def against_field(self, relation: str, other: "Measured") -> bool | None:
        """Ranges go by their lowest numbers, as two that overlap would otherwise fit any relation."""
        first, second = self.amount, other.amount
        if first and second:
            scale = first.unit.per(second.unit) if first.unit and second.unit else Decimal(1)
            return bool(_RELATIONS[relation](_scaled(first.low, scale), second.low)) if scale else None
        return equal(self.value, other.value) if relation == "=" and not is_blank(other.value) else None

    def _scales(self, amount: Amount, bound: Amount, param: Param | None) -> set[Decimal]:
        field, unit = self.field, param.unit if param else self.field.unit
        if param and param.link.stated_scale:
            # A scale that contradicts the docs may be a mistake, so it alone passes nothing.
            return {param.link.stated_scale, *filter(None, [known_scale(param, field)])}
        value_unit, limit_unit = amount.unit, bound.unit or unit
        # A unit that is only written beside the number tells nothing of the other side: 2周 against a bare 7.
        if not limit_unit and value_unit != field.unit and not is_plain_unit(value_unit):
            limit_unit = field.unit or Unit("unknown")
        if not value_unit and limit_unit != unit and not is_plain_unit(limit_unit):
            value_unit = unit or Unit("unknown")
        called = f"{param.name} {param.label} {field.name} {field.label}" if param else ""
        is_share = not (value_unit or limit_unit) and says("share", spaced(called))
        return scales(Amount(amount.low, amount.high, value_unit), Amount(bound.low, bound.high, limit_unit), is_share)

    def _against_a_day(self, relation: str, limit: Any) -> bool | None:
        """A year or a month holds all its days."""
        day, edge = (self._days(item.low if isinstance(item, Amount) else item) for item in (self.value, limit))
        if day is None or edge is None:
            return None
        common = min(len(day), len(edge))
        if day[:common] == edge[:common] and len(day) < len(edge):
            return None
        return bool(_RELATIONS[relation](day[:common], edge[:common]))

    def _days(self, value: Any) -> tuple[int, ...] | None:
        text = as_text(value).strip('"')
        return (int(text),) if re.fullmatch(r"(19|20)\d\d", text) else read_days(text, self.zone)


def _relates(amount: Amount, relation: str, bound: Amount, scale: Decimal) -> bool:
    low, high = _scaled(amount.low, scale), _scaled(amount.high, scale)
    if relation == "=":
        return low <= bound.high and high >= bound.low
    return bool(_RELATIONS[relation](*((low, bound.high) if "<" in relation else (high, bound.low))))


def sort_keys(values: Sequence[Measured]) -> list[Any]:
    """What each is sorted by, or None. A range goes by its lowest number."""
    if values and values[0].field.kind == "date":
        texts = [as_text(each.value) for each in values]
        return [(days, text[10:]) if (days := read_days(text, None)) else None for text in texts]
    amounts = [each.amount for each in values]
    unit = next((amount.unit for amount in amounts if amount and amount.unit), None)
    factors = [amount and (amount.unit.per(unit) if amount.unit and unit else 1) for amount in amounts]
    return [
        _scaled(amount.low, factor) if amount and factor else None
        for amount, factor in zip(amounts, factors, strict=True)
    ]


def may_be_in_cents(field: Field, values: Sequence[Any], cap: Decimal | float | None) -> bool:
    """Of sums with no unit, one far above a cap is a fault. A whole list of them may be in a finer unit."""
    sums = [value for value in values if value]
    is_open = field.unit is None and bool(field.subjects & MONEY_SUBJECTS) and len(sums) > 1
    return is_open and cap is not None and all(type(each) is int and 10 * cap < each <= 100 * cap for each in sums)
