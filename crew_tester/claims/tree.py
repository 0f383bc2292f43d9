"""The tree in which whatever must be true of a reply is written. `evaluate` says whether it is."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal

from crew_tester.base.models.finding import Answer, Code, OpenQuestion
from crew_tester.spec.profile import Field, Param

# "filters" are the parameters that narrow the search, and "intent" is the API's own code for the question.
Part = Literal["params", "filters", "intent", "products", "hint", "thinking"]
_UNDESCRIBED = Field("", None, None, (), None)


@dataclass(frozen=True)
class Path:
    """Where a value stands. Inside a `Count`, a path that leads through its list means the item at hand."""

    part: Part
    name: str = ""
    # Its unit and codes.
    field: Field = _UNDESCRIBED

    @classmethod
    def of(cls, field: Field) -> "Path":
        return cls("products", field.name, field)


PRODUCTS, FILTERS, HINT = Path("products"), Path("filters"), Path("hint")


@dataclass(eq=False)
class All:
    tests: Sequence["Test"]


@dataclass(eq=False)
class AnyOf:
    tests: Sequence["Test"]


@dataclass(eq=False)
class Not:
    test: "Test"


@dataclass(eq=False)
class Readings:
    """Ways to take one statement. It is decided when they agree, and otherwise unknown for the reason `doubt`."""

    tests: Sequence["Test"]
    doubt: Code


@dataclass(eq=False)
class Otherwise:
    """`fallback` decides where `test` met words that it could not compare."""

    test: "Test"
    fallback: "Test"


@dataclass(eq=False)
class Count:
    """How many items of a list meet all of `where`. A lone value is a list of one."""

    where: "Test"
    least: int = 0
    most: int | None = None
    among: Path = PRODUCTS


@dataclass(eq=False)
class Ordered:
    path: Path
    descending: bool


@dataclass(eq=False)
class Unique:
    """No two products share the first of these fields that they have or, with none, all their fields."""

    fields: Sequence[str]


@dataclass(eq=False)
class Present:
    path: Path


@dataclass(eq=False)
class Equals:
    path: Path
    wanted: Any


@dataclass(eq=False)
class Compare:
    """A number or a day against `limit`, for which any part of a range will do, or against another path."""

    path: Path
    relation: Literal["<", "<=", ">", ">=", "="]
    limit: Any
    # The limit is in this parameter's unit, or else in the field's own.
    param: Param | None = None


@dataclass(eq=False)
class Contains:
    path: Path
    words: str
    # Also inside a longer word, in markup, or denied. That is how forbidden words are looked for.
    anywhere: bool = False


@dataclass(eq=False)
class Matches:
    path: Path
    pattern: str


@dataclass(eq=False)
class Named:
    """The value is this thing: by its code, by the docs' words for it, or as 广东深圳 is 广东."""

    path: Path
    wanted: Any
    # The parameter whose value `wanted` is.
    param: Param | None = None
    # A title or a tag need only hold the words.
    in_passing: bool = False


@dataclass(eq=False)
class Satisfies:
    """A property of one value that has no node of its own, such as its type."""

    path: Path
    check: Callable[[Any], bool | None]


@dataclass(eq=False)
class Means:
    """What only a reader can tell. It is unknown until its question, about the value at `path`, has an answer."""

    question: OpenQuestion
    path: Path | None = None
    read: Callable[[Answer], bool | None] = attrgetter("holds")


@dataclass(eq=False)
class Given:
    """What was found outside the tree, as on a page or by a project's own function. None is unknown, for `doubt`."""

    holds: bool | None
    doubt: Code | None = None
    path: Path | None = None
    answer: Answer | None = None


OnAValue = Present | Equals | Compare | Contains | Matches | Named | Satisfies
Test = All | AnyOf | Not | Readings | Otherwise | Count | Ordered | Unique | Means | Given | OnAValue
ALWAYS, NEVER, UNKNOWN = Given(True), Given(False), Given(None)


def all_of(tests: Iterable[Test]) -> Test:
    listed = list(tests)
    return listed[0] if len(listed) == 1 else All(listed)


def any_of(tests: Iterable[Test]) -> Test:
    listed = list(tests)
    return listed[0] if len(listed) == 1 else AnyOf(listed)


def each(where: Test, among: Path = PRODUCTS) -> Count:
    return Count(Not(where), most=0, among=among)


def none(where: Test) -> Count:
    return Count(where, most=0)


def some(where: Test, among: Path = PRODUCTS) -> Count:
    return Count(where, least=1, among=among)
