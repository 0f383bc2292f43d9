"""A reply, laid out for the person who has to judge it."""

from collections.abc import Sequence
from typing import Any

from crew_tester.base.models.exchange import Reply
from crew_tester.base.models.finding import OpenQuestion
from crew_tester.base.text import shorten
from crew_tester.base.values import as_text, flatten, is_blank, lookup
from crew_tester.judge.ledger.facts import facts_for, is_identifier
from crew_tester.judge.ledger.reply_parts import other_turns
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.judged_run import JudgedTurn
from crew_tester.runs.review.messages import Shown
from crew_tester.spec.profile import Profile
from crew_tester.spec.profile.described import Described, first_clause
from crew_tester.spec.profile.fields import shape_of

_LONGEST_VALUE = 300
_LONGEST_RAW = 100_000


def shown_reply(turn: JudgedTurn, words: Words, marked: Sequence[int] = (), wording: str = "") -> Shown:
    context = turn.context
    texts = dict.fromkeys(clause.wording or clause.text for clause in context.expected.clauses)
    # A sentence that was read in part stands there twice.
    wordings = [text for text in texts if not any(text in other and text != other for other in texts)]
    expected = "\n".join([*(wordings or words.expectation(context.expected)), context.goal or ""]).strip()
    about = {"case": turn.case.id, "question": "\n→ ".join(context.questions), "expected": expected}
    shown = _laid_out(about, context.reply, context.intent_code, context.profile, words)
    shown.marked, shown.raw = list(marked), shorten(turn.exchange.raw, _LONGEST_RAW)
    others = other_turns(context, wording)
    shown.turns = [_laid_out({"question": asked}, reply, None, context.profile, words) for asked, reply in others]
    return shown


def _laid_out(about: dict[str, str], reply: Reply, intent: Any, profile: Profile, words: Words) -> Shown:
    present = (field for field in profile.fields_for(shape_of(reply.products)) if field.is_present)
    fields = sorted(present, key=lambda it: (not it.is_title, "price" not in it.subjects, is_identifier(it)))
    reported = ((profile.param(name, value), value) for name, value in flatten(reply.params))
    params = [f"{words.named(param)} = {_value(param, value, words)}" for param, value in reported]
    params += [] if intent is None else [f"{words('part.intent')} = {as_text(intent)}"]
    facts = about | ({"thinking": reply.thinking} if reply.thinking else {})
    facts |= {"hint": reply.hint, "params": "\n".join(params), "products": words.product_count(reply)}
    return Shown(
        facts=[(words(f"label.{name}"), text or words("label.none")) for name, text in facts.items()],
        columns=[words.named(field) for field in fields],
        rows=[[_value(field, lookup(product, field.name), words) for field in fields] for product in reply.products],
    )


def product_details(turn: JudgedTurn, question: OpenQuestion, words: Words) -> str:
    """What a verdict on a product rests on, beyond its title."""
    facts = facts_for(question, turn.context)
    fields = [field for field in turn.context.fields if not field.is_title and field.sent_as in facts]
    return " · ".join(words.labelled(it.label or it.name, _value(it, facts[it.sent_as], words)) for it in fields)


def _value(described: Described, value: Any, words: Words) -> str:
    """With the docs' words for a code."""
    if isinstance(value, list):
        return shorten(words.joined(_value(described, item, words) for item in value), _LONGEST_VALUE)
    if is_blank(value):
        return ""
    return words.aside(shorten(as_text(value), _LONGEST_VALUE), first_clause(described.code_words(value)))
