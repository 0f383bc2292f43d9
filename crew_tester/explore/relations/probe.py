"""A relation between particular questions, which can be put to the test again."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from crew_tester.base.models.case import Expectation
from crew_tester.base.models.exploration import Breach, Relation
from crew_tester.base.models.finding import Finding
from crew_tester.explore.relations.searched import Ask, Product

# Beside the names of parameters, a probe's questions may differ in this.
WORDING = "(wording)"


@dataclass(frozen=True)
class Broken:
    """`Discovery` explains its fields."""

    breach: Breach
    products: Sequence[Product] = ()
    field: str = ""
    expected: Any = None
    actual: Any = None
    finding: Finding | None = None
    # Where it turns out to be another than the probe's.
    relation: Relation | None = None
    # False where it rests on a guess.
    is_sure: bool = True
    # Whether the first reply is the one at fault.
    is_reversed: bool = False
    # What a case would expect of the last question.
    guard: Expectation | None = None
    # What must be so again, for it to be the same fault. With none, that is `expected` and `actual`.
    mark: Hashable = None

    def is_the_same(self, other: "Broken") -> bool:
        ours, theirs = ((it.breach, it.field, it.mark or (it.expected, it.actual)) for it in (self, other))
        return ours == theirs


# None is a probe that tested nothing.
Outcome = Broken | Literal["held"] | None


@dataclass(frozen=True)
class Probe:
    relation: Relation
    asks: tuple[Ask, ...]
    # Given a `Searched` for each ask.
    check: Callable[..., Outcome] = field(compare=False)
    # What sets its questions apart. A fault with fewer steps explains one with more.
    steps: frozenset[str] = frozenset()
    # The second may be sent only when the first is answered, and with no other between them.
    is_in_order: bool = False
