"""The API's parameters, product fields and intent field, and the checks on what the analyst says of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from crew_tester.base.formats.mistakes import shown
from crew_tester.base.language.numbers import numbers_in
from crew_tester.base.language.units import UNITS
from crew_tester.base.settings.schema import FieldValues, Link
from crew_tester.base.text import fold
from crew_tester.base.values import as_text, equal
from crew_tester.judge.analyst.items import Item, RejectedError, refuse
from crew_tester.judge.analyst.tracing import Trace
from crew_tester.judge.ledger import Definition, Entry, FieldLink, Ledger, SortLink
from crew_tester.spec.profile import Param, Profile
from crew_tester.spec.profile.corrections import unit_called

_SHORTEST_QUOTE = 2
_OF_A_LINK = ("field", "compare", "scale", "unset", "values")


@dataclass
class UnreadName(Item):
    of: Literal["param", "field", "intent"]
    name: str
    task = "read_docs"
    most_in_a_batch = 120
    whole_docs_chars = 40_000

    def as_json(self) -> dict[str, Any]:
        return {self.of: self.name}

    def unsettled(self) -> Definition:
        return Definition(of=self.of, name=self.name, by="model", docs=self.ledger.resting_on([self.name]))

    def entries(self, answer: dict[str, Any]) -> list[Entry]:
        links = self._links(answer) if self.of == "param" else []
        name = answer.get("name") or self.name if self.of == "intent" else self.name
        stated = {key: answer.get(key) for key in ("role", "unit", "codes")}
        entry = Definition.model_validate(stated | {"of": self.of, "name": name, "by": "model"})
        words = [*(entry.codes or ()), *([name] if name != self.name else [])]
        refuse([f"{shown(each)} is not in the docs." for each in words if not self._is_in_the_docs(each, shortest=1)])
        if entry.unit and (unit := unit_called(entry.unit)) and entry.unit != "fraction":
            is_there = any(self._is_in_the_docs(word, shortest=1) for word in (entry.unit, *unit.spellings))
            refuse([] if is_there else [f"The docs do not name the unit {shown(entry.unit)}."])
        return [*links, entry.model_copy(update={"docs": self.ledger.resting_on([name])})]

    def _links(self, answer: dict[str, Any]) -> list[Entry]:
        param = self.profile.param(self.name)
        role = answer.get("role") or param.role
        if role == "sort":
            return [*self._orders(answer.get("orders") or {}), *self._link({"unset": answer.get("unset")}, param)]
        if role in ("limit", "paging", "plumbing", "product") and not answer.get("field"):
            return []
        if "field" not in answer:
            raise RejectedError('A filter needs "field". Give null if no one field shows it.')
        if answer.get("compare") == "off":
            raise RejectedError("A check cannot be switched off.")
        return self._link(answer if answer["field"] else {"compare": "judged", "unset": answer.get("unset")}, param)

    def _link(self, answer: dict[str, Any], param: Param) -> list[Entry]:
        if not (stated := {key: answer[key] for key in _OF_A_LINK if answer.get(key) not in (None, [])}):
            return []
        link, quote = Link.model_validate(stated), as_text(answer.get("quote") or "")
        if link.field:
            link.field = self._field_called(link.field)
        refuse(list(self._faults_of(link, param, quote)))
        # A field that the docs add later may be the one.
        names = [link.field] if link.field else [doc.section for doc in self.profile.docs.product_fields.values()]
        return [FieldLink(param=param.name, link=link, by="model", docs=self.ledger.resting_on([param.name, *names]))]

    def _faults_of(self, link: Link, param: Param, quote: str) -> Iterator[str]:
        if {link.compare, param.role} == {"min", "max"} and not self._is_in_the_docs(quote):
            yield f'The docs seem to make {param.name} a {param.role}. If they do not, give their words in "quote".'
        if link.values and all(values == FieldValues() for values in link.values.values()):
            yield 'These "values" check nothing.'
        for value in link.unset:
            if fold(as_text(value)) not in fold(" ".join([param.description, *param.codes])):
                yield f"The docs do not give {shown(value)} as a value of {param.name}."
        if len(param.codes) > 1 and all(any(equal(code, value) for value in link.unset) for code in param.codes):
            yield "A check cannot be switched off."
        if link.stated_scale:
            yield from self._faults_of_a_scale(link.stated_scale, link, param, quote)

    def _faults_of_a_scale(self, scale: Decimal, link: Link, param: Param, quote: str) -> Iterator[str]:
        unit = next((field.unit for field in self.profile.fields if field.name == link.field), None)
        known = unit.per(param.unit) if unit and param.unit else None
        ratios = {one.per(other) for one in UNITS.values() for other in UNITS.values()}
        quoted = {each for number in numbers_in(quote) if number.value for each in (number.value, 1 / number.value)}
        if known not in (None, scale):
            yield f"By the profile's units, the scale is {known:g}. Correct a unit, and leave the scale out."
        elif known is None and not self._is_in_the_docs(quote):
            yield 'A scale needs "quote": the docs\' own words for the unit. Without them, leave it out.'
        elif known is None and scale not in ratios | quoted:
            yield "That scale is between no two units, and is not quoted."

    def _orders(self, orders: Any) -> Iterator[SortLink]:
        if not isinstance(orders, dict):
            raise RejectedError('"orders" must be an object.')
        # A direction that another parameter gives cannot be fixed for one code.
        if any(param.role == "sort" for name, param in self.profile.params.items() if name != self.name):
            return
        for code, order in orders.items():
            link = SortLink(code=code, order=order, by="model")
            field = [self._field_called(link.order.removeprefix("-"))] if link.order else []
            yield link.model_copy(update={"docs": self.ledger.resting_on([self.name, *field])})

    def _field_called(self, name: str) -> str:
        trace = Trace(self.profile, "")
        field = trace.field(name)
        # Docs may list a product's fields in prose, so a filter's namesake is named there a second time.
        mentions = sum(len(re.findall(rf"\b{re.escape(name)}\b", it.text)) for it in self.profile.docs.sections)
        refuse([] if name == self.name and mentions > 1 else trace.problems)
        titles = (each.name for each in self.profile.fields if each.is_title and name == "name")
        return field.name if field else next(titles, name)

    def _is_in_the_docs(self, words: str, shortest: int = _SHORTEST_QUOTE) -> bool:
        return len(words) >= shortest and any(fold(words) in fold(each.text) for each in self.profile.docs.sections)


def unread_names(profile: Profile, ledger: Ledger) -> list[UnreadName]:
    if not profile.docs.sections:
        return []
    items = [UnreadName(profile, ledger, "intent", profile.intent_names[0])]
    items += [UnreadName(profile, ledger, "param", name) for name, param in profile.params.items() if param.is_own]
    items += [
        UnreadName(profile, ledger, "field", field.name) for field in profile.fields if field.doc or field.is_present
    ]
    return [item for item in items if not ledger.find(Definition, item.unsettled().key)]
