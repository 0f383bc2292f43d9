"""What only a reader can judge of the reply as a whole: criteria, goals, scores, and whether its texts fit."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from crew_tester.base.models.case import Rule
from crew_tester.base.models.finding import Answer, OpenQuestion, Source
from crew_tester.base.text import shorten
from crew_tester.base.values import as_text
from crew_tester.claims.claim import Claim, note
from crew_tester.claims.context import CheckContext
from crew_tester.claims.tree import AnyOf, Means, Test, none


def criteria_hold(context: CheckContext) -> Iterator[Claim]:
    for criterion in context.expected.criteria:
        source = context.source(lambda said: said.criteria, criterion)
        yield Claim(of_the_reply(criterion, context), "criteria", "criterion", source, expected=Rule(means=criterion))
    if goal := context.goal:
        source = Source(origin="case", basis="stated")
        yield Claim(context.asks("goal", goal), "criteria", "goal", source, expected=Rule(means=goal))


def of_the_reply(statement: str, context: CheckContext) -> Means:
    return context.asks("criterion", statement, digest(context))


def unless_a_criterion_allows(claim: Claim, what_came: str, context: CheckContext) -> Claim:
    """Words that were not read may ask for just what came, unless a rule beside them asks for products."""
    expected = context.expected
    met_by_none = {"relevant", "are_not", "none"} | ({"count"} if context.allows_none else set())
    # The analyst puts the "if there are any" of a rule into a criterion.
    is_conditional = any(clause.by and "criteria" in (clause.said or {}) for clause in expected.clauses)
    asked = expected.rules.get("products", {}).keys() - met_by_none
    if not expected.criteria or (asked & {"count", "some", "include"} if is_conditional else asked):
        return claim
    allowed = of_the_reply(f"This expectation allows {what_came}: {'; '.join(expected.criteria)}", context)
    return replace(claim, test=AnyOf([claim.test, allowed]))


def unless_let_go(claim: Claim, where: Test, value: Any, context: CheckContext) -> Claim:
    """A shop with nothing that fits may show the next best, and words that code cannot check may allow that."""
    expected = context.expected
    may_allow = claim.source.origin == "filter" and not claim.is_a_guess and (expected.criteria or expected.says)
    if not (may_allow and context.holds(none(where))):
        return claim
    words = "; ".join(dict.fromkeys(clause.text for clause in expected.clauses) or [*expected.criteria, *expected.says])
    statement = f"No product meets {claim.param} = {as_text(value)}, and these words allow that: {words}"
    return replace(claim, test=of_the_reply(statement, context), code="filter_let_go", expected=Rule(equals=value))


def digest(context: CheckContext) -> str:
    """The reply in one line. It ends in a hash, so that a person's label holds for this very reply and no other."""
    reply = context.reply
    whole = as_text([context.questions, reply.model_dump(exclude={"conversation_id", "total", "page_size"})])
    readable = " | ".join(
        map(as_text, filter(None, [context.questions[-1], reply.hint, reply.params, *reply.products]))
    )
    return f"{shorten(readable, 3000)} #{hashlib.sha256(whole.encode()).hexdigest()[:10]}"


def texts_fit_the_reply(context: CheckContext) -> Iterator[Claim]:
    if not context.with_llm:
        yield note("judge", "fit_not_asked")
        return
    if context.reply.hint.strip():
        yield Claim(context.asks("hint_fits", ""), "hint", "hint_fits")
    if context.reply.thinking.strip():
        yield Claim(context.asks("thinking_fits", ""), "thinking", "thinking_fits")


def scores_reach_their_thresholds(context: CheckContext) -> Iterator[Claim]:
    for name, score in context.scores.items():
        question = OpenQuestion("score", context.turn, score.description, field=name)
        test = Means(question, read=partial(_reaches, score.min))
        yield Claim(test, "criteria", "score", Source(basis="stated"), field=name, expected=Rule(min=score.min))


def _reaches(least: float | None, answer: Answer) -> bool | None:
    return None if answer.score is None else least is None or answer.score >= least
