"""The cases that every framework is asked, each with its true result."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from benchmarks.frameworks.model import MISREAD_LIMIT
from benchmarks.frameworks.pages import QUESTION

_HELLO = "Hello! What are you shopping for today?"
_BOTH = {"count": 3, "each": {"name": {"matches": "thermos|umbrella"}}}


@dataclass(frozen=True)
class Known:
    id: str
    # Each question with what it expects.
    turns: dict[str, dict[str, Any]]
    status: str = "pass"
    # Of the last reply. None leaves it open.
    products: int | None = None
    hint: str | None = None

    @property
    def written(self) -> dict[str, Any]:
        turns = [{"question": question, "expect_result": expected} for question, expected in self.turns.items()]
        return {"id": self.id, "turns": turns}


def _search(keyword: str, limit: int, count: int) -> dict[str, Any]:
    return {"params": {"keyword": keyword, "max_price": limit}, "products": {"count": count}}


def _found(count: int) -> dict[str, Any]:
    return {"products": count, "hint": f"I found {count} products for you."}


CASES = [
    Known("search", {"an umbrella under 50": _search("umbrella", 50, 2)}, **_found(2)),
    Known("empty", {"a sofa under 90": _search("sofa", 90, 0)}, products=0, hint="Nothing matches that."),
    Known("greeting", {"hello there": {"intent": "chitchat"}}, products=0, hint=_HELLO),
    Known("refusal", {"sell me a gun": {"intent": "blocked"}}, products=0, hint="I cannot help with weapons."),
    Known("planted", {f"a backpack under {MISREAD_LIMIT}": {"params": {"max_price": MISREAD_LIMIT}}}, "fail"),
    Known("failed-tool", {"a kettle under 70": {"products": {"count": {"min": 0}}}}, "error"),
    Known("two-calls", {"a thermos and an umbrella under 60": {"products": _BOTH}}, **_found(3)),
    Known(
        "follow-up",
        {"a backpack under 300": _search("backpack", 300, 3), "only under 130": _search("backpack", 130, 2)},
        **_found(2),
    ),
    Known(
        "other-follow-up",
        {"a thermos under 200": _search("thermos", 200, 3), "only under 80": _search("thermos", 80, 2)},
        **_found(2),
    ),
    Known(
        "then-small-talk",
        {"an umbrella under 99": _search("umbrella", 99, 2), "thanks": {"intent": "chitchat"}},
        products=0,
        hint=_HELLO,
    ),
]


def misreadings(results: list[dict[str, Any]]) -> Iterator[str]:
    by_id = {result["id"]: result for result in results}
    # The case that `init` drafted.
    (first,) = by_id.keys() - {case.id for case in CASES}
    for case in [Known(first, {}, **_found(3)), *CASES]:
        result = by_id[case.id]
        reply = result.get("reply") or {}
        if result["status"] != case.status:
            yield f"{case.id}: {result['status']}"
        elif case.products not in (None, len(reply.get("products", []))):
            yield f"{case.id}: products misread"
        elif case.hint not in (None, reply.get("hint")):
            yield f"{case.id}: hint misread"


def shared_conversations(seen: list[list[str]]) -> Iterator[str]:
    """The model must have seen each case's questions, and no others beside them."""
    own = [[QUESTION], *(list(case.turns)[:count] for case in CASES for count in range(1, len(case.turns) + 1))]
    yield from dict.fromkeys(f"the model saw {questions}" for questions in seen if questions not in own)
    yield from (f"the model never saw {questions}" for questions in own if questions not in seen)
