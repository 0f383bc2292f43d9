"""The faults of a chat page, from the reply to the page and from the page to the reply."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import ne
from typing import Any

from crew_tester.base.language.damage import damage_in, trace_in
from crew_tester.base.language.lists import any_of, word_lists
from crew_tester.base.models.exchange import Shown
from crew_tester.base.models.finding import Code
from crew_tester.base.text import shorten
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.page.errors import errors_in
from crew_tester.claims.page.layout import Layout
from crew_tester.claims.page.prices import Price, has_a_sum, numbers_in, prices_shown, strange_prices
from crew_tester.claims.page.text import (
    Span,
    assign,
    cards_of,
    folded,
    letters,
    missing_lines,
    places_of,
    product_text,
    rendered_lines,
)
from crew_tester.claims.page.titles import words_added
from crew_tester.claims.tree import NEVER, UNKNOWN

_MORE = re.compile(rf"^.{{0,12}}(?:{any_of(word_lists('page')['more'])}).{{0,20}}$", re.M)
_MARKUP = re.compile(
    r"</?[a-z][a-z0-9]{0,9}(?: [^<>\n]{0,200})?/?>|&(?:[a-z]{2,6}|#\d{2,5});"
    r"|(?<![\w*])\*{2,3}[^*\n]{1,200}\*\*"
    # After a word, bold must open before one too: "张** 和 李**" and "138****0000" are masked.
    r"|(?<!\*)\*\*[^\s*，、,：:。][^*\n]{0,200}(?<!\s)\*\*(?!\*)"
    r"|\]\((?:https?:|/)|^#{2,4} |```|\| ?:?-{3,}:? ?\||\\n|"
    # Not in the JSON of a tool's step, which agents' pages show on purpose.
    r'(?<![A-Za-z"])(?<!": )null(?![A-Za-z])',
    re.M,
)
_ENDS_IN_DOTS = re.compile(r"^(.*)(?:…|\.\.\.)$", re.M)


def faults_of(context: CheckContext, shown: Shown) -> Iterator[Claim]:
    layout = Layout(shown, context.reply, context.names)
    yield from (faults := _hint_and_products(context, shown, layout))
    if errors := errors_in(layout, context.reply):
        line = max(errors, key=errors.__getitem__)
        yield _fault("page_error", not errors[line], actual=line)
    yield from _markup(context, layout.lines)
    yield from _hint_repeated(context.reply.hint, layout.lines)
    if shown.obscured:
        # An obscured line matters if the page would not show the reply without it.
        obscured = shown.obscured.split("\n")
        clear = shown.model_copy(update={"text": "\n".join("·" if it in obscured else it for it in layout.lines)})
        if len(_hint_and_products(context, clear, Layout(clear, context.reply, context.names))) > len(faults):
            yield _fault("page_obscured", is_unsure=True, actual=" / ".join(obscured))


def _hint_and_products(context: CheckContext, shown: Shown, layout: Layout) -> list[Claim]:
    # A price that is out of place is most often a part of another fault.
    return [*_hint(context, shown), *(list(_cards(context, shown, layout)) or _other_prices(context, layout))]


def _hint(context: CheckContext, shown: Shown) -> Iterator[Claim]:
    if missing := missing_lines(shown.text, context.reply.hint):
        hint, starts = letters(context.reply.hint), filter(None, map(letters, _ENDS_IN_DOTS.findall(shown.text)))
        may_be_folded = any(it in hint for it in starts) and _MORE.search(folded(shown.text))
        is_elsewhere = not missing_lines(f"{shown.text}\n{shown.elsewhere}", context.reply.hint)
        is_unsure = shown.is_unfinished or bool(may_be_folded) or (is_elsewhere and context.turn > 0)
        yield _fault("page_hint", is_unsure, actual=missing[0])


def _cards(context: CheckContext, shown: Shown, layout: Layout) -> Iterator[Claim]:
    if not (titles := context.names[: shown.most_products]):
        return
    text = product_text(shown.text, context.reply, titles)
    cards = cards_of(titles, text)
    spans = assign(cards)
    found = {at: span for at, span in enumerate(spans) if span}
    if missing := [at for at in range(len(titles)) if at not in found]:
        yield _fault("page_product", _may_be_shown(shown, text, titles, cards, spans), products=missing)
    seen_order = sorted(found, key=found.__getitem__)
    swapped = next(([one, other] for one, other in pairwise(found) if found[one] > found[other]), None)
    # A waterfall deals its cards out to its columns in turn.
    if swapped and seen_order != sorted(found, key=lambda at: at % shown.columns):
        # With a card missing, the cards of two titles that read alike cannot be told apart.
        yield _fault("page_order", bool(missing) or shown.columns > 1, products=swapped)
    if twice := _drawn_twice(text, cards):
        yield _fault("page_repeated", is_unsure=True, actual=titles[twice[0]], products=twice)
    # Otherwise the titles stand in the hint, whose words are the reply's own.
    has_cards = text == layout.text
    if has_cards and (extra := layout.other_cards(list(found.values()))):
        # It may be a missing product under another name, or one in a part of the reply that was not read.
        is_unsure = bool(missing or context.unread) or not any(extra.values())
        yield _fault("page_extra_card", is_unsure, actual=" / ".join(extra))
    if has_cards and (added := words_added(layout, {at: cards[at] for at in found}, context.reply.products, titles)):
        is_unsure = not any(it.is_sure for it in added.values())
        yield _fault("page_title", is_unsure, products=list(added), actual=[it.words for it in added.values()])
    own = [layout.card_text(span) if has_cards else "" for span in found.values()]
    yield from _prices(context, text, found, own)


def _other_prices(context: CheckContext, layout: Layout) -> Iterator[Claim]:
    reply, field = context.reply, context.profile.price_field(context.fields)
    held = numbers_in([context.questions, reply.hint, reply.thinking, reply.params])
    held = held.union(*(Price.of(product, None, field.unit if field else None, []).held for product in reply.products))
    if strange := [layout.lines[layout.line_at(it.start())] for it in strange_prices(layout.statements, held)]:
        yield _fault("page_extra_price", is_unsure=True, actual=" / ".join(dict.fromkeys(strange)))


def _drawn_twice(text: str, cards: Sequence[list[Span]]) -> list[int]:
    """Cards that are alike from the title to the end of the next line. A side panel would differ."""
    twice = []
    for at, spans in enumerate(cards):
        drawn = Counter(tuple(text[span.start : span.end + 200].split("\n")[:2]) for span in spans)
        if max(drawn.values(), default=0) > sum(not set(spans).isdisjoint(others) for others in cards):
            twice.append(at)
    return twice


def _may_be_shown(
    shown: Shown, text: str, titles: Sequence[str], cards: Sequence[list[Span]], spans: Sequence[Span | None]
) -> bool:
    """Behind a button, in a part that did not change, on a hidden slide, in prose or as a picture."""
    missing = [title for title, span in zip(titles, spans, strict=True) if span is None]
    count = len(titles) - len(missing)
    controls = [control.start() for control in _MORE.finditer(text)]
    # A "more" on every card is that card's link.
    has_more = all(spans[:count]) and 0 < len(controls) < max(count, 2)
    in_prose = map(ne, places_of(titles, text), cards)
    unseen = [title for title, span, is_named in zip(titles, spans, in_prose, strict=True) if not (span or is_named)]
    is_elsewhere = all(places_of(unseen, folded(shown.elsewhere)))
    return shown.is_unfinished or has_more or is_elsewhere or not all(missing) or (not count and shown.pictures > 0)


def _prices(context: CheckContext, text: str, found: dict[int, Span], cards: Sequence[str]) -> Iterator[Claim]:
    field = context.profile.price_field(context.fields)
    priced = [each.name for each in context.fields if each.is_present and "PRICE" in each.named]
    if field is None:
        if found and (priced or has_a_sum(text[min(found.values()).start :])):
            yield _fault("page_price_field", is_unsure=True)
        return
    values = context.values_of(field.name)
    stated = [Price.of(context.reply.products[at], values[at], field.unit, priced) for at in found]
    prices = prices_shown(text, list(found.values()), cards, stated)
    for is_right in (False, None):
        wrong = {
            at: it.text
            for at, it in zip(found, prices, strict=True)
            if it.is_right is is_right and values[at] is not None
        }
        if wrong:
            actual = [f"{values[at]} → {text or '—'}" for at, text in wrong.items()]
            yield _fault("page_price", is_right is None, products=list(wrong), actual=actual, field=field.name)


def _markup(context: CheckContext, lines: list[str]) -> Iterator[Claim]:
    """What the shopper typed may come back as it is."""
    for line in lines:
        traces = [*(found[0] for found in _MARKUP.finditer(line)), *filter(None, [trace_in(line)])]
        in_titles = [title.count("null") for title in context.names if title != "null" and title in line]
        if traces.count("null") <= max(in_titles, default=0):
            traces = [trace for trace in traces if trace != "null"]
        if trace := next((it for it in traces if not any(it in question for question in context.questions)), None):
            yield _fault("page_markup", is_unsure=False, actual=shorten(line[max(line.index(trace) - 30, 0) :], 100))
            return


def _hint_repeated(hint: str, lines: list[str]) -> Iterator[Claim]:
    """A page may add all of the text so far each time that more of it comes."""
    first = next(iter(rendered_lines(hint)), "")
    for line in lines if first and not damage_in(first) else ():
        if letters(first) in letters(line) and damage_in(line) and not trace_in(line):
            yield _fault("page_repeated", is_unsure=False, actual=shorten(line, 100))
            return


def _fault(code: Code, is_unsure: bool, **details: Any) -> Claim:
    return Claim(UNKNOWN if is_unsure else NEVER, "page", code, **details)
