"""What the LLM is shown, and how it is split when it is too long. Nothing is ever summarised or cut."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from crew_tester.models.docs import Section
from crew_tester.models.finding import OpenQuestion
from crew_tester.values import as_text

_SHORTEST_SLICE = 400


@dataclass(frozen=True)
class TurnEvidence:
    question: str
    thinking: str = ""
    hint: str = ""
    params: dict[str, Any] = field(default_factory=dict)
    # By position from 0, which a part of the evidence keeps.
    products: dict[int, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Evidence:
    today: date
    turns: list[TurnEvidence]
    docs: Sequence[Section] = ()
    partial: bool = False

    def as_json(self) -> dict[str, Any]:
        dialogue = [
            {
                "turn": number,
                "question": turn.question,
                "thinking": turn.thinking,
                "hint": turn.hint,
                "params": turn.params,
                "products": {str(position + 1): product for position, product in turn.products.items()},
            }
            for number, turn in enumerate(self.turns, 1)
        ]
        docs = [section.model_dump() for section in self.docs]
        return {"today": self.today.isoformat(), "partial": self.partial, "api_docs": docs, "dialogue": dialogue}


Part = tuple[Evidence, list[OpenQuestion]]


def stands_alone(question: OpenQuestion) -> bool:
    """Whether a question is about one value, and not about the reply as a whole."""
    return question.kind in ("product", "meaning")


def halve(evidence: Evidence, questions: Sequence[OpenQuestion]) -> list[Part] | None:
    """Two parts that share out the longest list or text. None when there is nothing left to split."""
    sizes = [
        (len(as_text(value)), number, name)
        for number, turn in enumerate(evidence.turns)
        for name, value in (("products", turn.products), ("thinking", turn.thinking), ("hint", turn.hint))
        if len(value) > (1 if name == "products" else _SHORTEST_SLICE)
    ]
    if not sizes:
        return None
    _, number, name = max(sizes)
    whole = getattr(evidence.turns[number], name)
    middle = len(whole) // 2
    halves: list[Any] = [whole[:middle], whole[middle:]] if isinstance(whole, str) else []
    halves = halves or [dict(list(whole.items())[:middle]), dict(list(whole.items())[middle:])]
    moved = [q for q in questions if name == "products" and q.turn == number and q.product in halves[1]]
    first = [question for question in questions if question not in moved]
    second = [question for question in questions if question in moved or not stands_alone(question)]
    parts = []
    for half, asked in zip(halves, (first, second), strict=True):
        turns = [replace(turn, **{name: half}) if at == number else turn for at, turn in enumerate(evidence.turns)]
        parts.append((replace(evidence, turns=turns, partial=True), asked))
    return [part for part in parts if part[1]]
