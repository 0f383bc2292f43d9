"""The docs, the names, a sample reply and the settings, read together."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from crew_tester.base.language.bounds import IN_NAMES
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.intents import intent_named
from crew_tester.base.language.names import ROLE_NAMES, plain_name, says, spaced, subjects_in, terms_of
from crew_tester.base.language.units import Unit
from crew_tester.base.models.case import Intent
from crew_tester.base.models.docs import Correction, Parameter
from crew_tester.base.settings.connection import ReplySettings
from crew_tester.base.settings.schema import CheckSettings, Link
from crew_tester.base.text import name_parts
from crew_tester.base.values import as_text, equal, flatten, lookup
from crew_tester.spec.docs import ApiDocs
from crew_tester.spec.profile.bindings import Binding, bind, sole_field
from crew_tester.spec.profile.corrections import Corrections
from crew_tester.spec.profile.described import Described, Kind, documented_kind, first_clause, kind_of
from crew_tester.spec.profile.fields import Field, Leaf, Shape, shape_of, with_variants
from crew_tester.spec.profile.measures import unit_of, usual_money
from crew_tester.spec.profile.orders import Order, bind_order, order_of
from crew_tester.spec.profile.params import Param, Role
from crew_tester.spec.profile.queried import is_spelled_out, keywords_of, limits_in, possible_limits, says_more
from crew_tester.spec.profile.sample import Sample
from crew_tester.spec.queries import read_sort
from crew_tester.spec.queries.limits import Limited
from crew_tester.spec.queries.places import is_within, queries_in
from crew_tester.spec.queries.tree import Query

_UNSTATED = Link()
_A_TITLE = lazy_pattern(r"(?:商品|产品)(?:名称?|标题)|标题|(?:the )?(?:product )?title|(?:the )?product name", re.I)
_AS_THE_PARAMETER = lazy_pattern(r"同(?:上|槽位|参数|入参)|(?:as|see|same as) (?:above|the (?:filter|param))", re.I)
_KEYWORDS = "keywords"
_REMEMBERED = 2048


class Profile:
    """Safe to share between threads. It learns nothing from the replies under test, so their order cannot matter."""

    def __init__(
        self,
        settings: CheckSettings,
        docs: ApiDocs | None = None,
        sample: Sample | None = None,
        title_fields: Sequence[str] = ("name", "title"),
        *,
        mapping: ReplySettings | None = None,
        read_by_a_model: Collection[str] = (),
        corrections: Iterable[Correction] = (),
    ) -> None:
        """`read_by_a_model` names the links and sort codes in `settings` that no person stated."""
        self._read_by_a_model = read_by_a_model
        self._corrections = Corrections(corrections)
        self.mapping = mapping or ReplySettings()
        self.settings, self.docs, self._title_fields = settings, docs or ApiDocs([], {}), title_fields
        self._sample = sample or Sample()
        self._defaults = dict(flatten(settings.defaults))
        self._param = lru_cache(_REMEMBERED)(self._read_param)
        self.implied = lru_cache(_REMEMBERED)(self._read_limit)
        self.fields_for = lru_cache(_REMEMBERED)(self._read_fields)
        self.bindings = lru_cache(_REMEMBERED)(self._bind)

    @cached_property
    def params(self) -> dict[str, Param]:
        """Those that the docs, the sample or the settings name, without the objects that only hold others."""
        seen = dict(flatten(self._sample.params))
        names = dict.fromkeys([*self.docs.parameters, *seen, *self.settings.links])
        if not self._queries:
            holders = {name.rpartition(".")[0] for name in names}
            return {name: self.param(name, seen.get(name)) for name in names if name not in holders}
        beside = [self.param(name, seen.get(name)) for name in names if not is_within(name, self._queries)]
        params = [self._param(name, None, "query") for name in self._queries]
        params += [*map(self._beside_a_query, beside), *map(self.implied, possible_limits(self.fields))]
        return {param.name: param for param in params}

    @cached_property
    def _money(self) -> Unit | None:
        return usual_money(re.split(r"[。\n]|\. ", "\n".join(section.text for section in self.docs.sections)))

    @cached_property
    def _queries(self) -> dict[str, Query]:
        """Those of the sample. With any, the API speaks an engine's language."""
        return queries_in(self._sample.params, self._description)

    @cached_property
    def standing(self) -> dict[str, Any]:
        """The limits of the sample's query that a business rule spells out, such as `status = 1`."""
        limits = {param: value for param, value in self.reported(self._sample.params).items() if param.limited}
        rules = "\n".join(rule.text for rule in self.docs.business_rules)
        return {param.name: value for param, value in limits.items() if is_spelled_out(param.limited, value, rules)}

    def queries(self, params: dict[str, Any]) -> dict[str, Query]:
        """One that the settings give a link is left to that link."""
        found = queries_in(params, self._description)
        return {name: query for name, query in found.items() if name not in self.settings.links}

    def _description(self, name: str) -> str:
        return doc.description if (doc := self.docs.parameters.get(name)) else ""

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        return self.fields_for(shape_of(self._sample.products))

    @cached_property
    def intent(self) -> Described | None:
        """The API's own field for what it took the question to be."""
        doc = self._corrections.intent(self.docs.intent)
        return Described(doc.name, documented_kind(doc), doc, (doc.description,), None) if doc else None

    @property
    def intent_names(self) -> list[str]:
        return [self.intent.name] if self.intent else ["intent", "intentCode", "intentType"]

    def intent_meant(self, code: Any) -> Intent | None:
        """Which of our intents one of the API's codes is, by the docs' words for it or its own."""
        words = self.intent.code_words(code) if self.intent else ""
        return intent_named(spaced(as_text(code))) or intent_named(first_clause(words)) or intent_named(words)

    def param(self, name: str, value: Any = None) -> Param:
        """`value` tells the kind of one that the docs do not type."""
        return self._param(name, documented_kind(self.documented(name)) or kind_of(value))

    @cached_property
    def product_param(self) -> str | None:
        """The parameter that says what the shopper wants, where the settings, the docs or the sample show it."""
        named = self.settings.product_param
        if "product_param" in self.settings.model_fields_set:
            return named
        if self._corrections.product_param or named in self.docs.parameters:
            return self._corrections.product_param or named
        if self._queries:
            names = [name for name, _ in flatten(self._sample.params) if not is_within(name, self._queries)]
            return _product_word([*names, *(name for name in self.docs.parameters if "." not in name)]) or _KEYWORDS
        texts = [p for p in self.docs.parameters.values() if p.type in ("string", "array", None)]
        seen = [name for name, value in flatten(self._sample.params) if kind_of(value) in ("text", "list")]
        kind = self.class_param
        by_name = _product_word([p.name for p in texts])
        return by_name or _described_as_product(texts[:1] if kind else texts) or _product_word(seen) or kind

    @property
    def knows_product_param(self) -> bool:
        """By a setting, its name or a plain description. The first text in the docs may as well be an occasion."""
        name = self.product_param
        if name is None or "product_param" in self.settings.model_fields_set or self._corrections.product_param:
            return name is not None
        about, last = first_clause(self.param(name).stated.description), plain_name(name.rpartition(".")[2])
        if last not in ROLE_NAMES["product"]:
            return says("product", about) and terms_of(about) <= {"TITLE", "search"}
        return last not in ("name", "title") or says("product", about) or subjects_in(terms_of(about)) <= {"title"}

    @cached_property
    def class_param(self) -> str | None:
        """A shop with a fixed list of kinds, such as `shoeType`, names it first."""
        texts = [name for name, doc in self.docs.parameters.items() if doc.type in ("string", "array", None)]
        parts = [part for name in texts[:1] for part in name_parts(name) if part != "code"]
        return texts[0] if parts and parts[-1] in ROLE_NAMES["kind"] else None

    def product_param_among(self, names: Iterable[str]) -> str:
        return self.product_param or _product_word(list(names)) or self.settings.product_param

    def path_of(self, name: str, reported: Iterable[str]) -> str:
        """The parameter that a case means by a short name: `price.min` for `filters.price.min`."""
        known = {*reported, *self.docs.parameters}
        if any(f"{path}.".startswith(f"{name}.") for path in known):
            return name
        longer = {path[: at + len(name) + 1] for path in known if (at := f"{path}.".find(f".{name}.")) >= 0}
        # `exclude.brand` is not `brand`.
        is_negated = self.param(name).is_negated
        same = [
            path for path in longer if not _says_more(path, name) and (is_negated or not self.param(path).is_negated)
        ]
        return same[0] if len(same) == 1 else name

    def reported(self, params: dict[str, Any]) -> dict[Param, Any]:
        """A reply's parameters by dotted path, without blanks, configured defaults and values that mean "unset"."""
        queries = self.queries(params)
        values = {name: value for name, value in flatten(params) if not is_within(name, queries)}
        found = {self.param(name, value): value for name, value in values.items()}
        if queries or self._queries:
            found = self._with_queries(found, queries, params)
        elif type(values.get("size")) is int and any(it.role == "paging" for it in found) and not self._sells_sizes:
            found = {self._as_page_size(param): value for param, value in found.items()}
        return {
            param: value
            for param, value in found.items()
            if not equal(value, self._defaults.get(param.name)) and not param.is_unset(value)
        }

    def _with_queries(
        self, beside: dict[Param, Any], queries: dict[str, Query], params: dict[str, Any]
    ) -> dict[Param, Any]:
        """An engine takes * and *:* for "anything"."""
        found = {self._beside_a_query(param): value for param, value in beside.items() if value not in ("*", "*:*")}
        implied = {self.implied(limited): value for limited, value in limits_in(queries, self.fields).items()}
        if keywords := keywords_of(queries, self.fields):
            implied[self._param(self.product_param or _KEYWORDS, "text", "product")] = keywords
        sorts = [query.sort for query in queries.values()]
        sorts += [read_sort(lookup(params, param.name.partition(".")[0])) for param in found if param.role == "sort"]
        if sort := next(filter(None, sorts), None):
            found = {param: value for param, value in found.items() if param.role != "sort"}
            implied[self._param("sort", "text", "sort")] = f"{sort.field} {'desc' if sort.descending else 'asc'}"
        for name, query in queries.items():
            if query.limit:
                implied[self._param("limit", "number", "limit")] = query.limit
            if says_more(query, self.fields):
                implied[self._param(name, None, "query")] = lookup(params, name) or params
        taken = {param.name for param in found}
        return {param: value for param, value in implied.items() if param.name not in taken} | found

    def _beside_a_query(self, param: Param) -> Param:
        """The filter is in the query. What stands beside it and has nothing to do with goods sets up the engine."""
        is_of_goods = param.subjects or param.codes or param.unit or bind(param, self.fields)
        is_a_setting = param.role == "one_of" and not (is_of_goods or says("filter", spaced(param.name)))
        return self._param(param.name, param.kind, "plumbing") if is_a_setting else self._as_page_size(param)

    @property
    def _sells_sizes(self) -> bool:
        return "size" in self.docs.parameters and any("size" in field.subjects for field in self.fields)

    def _as_page_size(self, param: Param) -> Param:
        """Beside a query or a page's number, `size` says how many products to send."""
        return self._param("size", "number", "limit") if (param.name, param.kind) == ("size", "number") else param

    def _read_limit(self, limited: Limited) -> Param:
        """It has the unit and the codes of the field, or else those that its name gives."""
        like = next((field for field in self.fields if field.name == limited.field), None) or self.param(limited.field)
        if isinstance(like, Param) and like.role in ("product", "sort", "limit", "paging"):
            # Flat parameters may stand among a query's conditions.
            return like
        link = self.settings.links.get(limited.name) or self.settings.links.get(limited.field, _UNSTATED)
        return Param(limited.name, like.kind, like.doc, like.descriptions, like.unit, link, limited.kind, limited.field)

    def filters(self, params: dict[str, Any]) -> dict[str, Any]:
        """The reported parameters that narrow the search."""
        return {param.name: value for param, value in self.reported(params).items() if param.is_filter}

    def order(self, reported: Mapping[Param, Any]) -> Order | None:
        """A direction that the reply leaves out is the documented default."""
        values = {param: value for param, value in reported.items() if param.role == "sort"}
        if not values or any(param.link.compare == "off" for param in values):
            return None
        sorts = (param for param in self.params.values() if param.role == "sort" and param not in values)
        return order_of(
            values | {param: param.doc.default for param in sorts if param.doc and param.doc.default is not None}
        )

    def order_binding(self, order: Order, fields: tuple[Field, ...]) -> Binding | None:
        binding = bind_order(order, self.settings.sorts.get(order.code), fields, self.price_field(fields))
        return binding and self._credited(binding, order.code)

    def price_field(self, fields: tuple[Field, ...]) -> Field | None:
        """What the shopper pays: the field that a limit on the price binds."""
        limits = [param for param in self.params.values() if param.subjects == {"price"} and param.side]
        # A query can limit any price, the former one too.
        limits.sort(key=lambda param: bool(param.limited) and param.named != {"PRICE"})
        bindings = self.bindings(limits[0] if limits else self.param("maxPrice", 0), fields)
        return sole_field(bindings)

    def _bind(self, param: Param, fields: tuple[Field, ...]) -> list[Binding]:
        return [self._credited(binding, param.name) for binding in bind(param, fields, self.params)]

    def _credited(self, binding: Binding, name: str) -> Binding:
        is_a_models = binding.basis == "stated" and name in self._read_by_a_model
        return replace(binding, basis="read") if is_a_models else binding

    def documented(self, name: str) -> Parameter | None:
        return self._corrections.doc("param", name, _entry_for(name, self.docs.parameters))

    def _read_param(self, name: str, kind: Kind | None, role: Role | None = None) -> Param:
        doc = self.documented(name)
        # The ends of a range, `weight.max`, are described where the range is.
        holder, _, step = name.rpartition(".")
        described = doc or (self.documented(holder) if step in IN_NAMES else None)
        descriptions = _descriptions(described, self.docs.parameters)
        intent, role = self.intent, self._corrections.role(name) or role
        if not {name, name.partition(".")[0]}.isdisjoint(self.settings.not_filters) or (intent and intent.name == name):
            role = "plumbing"
        elif name == self.product_param_among([name]):
            role = "product"
        unit = self._corrections.unit("param", name, unit_of(name, described, descriptions, self._money))
        return Param(name, kind, doc, descriptions, unit, self.settings.links.get(name, _UNSTATED), role)

    def _read_fields(self, shape: Shape) -> tuple[Field, ...]:
        """Those of a reply, then those that it lacks although the sample, the docs or the settings have them."""
        present = {leaf.path: leaf for leaf in sorted(shape, key=lambda leaf: leaf.path)}
        known = {leaf.path: leaf for leaf in shape_of(self._sample.products)} | present
        short = {leaf.sent_as: path for path, leaf in known.items()}
        documented = {short.get(name, name): doc for name, doc in self.docs.product_fields.items()}
        described = {short.get(doc.name, doc.name) for path in known if (doc := _entry_for(path, documented))}
        holders = {name.rpartition(".")[0] for name in (*documented, *known, *short)}
        stated = [link.field for link in self.settings.links.values()]
        stated += [path.removeprefix("-") for path in self.settings.sorts.values()]
        unseen = [name for name in documented if name not in described | holders]
        paths = dict.fromkeys([*present, *sorted(known), *unseen, *(short.get(path, path) for path in stated if path)])
        titles = [short.get(path, path) for path in self._title_fields if short.get(path, path) in paths]
        titles += [name for name, doc in documented.items() if _A_TITLE.fullmatch(first_clause(doc.description))]
        title = next(iter(titles), None)
        fields = []
        for path in paths:
            doc, (_, sent, kind, is_money, _) = _entry_for(path, documented), known.get(path, Leaf(path))
            if doc and _AS_THE_PARAMETER.match(doc.description):
                doc = self.docs.parameters.get(doc.name, doc)
            descriptions = _descriptions(doc, documented)
            corrected = self._corrections.field_among(sent, path)
            unit = self._corrections.unit("field", corrected, unit_of(path, doc, descriptions, self._money))
            doc = self._corrections.doc("field", corrected, _with_codes_of(self.documented(path), path, doc))
            kind = kind or documented_kind(doc) or ("text" if doc and doc.allowed else None)
            kind = kind or ("number" if documented_kind(self.docs.parameters.get(path)) == "number" else None)
            fields.append(Field(path, kind, doc, descriptions, unit, path == title, is_money, path in present, sent))
        lists = {name for name, doc in documented.items() if doc.type == "array"}
        return with_variants(fields, lists | {leaf.among for leaf in known.values()})


def _entry_for(name: str, documented: Mapping[str, Parameter]) -> Parameter | None:
    """Docs and replies often differ in the objects that wrap a name: `attributes.price` and `price`."""
    if name in documented:
        return documented[name]
    alike = [doc for known, doc in documented.items() if known.endswith(f".{name}")]
    wrapped = [doc for known, doc in documented.items() if name.endswith(f".{known}") and not _says_more(name, known)]
    return next(iter(alike + wrapped)) if len(alike + wrapped) == 1 else None


def _with_codes_of(param: Parameter | None, name: str, doc: Parameter | None) -> Parameter | None:
    """Docs explain the codes of a parameter, and not again for the field of the same name."""
    has_codes = doc and (doc.allowed or doc.value_labels)
    if has_codes or param is None or param.name != name or len(param.value_labels) < 2:
        return doc
    return (doc or Parameter(name=name, section="")).model_copy(update={"value_labels": param.value_labels})


def _says_more(name: str, shorter: str) -> bool:
    """`shop.name` is not the documented `name`."""
    return terms_of(name) != terms_of(shorter)


def _descriptions(doc: Parameter | None, documented: Mapping[str, Parameter]) -> tuple[str, ...]:
    if doc is None:
        return ()
    holder = documented.get(doc.name.rpartition(".")[0])
    # "Only what the shopper asked for" says nothing of the filters that it holds.
    return (doc.description, holder.description) if holder and terms_of(holder.name) else (doc.description,)


def _product_word(names: list[str]) -> str | None:
    """`filter.name` may be the product, and `brand.name` may not."""
    plain = {
        plain_name(name.rpartition(".")[2]): name
        for name in reversed(names)
        if not terms_of(name.rpartition(".")[0]) - {"search", "query"}
    }
    return next((plain[word] for word in ROLE_NAMES["product"] if word in plain), None)


def _described_as_product(texts: list[Parameter]) -> str | None:
    """By its description. Failing that, docs list the product first, and give examples of it."""

    def is_free(doc: Parameter) -> bool:
        words = f"{spaced(doc.name)} {first_clause(doc.description)}"
        return subjects_in(terms_of(words)) <= {"title"} and not ("id" in terms_of(doc.name) or says("exclude", words))

    free = list(filter(is_free, texts))
    by_words = [p for p in free if says("product", p.description)]
    first = [p for p in free[:1] if p is texts[0] and p.examples and not p.allowed]
    return next((p.name for p in by_words + first), None)
