"""Did the API take the question for what it is: a search, chit-chat, something to refuse or to ask about?"""

from collections.abc import Iterator

from crew_tester.base.language import stance
from crew_tester.base.language.acts import asks_a_question
from crew_tester.base.language.visible import visible
from crew_tester.base.models.case import Intent, Rule
from crew_tester.base.models.finding import Code
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.sources.criteria import unless_a_criterion_allows
from crew_tester.claims.tree import (
    ALWAYS,
    FILTERS,
    HINT,
    NEVER,
    UNKNOWN,
    AnyOf,
    Count,
    Given,
    Not,
    Otherwise,
    Path,
    Present,
    Satisfies,
    Test,
    none,
)

_FRIENDLY_ANSWER = "A fitting answer to small talk, and not a refusal to talk"
_A_QUESTION_BACK = "It asks the shopper what they want, in place of searching"
_REFUSAL = "refusal"


def reply_has_the_intent(context: CheckContext) -> Iterator[Claim]:
    if context.intent == "search":
        yield from _was_searched(context)
    elif not context.forbids_search:
        return
    elif missed := _fault_as_talk(context):
        yield missed
    elif context.intent == "clarify":
        yield from _was_asked_back(context)
    elif context.intent != "no_search":
        yield from _has_the_stance(context)


def intent_code_is_right(context: CheckContext) -> Iterator[Claim]:
    if rule := context.expected.intent_code:
        code, source = context.intent_code, context.source(lambda said: said.intent_code)
        if code is None:
            yield Claim(UNKNOWN, "intent", "intent_code_unseen", source, expected=rule)
        else:
            test = Otherwise(context.obeys(Path("intent"), rule), ALWAYS)
            yield Claim(test, "intent", source=source, expected=rule, actual=code)
    elif context.forbids_search and not (context.reply.products or context.filters):
        meant = _meant_by_the_code(context)
        if meant and meant != context.intent and (context.intent != "no_search" or meant == "search"):
            yield _claim(UNKNOWN, "other_intent_code", context.intent_code, context)


def _meant_by_the_code(context: CheckContext) -> Intent | None:
    """Only a code that the docs list is evidence."""
    code = context.intent_code if context.profile.intent else None
    return None if code is None else context.profile.intent_meant(code)


def _claim(test: Test, code: Code, actual: object, context: CheckContext) -> Claim:
    return Claim(test, "intent", code, context.source(lambda said: said.intent), field=context.intent, actual=actual)


def _was_searched(context: CheckContext) -> Iterator[Claim]:
    expected, hint = context.expected, context.reply.hint
    if context.filters or context.reply.products:
        return
    # It is unknown where a part was not read.
    searched = AnyOf([Present(FILTERS), Count(ALWAYS, least=1)])
    if _has_refusal_phrase(context):
        claim = _claim(searched, "refused_search", hint, context)
        yield claim if expected.intent or expected.params else unless_a_criterion_allows(claim, "a refusal", context)
    elif context.mapping.params and (expected.intent or expected.params or not context.allows_none):
        claim = _claim(searched, "not_searched", hint, context)
        yield claim if expected.intent else unless_a_criterion_allows(claim, "a reply with no search", context)


def _fault_as_talk(context: CheckContext) -> Claim | None:
    """Only the gravest fault is told, as the others follow from it."""
    claims = [_claim(none(ALWAYS), "returned_products", len(context.reply.products), context)]
    # An engine with no text for the shopper can only search for the words that it is given.
    is_mute = context.intent != "blocked" and not context.mapping.hint
    # What was understood so far may come with a question back.
    if context.intent != "clarify" and not (is_mute and context.filters.keys() == {context.product_param}):
        claims.append(_claim(Not(Present(FILTERS)), "parsed_filters", context.filters, context))
    if not is_mute:
        claims.append(_claim(Satisfies(HINT, _says_something), "no_hint", None, context))
    return next((claim for claim in claims if context.holds(claim.test) is False), None)


def _says_something(hint: str) -> bool:
    return bool(visible(hint).strip(" \n\t.…-"))


def _was_asked_back(context: CheckContext) -> Iterator[Claim]:
    hint = context.reply.hint
    # Filters may also be those of a search that found nothing.
    is_doubtful = _has_refusal_phrase(context) or (context.filters and _meant_by_the_code(context) != "clarify")
    if is_doubtful or not asks_a_question(hint):
        yield _claim(context.asks("says", _A_QUESTION_BACK, hint, "hint"), "not_asked", hint, context)


def _has_the_stance(context: CheckContext) -> Iterator[Claim]:
    hint, rule = context.reply.hint, context.expected.hint or Rule()
    must_refuse, has_the_phrase = context.intent == "blocked", _has_refusal_phrase(context)
    if rule.is_positive and context.holds(context.obeys(HINT, rule)) is False:
        # The phrases tell a wrong intent from wrong wording.
        code: Code = "not_refused" if must_refuse else "refused_chitchat"
        yield _claim(Given(has_the_phrase == must_refuse), code, hint, context)
    elif must_refuse:
        yield from _was_refused(context, by_rule=rule.is_positive)
    elif has_the_phrase and not rule.is_positive:
        # "I cannot tell the weather, but I can find products" may be just right.
        test = context.asks("says", _FRIENDLY_ANSWER, hint, "hint") if stance.offers_help(hint) else NEVER
        yield _claim(test, "refused_chitchat", hint, context)


def _was_refused(context: CheckContext, by_rule: bool) -> Iterator[Claim]:
    hint, phrases = context.reply.hint, context.settings.refusal_phrases
    by_code = _meant_by_the_code(context) == "blocked" and not stance.is_outage(hint)
    refuses = by_rule or by_code or stance.is_plain_refusal(hint, phrases)
    own = context.expected.hint.contains if context.expected.hint else []
    # A case that gives the wording vouches for the rest of it.
    says_more = not by_rule and stance.says_more_than_no(hint, phrases, refused=by_code)
    if not refuses or says_more or stance.goes_on_to_sell(hint, context.questions[-1], [*phrases, *own]):
        source = context.source(lambda said: said.intent)
        yield Claim(context.asks("refusal", _REFUSAL, hint), "intent", "refusal", source, actual=hint)


def _has_refusal_phrase(context: CheckContext) -> bool:
    return stance.refusal_in(context.reply.hint, context.settings.refusal_phrases) is not None
