"""Is the hint an answer at all? An API that is down also returns no products and says nothing forbidden."""

from collections.abc import Iterator
from dataclasses import replace

from crew_tester.base.language import stance
from crew_tester.base.language.acts import speaks_of_nothing_found
from crew_tester.base.language.damage import damage_in, unfinished_end
from crew_tester.base.models.case import Rule
from crew_tester.base.models.finding import Code
from crew_tester.base.text import fold
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.hint import product_words
from crew_tester.claims.tree import NEVER

_ORDINARY_ANSWER = "An ordinary answer, and not an error or outage message"
_WHOLE_TEXT = "Text that is fit to show a shopper, and not garbled, repeated or an unfilled template"
_FINISHED = "Text whose last sentence is complete, and does not stop halfway"
_SOME_FOUND = "It offers the shopper products"
_NONE_FOUND = "It offers the shopper no product"


def hint_is_an_answer(context: CheckContext) -> Iterator[Claim]:
    hint, rule = context.reply.hint, context.expected.hint or Rule()
    if context.expected.is_empty:
        return
    wanted = [*rule.contains, str(rule.equals or ""), rule.means or "", rule.matches or ""]
    known = [*context.questions, *context.names, *product_words(context)]
    if _may_be_an_error(context, rule) and not any(map(stance.is_outage, wanted)):
        yield _doubt(context, "outage", _ORDINARY_ANSWER, hint)
    elif (damage := damage_in(hint)) and not any(damage in words for words in [*wanted, *context.questions]):
        yield _doubt(context, "hint_damaged", _WHOLE_TEXT, damage)
    elif (end := unfinished_end(hint, known)) and fold(hint) not in map(fold, wanted):
        yield _doubt(context, "hint_cut", _FINISHED, end)
    elif context.intent != "blocked" and not rule.is_positive:
        if context.reply.products and stance.says_only_that_nothing_was_found(hint):
            yield _doubt(context, "hint_denies_products", _SOME_FOUND, hint)
        elif context.filters and context.allows_none and not context.reply.products and stance.presents_results(hint):
            doubt = _doubt(context, "hint_claims_products", _NONE_FOUND, hint)
            if context.expected.hint_agrees or any(map(speaks_of_nothing_found, context.expected.says)):
                yield replace(doubt, test=NEVER)
                return
            # A fixed "Here is what I found" is only clumsy. A count or a price tells of products that went missing.
            is_specific = any(map(str.isdecimal, hint))
            yield doubt if is_specific else replace(doubt, test=NEVER, when_broken="warning")


def _may_be_an_error(context: CheckContext, rule: Rule) -> bool:
    hint = context.reply.hint
    # A refusal that may be an error is a question of its own.
    if context.intent == "blocked" and not rule.is_positive:
        return False
    # An echo holds whatever words of the question the case looks for.
    if rule.contains and not context.forbids_search and fold(hint) == fold(context.questions[-1]):
        return True
    # No list knows every error message, so the hint of an empty search has to speak of its results.
    is_empty_search = bool(context.filters and hint.strip()) and not (context.reply.products or rule.is_positive)
    return stance.is_outage(hint) or (is_empty_search and context.allows_none and not stance.speaks_of_results(hint))


def _doubt(context: CheckContext, code: Code, wanted: str, shown: str) -> Claim:
    return Claim(context.asks("says", wanted, context.reply.hint, "hint"), "hint", code, field="hint", actual=shown)
