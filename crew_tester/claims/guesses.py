"""What the grammar's guess at a clause would make of a reply. It is only proposed.

One that is the most the words can ask for settles them when it holds, as every other reading then holds too.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from crew_tester.base.models.finding import Proposal
from crew_tester.cases.expectations import read_structured
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.sources import claims_on
from crew_tester.claims.tree import ALWAYS, All


def with_proposals(claims: list[Claim], context: CheckContext) -> Iterator[Claim]:
    guessed = {clause.text: clause for clause in context.expected.clauses if clause.guess}
    for claim in claims:
        if claim.code == "criterion" and (clause := guessed.get(claim.source.words)) and clause.guess:
            holds = _would_hold(clause.guess, context)
            if clause.may_ask_less:
                yield replace(claim, test=ALWAYS) if holds else claim
            else:
                yield replace(claim, proposal=Proposal(holds=holds, rules=clause.guess))
        else:
            yield claim


def _would_hold(rules: dict[str, Any], context: CheckContext) -> bool | None:
    guessed = replace(context, expected=read_structured(rules)[0])
    own = (claim for claim in claims_on(guessed) if claim.source.origin in ("case", "param"))
    tests = [claim.test for claim in own if claim.when_broken == "failed"]
    return guessed.holds(All(tests))
