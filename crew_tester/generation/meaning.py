"""What a question asks for, as far as code can tell, so that a rewrite can be held to its draft."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from crew_tester.generation.numerals import numbers_in
from crew_tester.generation.quantities import Quantity
from crew_tester.generation.sentences import holds_word
from crew_tester.generation.vocabulary import UNITS, Unit, language_of, unit_named
from crew_tester.text import fold

_UNIT = "|".join(sorted((re.escape(word) for unit in UNITS for word in unit.spellings), key=len, reverse=True))
_UNIT_AFTER = re.compile(rf" ?({_UNIT})(?![a-z])")
_UNIT_BEFORE = re.compile(r"([¥$€£]|百分之) ?$")
_BREAK = re.compile(r"[,;。!?、]|\.(?!\d)|\b(?:and|with|but)\b")
_RANGE = re.compile(r" ?(?:-|~|到|至|to|and) ?[¥$€£]?")

# Longer phrases first, so that "no more than" is not read as "more than".
_BEFORE = [
    ("max", r"[不别]要?能?(?:超过|高于|大于|多于|晚于|超)|(?:no|not|nothing) (?:more than|over|above|later than)"),
    ("min", r"[不别]要?能?(?:低于|少于|小于|早于)|(?:no|not|nothing) (?:less than|under|below|earlier than)"),
    ("max", r"最[多高长晚]|低于|少于|小于|不到|\b(?:at most|up to|within|under|below|less than|max(?:imum)?)\b"),
    ("min", r"至少|起码|最[低少]|超过|高于|大于|\b(?:at least|over|above|more than|min(?:imum)?)\b"),
]
_AFTER = [
    ("max", r"及?(?:以内|以下|之内|内|封顶)| ?(?:or (?:less|under|below|earlier)|max|tops|at most)\b"),
    (
        "min",
        r"及?(?:以上|往上|起(?![订批]))|\+| ?(?:or (?:more|over|above|higher|better|later)|and up|minimum|at least)\b",
    ),
]
_BOUND_WORD = re.compile("|".join(pattern for _, pattern in _BEFORE + _AFTER))
# Words that negate or blur a wish, or add a common one.
_DOUBT = re.compile(
    r"运费|邮费|包邮|[红蓝绿黑白灰黄粉]色|\b(?:postage|fees?|free|red|blue|green|black|white|grey|gray|pink)\b"
    r"|(?<!有)没|[不别非无]|除了|左右|上下|大概|大约|或|n't\b"
    r"|\b(?:no|not|non|never|without|except|avoid|unless|around|about|roughly|approximately|or|anything but)\b"
)


@dataclass(frozen=True)
class Amount:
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


def _order(amount: Amount) -> tuple[Decimal, str, str, str]:
    return amount.value, str(amount.unit), amount.direction, amount.subject


def _without(text: str, words: list[str]) -> str:
    """A product's name may hold a numeral or a negation: 三脚架, 不锈钢."""
    for word in sorted(words, key=len, reverse=True):
        text = re.sub(rf"(?<![a-z]){re.escape(fold(word))}", "□", text)
    return text


def _bounds_without_amount(text: str) -> list[str]:
    """Bounds on a day, whose word is checked apart."""
    return sorted(re.findall(r"不[早晚]于|no (?:earlier|later) than", text))


def _keeps(old: Amount, new: Amount, quantities: list[Quantity]) -> bool:
    # "3天内" needs no label when nothing else is counted in days.
    owners = {found.label for found in quantities if found.unit == old.unit}
    named = old.subject == new.subject or (len(owners) == 1 and {old.subject, new.subject} == {"", *owners})
    return named and (old.value, old.unit, old.direction) == (new.value, new.unit, new.direction)


def _amounts(text: str, quantities: list[Quantity]) -> list[Amount]:
    # In "一个", "一下" and "a good one", one is no amount.
    numbers = [
        number
        for number in numbers_in(text)
        if text[number.start : number.end] not in ("一", "one") or _unit_at(text, number.start, number.end)[0]
    ]
    amounts: list[Amount] = []
    start = 0
    for number in numbers:
        unit, end = _unit_at(text, number.start, number.end)
        gap, after = text[start : number.start], text[end:]
        before = _BREAK.split(gap)[-1]
        closing = next(((side, found) for side, pattern in _AFTER if (found := re.match(pattern, after))), None)
        opening = next((side for side, pattern in _BEFORE if re.search(pattern, before)), None)
        sides = {*filter(None, [opening]), *([closing[0]] if closing else [])}
        if amounts and _RANGE.fullmatch(gap) and not amounts[-1].direction:
            low = amounts.pop()
            unit = unit or low.unit
            amounts += [Amount(low.value, unit, "min", low.subject), Amount(number.value, unit, "max", low.subject)]
        else:
            subject = _subject(before, quantities) or _subject(
                re.split(r"[\d□]", _BREAK.split(after)[0])[0], quantities
            )
            amounts.append(Amount(number.value, unit, sides.pop() if len(sides) == 1 else "", subject))
        start = end + (closing[1].end() if closing else 0)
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
