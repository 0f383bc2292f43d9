"""One turn, as the sources of claims see it."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

from crew_tester.base.language.acts import speaks_of_nothing_found
from crew_tester.base.models.case import Clause, Expectation, Intent, Rule, weakest
from crew_tester.base.models.exchange import Exchange, Reply, Shown, Unread, UnreadPart
from crew_tester.base.models.finding import OpenQuestion, QuestionKind, Search, Source
from crew_tester.base.settings.connection import ReplySettings
from crew_tester.base.settings.schema import CheckSettings, ScoreSettings
from crew_tester.base.text import fold
from crew_tester.base.values import as_number, as_text, equal, first_text, flatten, lookup
from crew_tester.cases.free_text.scope import may_be_narrowed
from crew_tester.cases.free_text.understanding import expectation_of
from crew_tester.claims.evaluate import Seen, evaluate
from crew_tester.claims.rules import allows_count, obeys
from crew_tester.claims.tree import Means, Part, Path, Test
from crew_tester.spec.profile import Field, Param, Profile
from crew_tester.spec.profile.bindings import sole_field
from crew_tester.spec.profile.fields import shape_of
from crew_tester.spec.queries.limits import leaves
from crew_tester.spec.queries.tree import Condition, Query

# What was not read may hold more of each of these parts.
UNREAD_WITH: dict[Part, UnreadPart] = {
    "products": "products",
    "params": "params",
    "filters": "params",
    "hint": "hint",
    "thinking": "hint",
}
_STRUCTURED = Source(origin="case", basis="stated")


@dataclass(frozen=True)
class CheckContext:
    """One turn: what was asked and expected, and what came."""

    # The questions so far, this turn's last.
    questions: list[str]
    expected: Expectation
    reply: Reply
    fetched_at: datetime
    profile: Profile
    # With its preset applied.
    mapping: ReplySettings
    untyped_text: bool = False
    unread: Sequence[Unread] = ()
    # The reply that a person accepted, for a case that expects nothing of its own.
    snapshot: Reply | None = None
    has_known_issue: bool = False
    with_llm: bool = False
    # A model's word on each product outlives the list. A person answers for a whole reply more quickly.
    asks_each_product: bool = False
    # The replies of the turns before.
    before: Sequence[Reply] = ()
    # The values that the reply's events have under a name, outside their lists.
    stated: Callable[[str], list[Any]] = lambda name: []
    # Those that are among some codes, under any name.
    coded: Callable[[Collection[str]], list[Any]] = lambda codes: []
    # What the chat page showed, when the target is one.
    shown: Shown | None = None
    # The conversations of the other wordings.
    others: Mapping[str, Sequence[Exchange]] = field(default_factory=dict)
    # These two belong to the last turn.
    goal: str | None = None
    scores: Mapping[str, ScoreSettings] = field(default_factory=dict)

    @property
    def turn(self) -> int:
        return len(self.questions) - 1

    @property
    def earlier(self) -> Reply | None:
        return self.before[-1] if self.before else None

    @cached_property
    def intent(self) -> Intent | None:
        return self.expected.implied_intent

    @cached_property
    def forbids_search(self) -> bool:
        return self.intent not in (None, "search")

    @cached_property
    def allows_none(self) -> bool:
        """Whether the case says that a reply without products is right."""
        if count := self.expected.of_products.count:
            return allows_count(count, 0)
        hint = self.expected.hint or Rule()
        return any(map(speaks_of_nothing_found, [*self.expected.says, *hint.contains, hint.means or ""]))

    @property
    def page_sizes(self) -> list[Decimal | None]:
        """The most products that the API says it asked for."""
        limits = [value for param, value in self.reported.items() if param.role == "limit"]
        return [as_number(value) for value in limits or [self.reply.page_size] if value is not None]

    @property
    def matches_needed(self) -> int:
        """How many of the products must be what was asked for."""
        share = Fraction(1 if self.expected.of_products.relevant else str(self.settings.match_share))
        return math.ceil(share * len(self.names))

    @cached_property
    def clauses(self) -> list[tuple[Clause, Expectation]]:
        """Each with what it asks for by itself."""
        return [(clause, expectation_of(clause)) for clause in self.expected.clauses if clause.said]

    def source(self, part: Callable[[Expectation], Any], item: object = None) -> Source:
        """The clauses that ask for this part of the expectation, or for this item of it. Else its structured rules."""
        if not self.clauses:
            return _STRUCTURED
        clauses = [clause for clause, said in self.clauses if (part(said) if item is None else item in part(said))]
        return self.source_of(clauses) if clauses else Source(origin="case")

    def source_of(self, clauses: Sequence[Clause]) -> Source:
        return Source(
            origin="case",
            basis=weakest(clause.basis for clause in clauses),
            words="; ".join(dict.fromkeys(clause.text for clause in clauses)),
            may_ask_less=all(it.may_ask_less or may_be_narrowed(it, self.expected.clauses) for it in clauses),
        )

    @cached_property
    def seen(self) -> Seen:
        reply, unread = self.reply, {unread.part for unread in self.unread}
        word = {self.product_param: self.product_word} if self.queries else {}
        parts: dict[Part, Any] = {
            "params": self.implied | reply.params | word | self._stated_elsewhere(),
            "filters": self.filters,
            "intent": self.intent_code if self.expected.intent_code else None,
            "products": reply.products,
            "hint": reply.hint.strip(),
            "thinking": reply.thinking.strip(),
        }
        open_parts = {part for part, whole in UNREAD_WITH.items() if whole in unread}
        titles, currencies = dict(enumerate(self.names)), dict(enumerate(self._currencies()))
        return Seen(parts, open_parts, titles, currencies, self.fetched_at.tzinfo)

    def _stated_elsewhere(self) -> dict[str, Any]:
        """Testers write `intentCode=100` or `total=0` just as they write a parameter."""
        profile, found = self.profile, {}
        for name, rule in self.expected_params.items():
            if limit := self.spelled_otherwise.get(name):
                found[name] = _as_written(self.reported[limit], limit, self.param(name))
            if limit or rule.absent or lookup(self.reply.params, name) is not None:
                continue
            is_no_param = profile.docs.parameters and name not in profile.params and profile.docs.mentions(name)
            if name in profile.intent_names:
                found[name] = self.intent_code
            elif is_no_param and len(values := self.stated(name)) == 1:
                found[name] = values[0]
        return found

    @cached_property
    def queries(self) -> dict[str, Query]:
        return self.profile.queries(self.reply.params)

    @cached_property
    def conditions(self) -> list[Condition]:
        return [leaf for query in self.queries.values() for leaf in leaves(query.filter) if isinstance(leaf, Condition)]

    @cached_property
    def is_query_read(self) -> bool:
        return all(isinstance(leaf, Condition) for query in self.queries.values() for leaf in leaves(query.filter))

    @cached_property
    def implied(self) -> dict[str, Any]:
        """What the queries say, as flat parameters. With no keywords, the category says what the product is."""
        found = self.reported if self.queries else {}
        kinds = [value for param, value in found.items() if "category" in param.subjects and param.role == "one_of"]
        product = {self.profile.product_param: kinds[-1]} if kinds and self.profile.product_param else {}
        return product | {param.name: value for param, value in found.items()}

    @cached_property
    def spelled_otherwise(self) -> dict[str, Param]:
        """The queries' limits that the case has under other names: `price.max` for its `maxPrice`."""
        found = {}
        for name in self.expected_params if self.queries else ():
            param = self.param(name)
            limits = [it for it in self.limits_about(param) if it.role == param.role and it.name != name]
            if len(limits) == 1 and name not in self.implied and lookup(self.reply.params, name) is None:
                found[name] = limits[0]
        return found

    def limits_about(self, param: Param) -> list[Param]:
        """Those of the queries that are about the same field."""
        field = sole_field(self.profile.bindings(param, self.fields))
        limits = (limit for limit in self.reported if limit.limited)
        return [it for it in limits if (it.limited == field.name if field else it.named == param.named)]

    def is_standing(self, param: Param) -> bool:
        return param.name in self.profile.standing and equal(
            self.profile.standing[param.name], self.reported.get(param)
        )

    def param(self, name: str, value: Any = None) -> Param:
        """As this reply has it, or else as the profile does."""
        known = (*self.reported, self.profile.params.get(name)) if self.queries else ()
        return next((it for it in known if it and it.name == name), None) or self.profile.param(name, value)

    def holds(self, test: Test, product: int | None = None) -> bool | None:
        """For a source whose next claim depends on it."""
        return evaluate(test, self.seen, product).holds

    def obeys(self, path: Path, rule: Rule, loosely: bool = False) -> Test:
        return obeys(path, rule, self.fetched_at.date(), loosely)

    def asks_of_each(self, kind: QuestionKind, expected: str, search: Search | None = None) -> Means:
        """Of the product at hand, by its title."""
        return Means(OpenQuestion(kind, self.turn, expected, search=search), self.title)

    @cached_property
    def title(self) -> Path:
        return Path.of(self.field_at("name"))

    def asks(self, kind: QuestionKind, expected: str, actual: str = "", field: str | None = None) -> Means:
        return Means(OpenQuestion(kind, self.turn, expected, actual, field))

    @cached_property
    def intent_code(self) -> Any:
        """What the API says that it took the question for, or None."""
        names = self.profile.intent_names
        found = [value for name, value in flatten(self.reply.params) if name in names]
        found = found or [value for name in names for value in self.stated(name)]
        if not found and self.profile.intent:
            # The docs may list the codes and never name their field.
            coded = self.coded(self.profile.intent.codes)
            found = coded if len(coded) == 1 else []
        return found[-1] if found else None

    @property
    def settings(self) -> CheckSettings:
        return self.profile.settings

    @cached_property
    def reported(self) -> dict[Param, Any]:
        return self.profile.reported(self.reply.params)

    @cached_property
    def reported_earlier(self) -> dict[Param, Any]:
        return self.profile.reported(self.earlier.params) if self.earlier else {}

    @cached_property
    def filters(self) -> dict[str, Any]:
        return {param.name: value for param, value in self.reported.items() if param.is_filter}

    @cached_property
    def paths(self) -> dict[str, str]:
        """Each parameter that the case names, under its whole path."""
        names = [*self.implied, *(name for name, _ in flatten(self.reply.params))]
        return {name: self.profile.path_of(name, names) for name in self.expected.params}

    @cached_property
    def expected_params(self) -> dict[str, Rule]:
        """By whole path, and in the API's units."""
        rules = {self.paths[name]: rule for name, rule in self.expected.params.items()}
        return {path: _in_own_unit(rule, self.profile.param(path)) for path, rule in rules.items()}

    @property
    def wants_exact_params(self) -> bool:
        return self.settings.exact_params if self.expected.exact_params is None else self.expected.exact_params

    @cached_property
    def product_param(self) -> str:
        return self.profile.product_param_among([*self.expected_params, *self.filters])

    @property
    def product_word(self) -> Any:
        """What the API took the product to be."""
        return self.implied.get(self.product_param) if self.queries else lookup(self.reply.params, self.product_param)

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        return self.profile.fields_for(shape_of(_showing_more(self.reply.products)))

    def _currencies(self) -> list[str]:
        """The one that each product states, or ""."""
        paths = [field.name for field in self.fields if field.named - {"PRICE"} == {"CURRENCY"}]
        return [first_text(product, paths) for product in self.reply.products] if paths else []

    @cached_property
    def names(self) -> list[str]:
        return [first_text(product, self.mapping.product_name) for product in self.reply.products]

    @cached_property
    def ids(self) -> list[str]:
        return [first_text(product, self.mapping.product_id) for product in self.reply.products]

    @property
    def different(self) -> int:
        """How many products there are without those that came before."""
        keys = zip(map(fold, self.ids), self.reply.products, strict=True)
        return len({key or as_text(product) for key, product in keys})

    def field_at(self, path: str) -> Field:
        """`name` is the title, whatever the API calls it."""
        known = (field for field in self.fields if (field.is_title if path == "name" else field.is_at(path)))
        return next(known, None) or Field(path, None, None, (), None, is_title=path == "name")

    def values_of(self, path: str) -> list[Any]:
        name = self.field_at(path).name
        return list(self.names) if path == "name" else [lookup(product, name) for product in self.reply.products]

    def by_meaning(self, param: str) -> bool:
        return param == self.product_param or param in self.settings.by_meaning


def _showing_more(products: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Without the flat products whose fields an earlier one has filled in, which are most."""
    filled: set[str] = set()
    for product in products:
        if not {dict, list}.isdisjoint(map(type, product.values())):
            yield product
        elif not filled.issuperset(product):
            filled.update(name for name, value in product.items() if value is not None)
            yield product


def _as_written(value: Any, limit: Param, written: Param) -> Any:
    """A tester's `maxPrice` is in dollars, where the query has `price_cents`."""
    unit = written.unit or (replace(limit.unit, size=Decimal(1)) if limit.unit and limit.unit.kind == "money" else None)
    scale, number = limit.unit.per(unit) if limit.unit and unit else None, as_number(value)
    return float(number * scale) if number is not None and scale not in (None, 1) and scale else value


def _in_own_unit(rule: Rule, param: Param) -> Rule:
    if param.unit is None or not any(isinstance(value, str) for value in (rule.equals, *rule.one_of)):
        return rule
    converted = {"equals": param.in_own_unit(rule.equals), "one_of": list(map(param.in_own_unit, rule.one_of))}
    return rule.model_copy(update=converted)
