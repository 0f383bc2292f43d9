"""What was found in a request and its reply, and what was not, in words."""

from collections.abc import Iterator

from crew_tester.discovery.connect import Discovery
from crew_tester.discovery.plan import Plan
from crew_tester.settings.connection import ReplySettings, Selector
from crew_tester.settings.schema import CheckSettings
from crew_tester.target.mapping import NO_PRESET
from crew_tester.text import shorten
from crew_tester.values import as_text, first_text

_HOW_OFTEN = {"run": "once and when the login expires", "case": "for each case", "turn": "for each question"}
_PARTS = {"products": "products", "params": "parameters", "hint": "words for the shopper"}
_FROM_A_SEARCH = "If the API sends them, copy a request that finds products, or set reply.{} by hand."


def summary_lines(question: str, found: Discovery, mapping: ReplySettings, checks: CheckSettings) -> list[str]:
    """`mapping` has its preset applied."""
    rows = [(label, text) for label, text in _found(question, found, mapping, checks) if text]
    lines = ["Found:", *(f"  {label:<16} {shorten(' '.join(text.split()), 160)}" for label, text in rows)]
    missing = [f"  {line}" for line in _missing(found, mapping, checks)]
    unread = [f"  {line}" for line in _unread(found)]
    return [*lines, *["Not found:"] * bool(missing), *missing, *["Not read:"] * bool(unread), *unread, *found.notes]


def plan_lines(plan: Plan, commands: int) -> list[str]:
    """Without the query, which may hold a secret."""
    is_submitted = plan.answering is not plan.asking
    sent = [*plan.steps, ("answer" if is_submitted else "question", plan.answering)]
    return [
        f"Sending {len(sent)} of the {commands} commands:",
        *(
            f"  {copy.number:>3}  {role:<9} {copy.request.method} {copy.request.url.copy_with(query=None)}"
            for role, copy in sent
        ),
    ]


def _unread(found: Discovery) -> Iterator[str]:
    for unread in found.sample.unread:
        yield (
            f"What looks like {_PARTS[unread.part]}, in {unread.event}. "
            f"Add it to reply.{unread.part} or, if it does not matter, to reply.ignore."
        )
    if preset := found.sample.unfinished_in:
        yield f'The end of the reply: it looks like "{preset}", but that end marker never came. Was it cut short?'


def _found(question: str, found: Discovery, mapping: ReplySettings, checks: CheckSettings) -> Iterator[tuple[str, str]]:
    reply = found.sample.reply
    yield "question", f"{found.question_place}: {question}"
    if conversation := found.conversation_id:
        maker = conversation.maker or ("the server" if conversation.source else "here")
        maker = "made here for each case" if maker == "here" else f"made by {maker}"
        doubt = " (a guess: the copied request sends none)" * conversation.guessed
        yield "conversation id", f"{maker}, sent in {conversation.place}{doubt}"
    for step in found.steps:
        gives = f", gives {', '.join(step['take'])}" if "take" in step else ""
        yield f"{step['name']} step", f"{step['method']} {step['url']}, {_HOW_OFTEN[step['each']]}{gives}"
    yield "later turns", "have a body of their own" * found.has_later_body
    doubt = " (if the server keeps them itself, take {{history}} out)" * bool(found.conversation_id)
    yield "earlier turns", f"{found.history_place}{doubt}" if found.history_place else ""
    yield "preset", "" if mapping.preset == NO_PRESET else mapping.preset
    yield "thinking", reply.thinking
    yield "hint", reply.hint
    yield "parameters", as_text(reply.params) if reply.params else ""
    yield "product is in", checks.product_param if "product_param" in checks.model_fields_set else ""
    if reply.products:
        yield "products", f"{len(reply.products)}, the first: {first_text(reply.products[0], mapping.product_name)}"
    yield "end marker", " or ".join(map(_in_words, mapping.end or mapping.last_event))


def _in_words(selector: Selector) -> str:
    return ", ".join([*(f"event {name}" for name in selector.event), *filter(None, [selector.when])])


def _missing(found: Discovery, mapping: ReplySettings, checks: CheckSettings) -> Iterator[str]:
    reply = found.sample.reply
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
    if not (mapping.end or mapping.last_event or found.sample.is_plain_json):
        yield "An end marker, so a reply that ends early looks like a whole one. Set reply.end if there is one."
    if "optional_end" in mapping.model_fields_set and not mapping.end and mapping.preset == NO_PRESET:
        yield "An end for a reply without products: the stream stays open, so such a reply runs out of time."
