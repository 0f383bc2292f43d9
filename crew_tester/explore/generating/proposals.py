"""A model reads the docs' prose and proposes products, forbidden words and cases; code keeps what it can trace."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from crew_tester.base.formats.model_answer import json_answer
from crew_tester.base.language.numbers import numbers_in
from crew_tester.base.language.units import UNITS
from crew_tester.base.models.case import Case, Expectation, Intent, Language, ProductsExpectation, Rule, Turn
from crew_tester.base.text import fold, language_of, shorten
from crew_tester.base.values import as_list, as_text
from crew_tester.explore.generating.products import Product
from crew_tester.explore.phrasing.quantities import is_valid
from crew_tester.explore.phrasing.sentences import MODEL_WRITTEN, RULE, case_of, holds_word
from crew_tester.spec.profile import Param, Profile

_MOST_DOC_CHARS = 12_000
_MOST_RULES = 60
_MOST_PROPOSED = 30
_LONGEST_WORD = 30


@dataclass(frozen=True)
class Proposals:
    products: list[Product] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    # How many of the model's cases code could not trace to the docs.
    rejected: int = 0


class _ProposedTurn(BaseModel, extra="forbid"):
    question: str = Field(min_length=1, max_length=300)
    intent: Intent
    params: dict[str, Any] = {}


class _ProposedCase(BaseModel, extra="forbid"):
    rule: str
    turns: list[_ProposedTurn] = Field(min_length=1, max_length=4)


def propose(profile: Profile, known: Sequence[Product], lang: Language, ask: Callable[[str], str | None]) -> Proposals:
    docs = profile.docs
    rules = {f"R{at}": shorten(rule.text, 600) for at, rule in enumerate(docs.business_rules[:_MOST_RULES], 1)}
    text = "\n".join(section.text for section in docs.sections)
    request = {
        "language": lang,
        "business_rules": rules,
        "parameters": list(profile.params),
        "product_parameter": profile.product_param,
        "known_products": [product.word for product in known[:_MOST_PROPOSED]],
        "api_docs": shorten(text, _MOST_DOC_CHARS),
    }
    answer = json_answer(ask(json.dumps(request, ensure_ascii=False)) or "") or {}
    products, forbidden, entries = (
        value[:_MOST_PROPOSED] if isinstance(value := answer.get(key), list) else []
        for key in ("products", "forbidden", "cases")
    )
    cases = [case for entry in entries if (case := _traced_case(entry, rules, profile, known, lang))]
    return Proposals(
        [Product(word, Rule(means=word), is_guess=True) for word in _words(products) if language_of(word) == lang],
        [word for word in _words(forbidden) if holds_word(text, word)],
        cases,
        rejected=len(entries) - len(cases),
    )


def _words(values: list[Any]) -> Iterator[str]:
    words = (value.strip() for value in values if isinstance(value, str))
    return (word for word in words if 1 < len(word) <= _LONGEST_WORD and word.isprintable())


def _traced_case(
    entry: Any, rules: dict[str, str], profile: Profile, known: Sequence[Product], lang: Language
) -> Case | None:
    try:
        proposed = _ProposedCase.model_validate(entry)
    except ValidationError:
        return None
    if (rule := rules.get(proposed.rule)) is None:
        return None
    turns, said = [], ""
    for turn in proposed.turns:
        said += f"{turn.question}\n"
        params = {
            name: _traced(profile.params.get(name), value, said, rule, known) for name, value in turn.params.items()
        }
        traced = {name: found for name, found in params.items() if found is not None}
        is_search = turn.intent == "search"
        is_sound = len(traced) == len(params) and is_search == any(not found.absent for found in traced.values())
        if not (
            is_sound and turn.question.strip() and turn.question.isprintable() and language_of(turn.question) == lang
        ):
            return None
        products = ProductsExpectation(count=Rule(min=0)) if is_search else None
        expected = Expectation(intent=turn.intent, params=traced, products=products)
        turns.append(Turn(question=turn.question.strip(), expected=expected))
    return case_of(turns, RULE, MODEL_WRITTEN, description=rule)


def _traced(param: Param | None, value: Any, said: str, rule: str, known: Sequence[Product]) -> Rule | None:
    """The rule for a documented parameter whose value comes from the shopper's words, the rule or the docs' codes."""
    if param is None or param.doc is None or value in ("", []):
        return None
    if value is None:
        return Rule(absent=True)
    if param.role == "product" and not param.stated.allowed:
        if not (isinstance(value, str) and holds_word(said, value)):
            return None
        return next((product.rule for product in known if fold(product.word) == fold(value)), Rule(means=value))
    return Rule(equals=value) if all(_is_traced(param, item, f"{said} {rule}") for item in as_list(value)) else None


def _is_traced(param: Param, value: Any, text: str) -> bool:
    if param.stated.allowed:
        return as_text(value) in param.codes
    if param.role == "flag":
        return param.is_on(value) is True
    if type(value) not in (int, float):
        return isinstance(value, str) and param.kind != "number" and holds_word(text, value)
    # The shopper says yuan where the API wants fen.
    named = [unit for unit in UNITS.values() if any(holds_word(text, word) for word in unit.spellings)]
    scales = {float(scale) for unit in named if param.unit and (scale := unit.per(param.unit))} or {1.0}
    is_said = any(round(float(n.value) * scale, 6) == value for n in numbers_in(text) for scale in scales)
    return is_said and is_valid(param, value)
