"""Other wordings of existing cases that keep their expectation."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any

from crew_tester.base.language.numbers import numbers_in, spellings
from crew_tester.base.models.case import Case, Expectation, Language, Turn
from crew_tester.base.text import language_of
from crew_tester.explore.phrasing.sentences import digest, holds_word, in_turn

_FILLERS: dict[Language, list[str]] = {
    "zh": ["你好，{}", "{}，谢谢", "那个，{}", "麻烦你了，{}", "嗯，{}，麻烦了"],
    "en": ["Hi, {}", "{}, please", "Um, {}", "{}, thanks", "Hello there, {}, thank you"],
}
_COMMA = re.compile(r"\s*(?:，|,(?!\d{3}))\s*")
# A correction, a contrast or a reference depends on what stands before it.
_ORDER_MATTERS = re.compile(
    r"不对|不是|不要|算了|还是|改|换|但|不过|或|除了|其实|[它这那。？！；]"
    r"|\b(?:no(?! (?:more|less))|not|but|actually|instead|rather|wait"
    r"|or(?! (?:more|less))|and(?! \W?\d)|it|that|which)\b|[.?!;] ",
    re.I,
)
_UNIT_AFTER = re.compile(r" ?(?:元|块|天|(?:yuan|dollars|euros|days?)\b)", re.I)
_JOINED_BEFORE = re.compile(
    r"(?:[A-Za-z0-9$¥￥€£#.]|[-~～到至\d]\s*|\b(?:to|and) |[零一二两三四五六七八九十百千万第])$"
)


def vary_cases(cases: Sequence[Case], *, count: int, seed: int) -> list[Case]:
    """Up to `count` variants, taken from each single-question search in turn."""
    random = Random(seed)
    sources = [case for case in cases if _is_plain_search(case)]
    random.shuffle(sources)
    taken = {case.question for case in cases}
    return list(islice(in_turn(_variants(case, random, taken) for case in sources), max(count, 0)))


def _is_plain_search(case: Case) -> bool:
    """A known issue is left alone, since another wording need not show it."""
    if len(case.turns) != 1 or case.known_issue or not any(map(str.isalpha, case.question)):
        return False
    expected = case.turns[0].expected
    return expected.intent == "search" or (expected.intent is None and bool(expected.params))


def _variants(case: Case, random: Random, taken: set[str]) -> Iterator[Case]:
    expected = case.turns[0].expected
    core = case.question.strip().rstrip("。.!！?？")
    kinds = [
        [("reordered", text) for text in _reordered(core, expected)],
        [("respelled", text) for text in _respelled(case.question, expected)],
        [("filler", filler.format(core)) for filler in _FILLERS[language_of(core)]],
    ]
    shuffled = [random.sample(kind, len(kind)) for kind in random.sample(kinds, len(kinds))]
    for kind, question in in_turn(shuffled):
        if question not in taken:
            taken.add(question)
            changes = {
                "id": f"{case.id}-{digest(question)[:6]}",
                "turns": [Turn(question=question, expected=expected.model_copy(deep=True))],
                "tags": list(dict.fromkeys([*case.tags, "variant", kind])),
            }
            yield case.model_copy(update=changes)


def _stated(expected: Expectation) -> tuple[list[float], list[str]]:
    values: list[Any] = [rule.means or rule.equals for rule in expected.params.values()]
    return [v for v in values if type(v) in (int, float)], [v for v in values if isinstance(v, str) and v]


def _reordered(question: str, expected: Expectation) -> list[str]:
    """Only when each clause after the first states an expected value, and so stands on its own."""
    clauses = _COMMA.split(question)
    numbers, words = _stated(expected)

    def states_value(clause: str) -> bool:
        found = (float(number.value) for number in numbers_in(clause))
        return any(value in numbers for value in found) or any(holds_word(clause, word) for word in words)

    if (
        _ORDER_MATTERS.search(question)
        or len(clauses) > len(expected.params)
        or not all(map(states_value, clauses[1:]))
    ):
        return []
    comma = "，" if language_of(question) == "zh" else ", "
    return [comma.join([clauses[at], *clauses[:at], *clauses[at + 1 :]]) for at in range(1, len(clauses))]


def _respelled(question: str, expected: Expectation) -> Iterator[str]:
    """Only an expected number with a unit of money or days: a model number or a size stays as it is."""
    numbers, words = _stated(expected)
    quoted = " ".join(
        [*words, expected.model_dump_json(include={"hint", "thinking", "criteria"}, exclude_defaults=True)]
    )
    for number in numbers_in(question):
        before, written, after = question[: number.start], question[number.start : number.end], question[number.end :]
        stands_alone = _UNIT_AFTER.match(after) and not _JOINED_BEFORE.search(before)
        if stands_alone and float(number.value) in numbers and written not in quoted:
            for spelling in spellings(float(number.value), language_of(question)).values():
                yield before + spelling + after
