"""What the case asks of the hint and the thinking."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Literal

from crew_tester.base.language.acts import is_shown
from crew_tester.base.language.stance import FOUND, NOTHING_FOUND
from crew_tester.base.language.visible import as_seen
from crew_tester.base.models.case import Rule
from crew_tester.base.text import fold
from crew_tester.claims.claim import Claim, note
from crew_tester.claims.context import CheckContext
from crew_tester.claims.tree import ALWAYS, UNKNOWN, All, AnyOf, Given, Otherwise, Path


def texts_obey_the_case(context: CheckContext) -> Iterator[Claim]:
    if context.untyped_text:
        yield note("hint", "untyped_text")
    if rule := context.expected.hint:
        yield _text_obeys(context, "hint", rule, context.reply.hint, unseen=not context.mapping.hint)
    if rule := context.expected.thinking:
        # Thinking under a new name looks like a trace, so none read proves nothing about its words.
        has_place = context.mapping.thinking or context.mapping.thinking_until
        unseen = context.untyped_text or not has_place or bool(rule.not_contains and not rule.is_positive)
        yield _text_obeys(context, "thinking", rule, context.reply.thinking, unseen)


def _text_obeys(context: CheckContext, part: Literal["hint", "thinking"], rule: Rule, text: str, unseen: bool) -> Claim:
    source = context.source(attrgetter(part))
    if unseen and not text:
        # Nothing was read, so "does not contain" would hold of anything.
        return Claim(UNKNOWN, part, "text_unmapped", source, field=part, expected=rule)
    test = context.obeys(Path(part), rule)
    if rule.contains and (context.forbids_search or context.allows_none):
        # A case that allows no products may mean the "found" of "No products found".
        test = Otherwise(test, ALWAYS)
    elif rule.contains:
        only_seems_so = [Given(None, "field_unreadable")] if _is_said_only_as_nothing(rule.contains, text) else []
        test = Otherwise(All([test, *only_seems_so]), context.asks("says", " ".join(rule.contains), text, part))
    if rule.means is not None and fold(rule.means) != fold(text):
        test = All([test, context.asks("says", rule.means, text, part)])
    return Claim(test, part, source=source, field=part, expected=rule, actual=text)


def _is_said_only_as_nothing(wanted: list[str], text: str) -> bool:
    """As "found" is in "No products found"."""
    seen = as_seen(text)
    of_finding = [words for words in map(fold, wanted) if FOUND.search(words) and not NOTHING_FOUND.search(words)]
    return any(words in seen and words not in NOTHING_FOUND.sub(" ", seen) for words in of_finding)


def hint_does_as_described(context: CheckContext) -> Iterator[Claim]:
    hint = context.reply.hint
    for described in context.expected.says:
        test = AnyOf([Given(is_shown(described, hint)), context.asks("says", described, hint, "hint")])
        source = context.source(lambda said: said.says, described)
        yield Claim(test, "hint", "hint_says", source, expected=Rule(means=described), actual=hint)
