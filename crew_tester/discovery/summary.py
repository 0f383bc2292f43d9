"""What was found in a request and its reply, and what was not, in words."""

from collections.abc import Iterator

from crew_tester.discovery.connect import Discovery
from crew_tester.settings.connection import ReplySettings, Selector
from crew_tester.settings.schema import CheckSettings
from crew_tester.target.mapping import NO_PRESET
from crew_tester.text import shorten
from crew_tester.values import as_text, first_text

_FROM_A_SEARCH = "If the API sends them, copy a request that finds products, or set reply.{} by hand."


def summary_lines(question: str, found: Discovery, mapping: ReplySettings, checks: CheckSettings) -> list[str]:
    """`mapping` has its preset applied."""
    rows = [(label, text) for label, text in _found(question, found, mapping, checks) if text]
    lines = ["Found:", *(f"  {label:<16} {shorten(' '.join(text.split()), 160)}" for label, text in rows)]
    missing = [f"  {line}" for line in _missing(found, mapping, checks)]
    return [*lines, "Not found:", *missing] if missing else lines


def _found(question: str, found: Discovery, mapping: ReplySettings, checks: CheckSettings) -> Iterator[tuple[str, str]]:
    reply = found.reply
    yield "question", f"{found.question_place}: {question}"
    if conversation := found.conversation_id:
        maker = "made by the server" if conversation.source else "made here for each case"
        doubt = " (a guess: the copied request sends none)" * conversation.guessed
        yield "conversation id", f"{maker}, sent in {conversation.place}{doubt}"
    yield "earlier turns", found.history_place or ""
    yield "preset", "" if mapping.preset == NO_PRESET else mapping.preset
    yield "thinking", reply.thinking
    yield "hint", reply.hint
    yield "parameters", as_text(reply.params) if reply.params else ""
    yield "product is in", checks.product_param if "product_param" in checks.model_fields_set else ""
    if reply.products:
        yield "products", f"{len(reply.products)}, the first: {first_text(reply.products[0], mapping.product_name)}"
    yield "end marker", " or ".join(map(_in_words, mapping.end))


def _in_words(selector: Selector) -> str:
    return ", ".join([*(f"event {name}" for name in selector.event), *filter(None, [selector.when])])


def _missing(found: Discovery, mapping: ReplySettings, checks: CheckSettings) -> Iterator[str]:
    reply = found.reply
    if not (found.conversation_id or found.history_place):
        yield "A conversation id. For conversations, put {{conversation_id}} where the request carries it."
    if not reply.hint:
        yield "A hint. `crew-tester ask` shows the events; set reply.hint if one carries it."
    if not reply.thinking:
        yield "Thinking. Set reply.thinking if the API sends it."
    if not reply.params:
        yield f"Parameters. {_FROM_A_SEARCH.format('params')}"
    elif "product_param" not in checks.model_fields_set:
        yield "The parameter that names the product. Set checks.product_param."
    if not reply.products:
        yield f"Products. {_FROM_A_SEARCH.format('products')}"
    if not (mapping.end or found.is_plain_json):
        yield "An end marker, so a reply that ends early looks like a whole one. Set reply.end if there is one."
    if "optional_end" in mapping.model_fields_set and not mapping.end and mapping.preset == NO_PRESET:
        yield "An end for a reply without products: the stream stays open, so such a reply runs out of time."
