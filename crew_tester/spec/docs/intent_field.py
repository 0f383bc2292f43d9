"""The field in which a chat API states what it took the question for."""

import re
from collections.abc import Iterable, Iterator

from crew_tester.base.formats.passages import Passage, Table, plain
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.intents import intent_named, intents_in
from crew_tester.base.language.lists import word_lists
from crew_tester.base.language.names import spaced
from crew_tester.base.text import fold
from crew_tester.spec.docs.cells import field_of
from crew_tester.spec.docs.codes import Codes
from crew_tester.spec.docs.field_tables import code_labels, lists_codes
from crew_tester.spec.docs.fields import Field, FieldGroup
from crew_tester.spec.docs.words import WORD

_INTENT_NAME = re.compile(r"(?:user |query )?intent(?:ion)?(?: code| type| name| id)?|disposition")
_INTENT_WORDS = lazy_pattern(r"(?:用户|识别出?的)?意图|(?:the )?(?:user'?s? |shopper'?s? |detected )?intent\b", re.I)
_INLINE_CODES = lazy_pattern(r"\b([A-Za-z_]\w{2,30})`? ?(?:[(（]([^()（）\n]{3,300})[)）]|[:：]([^\n|]{3,300}))", re.A)
_BULLET = lazy_pattern(r"^ *[-*+] +[`*]*([A-Za-z_]{3,30}|\d{1,4})[`*]* ?[:：=–—-]? ?(.+)", re.M)
_OF_SUPPORT = lazy_pattern(word_lists("clauses")["replies"]["of_support"])
_CODE = re.compile(r"[\w-]{1,30}", re.A)


def intent_field(groups: list[FieldGroup], blocks: list[Passage | Table]) -> Field | None:
    """By its name, else by its description, else by what its codes stand for."""
    fields = [field for group in groups for field in group.fields]
    named = [field for field in fields if _is_named_so(field.name)]
    described = [field for field in fields if _INTENT_WORDS.match(plain(field.description))]
    coded = [field for field in fields if _are_intents(intents_in(field.description))]
    # A table of events may speak of a chat too.
    in_text = sorted(_intents_in_text(blocks), key=lambda field: (not _is_named_so(field.name), -_intents_of(field)))
    found = [*named, *in_text, *described, *coded]
    return next((field for field in found if len(field.read().allowed or field.read().value_labels) > 1), None)


def _is_named_so(name: str) -> bool:
    return _INTENT_NAME.fullmatch(spaced(name.rpartition(".")[2])) is not None


def _intents_of(field: Field) -> int:
    labels = field.read().value_labels
    return len({intent for code, words in labels.items() for intent in intents_in(f"{code} {words}")})


def _are_intents(intents: Iterable[str | None]) -> bool:
    """Only an intent tells small talk, a refusal and a question back from one another, or the first from a search."""
    found = set(intents) - {None}
    return len(found if "chitchat" in found else found - {"search"}) > 1


def _are_intent_codes(labels: dict[str, str]) -> bool:
    """A code for orders and returns is as telling as one for a refusal."""
    intents = (intent_named(spaced(code)) or intent_named(words) for code, words in labels.items())
    of_support = any(_OF_SUPPORT.search(fold(words)) for words in labels.values())
    return _are_intents([*intents, "support" if of_support else None])


def _intents_in_text(blocks: list[Passage | Table]) -> Iterator[Field]:
    """Codes in a table of their own, or written after the name: "intent（SEARCH / CHAT）"."""
    for block in blocks:
        if isinstance(block, Table) and (field := _of_table(block)):
            yield field
            continue
        if isinstance(block, Passage) and (field := _of_list(block)):
            yield field
        text = block.text if isinstance(block, Passage) else block.written(block.rows)
        for name, bracketed, after in _INLINE_CODES.findall(text):
            codes = bracketed or after
            if _is_named_so(name) or _are_intents(intents_in(codes)):
                yield field_of(name, {"values": codes}, Passage(block.headings, text))


def _of_table(table: Table) -> Field | None:
    """Its name stands above its codes, or in the caption or the heading."""
    labels = code_labels(table)
    if not labels or not all(map(_CODE.fullmatch, labels)):
        return None
    header = plain(table.header[0])
    above = WORD.findall(f"{table.caption} {table.headings[-1]}")
    if lists_codes(table):
        names = list(filter(_is_named_so, above)) or [name for name in above if name[0].islower()][-1:]
    else:
        names = [header] if WORD.fullmatch(header) else []
    if not names or not (_is_named_so(names[0]) or _are_intent_codes(labels)):
        return None
    kind = "integer" if all(map(str.isdecimal, labels)) else "string"
    source = Passage(table.headings, table.written(table.rows))
    return field_of(names[0], {"type": kind}, source, lambda _: Codes(labels, closed=True))


def _of_list(passage: Passage) -> Field | None:
    """Bullets such as "`CHAT`: small talk". Their field's name is often not there."""
    labels = {code: plain(words) for code, words in _BULLET.findall(passage.text)}
    if not _are_intent_codes(labels):
        return None
    name = next(iter(WORD.findall(passage.headings[-1])), "intent").lower().removesuffix("s")
    return field_of(name, {"type": "string"}, passage, lambda _: Codes(labels, closed=True))
