"""What the cells of a column read like."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from crew_tester.base.formats.html import to_markdown
from crew_tester.base.formats.passages import plain
from crew_tester.base.language.lists import any_of, word_lists
from crew_tester.base.text import fold, has_chinese

WORDS: dict[str, list[str]] = word_lists("sheets")["cells"]
_SHOPPER, _TESTER = (re.compile(any_of(WORDS[name])) for name in ("shopper", "tester"))
_CODE = re.compile(r"[^\s]{0,30}\d[\w.-]{0,4}|[a-z]+(?:[_-][a-z\d]+)+", re.ASCII | re.IGNORECASE)
_CHINESE_CODE = re.compile(r"\w{1,8}[-_]?\d{1,6}")
_LONGEST_TAG = 60
_HTML = re.compile(r"\s*<(?:p|div|[ou]l)\b.*</(?:p|div|[ou]l)>\s*", re.DOTALL | re.IGNORECASE)
_LONGEST_HTML = 20_000
# Marks inside a quotation are the very words to look for.
_STRUCK = re.compile(r'("[^"\n]*"|“[^“”\n]*”)|~~[^~\n]+~~|<(s|del|strike)>[^<]*</\2>')


def without_markup(text: str) -> str:
    """Test managers export their rich text as HTML or Markdown."""
    if len(text) < _LONGEST_HTML and text.count("<") < 200 and _HTML.fullmatch(text):
        lines = (plain(line.removeprefix("- ")) for line in to_markdown(text).split("\n"))
        return "\n".join(filter(None, lines))
    return _STRUCK.sub(lambda found: found[1] or "", text)


def reads_like_shopper(text: str) -> bool:
    return _SHOPPER.search(fold(text[:300])) is not None and not reads_like_tester(text)


def reads_like_tester(text: str) -> bool:
    return _TESTER.search(fold(text[:300])) is not None


def is_short(text: str) -> bool:
    """At most three words, or six Chinese characters."""
    return sum(map(has_chinese, text)) + 2 * len(re.findall(r"[A-Za-z\d][\w.'-]*", text, re.ASCII)) <= 6


def is_code(text: str) -> bool:
    return (text.isascii() and bool(_CODE.fullmatch(text))) or bool(_CHINESE_CODE.fullmatch(text))


@dataclass(frozen=True)
class Sample:
    """Filled cells of one column, and the share of the rows that have one."""

    texts: list[str]
    filled: float

    def share(self, holds: Callable[[str], object]) -> float:
        return sum(bool(holds(text)) for text in self.texts) / max(len(self.texts), 1)

    @property
    def variety(self) -> float:
        return len(set(self.texts)) / max(len(self.texts), 1)

    @cached_property
    def likeness(self) -> float:
        """From -1, all a tester's words, to 1, all a shopper's."""
        return self.share(reads_like_shopper) - self.share(reads_like_tester)

    @property
    def are_verdicts(self) -> bool:
        return self.share(lambda text: fold(text) in WORDS["verdicts"]) > 0.7

    @property
    def are_flags(self) -> bool:
        return self.share(lambda text: fold(text) in WORDS["yes"] + WORDS["no"]) > 0.9

    @property
    def are_codes(self) -> bool:
        return self.share(is_code) > 0.7

    @property
    def are_labels(self) -> bool:
        """Short, and used again and again. A few rows cannot show that."""
        repeats = self.variety <= 0.7 or len(self.texts) < 12
        return repeats and self.share(lambda text: len(text) <= _LONGEST_TAG) > 0.9

    @property
    def are_values(self) -> bool:
        return self.share(lambda text: all(map(is_short, re.split("[,，、;；\n]", text)))) > 0.8

    @property
    def are_prose(self) -> bool:
        has_words = self.share(lambda text: re.search(r"[^\W\d_]", text)) > 0.5
        return has_words and not (self.are_codes or self.are_verdicts or self.are_flags)
