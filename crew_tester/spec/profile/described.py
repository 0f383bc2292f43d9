"""What a parameter and a product field have in common: a name, and what the docs say of it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from crew_tester.base.language.amounts import read_amount
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.dates import is_date
from crew_tester.base.language.names import SUBJECTS, Terms, is_word, plain_name, says, spaced, subjects_in, terms_of
from crew_tester.base.language.negation import opens_with_denial
from crew_tester.base.language.units import Unit
from crew_tester.base.models.docs import Parameter
from crew_tester.base.text import fold, name_parts
from crew_tester.base.values import as_text
from crew_tester.spec.profile.listed import values_listed

Kind = Literal["number", "date", "flag", "text", "list"]
_DOCUMENTED_KINDS: dict[str, Kind] = {
    "number": "number",
    "integer": "number",
    "date": "date",
    "boolean": "flag",
    "array": "list",
}
_CLAUSE_END = lazy_pattern(r"[。;；,，:：(（\n]|\.(?: |$)")
_WHEN_ON = lazy_pattern(r"^(?:为|when |if )? ?(?:true|1)(?![\d.]) ?(?:时|表示|[=:：,，])? ?", re.I)
_SENTENCE = lazy_pattern(r"\b(?:is|are|true|when|if|that|which|whose|what|where|how|default)\b|^默认|(?:\S+ ){7}", re.I)


def kind_of(value: Any) -> Kind | None:
    if value is None or value == "" or isinstance(value, dict):
        return None
    if isinstance(value, list | bool):
        return "list" if isinstance(value, list) else "flag"
    if isinstance(value, str) and is_date(value):
        return "date"
    return "number" if read_amount(value) else "text"


def documented_kind(doc: Parameter | None) -> Kind | None:
    """Text may hold a price or a range, so it says nothing."""
    if doc is None:
        return None
    if doc.type == "string" and says("day", f"{spaced(doc.name)} {doc.description}") and not doc.allowed:
        return "date"
    return _DOCUMENTED_KINDS.get(doc.type or "")


def first_clause(description: str) -> str:
    return _CLAUSE_END.split(description)[0][:200].strip()


@dataclass(frozen=True, eq=False)
class Described:
    name: str
    kind: Kind | None
    doc: Parameter | None
    # Its own description, then those of the objects that hold it.
    descriptions: tuple[str, ...]
    unit: Unit | None

    @property
    def description(self) -> str:
        return self.descriptions[0] if self.descriptions else ""

    @cached_property
    def stated(self) -> Parameter:
        """What the docs state, which may be nothing."""
        return self.doc or Parameter(name=self.name, section="")

    @cached_property
    def label(self) -> str:
        """The docs' short words for it. 下限 under 价格区间 goes by the latter."""
        clauses = (first_clause(_WHEN_ON.sub("", description)) for description in self.descriptions)
        labels = (
            clause
            for clause in clauses
            if not (clause in self.listed or values_listed(clause) or _SENTENCE.search(clause))
        )
        # In "JR = puppy, SR = senior" there is no label.
        labels = (label for label in labels if re.split(r"[ =]", label)[0] not in self.codes)
        return next(filter(terms_of, labels), "")

    @cached_property
    def listed(self) -> dict[str, str]:
        """The values that its description lists, with their glosses. There may be others."""
        return {} if self.kind in ("number", "date", "flag") else values_listed(self.description)

    @cached_property
    def named(self) -> Terms:
        # Digits tell `category1Id` from `category2Id`, and a last step of padding tells `shop.type` from the shop.
        own = [part for part in name_parts(self.name) if part.isdecimal()]
        terms = terms_of(self.name) | {*own, *(["type"] if self.name.endswith(".type") else [])}
        # `ceilingPence` says nothing but its unit.
        return terms or frozenset({"PRICE"} if self.unit and self.unit.kind == "money" else ())

    @cached_property
    def labelled(self) -> Terms:
        """Without its unit: 质保月数 is about 质保."""
        return terms_of(self.label) - set(self.unit.spellings if self.unit else ())

    @cached_property
    def subjects(self) -> set[str]:
        return subjects_in(self.named | self.labelled)

    @cached_property
    def codes(self) -> dict[str, str]:
        """The docs' words for each value, by the value as text. A code without words has ""."""
        return dict.fromkeys(map(as_text, self.doc.allowed), "") | self.doc.value_labels if self.doc else {}

    @property
    def words(self) -> list[str]:
        """What people call it."""
        alone = [subject for terms in (self.named, self.labelled) if len(terms) == 1 for subject in subjects_in(terms)]
        return list(dict.fromkeys(filter(None, [self.label, *(word for it in alone[:1] for word in SUBJECTS[it][:2])])))

    def code_words(self, value: Any) -> str:
        return next((words for code, words in self.codes.items() if fold(code) == fold(as_text(value))), "")

    def is_on(self, value: Any) -> bool | None:
        """A value as yes or no: true, "Y", 1 是, a stock of 5, LOW_STOCK."""
        if isinstance(value, bool):
            return value
        for text in (first_clause(self.code_words(value)), spaced(as_text(value))):
            if is_word("no", text) or is_word("yes", text):
                return is_word("yes", text)
        amount = read_amount(value)
        if len(self.codes) > 1 and not {"0", "1"} >= self.codes.keys():
            return self._is_the_affirming_code(value)
        return amount.high > 0 if amount else bool(value) if isinstance(value, list) else None

    def _is_the_affirming_code(self, value: Any) -> bool | None:
        denying = [code for code, words in self.codes.items() if is_word("no", words) or opens_with_denial(fold(words))]
        return as_text(value) not in denying if len(self.codes) == 2 and len(denying) == 1 else None

    def is_called(self, name: str) -> bool:
        """In any spelling, with or without the objects that hold it."""
        steps = list(map(plain_name, name.split(".")))
        return list(map(plain_name, self.name.split(".")))[-len(steps) :] == steps

    def in_words(self, value: Any) -> list[str]:
        """A value in words: the docs' for a code, and the field's own for a switch that is on."""
        if isinstance(value, list):
            return [text for item in value for text in self.in_words(item)]
        if isinstance(value, bool):
            return [self.label, spaced(self.name.rpartition(".")[2])] if value else []
        words = first_clause(self.code_words(value)) or self.listed.get(as_text(value), "")
        if words and self.is_on(value) and len(self.codes) == 2 and self.label.startswith("是否"):
            return [self.label.removeprefix("是否")]
        own = value.replace("_", " ") if isinstance(value, str) and not value.isdecimal() and "://" not in value else ""
        return [text for text in (own, words) if text]
