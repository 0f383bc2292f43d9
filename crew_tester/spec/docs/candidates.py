"""Which of a doc's operations could be the one that a shopper searches products with."""

import re
from collections.abc import Callable
from typing import Literal

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.names import spaced
from crew_tester.spec.docs.fields import Field, Operation
from crew_tester.spec.docs.search_fields import KEYWORD_NAME, request_parameters
from crew_tester.spec.docs.words import pattern, says, says_only

_Subject = Literal["product", "other", "unknown"]

_VARIABLE = re.compile(r"[{:<$].*|\d+")
_QUALIFIER = lazy_pattern(
    r"[(（].*|[,，].*|(?<!search)(?<!list) (?:by|with|for|in|from|of|using|that|matching|and) .*", re.I
)
_TITLE_NAME = re.compile(r"(?:filters? |product |goods |item |spu )?(?:name|title)(?: like| cont\w*)?")
_KEYWORD_WORDS = lazy_pattern(r"关键[词字]|搜索词|keyword|search (?:term|text|string|query)", re.I)
_PRICE = lazy_pattern(r"price|价", re.I)


def likeliest_searches(operations: list[Operation]) -> list[Operation]:
    """The operations that no sign tells apart. Each sign in turn drops those without it, if any has it."""
    found = list(filter(could_search, operations))
    signs: list[Callable[[Operation], bool]] = [
        lambda operation: not _is_back_office(operation),
        _is_described,
        lambda operation: _takes_words(operation) or _is_named_search(operation),
        lambda operation: _subject(operation) != "unknown",
        lambda operation: not any(map(_VARIABLE.fullmatch, operation.path.split("/")[-2:])),
    ]
    for sign in signs:
        found = list(filter(sign, found)) or found
    # A list that takes words may be the shop's search as well as "/search" may, unless it can do no more.
    named = [operation for operation in found if says(_own_words(operation), "search")]
    richest = max((len(request_parameters(operation)) for operation in found), default=0)
    return named if any(len(request_parameters(operation)) == richest for operation in named) else found


def is_ruled_out(operation: Operation) -> bool:
    """Whether it is plainly something else: it writes, is about orders or reviews, or lists the best sellers."""
    words = _own_words(operation)
    writes = operation.method in ("PUT", "PATCH", "DELETE") or says(words, "write")
    return writes or _subject(operation) == "other" or (says(words, "special_list") and not _is_named_search(operation))


def could_search(operation: Operation) -> bool:
    if is_ruled_out(operation) or not request_parameters(operation):
        return False
    words, subject = _own_words(operation), _subject(operation)
    lists = says(words, "search", "list")
    if not lists and (operation.method == "POST" or _VARIABLE.fullmatch(operation.path.rstrip("/").rpartition("/")[2])):
        # Fields such as `name` and `price` may as well be those of a product that is being saved.
        names = [spaced(field.name) for field in request_parameters(operation)]
        return any(map(KEYWORD_NAME.fullmatch, names)) and "price" not in names and subject != "unknown"
    if subject == "unknown" or not (operation.path or lists):
        return _takes_price(operation) or (says(words, "search") and _takes_words(operation))
    return subject == "product" or (lists and _takes_words(operation)) or _takes_price(operation)


def _own_words(operation: Operation) -> str:
    last_steps = operation.path.split("/")[-3:]
    return " ".join([*last_steps, _QUALIFIER.sub("", _title(operation)), operation.operation_id])


def _title(operation: Operation) -> str:
    """Its heading, or its summary where the heading is only its address."""
    title = operation.title.replace(operation.path, "") if operation.path else operation.title
    title = re.sub(r"\b(?:GET|POST)\b|\.\w+$", "", title)
    return title if re.search(r"[^\W\d]", title) and len(operation.headings) > 1 else operation.summary or title


def _is_named_search(operation: Operation) -> bool:
    """An operation at /products/search is a search, whatever else its title says."""
    return (
        says_only(operation.path.rpartition("/")[2], "search", "product")
        and says(operation.path, "search")
        and not says(operation.path, "special_list")
    )


def _subject(operation: Operation) -> _Subject | None:
    """What it lists. None when it names nothing, as "/search" does."""
    by_path, by_title = _path_subject(operation.path), _last_subject(_QUALIFIER.sub("", _title(operation)))
    if by_path == "product" and by_title == "other" and _is_named_search(operation):
        return "product"
    for subject in ("other", "product"):
        if subject in (by_path, by_title):
            return subject
    return _last_subject(operation.summary) or by_path or _last_subject("".join(operation.headings[-2:-1]))


def _path_subject(path: str) -> _Subject | None:
    for step in reversed(path.split("/")):
        words = spaced(step).partition(" by ")[0]
        if words and not _VARIABLE.fullmatch(step) and not says_only(words, "search", "list", "filler"):
            return _last_subject(words) or "unknown"
    return None


def _last_subject(text: str) -> _Subject | None:
    """The last noun is the subject, in "product reviews" as in "分类下的商品"."""
    nouns = pattern("product", "other_subject").findall(spaced(_QUALIFIER.sub("", text)))
    return None if not nouns else "product" if says(nouns[-1], "product") else "other"


def _is_described(operation: Operation) -> bool:
    """Whether the doc gives it an entry, and does not merely show a call of it, as a section of examples does."""
    return not operation.is_only_shown or any(not group.is_example for group in operation.on("request"))


def _is_back_office(operation: Operation) -> bool:
    return says(operation.path, "back_office") or any(says(heading, "back_office") for heading in operation.headings)


def _takes_words(operation: Operation) -> bool:
    return any(map(_holds_words, request_parameters(operation)))


def _holds_words(field: Field) -> bool:
    name = spaced(field.name)
    return bool(KEYWORD_NAME.fullmatch(name) or _TITLE_NAME.fullmatch(name) or _KEYWORD_WORDS.search(field.description))


def _takes_price(operation: Operation) -> bool:
    return any(_PRICE.search(field.name) for field in request_parameters(operation))
