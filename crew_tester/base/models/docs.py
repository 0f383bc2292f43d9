"""What the API docs say."""

from typing import Any, Literal

from pydantic import BaseModel, Field

ParameterType = Literal["string", "number", "integer", "boolean", "array", "object", "date"]


class Section(BaseModel, frozen=True):
    """A piece of a doc. `title` is unique among the docs and is what a report cites: "api.md › Search › maxPrice"."""

    title: str
    text: str


class Correction(BaseModel):
    """What a person or the analyst says of a name, in place of our reading of the docs. None changes nothing."""

    of: Literal["param", "field", "intent"]
    name: str = Field(pattern=r"\S")
    # Of a parameter that is no ordinary filter.
    role: Literal["product", "sort", "limit", "paging"] | None = None
    # A word for it, "fraction", or "" for none.
    unit: str | None = None
    # The words for each of its values.
    codes: dict[str, str] | None = None


class Parameter(BaseModel):
    """A documented search parameter or field. What the docs do not state is None or empty, and is never checked."""

    # A dotted path for a nested parameter.
    name: str
    type: ParameterType | None = None
    unit: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    # The closed set of values (of the items, for an array).
    allowed: list[Any] = []
    # The docs' words for codes and examples, by the value as text: {"1": "现货"}.
    value_labels: dict[str, str] = {}
    examples: list[Any] = []
    default: Any = None
    description: str = ""
    # The title of the section that defines it.
    section: str
