"""The fields of one product in a search's reply, and the field in which a chat API states its intent."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from crew_tester.formats.passages import Passage, Table, plain
from crew_tester.knowledge.cells import field_of
from crew_tester.knowledge.field_tables import codes_in, lists_codes
from crew_tester.knowledge.fields import Field, FieldGroup, inside, outside_lists
from crew_tester.knowledge.search_fields import says_products
from crew_tester.knowledge.words import says, spaced

_PRICE = re.compile(r"price|售价|价格|单价", re.I)
_TITLE = re.compile(r"(?:name|title|subject|label)$", re.I)
_ID = re.compile(r"\b(?:id|sku|ref|no)$")
_ENVELOPE = re.compile(
    r"code|msg|message|success|err ?(?:no|code|msg)|data|result|list|records|rows|items|has (?:more|next)"
    r"|total(?: count| pages?| elements)?|pages?(?: size| num| no)?|current page|per page"
)
_INTENT_NAME = re.compile(r"(?:user |query )?intent(?:ion)?(?: code| type| name| id)?|disposition")
_INTENT_WORDS = re.compile(r"(?:用户|识别出?的)?意图|(?:the )?(?:user'?s? |shopper'?s? |detected )?intent\b", re.I)
_WORD = re.compile(r"[A-Za-z_]\w*", re.A)
_INLINE_CODES = re.compile(r"\b([A-Za-z_]\w{5,30})`? ?(?:[(（]([^()（）\n]{3,300})[)）]|[:：]([^\n|]{3,300}))", re.A)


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


def intent_field(groups: list[FieldGroup], blocks: list[Passage | Table]) -> Field | None:
    fields = [field for group in groups for field in group.fields]
    named = [field for field in fields if _INTENT_NAME.fullmatch(spaced(field.name.rpartition(".")[2]))]
    described = [field for field in fields if _INTENT_WORDS.match(plain(field.description))]
    found = [*named, *_intents_in_text(blocks), *described]
    return next((field for field in found if len(field.read().allowed or field.read().value_labels) > 1), None)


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
        is_direct = any(
            _TITLE.search(field.name) or _ID.search(spaced(field.name)) for field in own if "." not in field.name
        )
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


def _intents_in_text(blocks: list[Passage | Table]) -> Iterator[Field]:
    """Codes in a table of their own, or written after the name: "intent（SEARCH / CHAT）"."""
    for block in blocks:
        if isinstance(block, Table) and lists_codes(block):
            for name in _WORD.findall(f"{block.caption} {block.headings[-1]}"):
                if _INTENT_NAME.fullmatch(spaced(name)):
                    kind = "integer" if all(plain(row[0]).isdecimal() for row in block.rows) else "string"
                    source = Passage(block.headings, block.written(block.rows))
                    yield field_of(name, {"type": kind}, source, partial(codes_in, [block]))
            continue
        text = block.text if isinstance(block, Passage) else block.written(block.rows)
        for name, bracketed, after in _INLINE_CODES.findall(text) if "intent" in text.lower() else []:
            if _INTENT_NAME.fullmatch(spaced(name)):
                yield field_of(name, {"values": bracketed or after}, Passage(block.headings, text))
