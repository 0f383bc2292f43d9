"""The lines and headings that organise an operation's description: its address, and "请求参数" or "Response"."""

import re
from dataclasses import dataclass

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.spec.docs.words import says, says_only

_PARTS = ("request", "response", "parameters", "aside", "address", "example", "part")
_METHODS = r"GET|POST|PUT|PATCH|DELETE"
_PATH = r"(?:https?://[^/\s]*|[\[{<$]+\w+[\]}>]+)?(?P<path>/?[A-Za-z_{:][\w.{}:<>$-]*(?:/[\w.{}:<>$-]*)*)"
_ROUTE = lazy_pattern(
    rf"(?:[\[【(<]?(?P<method>{_METHODS})(?:[/|](?:{_METHODS}))?\b[\]】):： |-]*)?<?{_PATH}(?:\?(?P<query>[^\s>]*))?",
    re.A | re.I,
)
_CALL = lazy_pattern(
    r"(?:curl .*?(?:(?:-X|--request) ?(?P<method>\w+).*?)?|(?=\S+\?\w+=))(?P<url>https?://[^/\s]+/[^\s'\"]+)"
)
_IN_HEADING = lazy_pattern(rf"(?:\b(?:{_METHODS})\W{{1,3}}|(?<![\w/]))/[A-Za-z]", re.A)
_METHOD = lazy_pattern(rf"(?:http )?\W?({_METHODS})\b(?! [a-z])", re.A | re.I)
_BULLET = lazy_pattern(r"^(?:[^\w/\[{<]+|\d+(?:\.\d+)*[.)、）] ?|\d+(?:\.\d+)+ )+")


@dataclass(frozen=True)
class Route:
    method: str = ""
    path: str = ""
    query: str = ""
    # A call that is shown, which never opens another operation.
    is_example: bool = False


def is_part(text: str) -> bool:
    """Whether a heading or a label names a part of any operation, and so no operation."""
    return says_only(re.sub(r"(?<=\w) ?[(（].*[)）]", "", text), *_PARTS)


def split_label(line: str) -> tuple[str, str]:
    """The label and the value of "- 请求方式：GET". A line with no colon is all label."""
    label, _, value = re.sub(r"：|:(?!//|\d+/)(?<!/:)", "\0", _BULLET.sub("", line), count=1).partition("\0")
    return label.strip(), value.strip()


def read_route(line: str, *, announced: bool) -> Route:
    """The address or the method that a plain line opens with. `announced` says that the label above asks for one."""
    label, value = split_label(line)
    text = _BULLET.sub("", line)
    if value and is_part(label) and says(label, "address", "request"):
        text, announced = value, True
    if (call := _CALL.match(text)) and not announced and (shown := _ROUTE.match(call["url"])):
        method = _METHOD.match(call["method"] or "")
        return Route(method[1].upper() if method else "", shown["path"], shown["query"] or "", is_example=True)
    found = _ROUTE.match(text)
    if found and "/" in found[0] and not _METHOD.fullmatch(found["path"].strip("/").partition("/")[0]):
        is_alone = found.end() == len(text) and text.startswith(("/", "api/"))
        if found["method"] or is_alone or (announced and not found[0].lower().startswith(("application/", "http/"))):
            return Route((found["method"] or "").upper(), found["path"].rstrip(".>"), found["query"] or "")
    method = _METHOD.match(text)
    return Route(method[1].upper()) if method and (announced or text.isupper()) else Route()


def route_in_heading(heading: str) -> Route:
    """Of "商品搜索 GET /goods", or of "GET 商品搜索"."""
    found = _IN_HEADING.search(heading)
    if found:
        return read_route(heading[found.start() :], announced=True)
    method = re.search(rf"\b(?:{_METHODS})\b", heading, re.A)
    return Route(method[0] if method else "")
