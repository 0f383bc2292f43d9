"""Every setting, with its default."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from crew_tester.base.language.stance import REFUSAL_PHRASES
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Language
from crew_tester.base.settings.connection import Names, ReplySettings, RequestSettings, Table, lower
from crew_tester.base.values import as_list

JudgeKind = Literal["auto", "local", "llm"]


def _from_percent(value: Any) -> Any:
    try:
        return float(value[:-1]) / 100 if isinstance(value, str) and value.endswith("%") else value
    except ValueError as error:
        raise ValueError(tr('not a percentage. Write one such as "80%"')) from error


Share = Annotated[float, BeforeValidator(_from_percent), Field(ge=0, le=1)]
Score = Annotated[float, Field(ge=0, le=10)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]

STOCK_SCORES = {
    "relevance": "How well the products and the hint answer what the shopper asked for",
    "accuracy": "How correctly the parameters and the hint state the shopper's request and the products",
    "completeness": "How much of what the shopper asked for is covered",
}


# "judged" leaves each product to a judge.
Comparing = Literal["max", "min", "range", "agrees", "all_of", "equals", "exclude", "flag", "judged", "off"]


class FieldValues(Table):
    """With nothing stated, any value will do."""

    one_of: list[Any] = []
    none_of: list[Any] = []
    min: float | None = None
    max: float | None = None


def _short_values(value: Any) -> Any:
    return value if isinstance(value, dict | FieldValues) else {"one_of": as_list(value)}


class Link(Table):
    """How a search parameter binds a field of each product. The profile fills in what is not stated."""

    field: str | None = None
    compare: Comparing | None = None
    # The product's value times this is in the parameter's unit: 100 when 0.98 means 98.
    scale: float = Field(default=1, gt=0)
    # Values of the parameter that mean "no filter".
    unset: Annotated[list[Any], BeforeValidator(as_list)] = []
    # What the field must be for each value of the parameter, where the two are not alike: a fee of 0 for `true`.
    values: dict[str, Annotated[FieldValues, BeforeValidator(_short_values)]] = {}

    @model_validator(mode="after")
    def _values_have_a_field(self) -> "Link":
        if self.values and not self.field:
            raise ValueError(tr("values need a field. Name it"))
        return self

    @property
    def stated_scale(self) -> Decimal | None:
        return Decimal(str(self.scale)) if "scale" in self.model_fields_set else None


def _short_link(value: Any) -> Any:
    if value is False or value == "off":
        return {"compare": "off"}
    return {"field": value} if isinstance(value, str) else value


class CheckSettings(Table):
    # The parameter that says what the shopper wants. When it is not stated, the profile finds it.
    product_param: str = "productEntity"
    by_meaning: Names = []
    exact_params: bool = False
    # Parameters that the API always sends with these values.
    defaults: dict[str, Any] = {}
    # Parameters that are never filters, beyond paging and sorting.
    not_filters: Names = []
    links: dict[str, Annotated[Link, BeforeValidator(_short_link)]] = {}
    # The field that each sort code orders by, with "-" before it for the highest first.
    sorts: dict[str, Annotated[str, Field(pattern=r"^-?[^-]")]] = {}
    product_meaning: bool = True
    match_share: Annotated[Share, Field(gt=0)] = 0.8
    refusal_phrases: Names = REFUSAL_PHRASES
    # The k of precision and nDCG.
    top_k: int = Field(default=10, gt=0)
    # The file whose `CHECKS` lists the project's check functions.
    python: Path | None = None


class ScoreSettings(Table):
    description: str = ""
    min: Score | None = None


def _short_score(value: Any) -> Any:
    return value if isinstance(value, dict) else {"min": value}


class JudgeSettings(Table):
    kind: Annotated[JudgeKind, BeforeValidator(lower)] = "auto"
    # None takes labels.xlsx, labels.csv, labels.jsonl and labels/, and synonyms.txt, where the project has them.
    labels: Path | None = None
    synonyms: Path | None = None
    embeddings: bool = True
    cache: bool = True
    timeout: Seconds = 120
    max_prompt_chars: int = Field(default=48_000, ge=4_000)
    max_calls: int | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=0)
    # For a million tokens, in any currency.
    input_price: float | None = Field(default=None, ge=0)
    output_price: float | None = Field(default=None, ge=0)
    analysis: bool = True
    analyst: bool = True
    scores: dict[str, Annotated[ScoreSettings, BeforeValidator(_short_score)]] = {}

    @model_validator(mode="after")
    def _describe_scores(self) -> "JudgeSettings":
        for name, score in self.scores.items():
            score.description = score.description or STOCK_SCORES.get(name, "")
            if not score.description:
                raise ValueError(
                    tr('scores.{name} needs words: {name} = {{ description = "...", min = 7 }}', name=name)
                )
        return self


class LlmSettings(Table):
    """Added to every request to an OpenAI-compatible server."""

    body: dict[str, Any] = {}
    headers: dict[str, str] = {}
    query: dict[str, str] = {}


class GateSettings(Table):
    pass_rate: Share | None = None
    tags: dict[str, Share] = {}
    case_pass_rate: Share | None = None
    mean_score: Score | None = None
    p95_seconds: Seconds | None = None


class NotifySettings(Table):
    # Webhooks or Apprise URLs. Each is a secret, so a run never stores this table.
    urls: Names = []
    # Where the reader finds the report.
    link: str = ""


class ShopperSettings(Table):
    max_turns: int = Field(default=6, gt=0, le=50)
    max_tokens: int = Field(default=50_000, gt=0)


class SheetSettings(Table):
    """The headers of a team's columns. What is not stated, or is not in a sheet, is found; an empty list takes none."""

    question: Names | None = None
    expect_result: Names | None = None
    id: Names | None = None
    description: Names | None = None
    tags: Names | None = None
    split_turns: bool = True


class Settings(Table):
    # The entry of `[targets]` that was laid over `[request]`.
    target: str | None = None
    knowledge: Path | None = None
    # Which operation of the docs searches products, when several could.
    search_operation: str | None = None
    lang: Annotated[Language | None, BeforeValidator(lower)] = None
    concurrency: int = Field(default=4, gt=0, le=256)
    timeout: Seconds = 60
    retries: int = Field(default=2, ge=0, le=10)
    rate: float | None = Field(default=None, gt=0)
    repeat: int = Field(default=1, gt=0, le=1000)
    request: RequestSettings = RequestSettings()
    reply: ReplySettings = ReplySettings()
    targets: dict[str, RequestSettings] = {}
    sheet: SheetSettings = SheetSettings()
    checks: CheckSettings = CheckSettings()
    judge: JudgeSettings = JudgeSettings()
    llm: LlmSettings = LlmSettings()
    gate: GateSettings = GateSettings()
    notify: NotifySettings = NotifySettings()
    shopper: ShopperSettings = ShopperSettings()
