"""The order that sort parameters ask for: `PRICE_ASC`, `-price`, 1 for 销量, or a field beside a direction."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.names import USUAL_SIDES, opens_with, says, spaced, terms_of
from crew_tester.base.text import fold, name_parts
from crew_tester.base.values import as_list, as_text
from crew_tester.spec.profile.bindings import Binding, Reading
from crew_tester.spec.profile.described import first_clause
from crew_tester.spec.profile.fields import Field
from crew_tester.spec.profile.matching import Fit, Topic, best_fields
from crew_tester.spec.profile.params import A_DIRECTION, Param

Direction = Literal["ascending", "descending"]
_DEFAULT = lazy_pattern(r"默认|\bdefault\b", re.I)
_OF_SORTING = {"order", "direction", "dir", "mode", "rank", "ranking", "reverse", *"方向顺序排从由"}


@dataclass(frozen=True)
class Order:
    param: Param
    code: str
    topic: Topic
    direction: Direction | None

    @property
    def is_the_default(self) -> bool:
        param, code = self.param, self.code
        clauses = (clause for clause in re.split("[,;，；。、|]", param.description) if code in clause)
        # In a list of codes, "default" is one of them, or is said of another.
        own = (clause for clause in clauses if not re.search("[a-z]_[a-z]", clause.replace(code, ""), re.I))
        return code == as_text(param.stated.default) or any(map(_DEFAULT.search, [param.code_words(code), *own]))


def order_of(values: Mapping[Param, Any]) -> Order | None:
    """From the values of the sort parameters. None for relevance, or for a direction alone."""
    said = [order for param, value in values.items() if (order := _read(param, value))]
    direction = next((order.direction for order in said if order.direction and not _is_key(order)), None)
    # A lone "top" asks for an order too, although it does not say by what.
    key = next(filter(_is_key, said), None) or next(filter(_is_more_than_a_direction, said), None)
    return key and replace(key, direction=key.direction or direction)


def bind_order(order: Order, stated: str | None, fields: Sequence[Field], paid: Field | None) -> Binding | None:
    """`stated` is the settings' field for the code, with "-" for the highest first. `paid` is the shopper's price."""
    if stated:
        named = [field for field in fields if field.is_at(stated.removeprefix("-"))]
        return Binding((Reading(named[0], "descending" if stated.startswith("-") else "ascending"),), basis="stated")
    # How words are ordered depends on the server's language.
    ordered = [field for field in fields if field.kind in ("number", "date", None) and not field.is_title]
    found, fit = best_fields(order.topic, ordered)
    if (order.topic.labelled or order.topic.named) == {"PRICE"} and fit < Fit.CITED:
        # `unit_price_asc` is by `unit_price`, where there is one.
        key = [part for part in name_parts(order.code) if not A_DIRECTION.match(part)]
        own = (field for field in ordered if len(key) > 1 and name_parts(field.name)[: len(key)] == key)
        if price := next(own, paid):
            found, fit = [price], Fit.SAME
    readings = [Reading(field, direction) for field in found for direction in _directions(order, field)]
    return Binding(tuple(readings), "read" if fit >= Fit.SAME else "guessed") if found else None


def _directions(order: Order, field: Field) -> list[Direction]:
    """With none stated, the usual one comes first."""
    if order.direction:
        return [order.direction]
    sides = {USUAL_SIDES[subject] for subject in field.subjects if subject in USUAL_SIDES}
    usual: list[Direction] = ["ascending", "descending"] if sides == {"max"} else ["descending", "ascending"]
    # 销量优先 and 按销量 put the best first.
    return usual[:1] if sides == {"min"} and order.topic.labelled else usual


def _is_key(order: Order) -> bool:
    return bool(order.topic.named or order.topic.labelled or order.direction is None)


def _is_more_than_a_direction(order: Order) -> bool:
    return order.code.isalpha() and not A_DIRECTION.search(f"{spaced(order.code)} {order.param.code_words(order.code)}")


def _read(param: Param, value: Any) -> Order | None:
    first = next(iter(as_list(value)), "")
    if isinstance(first, bool):
        first = "desc" if first != says("ascending", spaced(param.name)) else "asc"
    elif isinstance(first, dict):
        first = " ".join(f"{'' if key in ('field', 'by', 'key') else key} {item}" for key, item in first.items())
    # Only the first key of "price,-rating" is checked.
    code = as_text(first)
    key = re.split(r",(?! ?(?:asc|desc))", code, flags=re.I)[0].strip()
    words = param.code_words(code)
    label = first_clause(words)
    direction = _direction(words) or _direction(spaced(key)) or ("descending" if key.startswith("-") else None)
    if not key or opens_with("no_filter", label or spaced(key)):
        return None
    if direction is None and re.search(r"(?<![\w-])-[a-z]|\bminus\b|负号", fold(param.description)):
        direction = "ascending"
    named, labelled = (terms_of(text) - _OF_SORTING - {"id"} for text in (key, label))
    if direction and not (named or labelled):
        # `priceSort = "asc"` has its field in its name.
        named = param.named - _OF_SORTING
    return Order(param, code, Topic("", named, labelled, f"{key} {words}"), direction)


def _direction(text: str) -> Direction | None:
    found: list[Direction] = [way for way in ("ascending", "descending") if says(way, text)]
    return found[0] if len(found) == 1 else None
