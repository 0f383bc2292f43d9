"""What the checks found, what they leave to a judge, and the judge's answers. Reports put them into words."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

from crew_tester.base.models.case import Basis, Rule, Stage

Decider = Literal["rule", "label", "local", "llm"]
# A warning is shown with its case and a note once for the run; neither changes a status.
Outcome = Literal["held", "failed", "undecided", "warning", "note"]
# The name of a finding's sentence. Runs store these words, so one that is given up goes into `_MERGED`.
Code = Literal[
    # The intent.
    "refused_search", "not_searched", "returned_products", "parsed_filters", "no_hint", "refused_chitchat",
    "not_refused", "refusal", "not_asked", "intent_code", "intent_code_unseen", "other_intent_code",
    # The parameters.
    "param", "param_missing", "param_unmapped", "param_added", "undocumented", "wrong_type", "out_of_range",
    "unknown_value", "min_above_max", "wrong_unit", "untranslated", "param_untranslated", "param_renamed",
    "params_unseen", "not_kept", "nothing_to_keep", "filter_dropped", "bound_differs", "bound_reversed",
    "not_searched_by", "param_otherwise", "made_up", "rule_left_out",
    # The products.
    "no_products", "product_count", "breaks_rule", "field_meaning", "off_topic",
    "field_lacking", "field_unreadable", "no_linked_field", "no_field", "not_checkable", "meaning_off", "duplicates",
    "link_in_doubt", "scale_in_doubt", "meaning_in_doubt", "order_in_doubt", "two_readings",
    "over_limit", "other_currency", "too_few_different", "unwanted_product", "none_fits", "breaks_comparison",
    "out_of_order", "reported_order", "filter_let_go", "sold_out", "no_price", "not_the_thing", "unwanted_thing",
    "total_too_low", "query_unread", "no_such_variant",
    "not_included", "not_included_cut",
    # Another wording.
    "other_filter", "other_total", "other_products", "other_uncompared", "other_unasked",
    # The texts.
    "outage", "hint_damaged", "hint_denies_products", "hint_claims_products",
    "text", "text_unmapped", "untyped_text", "hint_fits", "thinking_fits", "fit_not_asked", "hint_says", "hint_count",
    "hint_price", "hint_total", "hint_name", "hint_cut",
    # The chat page.
    "page_hint", "page_product", "page_order", "page_price", "page_price_field", "page_markup",
    "page_repeated", "page_obscured", "page_title", "page_extra_card", "page_extra_price", "page_error",
    # The case as a whole.
    "criterion", "goal", "score", "score_missing", "snapshot", "snapshot_products", "snapshot_strangers",
    "last_turn_unchecked", "no_expectation", "shopper_no_llm", "shopper_limit", "shopper_llm_failed",
    "unread", "slow_pattern", "own_check", "reviewer",
]  # fmt: skip
# "param" is a parameter that the case expects, held on the products, and "filter" one that the API reported.
Origin = Literal["case", "param", "filter", "docs", "built_in"]
# The codes of formats 1 and 2 that told only where a claim came from.
_MERGED: dict[str, tuple[Code, Origin]] = {
    "breaks_expected": ("breaks_rule", "param"),
    "breaks_reported": ("breaks_rule", "filter"),
    "wrong_order": ("out_of_order", "filter"),
    "order_unreadable": ("out_of_order", "filter"),
}
QuestionKind = Literal[
    "product",  # is this title the thing asked for?
    "quality",  # is this statement true of this product?
    "meaning",  # does this value mean the expected one?
    "says",  # does this text say what is described?
    "message",  # do these two hints say the same?
    "refusal",
    "criterion",
    "goal",
    "thinking_fits",
    "hint_fits",
    "score",
]
# Asked of every reply, where there is an LLM.
FIT_KINDS: tuple[QuestionKind, ...] = ("hint_fits", "thinking_fits")
# Those of which a judge says at which stage the reply went wrong.
STAGED_KINDS: tuple[QuestionKind, ...] = ("criterion", "goal")
LabelKind = Literal["product", "meaning", "refusal"]
# The questions that a person's label can settle, and the kind of label that does.
LABEL_KINDS: dict[QuestionKind, LabelKind] = {
    "product": "product",
    "refusal": "refusal",
    "meaning": "meaning",
    "says": "meaning",
    "quality": "meaning",
    "message": "meaning",
    "criterion": "meaning",
}
# The grade of a product that is just what was asked for. An irrelevant one has 0.
EXACT_GRADE = 3
# Those of a wrong product: 0 is unrelated, and 1 an accessory or against what was stated. 2 is a near miss.
STRAY_GRADES = (0, 1)
# The ways in which the LLM can leave a question unanswered.
LLM_TROUBLES = frozenset({"unreadable", "llm_failed", "budget", "untrusted", "moderated", "cut_off"})


@dataclass(frozen=True, slots=True)
class Search:
    """What a product question was asked in, for the local judge."""

    # The shopper's, this turn's last.
    questions: tuple[str, ...] = ()
    # Whether the question's `expected` is a tester's word for the product, and not the shopper's questions.
    is_stated: bool = False
    # The API's product word, then its category. They count only where the questions bear them out.
    words: tuple[str, ...] = ()
    # The values of its other filters, which other checks hold the products to.
    filters: tuple[str, ...] = ()
    # Whether a filter has some word of the question in other words: ES for "Spanish".
    is_reworded: bool = False
    # Whether the API searched for a class by a code that the docs give no words for.
    is_by_a_code: bool = False


@dataclass(frozen=True, slots=True)
class OpenQuestion:
    """Something that code cannot decide: is `actual` what `expected` asks for?"""

    kind: QuestionKind
    turn: int
    expected: str = ""
    actual: str = ""
    field: str | None = None
    product: int | None = None
    # The rest is for products. Labels are keyed by `expected` and `actual` alone.
    search: Search | None = None
    category: str = ""
    # The text of the product's other fields.
    details: tuple[str, ...] = ()
    # The fingerprint of the product's lasting fields, where verdicts are kept.
    facts: str = ""
    # The shopper's questions, whose demands a product must meet too.
    within: str = ""
    # For a quality: each field's own fingerprint, and that of what every verdict on it rests on.
    prints: tuple[tuple[str, str], ...] = ()
    basis: str = ""

    @property
    def is_about_a_product(self) -> bool:
        return self.kind in ("product", "quality") and self.product is not None


class Answer(BaseModel):
    """`holds` is None when the judge could not tell."""

    holds: bool | None = None
    by: Decider | None = None
    # A code for why, such as "negated" or "budget".
    why: str | None = None
    # The evidence for that code, or the LLM's own reason.
    words: str = ""
    doc: str | None = None
    # A product's relevance, from 0 (irrelevant) to 3 (exact).
    grade: int | None = None
    score: float | None = None
    # The product's fields that a verdict on a quality rests on, where the judge named them.
    fields: list[str] = Field(default_factory=list)
    # Where a broken criterion went wrong.
    stage: Stage | None = None
    # True when a person called the product wrong, and None when it may be more than a near miss.
    is_stray: bool | None = Field(default=False, exclude=True)


class Source(BaseModel, frozen=True):
    """Where a claim came from, and how sure we are that this is what was meant."""

    origin: Origin = "built_in"
    basis: Basis = "read"
    # The tester's own, or those of a business rule.
    words: str = ""
    # The claim is the most that they can ask for.
    may_ask_less: bool = False


BUILT_IN = Source()


def current_code(stored: str) -> str:
    return _MERGED[stored][0] if stored in _MERGED else stored


class Proposal(BaseModel):
    """Our best guess at an undecided finding, for a person to confirm."""

    holds: bool | None = None
    # Of a clause: the rules that it may stand for, in the structured written form.
    rules: dict[str, Any] = Field(default_factory=dict)


class Finding(BaseModel):
    stage: Stage
    code: Code
    outcome: Outcome
    source: Source = BUILT_IN
    field: str | None = None
    expected: Rule | None = None
    # In place of `expected`, where one product must meet rules for several fields.
    conditions: dict[str, Rule] = Field(default_factory=dict)
    # In place of both, where the products were held to a part of the API's query: that part's outline.
    query: list[Any] = Field(default_factory=list)
    actual: Any = None
    # The products at fault, by position from 0. `actual` then lists their values.
    products: list[int] = Field(default_factory=list)
    # The search parameter that the products were held to.
    param: str | None = None
    # The other wording that gave `actual`, where the case's own gave `expected`.
    wording: str = ""
    doc: str | None = None
    by: Decider | None = "rule"
    # The judge's answers: one, or one for each of `products`.
    answers: list[Answer] = Field(default_factory=list)
    # A finding that held lists neither. Where judges shared it, these are the products that a person answered for.
    labelled: list[int] = Field(default_factory=list)
    proposal: Proposal | None = None

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, stored: Any) -> Any:
        if isinstance(stored, dict) and stored.get("code") in _MERGED:
            code, origin = _MERGED[stored["code"]]
            return stored | {"code": code, "source": {"origin": origin}}
        return stored
