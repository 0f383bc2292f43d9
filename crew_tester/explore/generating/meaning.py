"""What a question asks for, as far as code can tell, so that a rewrite can be held to its draft."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from crew_tester.base.language.bounds import AFTER, BEFORE, RANGE_JOINT, ROUGHLY
from crew_tester.base.language.lists import any_of
from crew_tester.base.language.negation import NEGATION
from crew_tester.base.language.numbers import numbers_in
from crew_tester.base.language.units import Unit, spellings_of, unit_named
from crew_tester.base.text import fold, language_of
from crew_tester.explore.phrasing.quantities import Quantity
from crew_tester.explore.phrasing.sentences import holds_word

_UNIT_AFTER = re.compile(rf" ?({any_of(spellings_of())})")
_UNIT_BEFORE = re.compile(r"([¥$€£]|百分之) ?$")
_BREAK = re.compile(r"[,;。!?、]|\.(?!\d)|\b(?:and|with|but)\b")
_RANGE = re.compile(rf" ?(?:{RANGE_JOINT}|and) ?[¥$€£]?")
_BEFORE = re.compile(any_of(BEFORE))
_AFTER = re.compile(rf" ?({any_of(AFTER)})(?![订批])")
_BOUND_WORD = re.compile(any_of([*BEFORE, *AFTER]))
# Words that negate or blur a wish, or add a common one.
_DOUBT = re.compile(
    r"运费|邮费|包邮|[红蓝绿黑白灰黄粉]色|\b(?:postage|fees?|free|red|blue|green|black|white|grey|gray|pink)\b"
    rf"|(?<!有)没|(?!没){NEGATION}|{ROUGHLY}|除了|或|\b(?:except|avoid|unless|or|anything but)\b"
)


@dataclass(frozen=True)
class _Said:
    value: Decimal
    unit: Unit | None
    # Empty when the text gives none, or both.
    direction: str
    # The label of the quantity that is named beside it.
    subject: str


def says_the_same(draft: str, rewrite: str, words: list[str], quantities: list[Quantity]) -> bool:
    """Whether the rewrite has the draft's amounts and the same ones of `words`, and negates or blurs nothing more."""
    present = [word for word in words if holds_word(draft, word)]
    if language_of(draft) != language_of(rewrite) or present != [word for word in words if holds_word(rewrite, word)]:
        return False
    before, after = (_without(fold(text), present) for text in (draft, rewrite))
    doubts = [Counter(_DOUBT.findall(_BOUND_WORD.sub(" ", text))) for text in (before, after)]
    if doubts[0] != doubts[1] or _bounds_without_amount(before) != _bounds_without_amount(after):
        return False
    old, new = (sorted(_amounts(text, quantities), key=_order) for text in (before, after))
    return len(old) == len(new) and all(_keeps(a, b, quantities) for a, b in zip(old, new, strict=True))


def _order(amount: _Said) -> tuple[Decimal, str, str, str]:
    return amount.value, str(amount.unit), amount.direction, amount.subject


def _without(text: str, words: list[str]) -> str:
    """A product's name may hold a numeral or a negation: 三脚架, 不锈钢."""
    for word in sorted(words, key=len, reverse=True):
        text = re.sub(rf"(?<![a-z]){re.escape(fold(word))}", "□", text)
    return text


def _bounds_without_amount(text: str) -> list[str]:
    """Bounds on a day, whose word is checked apart."""
    return sorted(re.findall(r"不[早晚]于|no (?:earlier|later) than", text))


def _keeps(old: _Said, new: _Said, quantities: list[Quantity]) -> bool:
    # "3天内" needs no label when nothing else is counted in days.
    owners = {found.label for found in quantities if found.unit == old.unit}
    named = old.subject == new.subject or (len(owners) == 1 and {old.subject, new.subject} == {"", *owners})
    return named and (old.value, old.unit, old.direction) == (new.value, new.unit, new.direction)


def _amounts(text: str, quantities: list[Quantity]) -> list[_Said]:
    # In "一个", "一下" and "a good one", one is no amount.
    numbers = [
        number
        for number in numbers_in(text)
        if text[number.start : number.end] not in ("一", "one") or _unit_at(text, number.start, number.end)[0]
    ]
    amounts: list[_Said] = []
    start = 0
    for number in numbers:
        unit, end = _unit_at(text, number.start, number.end)
        gap, after = text[start : number.start], text[end:]
        before = _BREAK.split(gap)[-1]
        closing = _AFTER.match(after)
        sides = {BEFORE[word].side for word in _BEFORE.findall(before)} | (
            {AFTER[closing[1]].side} if closing else set()
        )
        if amounts and _RANGE.fullmatch(gap) and not amounts[-1].direction:
            low = amounts.pop()
            unit = unit or low.unit
            amounts += [_Said(low.value, unit, "min", low.subject), _Said(number.value, unit, "max", low.subject)]
        else:
            subject = _subject(before, quantities) or _subject(
                re.split(r"[\d□]", _BREAK.split(after)[0])[0], quantities
            )
            amounts.append(_Said(number.value, unit, sides.pop() if len(sides) == 1 else "", subject))
        start = end + (closing.end() if closing else 0)
    return amounts


def _unit_at(text: str, start: int, end: int) -> tuple[Unit | None, int]:
    """The number's unit, and where the two end."""
    after = _UNIT_AFTER.match(text, end)
    found = after or _UNIT_BEFORE.search(text[:start])
    return unit_named(found[1]) if found else None, after.end() if after else end


def _subject(text: str, quantities: list[Quantity]) -> str:
    """The label that has the most of its words in the text, the latest on a tie."""
    best = (0, 0, "")
    for label in sorted({found.label for found in quantities}):
        pairs = [label[at : at + 2] for at in range(len(label) - 1)]
        places = [text.rfind(cue) for cue in (pairs if language_of(label) == "zh" else [w[:5] for w in label.split()])]
        if hits := [place for place in places if place >= 0]:
            best = max(best, (len(hits), max(hits), label))
    return best[2]
