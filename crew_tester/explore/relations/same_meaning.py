"""Two wordings of one wish are searched with the same filters, and give the same."""

from dataclasses import replace
from decimal import Decimal

from crew_tester.base.values import as_number, as_text
from crew_tester.claims.matching import has_words
from crew_tester.explore.relations.other_meaning import Hearing
from crew_tester.explore.relations.pool import Pool
from crew_tester.explore.relations.probe import Broken, Outcome
from crew_tester.explore.relations.results import results_agree, same_as
from crew_tester.explore.relations.searched import Searched

# A terabyte may be 1,024 gigabytes, and an API may round what it converts.
_SLACK = Decimal("0.05")


def means_the_same(pool: Pool, hearing: Hearing, first: Searched, last: Searched, of_numerals: bool) -> Outcome:
    """`of_numerals` says that they differ in how a number is written."""
    if not first.is_sound or last.fault or last.failure or last.context.unread:
        return None
    differing = first.differences(last)
    # Keywords may be the shopper's words as they came.
    word = first.context.product_word
    echoes = isinstance(word, str) and has_words(as_text(last.context.product_word), word)
    differing -= {first.context.product_param} if echoes else set()
    if not differing and (last.is_a_search or not first.reply.products):
        hearing.reads_numerals |= of_numerals
        return results_agree(pool.paging(), first, last, are_one_search=True) or ("held" if first.settings else None)
    is_only_lost = all(name not in last.settings for name in differing - {first.context.product_param})
    if of_numerals and is_only_lost:
        # It did not understand the numeral. That is worth a look if it understands others.
        return filters_differ(first, last, differing, is_sure=False) if hearing.reads_numerals else None
    return filters_differ(first, last, differing)


def filters_differ(first: Searched, last: Searched, names: set[str], is_sure: bool = True) -> Broken | None:
    """Unless the shopper gets the same: what differs may be no filter, such as the words that went unused."""
    is_alike = (first.products.keys(), first.reply.total) == (last.products.keys(), last.reply.total)
    return None if is_alike else replace(_other_filters(first, last, names), is_sure=is_sure)


def _other_filters(first: Searched, last: Searched, names: set[str]) -> Broken:
    expected, actual = ({name: it.settings.get(name) for name in sorted(names)} for it in (first, last))
    return Broken("filter_differs", (), "", expected, actual, guard=same_as(first))


def is_converted(first: Searched, last: Searched) -> Outcome:
    """A unit that the API makes nothing of tests nothing."""
    if not (first.is_a_search and last.is_a_search) or first.settings.keys() != last.settings.keys():
        return None
    numbers = {name: (as_number(value), as_number(last.settings[name])) for name, value in first.settings.items()}
    differ = {name: abs(one - other) > _SLACK * one for name, (one, other) in numbers.items() if one and other}
    if wrong := {name for name, differs in differ.items() if differs}:
        # Either may be the wrong one, and right ones may differ by rounding, so no case can guard it.
        return replace(_other_filters(first, last, wrong), guard=None)
    return "held" if differ else None
