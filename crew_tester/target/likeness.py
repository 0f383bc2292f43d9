"""What a name is about, and what a value looks like: a product, search parameters, or words for the shopper.

The reader asks this of what its mapping missed, and `init` of the sample that it has to map.
"""

import re
from functools import lru_cache
from typing import Any, Literal, get_args

from crew_tester.base.language.lists import word_lists
from crew_tester.base.language.names import plain_name
from crew_tester.base.settings.connection import ReplySettings
from crew_tester.base.text import has_chinese, name_parts
from crew_tester.base.values import first_text, is_blank
from crew_tester.base.wrappers import unwrapped
from crew_tester.target.events import json_after_words

Topic = Literal[
    "trace", "tool", "extra", "asked", "plumbing", "kind", "text", "name", "id", "price", "count",
    "products", "params", "filter", "bookkeeping",
]  # fmt: skip

# An address, a browser's name, or a date as HTTP writes it.
_OF_THE_WIRE = re.compile(r"\w+://\S+|Mozilla/.*|\w{3}, \d\d \w{3} \d{4} .*", re.ASCII)
# An identifier, a constant, a path, a date or a number.
_CODE = re.compile(r"[A-Z\d_]+|\S*(?:[_/\d]|[a-z][A-Z]|\w[-.:]\w)\S*", re.ASCII)
# These two are slow to compile, so that waits for their first use.
_STATUS_LINE = (
    r"(?i)\W*(ok|success(ful)?|done|end|stop|finish(ed)?|completed?|start(ed)?|busy|idle|running|working|pending)\W*"
    r"|\W*(ping|pong|keep.?alive|heartbeat|connected|null|none|true|false|.{0,4}(成功|完成))\W*"
    r"|正在[^，。,]{0,20}\W*|[^，。,]{1,10}中[.…]*|[a-z]+ing\b[^.,!?]{0,50}(\.\.\.|…)"
)
_TOOL_NOTICE = (
    r"(?i)\W*(?:(?:calling|invoking)(?: \w+){0,2} (?:tool|function)"
    r"|(?:正在|开始)?调用\w{0,8}(?:工具|函数|插件)|正在调用"
    r"|(?:calling|invoking|using|running|executing)(?: the)?(?: tool| function)?(?=:|\W{1,3}[a-z]+_)"
    r"|tool (?:call|use)(?=:))"
)
_LEAD_UP = re.compile(r"\W*(?:[A-Za-z]+ [A-Za-z]+|\w{2,4})")
_OF_A_QUERY = "filters?|where|sql|query|q|fq|dsl|expr|expression|statement|conditions?"
_COMPARISON = re.compile(r"\w\W? ?(?:[<>!]?=|[<>])|[A-Za-z]:[^\s/]|\b(?:eq|ne|[lg]t|[lg]t?e)[ (]|^SELECT\b| IN [\[(]")
_LONGEST_CODE = 200
_WORDS_IN_SENTENCE = 4
_CHARACTERS_IN_SENTENCE = 8


@lru_cache(maxsize=4096)
def named(name: str, words: str) -> bool:
    """Whether a part of a name is among `words`, a pattern. Chinese has no parts, and may match anywhere."""
    return any((re.search if has_chinese(part) else re.fullmatch)(words, part) for part in name_parts(name))


@lru_cache(maxsize=4096)
def topics(name: str) -> frozenset[Topic]:
    parts = name_parts(name)
    patterns = ((topic, "|".join(word_lists("events")[topic])) for topic in get_args(Topic))
    return frozenset(topic for topic, words in patterns if any(re.fullmatch(words, part) for part in parts))


@lru_cache(maxsize=4096)
def holds_text(key: str) -> bool:
    """True for `answerText`, and not for `contentType`."""
    return "text" in topics("".join(name_parts(key)[-1:]))


def is_words(value: Any) -> bool:
    """Whether it is written for a person, and is no code."""
    if not isinstance(value, str) or not any(map(str.isalpha, value)) or _OF_THE_WIRE.fullmatch(value.strip()):
        return False
    return has_chinese(value) or not _CODE.fullmatch(value.strip()[:_LONGEST_CODE])


def is_prose(value: Any) -> bool:
    """Words, and not one English word alone, which may be a label."""
    return is_words(value) and (" " in value.strip() or not value.isascii())


def is_status_line(text: str) -> bool:
    return bool(tool_notice(text) or (len(text) < _LONGEST_CODE and re.fullmatch(_STATUS_LINE, text.strip())))


def tool_notice(text: str) -> str | None:
    """The first words of a line that says that a tool is being called, or that leads up to its arguments."""
    found = re.match(_TOOL_NOTICE, text[:_LONGEST_CODE]) or (_LEAD_UP.match(text) if _ends_in_json(text) else None)
    return found[0] if found else None


def _ends_in_json(text: str) -> bool:
    return "{" in text and not re.search(r"[.!?。！？]\s", text.partition("{")[0]) and bool(json_after_words(text))


def names_a_tool(key: str, value: Any) -> bool:
    """Text beside such a field is about the tool, and is not for the shopper."""
    return isinstance(value, str) and bool(value) and plain_name(key).removesuffix("name") in ("tool", "function")


def is_expression(key: str, value: Any) -> bool:
    """Whether it looks like a filter in some engine's language, be it one that we can read or not."""
    return isinstance(value, str) and named(key, _OF_A_QUERY) and _COMPARISON.search(value) is not None


def is_sentence(text: str) -> bool:
    """Longer than a label or a value would be."""
    if text.rstrip().endswith(tuple(".!?。！？")):
        return True
    return len(text) >= _CHARACTERS_IN_SENTENCE if has_chinese(text) else len(text.split()) >= _WORDS_IN_SENTENCE


def is_row_of_outputs(items: list[Any]) -> bool:
    """A list whose places each mean something else, as a function's outputs do. Other lists hold things of a kind."""
    keys = [key for item in items if isinstance(item, dict) for key in item]
    return len(items) > 1 and (not all(isinstance(item, dict) for item in items) or len(set(keys)) == len(keys))


def _values_about(fields: dict[str, Any], topic: Topic) -> list[Any]:
    return [value for key, value in fields.items() if topic in topics(key) and not is_blank(value)]


def product_name(fields: dict[str, Any], mapping: ReplySettings) -> str:
    names = [first_text(fields, mapping.product_name), *_values_about(fields, "name")]
    return next((name for name in names if name and isinstance(name, str)), "")


def is_keyed_by_id(fields: dict[str, Any], mapping: ReplySettings) -> bool:
    """Whether it could be a list of products, sent as an object."""
    return all(isinstance(item, dict) and product_name(unwrapped(item), mapping) for item in fields.values())


def is_priced_product(fields: dict[str, Any], mapping: ReplySettings) -> bool:
    """A name with a price is a product wherever it stands. `maxPrice` is a bound, and no price."""
    prices = [key for key, value in fields.items() if "price" in topics(key) and not is_blank(value)]
    if all({"min", "max"}.intersection(name_parts(key)) for key in prices):
        return False
    return bool(product_name(fields, mapping))


def could_be_product(fields: dict[str, Any], mapping: ReplySettings) -> bool:
    """A name with an id or, whatever the keys are called, words with an amount. Much else looks like this too."""
    if name := product_name(fields, mapping):
        has_id = first_text(fields, mapping.product_id) or _values_about(fields, "id")
        # A lone word in small letters names a model, a step or a tool.
        return bool(has_id) and is_words(name) and not re.fullmatch("[a-z]+", name)
    unnamed = [value for key, value in fields.items() if topics(key) <= {"price", "products"}]
    return any(map(is_prose, unnamed)) and any(type(value) in (int, float) for value in unnamed)
