"""The one evaluator. It is pure and three-valued, by Kleene's logic: None is unknown, and never counts as true."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from itertools import pairwise
from typing import Any, NamedTuple, get_args

from crew_tester.base.models.finding import Answer, Code, OpenQuestion
from crew_tester.base.text import fold
from crew_tester.base.values import as_list, as_text, first_text, is_blank, is_same, lookup
from crew_tester.claims import tree
from crew_tester.claims.matching import SlowPatternError, has_anywhere, matches, states
from crew_tester.claims.measuring import Measured, sort_keys
from crew_tester.claims.naming import is_named
from crew_tester.claims.tree import Count, Part, Path, Test

Answers = Mapping[OpenQuestion, Answer]
# A reader can compare words that code cannot. No reader knows a unit, or what was not sent.
_FOR_A_READER = ("field_unreadable", "link_in_doubt")
_TEXTS = ("hint", "thinking")


@dataclass(frozen=True)
class Seen:
    """A reply, as the evaluator looks at it."""

    parts: Mapping[Part, Any]
    # Those of which more may have come than was read.
    unread: Collection[Part] = ()
    # By position: each product's title, and the currency that it states.
    titles: Mapping[int, str] = field(default_factory=dict)
    currencies: Mapping[int, str] = field(default_factory=dict)
    zone: tzinfo | None = None
    answers: Answers = field(default_factory=dict)


class Witness(NamedTuple):
    """A value that bears a result out or, where `holds` is None, leaves it open."""

    # The node that looked at it. For a product, that is the node over the list.
    test: Test
    holds: bool | None
    path: Path | None = None
    value: Any = None
    doubt: Code | None = None
    product: int | None = None
    question: OpenQuestion | None = None
    answer: Answer | None = None


class Truth(NamedTuple):
    holds: bool | None
    witnesses: Sequence[Witness]


# The same without names, as one is made for each node and product.
_Result = tuple[bool | None, Sequence[Witness]]


@dataclass(slots=True)
class _Item:
    """What a `Count` is looking at."""

    among: Path
    value: Any
    product: int | None
    outer: "_Item | None"


def evaluate(test: Test, seen: Seen, product: int | None = None) -> Truth:
    """With `product`, the paths of products mean the one at that position."""
    item = None if product is None else _Item(tree.PRODUCTS, seen.parts["products"][product], product, None)
    try:
        return Truth(*_evaluate(test, seen, item))
    except SlowPatternError as slow:
        return Truth(None, [Witness(test, None, value=str(slow), doubt="slow_pattern")])


def _evaluate(test: Test, seen: Seen, item: _Item | None) -> _Result:
    return _BY_NODE[type(test)](test, seen, item)


def _only(witness: Witness) -> _Result:
    return witness.holds, (witness,)


def _joined(test: tree.All | tree.AnyOf, seen: Seen, item: _Item | None) -> _Result:
    """One false part decides an `All`, and one true part an `AnyOf`."""
    decisive = isinstance(test, tree.AnyOf)
    by_truth: dict[bool | None, list[Witness]] = {}
    for part in test.tests:
        holds, witnesses = _evaluate(part, seen, item)
        by_truth.setdefault(holds, []).extend(witnesses)
    holds = decisive if decisive in by_truth else None if None in by_truth else not decisive
    return holds, by_truth.get(holds, ())


def _negated(test: tree.Not, seen: Seen, item: _Item | None) -> _Result:
    holds, witnesses = _evaluate(test.test, seen, item)
    return None if holds is None else not holds, witnesses


def _agreed(test: tree.Readings, seen: Seen, item: _Item | None) -> _Result:
    readings = [Truth(*_evaluate(each, seen, item)) for each in test.tests]
    if unknown := [reading for reading in readings if reading.holds is None]:
        return unknown[0]
    if len({reading.holds for reading in readings}) == 1:
        return readings[0]
    broken = next(reading for reading in readings if not reading.holds)
    return None, [witness._replace(holds=None, doubt=test.doubt) for witness in broken.witnesses]


def _otherwise(test: tree.Otherwise, seen: Seen, item: _Item | None) -> _Result:
    holds, witnesses = _evaluate(test.test, seen, item)
    is_left = holds is None and all(witness.doubt in _FOR_A_READER for witness in witnesses)
    return _evaluate(test.fallback, seen, item) if is_left else (holds, witnesses)


def _as_given(test: tree.Given, seen: Seen, item: _Item | None) -> _Result:
    value = test.path and _value_at(test.path, seen, item)
    return test.holds, (Witness(test, test.holds, test.path, value, test.doubt, answer=test.answer),)


def _value_at(path: Path, seen: Seen, item: _Item | None) -> Any:
    """In the innermost item whose list the path leads through."""
    name = path.name
    while item is not None:
        among = item.among
        if among.part == path.part:
            if not among.name:
                title = path.field.is_title and item.product is not None and seen.titles.get(item.product)
                return title or (lookup(item.value, name) if name else item.value)
            if name == among.name:
                return item.value
            if name.startswith(f"{among.name}."):
                return lookup(item.value, name[len(among.name) + 1 :])
        item = item.outer
    return lookup(seen.parts[path.part], name) if name else seen.parts[path.part]


def _on_a_value(test: tree.OnAValue, seen: Seen, item: _Item | None) -> _Result:
    path = test.path
    value = _value_at(path, seen, item)
    holds, doubt = _on_nothing(test, value) if is_blank(value) else _on_something(test, value, seen, item)
    if path.part in seen.unread and not _outlasts_more(test, value, holds):
        holds, doubt = None, "unread"
    if type(test) is tree.Compare and isinstance(test.limit, Path):
        value = [value, _value_at(test.limit, seen, item)]
    return holds, (Witness(test, holds, path, value, (doubt or "field_unreadable") if holds is None else None),)


def _on_nothing(test: tree.OnAValue, value: Any) -> tuple[bool | None, Code | None]:
    """That a parameter or a text is absent is a fact. A product may just not say, but an empty list says "none"."""
    is_of_items = isinstance(test, tree.Contains | tree.Named | tree.Satisfies) and value == []
    if test.path.part == "products" and not (is_of_items or isinstance(test, tree.Present)):
        return None, "field_lacking"
    if isinstance(test, tree.Satisfies):
        return test.check(value), None
    return isinstance(test, tree.Equals) and is_blank(test.wanted), None


def _on_something(test: tree.OnAValue, value: Any, seen: Seen, item: _Item | None) -> tuple[bool | None, Code | None]:
    path = test.path
    match test:
        case tree.Present():
            return True, None
        case tree.Satisfies():
            return test.check(value), None
        case tree.Compare():
            measured = _measured(value, path, seen, item)
            if isinstance(test.limit, Path):
                other = _measured(_value_at(test.limit, seen, item), test.limit, seen, item)
                return measured.against_field(test.relation, other), None
            return measured.against(test.relation, test.limit, test.param)
        case tree.Contains() if test.anywhere:
            return has_anywhere(value, test.words), None
        case tree.Contains():
            return states(value, test.words, is_prose=path.field.is_title or path.part in _TEXTS), None
        case tree.Equals():
            return is_same(test.wanted, value), None
        case tree.Matches():
            return matches(value, test.pattern), None
        case tree.Named():
            return is_named(_measured(value, path, seen, item), test.wanted, test.param, test.in_passing)


def _measured(value: Any, path: Path, seen: Seen, item: _Item | None) -> Measured:
    currency = seen.currencies.get(item.product, "") if item and item.product is not None else ""
    return Measured(value, path.field, currency, seen.zone)


def _outlasts_more(test: tree.OnAValue, value: Any, holds: bool | None) -> bool:
    """Whether the result would stand if more of its part had come. A product or a parameter that was read is whole."""
    if test.path.part in _TEXTS or not test.path.name:
        return bool(holds) and isinstance(test, tree.Present | tree.Contains)
    return test.path.part == "products" or not is_blank(value)


def _asked(test: tree.Means, seen: Seen, item: _Item | None) -> _Result:
    question, value = test.question, None
    if test.path:
        value = _value_at(test.path, seen, item)
        actual = "" if is_blank(value) else as_text(value)
        question = replace(question, actual=actual, product=item.product if item else None)
    answer = seen.answers.get(question)
    holds = test.read(answer) if answer else None
    return _only(Witness(test, holds, test.path, value, question=question, answer=answer))


def _counted(test: Count, seen: Seen, outer: _Item | None) -> _Result:
    among, product = test.among, outer.product if outer else None
    whole = _value_at(among, seen, outer)
    is_empty = is_blank(whole)
    if is_empty and among.name and among.part == "products":
        return _only(Witness(test, None, among, whole, "field_lacking"))
    by_truth: dict[bool | None, list[Witness]] = {True: [], False: [], None: []}
    evaluate_item = _BY_NODE[type(test.where)]
    for at, value in enumerate(() if is_empty else as_list(whole)):
        holds, witnesses = evaluate_item(test.where, seen, _Item(among, value, product if among.name else at, outer))
        it = witnesses[0] if len(witnesses) == 1 else _most_telling(test, holds, witnesses)
        # An item within a value is told by the whole value, and a product by its position.
        node, shown, position = (it.test, whole, it.product) if among.name else (test, it.value, at)
        by_truth[holds].append(Witness(node, holds, it.path, shown, it.doubt, position, it.question, it.answer))
    is_open = among.part in seen.unread and (not among.name or is_empty)
    return _within_bounds(test, by_truth, is_open)


def _most_telling(test: Count, holds: bool | None, witnesses: Sequence[Witness]) -> Witness:
    """A judge's answer says more than the comparison that came before it."""
    for witness in witnesses:
        if witness.answer and holds is not None:
            return witness
    return witnesses[0] if witnesses else Witness(test, holds)


def _within_bounds(test: Count, by_truth: Mapping[bool | None, list[Witness]], is_open: bool) -> _Result:
    meeting, missing, unsure = by_truth[True], by_truth[False], by_truth[None]
    fewest, most = len(meeting), math.inf if is_open else len(meeting) + len(unsure)
    allowed = math.inf if test.most is None else test.most
    if fewest > allowed:
        return False, meeting + unsure
    if most < test.least or test.least > allowed:
        return False, (missing or [Witness(test, False, test.among, fewest)]) + unsure
    if fewest >= test.least and most <= allowed:
        return True, meeting + missing or [Witness(test, True, test.among, fewest)]
    unread = [Witness(test, None, test.among, doubt="unread")] if is_open else []
    # Those that were turned down help to explain why a share is not reached.
    return None, [*unread, *unsure, *(witness for witness in missing if witness.answer and test.least)]


def _of_the_list(test: tree.Ordered | tree.Unique, seen: Seen, _: _Item | None) -> _Result:
    found = _repeated(test, seen) if isinstance(test, tree.Unique) else _out_of_order(test, seen)
    if not found and "products" in seen.unread:
        found = [Witness(test, None, tree.PRODUCTS, doubt="unread")]
    return (found[0].holds, found) if found else _only(Witness(test, True))


def _repeated(test: tree.Unique, seen: Seen) -> list[Witness]:
    """Those that came before."""
    keys = [fold(first_text(product, test.fields)) or as_text(product) for product in seen.parts["products"]]
    first: dict[str, int] = {}
    return [Witness(test, False, product=at) for at, key in enumerate(keys) if first.setdefault(key, at) != at]


def _out_of_order(test: tree.Ordered, seen: Seen) -> list[Witness]:
    """The first two neighbours that are the wrong way round or, failing that, those that cannot be placed."""
    path = test.path
    values = [lookup(product, path.name) for product in seen.parts["products"]]
    keys = sort_keys([Measured(value, path.field, seen.currencies.get(at, "")) for at, value in enumerate(values)])
    for pair in pairwise(at for at, key in enumerate(keys) if key is not None):
        lower, higher = reversed(pair) if test.descending else pair
        if keys[lower] > keys[higher]:
            return [Witness(test, False, path, values[at], product=at) for at in pair]
    return [Witness(test, None, path, values[at], product=at) for at, key in enumerate(keys) if key is None]


_BY_NODE: dict[type, Callable[[Any, Seen, _Item | None], _Result]] = {
    tree.All: _joined,
    tree.AnyOf: _joined,
    tree.Not: _negated,
    tree.Readings: _agreed,
    tree.Otherwise: _otherwise,
    tree.Count: _counted,
    tree.Ordered: _of_the_list,
    tree.Unique: _of_the_list,
    tree.Means: _asked,
    tree.Given: _as_given,
    **dict.fromkeys(get_args(tree.OnAValue), _on_a_value),
}
