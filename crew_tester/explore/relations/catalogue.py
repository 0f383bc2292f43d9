"""What the catalogue has, and a reply's filters admit, must be found, with the same facts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from random import Random

from crew_tester.base.language.names import is_word, subjects_in, terms_of
from crew_tester.base.values import as_list, as_number, as_text, first_text, leaves, lookup
from crew_tester.claims.matching import has_words
from crew_tester.explore.inputs.export_columns import loosely
from crew_tester.explore.relations.admission import admission, holds_of
from crew_tester.explore.relations.pool import Paging, Pool
from crew_tester.explore.relations.probe import WORDING, Broken, Outcome, Probe
from crew_tester.explore.relations.results import are_shown, facts_agree, is_sold_out
from crew_tester.explore.relations.searched import PLAIN_SUBJECTS, Product, Searched, key_of, kind_fields
from crew_tester.spec.profile.fields import shape_of
from crew_tester.spec.profile.promises import stock_field

# A column with no more values than this may be a status.
_FEW_VALUES = 12
# Products held to filters in one pass. It keeps a large catalogue to seconds.
_MOST_HELD = 300_000
_DRAWS = 8


class Listed:
    """A catalogue beside the replies so far."""

    def __init__(self, products: Sequence[Product], pool: Pool) -> None:
        self._products, self._pool, self._replies = products, pool, pool.sound()
        self._shown = {key: product for it in reversed(self._replies) for key, product in it.products.items()}
        self._fields = pool.profile.fields_for(shape_of(self._shown.values()))
        self._rows = {key: row for row in products if (key := key_of(row, pool.profile)) in self._shown}
        self._kinds = kind_fields(self._fields)
        self._of_topic: dict[tuple[str, ...], tuple[list[int], bool]] = {}

    def probes(self) -> Iterator[Probe]:
        paging, room = self._pool.paging(), _MOST_HELD
        for searched in self._replies:
            steps = {name for name in searched.settings if name not in {param.name for param in searched.rest}}
            steps |= set() if searched.ask in self._pool.plain else {WORDING}
            yield Probe("catalogue", (searched.ask,), self._facts_agree, frozenset(steps))
            # Only of our own questions do we know all that they ask.
            if searched.ask in self._pool.plain and (room := room - len(self._positions(searched)[0])) > 0:
                yield Probe("catalogue", (searched.ask,), partial(self._are_found, paging), frozenset(steps))

    def sample(self, searched: Searched, random: Random) -> Product | None:
        """One of the reply's topic, and rather one that no reply has shown."""
        positions = self._positions(searched)[0]
        drawn = [self._products[at] for at in random.sample(positions, min(len(positions), _DRAWS))]
        return min(drawn, key=lambda row: key_of(row, searched.profile) in self._shown, default=None)

    def kinds(self) -> list[str]:
        """The narrowest categories."""
        by_size = sorted(self._by_kind.values(), key=len)
        return list(by_size[-1]) if by_size else []

    def _facts_agree(self, searched: Searched) -> Outcome:
        pairs = [(self._rows[key], shown) for key, shown in searched.products.items() if key in self._rows]
        for row, shown in pairs:
            if gone := next((name for name, value in row.items() if _is_delisted(name, value)), None):
                mark = key_of(shown, searched.profile)
                return Broken("delisted", [shown], gone.removeprefix("#"), row[gone], mark=mark)
        # The count changes by the hour, so only whether there is any is compared.
        for stock in filter(None, [stock_field(self._fields)]):
            for row, shown in pairs:
                values = lookup(row, stock.name), lookup(shown, stock.name)
                if is_sold_out(row, stock) and values[1] is not None and not is_sold_out(shown, stock):
                    return Broken("fact_differs", [shown], stock.name, *values, mark=key_of(shown, searched.profile))
        pairs = [(self._in_shown_words(row), shown) for row, shown in pairs if not self._has_another_price(row, shown)]
        return facts_agree(pairs, searched)

    def _in_shown_words(self, row: Product) -> Product:
        """Without the words that no reply has, since an export may have other names for things: "Road Bikes"."""
        texts = {name for name, value in row.items() if any(isinstance(it, str) for it in as_list(value))}
        unknown = {name for name in texts if not set(map(as_text, as_list(row[name]))) <= self._shown_words}
        return {name: value for name, value in row.items() if name not in unknown or as_number(value) is not None}

    @cached_property
    def _shown_words(self) -> set[str]:
        return {as_text(it) for product in self._shown.values() for it in leaves(product)}

    def _has_another_price(self, row: Product, shown: Product) -> bool:
        """A reply may give the sale price, which stands in a column of its own."""
        price = self._pool.profile.price_field(self._fields)
        paid = as_number(lookup(shown, price.name)) if price else None
        others = (as_number(value) for name, value in row.items() if name.startswith("#") and value)
        return paid is not None and any(number and paid in (number, number * 100) for number in others)

    def _are_found(self, paging: Paging, searched: Searched) -> Outcome:
        positions, is_sure = self._positions(searched) if searched.is_sound else ([], False)
        test = admission(searched)
        listed = (self._products[at] for at in positions)
        # What a reply has shown of a product is newer than the export.
        rows = (self._shown.get(key_of(row, searched.profile), row) for row in listed)
        admitted = [row for row in rows if holds_of(test, row)]
        found, total = are_shown(admitted, searched, paging), paging.total_of(searched)
        if not isinstance(found, Broken) and admitted and total is not None and not paging.is_whole(searched):
            found = "held" if total >= len(admitted) else Broken("total_short", (), "", len(admitted), total)
        return replace(found, is_sure=is_sure) if isinstance(found, Broken) else found

    def _positions(self, searched: Searched) -> tuple[list[int], bool]:
        """Of the products on sale that a reply is about, and whether that is sure."""
        if searched.topic not in self._of_topic:
            self._of_topic[searched.topic] = self._find(searched)
        return self._of_topic[searched.topic]

    def _find(self, searched: Searched) -> tuple[list[int], bool]:
        if not searched.rest or not all(map(searched.names_the_product, searched.rest)):
            return [], False
        shown = [product for it in self._replies if it.topic == searched.topic for product in it.reply.products]
        positions, is_sure = set(self._on_sale), True
        for param, value in searched.rest.items():
            words = set(map(loosely, (*as_list(value), *param.in_words(value))))
            named = (kind for kind in self._kinds if words & self._by_kind[kind].keys())
            if kind := next((it for it in named if all(loosely(lookup(p, it)) in words for p in shown)), None):
                positions &= {at for word in words for at in self._by_kind[kind].get(word, [])}
            else:
                positions, is_sure = self._by_title(as_text(value), shown, positions), is_sure and bool(self._kinds)
        return sorted(positions), is_sure

    def _by_title(self, words: str, shown: list[Product], positions: set[int]) -> set[int]:
        """Only for an API that is seen to go by titles, and in the categories that it takes the words for."""
        titles = self._pool.profile.mapping.product_name
        if not shown or not all(has_words(first_text(product, titles), words) for product in shown):
            return set()
        for kind in self._kinds:
            seen = {loosely(lookup(product, kind)) for product in shown}
            positions = positions & {at for value in seen for at in self._by_kind[kind].get(value, [])}
        return {at for at in positions if has_words(first_text(self._products[at], titles), words)}

    @cached_property
    def _by_kind(self) -> dict[str, dict[str, list[int]]]:
        found: dict[str, dict[str, list[int]]] = {kind: defaultdict(list) for kind in self._kinds}
        for at, row in enumerate(self._products):
            for kind in self._kinds:
                if (value := lookup(row, kind)) is not None:
                    found[kind][loosely(value)].append(at)
        return found

    @cached_property
    def _on_sale(self) -> list[int]:
        """An export also has what a shop hides. A status counts as on sale once a reply has shown it unasked."""
        statuses, stock = self._statuses(), stock_field(self._fields)
        seen: dict[str, set[str]] = {name: set() for name in statuses}
        for searched in self._replies:
            asked = {field.name for param in searched.limits if (field := searched.field_of(param))}
            for row in filter(None, map(self._rows.get, searched.products)):
                for name in statuses - asked:
                    seen[name].add(as_text(row.get(name)))
        return [
            at
            for at, row in enumerate(self._products)
            if all(as_text(row.get(name)) in values for name, values in seen.items())
            and not any(_is_delisted(name, value) for name, value in row.items())
            and not (stock and is_sold_out(row, stock))
            and not any(as_number(value) == 0 for name, value in row.items() if _is_a_stock(name))
        ]

    def _statuses(self) -> set[str]:
        values: dict[str, set[str]] = defaultdict(set)
        for row in self._products:
            for name, value in row.items():
                if len(values[name]) <= _FEW_VALUES:
                    values[name].add(as_text(value))
        plain = {*self._kinds, *(field.name for field in self._fields if field.subjects & PLAIN_SUBJECTS)}
        return {name for name, own in values.items() if len(own) <= _FEW_VALUES and name not in plain}


def _is_delisted(column: str, value: object) -> bool:
    return column.startswith("#") and is_word("delisted", as_text(value))


def _is_a_stock(column: str) -> bool:
    return column.startswith("#") and "stock" in subjects_in(terms_of(column))
