"""Text that was not meant to reach a shopper as it is."""

import re
from collections.abc import Sequence
from itertools import pairwise

from crew_tester.base.language.caching import lazy_pattern, remembered
from crew_tester.base.language.framing import unframed
from crew_tester.base.language.lists import word_lists
from crew_tester.base.language.visible import visible
from crew_tester.base.text import fold

_TRACES = lazy_pattern(
    # A template that was not filled in. `${NAME}` in capitals is our own mask for a secret.
    r"\$?\{\{? ?[a-z_][\w.]{0,40} ?\}\}?|%[sd](?![A-Za-z0-9])"
    # A program's value, or a model's own marks.
    r"|\[object Object\]|(?<![A-Za-z])(?:undefined|NaN)(?![A-Za-z])|</?think(?:ing)?>|<\|\w{1,30}\|>"
    # A call of a tool: in a model's tags, as JSON, as code, or as the steps of an agent's loop.
    r"|</?(?:\w{1,20}:)?(?:tool|function|invoke)[\w=-]{0,40}[ >]|<｜[^<>]{1,30}｜>|\[/?TOOL_\w{1,20}\]|```tool\w*|✿\w+✿"
    r"""|\{\s{0,9}["']\w{1,40}["'] ?: ?["'\[{\d]|\bfunctions\.[a-z]\w+|\bAction Input:"""
    r"""|(?<![\w.])[A-Za-z][\w.]{2,60}\((?:\w{1,40} ?= ?["'\[\d]|\{)|(?<!\w)[a-z]{2,20}_\w{2,40}\(["')]"""
    # Bytes read in the wrong encoding, or left escaped.
    r"|\ufffd|锟斤拷|[\u00e2-\u00e9][\u0080-\u00bf]{2}|\u00e2\u20ac.|\\u[0-9a-f]{4}"
)
_SHORTEST_REPEAT = 4
_DANGLING = lazy_pattern(f"(?:{'|'.join(word_lists('quotes')['dangling'])})$")
_MAY_END_BARE = lazy_pattern("|".join(word_lists("quotes")["may_end_bare"]))
_UNCLOSED = lazy_pattern(r"(?<![:;])[(“《「【\[][^)”》」】\]]*$")
_AFTER_A_FULL_STOP = lazy_pattern(r"(?:。|(?<=[a-z]{4}|\d\d\d\d)\. )([^。.!?]+)$")
_END_SHOWN = 60


@remembered
def damage_in(text: str) -> str | None:
    """The piece that gives it away."""
    return trace_in(text) or _restart(text.strip())


def trace_in(text: str) -> str | None:
    """A piece that only a program would write."""
    return found[0] if (found := _TRACES.search(text)) else None


def _restart(text: str) -> str | None:
    """A stream that sends all of the text each time, or sends it twice, reads 为您为您找到为您找到以下."""
    opening = text[:2]
    rests = text.split(opening)[1:] if opening else []
    if len(rests) < 2 or len(rests[-2]) < _SHORTEST_REPEAT:
        return None
    grows = all(later.startswith(earlier.rstrip()) for earlier, later in pairwise(rests))
    return opening + rests[-2] if grows else None


def unfinished_end(text: str, known: Sequence[str]) -> str | None:
    """The last words of a text that seems to stop halfway. `known` are texts whose words it may have been using."""
    line = visible(text).strip().rpartition("\n")[2][-300:]
    last = fold(line)
    is_cut = _DANGLING.search(last) or _UNCLOSED.search(last) or text.strip().rpartition("\n")[2].count("**") % 2
    if not is_cut and last[-1:].isalnum() and not _MAY_END_BARE.search(last):
        # Many hints have no full stop at all. One that has them would have ended in one.
        bare = _AFTER_A_FULL_STOP.search(last)
        is_cut = bool(bare and unframed(bare[1])) or _ends_inside_a_word(last, known)
    # Shops cut titles short themselves.
    if not (is_cut and last) or any(len(whole) > 1 and last.endswith(whole) for whole in map(fold, known)):
        return None
    return line if len(line) <= _END_SHOWN else f"…{line[-_END_SHOWN:]}"


def _ends_inside_a_word(text: str, known: Sequence[str]) -> bool:
    words = {word for whole in known for word in re.findall(r"[a-z]+|[\u3400-\u9fff]+", fold(whole))}
    rest = unframed(text)
    if not (rest and text.endswith(end := rest[-1])) or end in words:
        return False
    return any(word.startswith(end) and word not in (f"{end}s", f"{end}es") for word in words)
