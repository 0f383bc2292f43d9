"""The fields of one product in a search's reply."""

import re
from collections.abc import Iterator
from dataclasses import replace

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.names import spaced
from crew_tester.spec.docs.fields import Field, FieldGroup, inside, outside_lists
from crew_tester.spec.docs.search_fields import says_products
from crew_tester.spec.docs.words import says

_PRICE = lazy_pattern(r"price|售价|价格|单价", re.I)
_TITLE = re.compile(r"(?:name|title|subject|label)$", re.I)
_ID = re.compile(r"\b(?:id|sku|ref|no)$")
_ENVELOPE = lazy_pattern(
    r"code|msg|message|success|err ?(?:no|code|msg)|data|result|list|records|rows|items|has (?:more|next)"
    r"|total(?: count| pages?| elements)?|pages?(?: size| num| no)?|current page|per page"
)


def product_fields(reply: list[FieldGroup], loose: list[FieldGroup], parameters: list[Field]) -> list[Field]:
    """From the reply's tables, else from a table of the product that it shares with others, else from its example."""
    taken = {field.source for field in parameters}
    reply = [replace(group, fields=[field for field in group.fields if field.source not in taken]) for group in reply]
    listed = _best_record([group for group in reply if not group.is_example])
    shown = _best_record([group for group in reply if group.is_example])
    shared = _best_record([group for group in loose if any(map(says_products, group.contexts[:4]))])
    if shown and len({field.name for field in shown} & {field.name for field in shared}) < len(shown) / 4:
        shared = []
    return max(listed, shared, shown, key=lambda fields: (_has_price(fields), bool(fields)))


def _best_record(groups: list[FieldGroup]) -> list[Field]:
    records = [record for group in groups for record in _records(group)]
    return max(records, key=lambda record: record[0], default=((), []))[1]


def _records(group: FieldGroup) -> Iterator[tuple[tuple[int, ...], list[Field]]]:
    """Each object in the group that may be a product, after the signs that it is one, the strongest first."""
    lists = {field.name for field in group.fields if field.kind == "array"}
    for parent in dict.fromkeys(["", *(field.name.rpartition(".")[0] for field in group.fields)]):
        fields = inside(group.fields, parent)
        fields = fields if parent in lists else _without_envelope(fields)
        own = outside_lists(fields)
        is_named = says(parent.rpartition(".")[2], "product")
        if says(parent, "other_subject", "parameters") and not is_named:
            continue
        is_announced = is_named or (not parent and any(map(says_products, group.contexts[:3])))
        has_title = any(_TITLE.search(field.name) for field in own)
        has_id = any(_ID.search(spaced(field.name)) for field in own)
        # An object that only wraps a product has neither of its own.
        direct = [field.name for field in own if "." not in field.name]
        is_direct = any(_TITLE.search(name) or _ID.search(spaced(name)) for name in direct)
        is_item = has_title and (parent in lists or (is_direct and not parent))
        outer_lists = sum(parent.startswith(f"{name}.") for name in lists)
        if has_title or has_id or (is_announced and _has_price(own)):
            signs = (
                _has_price(fields),
                is_item,
                -outer_lists,
                _has_price(own),
                has_title and has_id,
                is_direct,
                is_item and not parent,
                is_announced,
            )
            yield (*signs, len(own)), fields


def _without_envelope(fields: list[Field]) -> list[Field]:
    """A flat table lists `code`, `msg` and `list` beside the product's own fields."""
    wrapping = [field for field in fields if _ENVELOPE.fullmatch(spaced(field.name))]
    return [field for field in fields if field not in wrapping] if len(wrapping) > 1 else fields


def _has_price(fields: list[Field]) -> bool:
    return any(_PRICE.search(field.name) or _PRICE.search(field.description[:8]) for field in fields)
