"""Text as the shopper sees it, once its Markdown and HTML are rendered."""

import html
import re

from crew_tester.base.language.caching import remembered
from crew_tester.base.text import fold

_MAY_BE_MARKED = re.compile(r"[<*_`~\[\\&]")
# Zero-width characters, the soft hyphen, direction marks and variation selectors.
_INVISIBLE = re.compile("[\u00ad\u034f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
# Every repeat stops at the next opening mark or is bounded, so no text takes more than linear time.
_STEPS = (
    (re.compile(r"<!--(?:(?!<!--).){0,2000}?-->", re.S), ""),
    (re.compile(r"</?(?:br|p|div|li|tr|td)\b[^<>]*+>", re.I), " "),
    (re.compile(r"</?[A-Za-z][A-Za-z0-9-]*+(?:\s[^<>]*+)?/?>"), ""),
    (re.compile(r"!?\[([^\[\]]*+)\]\([^()]*+\)"), r"\1"),
    (re.compile(r"\\(?=[^\w\s])|(?<!\d)\*|\*(?!\d)|`|~~|__|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])"), ""),
)


def visible(text: str) -> str:
    if _MAY_BE_MARKED.search(text):
        for markup, replacement in _STEPS:
            text = markup.sub(replacement, text)
        text = html.unescape(text)
    return text if text.isascii() else _INVISIBLE.sub("", text)


@remembered
def as_seen(text: str) -> str:
    """Folded too."""
    return fold(visible(text))
