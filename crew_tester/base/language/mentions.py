"""Whether a value names a thing. Chinese has no spaces, so 海南 stands in 上海南汇 and is not named by it."""

import re
from itertools import accumulate

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.negation import undenied
from crew_tester.base.text import has_chinese

# They leave a name what it is: 广东省, 深蓝色, 中国制造.
_ENDINGS = "(?:省|市|区|县|自治区|特别行政区|色|仓|牌|产|制造)"
# Only this much on each side is cut into words, so that a long value costs no quadratic time.
_CONTEXT = 30
_BEFORE = lazy_pattern(rf"(?:^|[^\u3400-\u9fff]|{_ENDINGS}|[深浅淡纯])$")
_AFTER = lazy_pattern(rf"$|[^\u3400-\u9fff]|{_ENDINGS}")


def names(text: str, words: str) -> bool | None:
    """Both are folded. None when the words are a part of a longer one, as 印度 is of 印度尼西亚."""
    words = re.sub(r"(?<=..)[省市]$", "", words)
    verdicts = {_stands_alone(text, start, end) for start, end in undenied(words, text)}
    return True if True in verdicts else None if None in verdicts else False


def _stands_alone(text: str, start: int, end: int) -> bool | None:
    opens = not has_chinese(text[start]) or _BEFORE.search(text[max(0, start - 5) : start]) is not None
    closes = not has_chinese(text[end - 1]) or _AFTER.match(text, end) is not None
    if opens and closes:
        return True
    first = max(0, start - _CONTEXT)
    cuts = {first + cut for cut in word_cuts(text[first : end + _CONTEXT])}
    if (opens or start in cuts) and (closes or end in cuts):
        return True
    return False if any(start < cut < end for cut in cuts) else None


def word_cuts(text: str) -> set[int]:
    """Where the words of Chinese text begin and end."""
    import rjieba  # Its dictionary takes a fifth of a second and 50 MB.

    return set(accumulate(map(len, rjieba.cut(text)), initial=0))
