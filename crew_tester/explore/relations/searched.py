"""One conversation's last reply, as the relations see it."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

from crew_tester.base.language.bounds import BEFORE
from crew_tester.base.language.names import ROLE_NAMES, plain_name
from crew_tester.base.language.negation import undenied
from crew_tester.base.models.case import Expectation
from crew_tester.base.models.exchange import Reply
from crew_tester.base.models.finding import Finding
from crew_tester.base.models.result import TurnResult
from crew_tester.base.text import fold, name_parts
from crew_tester.base.values import as_list, as_number, as_text, equal, first_text, flatten, leaves, lookup
from crew_tester.claims.context import CheckContext
from crew_tester.claims.matching import has_words
from crew_tester.claims.sources.relevance import api_words, is_of_the_product
from crew_tester.spec.profile import Field, Param, Profile
from crew_tester.spec.profile.bindings import sole_field
from crew_tester.spec.queries.places import is_within

# The turns of one conversation.
Ask = tuple[str, ...]
Product = dict[str, Any]
# A shop hides nothing of these until it is asked for, as it may hide used goods.
PLAIN_SUBJECTS = {"price", "brand", "colour", "material", "size", "rating"}
_STRICT_WORDS = [words for words, bound in BEFORE.items() if bound.strict]
_KINDS = set(ROLE_NAMES["kind"])
_NO_REPLY = Reply(conversation_id=None, thinking="", hint="", params={}, products=[])


class Searched:
    def __init__(self, ask: Ask, turns: list[TurnResult], profile: Profile) -> None:
        self.ask, self.turns, self.profile = ask, turns, profile
        exchange = turns[-1].exchange
        self.fault = exchange.fault
        self.reply = _NO_REPLY if self.fault else exchange.reply or _NO_REPLY
        self.context = CheckContext(
            list(ask), Expectation(), self.reply, exchange.fetched_at, profile, profile.mapping, unread=exchange.unread
        )

    @property
    def is_a_search(self) -> bool:
        return bool(self.reply.products or self.context.filters) and not self.context.unread

    @cached_property
    def failure(self) -> Finding | None:
        """The first built-in claim that code found broken. One id twice in a list is one too."""
        by_id = bool(self.profile.mapping.product_id) and all(self.context.ids)
        broken = (it for it in self.turns[-1].findings if it.outcome == "failed" or (it.code == "duplicates" and by_id))
        first = next((finding for finding in broken if finding.by in ("rule", "label")), None)
        if first and first.outcome != "failed":
            return Finding(stage="products", code="duplicates", outcome="failed", products=first.products)
        return first

    @property
    def is_sound(self) -> bool:
        return self.is_a_search and self.failure is None

    @cached_property
    def products(self) -> dict[str, Product]:
        return {key_of(product, self.profile): product for product in self.reply.products}

    @cached_property
    def price(self) -> Field | None:
        return self.profile.price_field(self.context.fields)

    @cached_property
    def priced(self) -> list[tuple[Decimal, Product]]:
        """The cheapest first."""
        pairs = ((self.price and as_number(lookup(it, self.price.name)), it) for it in self.reply.products)
        return sorted(((price, product) for price, product in pairs if price), key=lambda pair: pair[0])

    @cached_property
    def kinds(self) -> list[tuple[str, str]]:
        """Each product's narrowest category, after the name of its field."""
        fields = kind_fields(self.context.fields)[-1:]
        return [(field, it) for field in fields for it in self.context.values_of(field) if isinstance(it, str)]

    @cached_property
    def reported(self) -> dict[str, Any]:
        return {param.name: value for param, value in self.context.reported.items()}

    @cached_property
    def limits(self) -> dict[Param, Any]:
        """The filters that code can hold any product to."""
        reported = self.context.reported.items()
        filters = {param: value for param, value in reported if param.is_filter and not param.asks_nothing(value)}
        return {param: value for param, value in filters.items() if self.field_of(param)}

    def field_of(self, param: Param) -> Field | None:
        if self.names_the_product(param) or param.link.compare == "off":
            return None
        return sole_field(self.profile.bindings(param, self.context.fields))

    def names_the_product(self, param: Param) -> bool:
        if is_of_the_product(param, self.context):
            return True
        field = sole_field(self.profile.bindings(param, self.context.fields)) if param.role == "one_of" else None
        return field is not None and field.name in kind_fields(self.context.fields)

    @cached_property
    def product_words(self) -> tuple[str, ...]:
        """What the API took the product to be."""
        kinds = (it.in_words(value) for it, value in self.context.reported.items() if self.names_the_product(it))
        return api_words(self.context) or tuple(word for words in kinds for word in words)

    def limits_on(self, name: str) -> dict[str, Any]:
        """Those on one field, by parameter."""
        fields = {param: self.field_of(param) for param in self.limits}
        return {param.name: self.limits[param] for param, field in fields.items() if field and field.name == name}

    @cached_property
    def rest(self) -> dict[Param, Any]:
        """What was searched for, with every filter that is no limit."""
        others = (it for it in self.context.reported.items() if it[0] not in self.limits and self._may_narrow(*it))
        return {param: value for param, value in others if not param.asks_nothing(value)}

    @property
    def filters(self) -> dict[Param, Any]:
        return self.rest | self.limits

    def _may_narrow(self, param: Param, value: Any) -> bool:
        """What we take for no filter may be one after all, if it has words of the shopper's."""
        asked, said = " ".join(self.ask), [it for it in leaves(value) if isinstance(it, str)]
        return param.is_filter or (
            param.role == "plumbing" and any(it != asked and has_words(asked, it) for it in said)
        )

    @cached_property
    def topic(self) -> tuple[str, ...]:
        """Replies with one topic can be compared. One that names no product can be compared with no other."""
        is_named = any(self.names_the_product(param) or _holds_a_kind(it) for param, it in self.rest.items())
        said = [f"{param.name}={_canonical(value)}" for param, value in self.rest.items()]
        return tuple(sorted([*said, *self.pages])) if is_named else self.ask

    @cached_property
    def pages(self) -> list[str]:
        return [f"{it.name}={value}" for it, value in self.context.reported.items() if it.role == "paging"]

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that shapes the search, by name: what it is for, its limits and its order."""
        order = self.profile.order(self.context.reported)
        ordered = {order.param.name: order.code} if order and not order.is_the_default else {}
        return {param.name: value for param, value in self.filters.items()} | ordered

    @cached_property
    def order(self) -> tuple[Field, bool] | None:
        """The field that it is surely sorted by, and whether from the highest down."""
        order = self.profile.order(self.context.reported)
        binding = order and self.profile.order_binding(order, self.context.fields)
        if not binding or binding.is_guess or len(binding.readings) > 1:
            return None
        return binding.readings[0].field, binding.readings[0].compare == "descending"

    @cached_property
    def strict_words(self) -> set[str]:
        """An API may report "under 50" and "up to 50" as one limit, and still tell them apart."""
        return {words for words in _STRICT_WORDS for turn in self.ask if any(undenied(words, fold(turn)))}

    def after(self, turns: int) -> "Searched":
        return Searched(self.ask[:turns], self.turns[:turns], self.profile)

    def differences(self, other: "Searched") -> set[str]:
        ours, theirs = self.settings, other.settings
        return {name for name in ours | theirs if not equal(ours.get(name), theirs.get(name))}

    def differs_unaccountably(self, other: "Searched") -> bool:
        """In a parameter that we take for no filter, as `spicy = false` may be one after all."""
        accounted = self.settings.keys() | other.settings.keys()
        ours, theirs = ({k: v for k, v in it._other_params.items() if k not in accounted} for it in (self, other))
        return ours != theirs

    @cached_property
    def _other_params(self) -> dict[str, Any]:
        params = ((name, it) for name, it in flatten(self.reply.params) if not is_within(name, self.context.queries))
        return {name: it for name, it in params if it not in self.ask and self.profile.param(name, it).role != "sort"}

    def is_within(self, wider: "Searched") -> bool:
        """Whether all that its limits admit, those of `wider` admit too."""
        own = {param.name: value for param, value in self.limits.items()}
        return all(it.name in own and _is_tighter(it, own[it.name], value) for it, value in wider.limits.items())

    def titles(self, products: Iterable[Product]) -> list[str]:
        return [first_text(it, self.profile.mapping.product_name) or key_of(it, self.profile) for it in products]


def key_of(product: Product, profile: Profile) -> str:
    mapping = profile.mapping
    return fold(first_text(product, [*mapping.product_id, *mapping.product_name])) or as_text(product)


def kind_fields(fields: Sequence[Field]) -> list[str]:
    """The categories or, where there are none, a field such as `type`."""
    typed = [it.name for it in fields if it.kind == "text" and set(name_parts(it.name)[-1:]) & _KINDS]
    return [it.name for it in fields if it.subjects == {"category"}] or (typed if len(typed) == 1 else [])


def _holds_a_kind(value: Any) -> bool:
    """As `[{"type": "rice"}]` does."""
    keys = (plain_name(key) for item in as_list(value) if isinstance(item, dict) for key in item)
    return any(key in (*ROLE_NAMES["product"], *_KINDS) for key in keys)


def _canonical(value: Any) -> list[str]:
    return sorted(fold(as_text(item)) for item in as_list(value))


def _is_tighter(param: Param, value: Any, than: Any) -> bool:
    ours, theirs = set(_canonical(value)), set(_canonical(than))
    low, high = (as_number(it) for it in ((than, value) if param.role == "min" else (value, than)))
    if param.role in ("min", "max") and low is not None and high is not None:
        return low <= high
    if param.role in ("exclude", "all_of"):
        return ours >= theirs
    return ours <= theirs if param.role == "one_of" and param.wants_all is not True else ours == theirs
