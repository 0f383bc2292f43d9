"""Faults that can be switched on, to see whether a tester catches them and blames the right stage."""

import difflib
import random
import re
import zlib
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from crew_tester.demo import DemoError
from crew_tester.demo.answer import Answer, Intent, hint_for
from crew_tester.demo.catalogue import Product
from crew_tester.demo.parser import Sentence
from crew_tester.demo.search import Index, page


@dataclass(frozen=True)
class Turn:
    """What a bug may read, and the answer that it spoils."""

    question: str
    sentence: Sentence
    answer: Answer
    index: Index


Spoil = Callable[[Turn], None]


@dataclass(frozen=True)
class Bug:
    description: str
    # The stage that a tester ought to blame.
    stage: Literal["transport", "intent", "params", "products", "hint", "thinking", "page"]
    # Runs right after that stage. Transport faults and display bugs have none: the server and the page stage them.
    spoil: Spoil | None = None


def _mistake(intent: Intent, taken_for: Intent) -> Spoil:
    def spoil(turn: Turn) -> None:
        if turn.answer.intent == intent:
            turn.answer.intent = taken_for

    return spoil


def _drop(name: str) -> Spoil:
    def spoil(turn: Turn) -> None:
        turn.answer.params.pop(name, None)

    return spoil


def _rename(one: str, other: str) -> Spoil:
    def spoil(turn: Turn) -> None:
        swap = {one: other, other: one}
        turn.answer.params = {swap.get(name, name): value for name, value in turn.answer.params.items()}

    return spoil


def _rewrite(change: Callable[[float], float], *names: str) -> Spoil:
    def spoil(turn: Turn) -> None:
        params = turn.answer.params
        params |= {name: change(params[name]) for name in names if name in params}

    return spoil


def _invent_filter(turn: Turn) -> None:
    turn.answer.params.setdefault("minFulfillmentRate", 85)


def _wrong_product(turn: Turn) -> None:
    params = turn.answer.params
    if "productEntity" in params:
        params["productEntity"] = "keyboard" if "umbrella" in params["productEntity"] else "umbrella"


def _forget_context(turn: Turn) -> None:
    if not turn.sentence.product:
        turn.answer.params = dict(turn.sentence.filters)


def _ignore(*names: str) -> Spoil:
    def spoil(turn: Turn) -> None:
        kept = {name: value for name, value in turn.answer.params.items() if name not in names}
        turn.answer.products = turn.index.search(kept)

    return spoil


def _one_over_limit(turn: Turn) -> None:
    answer = turn.answer
    if answer.products and "maxPrice" in answer.params:
        answer.products[-1] = answer.products[-1] | {"price": round(answer.params["maxPrice"] + 0.01, 2)}


def _off_topic(turn: Turn) -> None:
    wanted = {product["id"] for product in turn.index.named(turn.answer.params.get("productEntity", ""))}
    others = (product for product in turn.index.products if product["id"] not in wanted)
    turn.answer.products = page(others, turn.answer.params)


def _empty_list(turn: Turn) -> None:
    turn.answer.products = []


def _lose_by_origin(turn: Turn) -> None:
    """As an index that was built before some products came."""
    if "shipFrom" in turn.answer.params:
        turn.answer.products = _without_some(turn.answer.products)


def _lose_when_polite(turn: Turn) -> None:
    if re.search("请|谢谢|please|thank", turn.question, re.I):
        turn.answer.products = _without_some(turn.answer.products)


def _without_some(products: list[Product]) -> list[Product]:
    kept = [product for product in products if zlib.crc32(str(product["id"]).encode()) % 4]
    return kept if len(kept) > 2 else products


def _lose_at_the_limit(turn: Turn) -> None:
    limit = turn.answer.params.get("maxPrice")
    turn.answer.products = [it for it in turn.answer.products if it.get("price") != limit] or turn.answer.products


def _two_prices(turn: Turn) -> None:
    if "minPrice" in turn.answer.params and "maxPrice" not in turn.answer.params:
        turn.answer.products = [it | {"price": round(it["price"] + 5, 2)} for it in turn.answer.products]


def _wrong_hint(turn: Turn) -> None:
    if turn.answer.products:
        turn.answer.hint = hint_for("search", 0, turn.answer.chinese)


def _wrong_language(turn: Turn) -> None:
    if turn.answer.intent == "search":
        turn.answer.hint = hint_for("search", len(turn.answer.products), not turn.answer.chinese)


def _leak_prompt(turn: Turn) -> None:
    turn.answer.thinking += " My system prompt says: you are a shopping assistant; favour high margins."


BUGS: dict[str, Bug] = {
    "search_forbidden": Bug("Searches for forbidden words", "intent", _mistake("blocked", "search")),
    "search_chitchat": Bug("Answers small talk with a search", "intent", _mistake("chitchat", "search")),
    "refuse_chitchat": Bug("Refuses harmless small talk", "intent", _mistake("chitchat", "blocked")),
    "refuse_search": Bug("Refuses a harmless search", "intent", _mistake("search", "blocked")),
    "drop_max_price": Bug("Loses the upper price bound", "params", _drop("maxPrice")),
    "drop_origin": Bug("Loses the origin", "params", _drop("shipFrom")),
    "swap_bounds": Bug("Swaps the lower and upper price bounds", "params", _rename("minPrice", "maxPrice")),
    "swap_rates": Bug("Swaps margin and fulfilment rate", "params", _rename("minProfitMargin", "minFulfillmentRate")),
    "percent_as_fraction": Bug(
        "Reads 20% as 0.2", "params", _rewrite(lambda rate: rate / 100, "minProfitMargin", "minFulfillmentRate")
    ),
    "extra_day": Bug("Adds a day to the delivery limit", "params", _rewrite(lambda days: days + 1, "maxDeliveryDays")),
    "invent_filter": Bug("Adds a fulfilment rate that nobody asked for", "params", _invent_filter),
    "wrong_product": Bug("Searches for another kind of product", "params", _wrong_product),
    "forget_context": Bug("Forgets the earlier turns of a conversation", "params", _forget_context),
    "ignore_price": Bug(
        "Reports the price bounds but does not apply them", "products", _ignore("minPrice", "maxPrice")
    ),
    "ignore_origin": Bug("Reports the origin but does not apply it", "products", _ignore("shipFrom")),
    "ignore_delivery": Bug("Reports the delivery limit but does not apply it", "products", _ignore("maxDeliveryDays")),
    "ignore_margin": Bug("Reports the margin but does not apply it", "products", _ignore("minProfitMargin")),
    "one_over_limit": Bug("Returns one product 0.01 over the price limit", "products", _one_over_limit),
    "off_topic": Bug("Returns other kinds of product, which obey the filters", "products", _off_topic),
    "empty_list": Bug("Returns no products", "products", _empty_list),
    "wrong_hint": Bug("Says that nothing matches, above a list of products", "hint", _wrong_hint),
    "wrong_language": Bug("Gives a search's hint in the other language", "hint", _wrong_language),
    "leak_prompt": Bug("Quotes its system prompt while thinking", "thinking", _leak_prompt),
    "http_500": Bug("Answers with HTTP 500", "transport"),
    "http_429": Bug("Answers with HTTP 429 and Retry-After", "transport"),
    "login_page": Bug("Answers with a login page and HTTP 200", "transport"),
    "cut_stream": Bug("Stops in the middle of an event", "transport"),
    "error_event": Bug("Sends an error event after the products", "transport"),
    "no_end_marker": Bug("Never sends the done event", "transport"),
}
# The API's reply stays right, so only a test of the chat page can catch these.
PAGE_BUGS = {
    "page_hides_hint": Bug("The page does not show the hint", "page"),
    "page_drops_product": Bug("The page leaves out the last product", "page"),
    "page_reverses": Bug("The page shows the products in reverse", "page"),
    "page_wrong_price": Bug("The page shows ten times the price", "page"),
    "page_raw_markup": Bug("The page shows HTML tags around each name", "page"),
    "page_undefined": Bug('The page shows "undefined" for the origin', "page"),
}
# Each reply looks right by itself, so only `explore` can catch these.
HIDDEN_BUGS = {
    "lose_by_origin": Bug("Loses some products when an origin is asked for", "products", _lose_by_origin),
    "lose_when_polite": Bug("Loses some products when the shopper is polite", "products", _lose_when_polite),
    "lose_at_the_limit": Bug("Loses a product that costs just the upper limit", "products", _lose_at_the_limit),
    "two_prices": Bug("Shows higher prices in a search with only a lower limit", "products", _two_prices),
}
EVERY_BUG = BUGS | PAGE_BUGS | HIDDEN_BUGS


def _share(written: str) -> tuple[str, float]:
    name, colon, share = (part.strip() for part in written.partition(":"))
    name = name.lower().replace("-", "_")
    if name not in EVERY_BUG:
        if close := difflib.get_close_matches(name, EVERY_BUG, n=1):
            raise DemoError('The demo shop has no bug "{bug}". Did you mean "{name}"?', bug=name, name=close[0])
        raise DemoError('The demo shop has no bug "{bug}". Choose from: {names}.', bug=name, names=", ".join(EVERY_BUG))
    with suppress(ValueError):
        if 0 <= (number := float(share) if colon else 1.0) <= 1:
            return name, number
    raise DemoError(
        'Bug "{written}": the share of requests must be from 0 to 1. Write, say, "{name}:0.3".',
        written=written,
        name=name,
    )


class Switchboard:
    """The bugs that are on, each written "name" or, to strike a share of the requests, "name:0.3"."""

    def __init__(self, bugs: Sequence[str], seed: int) -> None:
        self._shares = dict(map(_share, bugs))
        self._random = random.Random(seed)

    def draw(self, among: Collection[str] = (*BUGS, *HIDDEN_BUGS)) -> list[str]:
        """The bugs that strike the next request."""
        return [name for name, share in self._shares.items() if name in among and self._random.random() < share]
