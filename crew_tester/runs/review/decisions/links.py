"""A doubtful link in the profile: which field a parameter limits, or which a sort code orders by."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Any

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.models.finding import Finding
from crew_tester.base.settings.schema import Link
from crew_tester.base.values import as_span, as_text
from crew_tester.claims.context import CheckContext
from crew_tester.judge.ledger import Entry, FieldLink, Ledger, SortLink
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.answers import reading
from crew_tester.runs.review.decisions.base import buttons
from crew_tester.runs.review.decisions.findings import OpenFinding
from crew_tester.runs.review.messages import Card, Choice, Condition, Form, Target
from crew_tester.runs.review.rule_form import chosen_target, number_in, relations
from crew_tester.spec.profile import Reading

_OF_AN_ORDER = ("order_in_doubt", "reported_order")
_OF_A_LINK = (
    "not_checkable",
    "link_in_doubt",
    "no_linked_field",
    "meaning_in_doubt",
    "scale_in_doubt",
    "other_currency",
)
_COMPARES = ("max", "min", "range", "agrees", "all_of", "exclude", "flag")
_DIRECTIONS = ("ascending", "descending")
_AS_STATED = {"one_of": "agrees", "on": "flag"}
_SCALES = ("0.001", "0.01", "1", "100", "1000")


def is_about_a_link(finding: Finding, context: CheckContext) -> bool:
    """A doubt that outlives a stated link can only be answered for its reply."""
    if finding.code in _OF_AN_ORDER:
        return _sort_code(finding) not in context.settings.sorts
    return finding.code in _OF_A_LINK and finding.param is not None and finding.param not in context.settings.links


def _sort_code(finding: Finding) -> str:
    return as_text(finding.expected.equals) if finding.code in _OF_AN_ORDER and finding.expected else ""


def link_form(param: str, code: str, guess: str, context: CheckContext, words: Words) -> Form:
    """For a sort `code`, or else for the parameter."""
    described = context.profile.param(param, context.filters.get(param))
    # A number whose docs name no side is as likely a limit, so nothing is proposed.
    role = "agrees" if described.role == "one_of" and described.kind != "number" else described.role
    suited = relations(_DIRECTIONS, words) if code else relations([f"link_{name}" for name in _COMPARES], words)
    for option in suited:
        option.chosen = option.value == f"link_{role}"
    targets = [
        Target(value=field.name, label=words.named(field), chosen=field.name == guess, group="", relations=suited)
        for field in context.fields
        if field.is_present
    ]
    if code:
        return Form(action="order", title=words("form.order", code=words.value(code)), targets=targets)
    return Form(action="link", title=words("form.link", param=param), note=words("form.link_note"), targets=targets)


def link_entry(param: str, code: str, form: Form, choice: Choice, ledger: Ledger, words: Words) -> Entry:
    if choice.action == "unlinked":
        # The other codes of an order are still checked.
        known = ledger.find(FieldLink, (param,))
        link = Link(unset=[*(known.link.unset if known and known.link else []), code]) if code else Link(compare="off")
        return FieldLink(param=param, link=link, docs=ledger.resting_on([param]))
    if len(choice.conditions) != 1:
        raise CrewTesterError(words("trouble.no_field"))
    (condition,) = choice.conditions
    field = chosen_target(condition, form.targets, words).value
    docs = ledger.resting_on(filter(None, [param, field]))
    if code:
        return SortLink(code=code, order=f"-{field}" if condition.relation == "descending" else field, docs=docs)
    stated: dict[str, object] = {"field": field, "compare": condition.relation.removeprefix("link_")}
    if written := "".join(condition.values[:1]).strip():
        stated["scale"] = scale = number_in(written, words("label.scale"), words)
        if scale <= 0:
            raise CrewTesterError(words("trouble.scale"))
    return FieldLink(param=param, link=Link.model_validate(stated), docs=docs)


@dataclass
class DoubtfulLink(OpenFinding):
    @property
    def _param(self) -> str:
        return self.finding.param or ""

    @property
    def family(self) -> str:
        return f"{self._param} = {_sort_code(self.finding)}"

    @cached_property
    def _readings(self) -> list[Reading]:
        context = self.turn.context
        if _sort_code(self.finding):
            order = context.profile.order(context.reported)
            bindings = [context.profile.order_binding(order, context.fields)] if order else []
        else:
            param = context.param(self._param, context.filters.get(self._param))
            bindings = [*context.profile.bindings(param, context.fields)]
        return [each for binding in bindings if binding for each in binding.readings]

    def _form(self, words: Words) -> Form:
        # "Below the list price" is about the price, but a link to the price cannot say it.
        is_beyond_a_link = any(each.other or each.code for each in self._readings)
        guess = "" if is_beyond_a_link else (self.finding.field or "").split(" / ")[0]
        return link_form(self._param, _sort_code(self.finding), guess, self.turn.context, words)

    @property
    def lasts(self) -> bool:
        return True

    @cached_property
    def _guess(self) -> Condition | None:
        """The form as we would fill it in. With several readings there is none, but an order has a usual direction."""
        context, readings = self.turn.context, self._readings
        if len({each.field for each in readings}) != 1:
            return None
        if _sort_code(self.finding):
            return Condition(target=readings[0].field.name, relation=readings[0].compare)
        limit = context.filters.get(self._param)
        if len(readings) != 1 or self.finding.code not in ("link_in_doubt", "scale_in_doubt"):
            return None
        field, compare = readings[0].field, _AS_STATED.get(readings[0].compare, readings[0].compare)
        if compare not in _COMPARES or not field.is_present:
            return None
        scale = _likeliest_scale(context.values_of(field.name), limit) if self.finding.code == "scale_in_doubt" else ""
        return None if scale is None else Condition(target=field.name, relation=f"link_{compare}", values=[scale])

    def card(self, words: Words) -> Card:
        card, code = super().card(words), _sort_code(self.finding)
        param = self.turn.context.profile.param(self._param)
        card.kind, card.form = words("kind.link"), self._form(words)
        card.title = words("ask.order" if code else "ask.link", param=words.named(param), code=words.value(code))
        card.notes = [card.quote, words("tip.link")]
        card.quote = words.labelled(words("cell.docs"), param.description) if param.description else ""
        card.buttons += buttons(words, unlinked="unlinked")
        if self._guess:
            confirming = Choice(decision=self.id, action="confirm")
            card.proposal = reading(self.entries(confirming, Ledger(), words)[0], words)
            card.buttons = [*buttons(words, confirm="confirm_rule"), *card.buttons]
        return card

    def entries(self, choice: Choice, ledger: Ledger, words: Words) -> list[Entry]:
        if choice.action in ("yes", "no", "again"):
            return super().entries(choice, ledger, words)
        if choice.action == "confirm":
            choice = choice.model_copy(update={"conditions": [self._guess]})
        return [link_entry(self._param, _sort_code(self.finding), self._form(words), choice, ledger, words)]


def _likeliest_scale(values: list[Any], limit: Any) -> str | None:
    """The one that brings the products closest to the limit."""
    sizes = [float(span[0]) for value in values if (span := as_span(value)) and span[0] > 0]
    if not sizes or not (bound := as_span(limit)) or bound[0] <= 0:
        return None
    return min(_SCALES, key=lambda scale: abs(math.log(float(scale) * median(sizes) / float(bound[0]))))
