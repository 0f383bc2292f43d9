"""What was found in a request and its reply, and what was not, in words."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rich.cells import cell_len

from crew_tester.base.messages import marked, tr
from crew_tester.base.models.exchange import Shown
from crew_tester.base.settings.connection import ReplySettings, Selector
from crew_tester.base.settings.schema import CheckSettings
from crew_tester.base.text import shorten
from crew_tester.base.values import as_text, first_text
from crew_tester.spec.queries.places import queries_in
from crew_tester.target.discovery.plan import Plan
from crew_tester.target.discovery.reply import ReplyFound
from crew_tester.target.mapping import NO_PRESET

_UNREAD = {
    "products": marked(
        "What looks like products, in {event}. Add it to reply.products or, if it does not matter, to reply.ignore."
    ),
    "params": marked(
        "What looks like parameters, in {event}. Add it to reply.params or, if it does not matter, to reply.ignore."
    ),
    "hint": marked(
        "What looks like words for the shopper, in {event}. "
        "Add it to reply.hint or, if it does not matter, to reply.ignore."
    ),
}
_DOUBTS = {
    "params": marked("The parameters. Nothing in them comes from the question: check that reply.params is the search."),
    "hint": marked(
        "The hint. It looks like a notice or a program's data: check that reply.hint takes only what the shopper reads."
    ),
    "thinking": marked(
        "The thinking. It only comes before the hint: if the shopper reads it as the answer, move it to reply.hint."
    ),
}


@dataclass(frozen=True)
class Discovery:
    """What `init` learned by asking one question, of an API or a page."""

    question: str
    # `[request]` and the tables below it, by name.
    request: dict[str, dict[str, Any]]
    sample: ReplyFound
    # What was found out about the asking, each with its label, and what was not.
    rows: list[tuple[str, str]]
    missing: list[str] = field(default_factory=list)
    shown: Shown | None = None


def summary_lines(discovery: Discovery, mapping: ReplySettings, checks: CheckSettings) -> list[str]:
    """`mapping` has its preset applied."""
    found = discovery.sample
    rows = [*discovery.rows, *_of_the_reply(found, mapping, checks)]
    sections = {
        tr("Found:"): [f"{_padded(label, 16)} {shorten(' '.join(text.split()), 160)}" for label, text in rows if text],
        tr("Not sure:"): [tr(_DOUBTS[part]) for part in found.doubtful],
        tr("Not found:"): [*discovery.missing, *_missing(found, mapping, checks)],
        tr("Not read:"): list(_unread(found)),
    }
    return [line for title, lines in sections.items() if lines for line in (title, *(f"  {it}" for it in lines))]


def plan_lines(plan: Plan, commands: int) -> list[str]:
    """Without the query, which may hold a secret."""
    is_submitted = plan.answering is not plan.asking
    sent = [*plan.steps, (tr("answer") if is_submitted else tr("question"), plan.answering)]
    return [
        tr("Sending {count} of the {commands} commands:", count=len(sent), commands=commands),
        *(
            f"  {copy.number:>3}  {_padded(role, 9)} {copy.request.method} {copy.request.url.copy_with(query=None)}"
            for role, copy in sent
        ),
    ]


def _padded(label: str, columns: int) -> str:
    """A Chinese character takes two columns."""
    return label + " " * (columns - cell_len(label))


def _unread(found: ReplyFound) -> Iterator[str]:
    for unread in found.unread:
        yield tr(_UNREAD[unread.part], event=unread.event)
    if preset := found.unfinished_in:
        yield tr(
            'The end of the reply: it looks like "{preset}", but that end marker never came. Was it cut short?',
            preset=preset,
        )


def _of_the_reply(found: ReplyFound, mapping: ReplySettings, checks: CheckSettings) -> Iterator[tuple[str, str]]:
    reply = found.reply
    yield tr("preset"), "" if mapping.preset == NO_PRESET else mapping.preset
    yield tr("thinking"), reply.thinking
    yield tr("hint"), reply.hint
    yield tr("parameters"), as_text(reply.params) if reply.params else ""
    yield tr("product is in"), checks.product_param if "product_param" in checks.model_fields_set else ""
    if reply.products:
        first = first_text(reply.products[0], mapping.product_name)
        yield tr("products"), tr("{count}, the first: {name}", count=len(reply.products), name=first)
    if reply.total is not None:
        doubt = tr(" (a guess, from {place}: check reply.total)", place=found.doubtful_total)
        yield tr("total"), f"{reply.total}{doubt if found.doubtful_total else ''}"
    yield tr("page size"), str(reply.page_size or "")
    yield tr("end marker"), tr(" or ").join(map(_in_words, mapping.end or mapping.last_event))


def _in_words(selector: Selector) -> str:
    return ", ".join([*(tr("event {name}", name=name) for name in selector.event), *filter(None, [selector.when])])


def _missing(found: ReplyFound, mapping: ReplySettings, checks: CheckSettings) -> Iterator[str]:
    reply = found.reply
    if not reply.hint:
        yield tr("A hint. `crew-tester ask` shows the events; set reply.hint if one carries it.")
    if not reply.thinking:
        yield tr("Thinking. Set reply.thinking if the API sends it.")
    if not reply.params:
        yield tr("Parameters. If the API sends them, copy a request that finds products, or set reply.params by hand.")
    elif "product_param" not in checks.model_fields_set and not queries_in(reply.params):
        yield tr("The parameter that names the product. Set checks.product_param.")
    if not reply.products:
        yield tr("Products. If the API sends them, copy a request that finds products, or set reply.products by hand.")
    if reply.total is None and found.doubtful_total:
        yield tr(
            "A total. If {place} counts all the matches, and not one page, set reply.total.", place=found.doubtful_total
        )
    if not (mapping.end or mapping.last_event or found.envelope[0].event.document):
        yield tr("An end marker, so a reply that ends early looks like a whole one. Set reply.end if there is one.")
    if "optional_end" in mapping.model_fields_set and not mapping.end and mapping.preset == NO_PRESET:
        yield tr("An end for a reply without products: the stream stays open, so such a reply runs out of time.")
