"""Finding a reply's hint and products in the text that a page shows."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crew_tester.language.visible import visible
from crew_tester.text import fold

_FENCED = re.compile(r"^ *```.*?^ *```", re.M | re.S)
_LIST_NUMBER = re.compile(r"^\s*\d+[.)] ")
_PICTURE = re.compile(r"!\[[^\[\]]*+\]\([^()]*+\)")
_CUT = re.compile(r"\.\.\.|⋯")
_LEAST_BEFORE_DOTS, _LEAST_WITHOUT_DOTS = 4, 10


class Span(NamedTuple):
    start: int
    end: int


def folded(text: str) -> str:
    """Line by line, so that a card's parts stay apart."""
    return "\n".join(map(fold, text.split("\n")))


def letters(text: str) -> str:
    """What is left of a text however it is rendered."""
    return "".join(filter(str.isalnum, fold(text)))


def hint_lines(hint: str) -> list[str]:
    """Without the data and pictures that a page turns into something else."""
    lines = (visible(_LIST_NUMBER.sub("", line)) for line in _PICTURE.sub("", _FENCED.sub("", hint)).splitlines())
    return [line.strip() for line in lines if letters(line)]


def missing_lines(text: str, hint: str) -> list[str]:
    shown = letters(text)
    return [line for line in hint_lines(hint) if letters(line) not in shown]


def without_hint(text: str, hint: str) -> str:
    """A hint may name products in an order of its own. Those are not the cards."""
    left, lines = letters(" ".join(hint_lines(hint))), []
    for line in text.split("\n"):
        if (own := letters(line)) and left.startswith(own):
            left = left.removeprefix(own)
        else:
            lines.append(line)
    return "\n".join(lines)


def product_text(text: str, hint: str, titles: Sequence[str]) -> str:
    """Where the products are to be looked for, folded. A page without cards lists them in the hint itself."""
    cards = folded(without_hint(text, hint))
    return cards if any(places_of(titles, cards)) else folded(text)


def places_of(titles: Sequence[str], text: str) -> list[list[Span]]:
    """Where each title stands in a folded text, whole or shortened. "Mug" does not stand in the card of "Mug XL"."""
    wanted = [fold(visible(title)) for title in titles]
    places = [sorted({*_whole(title, text), *_shortened(title, text)}) if title else [] for title in wanted]
    everywhere = {span for spans in places for span in spans}
    return [
        [
            span
            for span in spans
            if not any(it != span and it.start <= span.start and span.end <= it.end for it in everywhere)
        ]
        for spans in places
    ]


def _whole(title: str, text: str) -> Iterator[Span]:
    # Highlighting may split a title anywhere.
    spelled = r"\s?".join(map(re.escape, title.replace(" ", "")))
    before, after = (
        edge * (it.isascii() and it.isalnum())
        for edge, it in (("(?<![a-z0-9])", title[0]), ("(?![a-z0-9])", title[-1]))
    )
    return (Span(*found.span()) for found in re.finditer(before + spelled + after, text))


def _shortened(title: str, text: str) -> Iterator[Span]:
    for found in re.finditer(re.escape(title[:_LEAST_BEFORE_DOTS]), text):
        line = text[found.start() : found.start() + len(title) + 4].partition("\n")[0]
        start, *rest = _CUT.split(line, maxsplit=1)
        is_alone = text[found.start() - 1 : found.start()] in ("", "\n") and len(start) >= _LEAST_WITHOUT_DOTS
        if title.startswith(start.rstrip()) and start.rstrip() != title and (rest or is_alone):
            yield Span(found.start(), found.start() + len(start))


def assign(places: Sequence[Sequence[Span]]) -> list[Span | None]:
    """A place of its own for each product, in the reply's order if that can be had."""
    in_order: list[Span | None] = []
    for spans in places:
        after = in_order[-1].end if in_order and in_order[-1] else 0
        in_order.append(next((span for span in spans if span.start >= after), None))
    if all(in_order):
        return in_order
    anywhere: list[Span | None] = []
    for spans in places:
        anywhere.append(next((span for span in spans if span not in anywhere), None))
    return anywhere


def shows_all(text: str, hint: str, titles: Sequence[str]) -> bool:
    return not missing_lines(text, hint) and all(assign(places_of(titles, product_text(text, hint, titles))))
