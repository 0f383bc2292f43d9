"""What the LLM is shown, and how it is split when it is too long. Nothing is ever summarised or cut."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from crew_tester.base.models.docs import Section
from crew_tester.base.models.finding import OpenQuestion
from crew_tester.base.values import as_text, flatten, is_blank

_SHORTEST_SLICE = 400
_OF_EVERYTHING = {"criterion", "goal", "score"}
_A_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_TABLE_HEAD = re.compile(r"^(\|.*\|\n)\|[-|: ]+\|\n", re.M)


@dataclass(frozen=True)
class TurnEvidence:
    question: str
    thinking: str = ""
    hint: str = ""
    params: dict[str, Any] = field(default_factory=dict)
    # By position from 0, which a part of the evidence keeps.
    products: dict[int, dict[str, Any]] = field(default_factory=dict)
    # The API's own code for what it took the question to be.
    intent: Any = None
    # The tester's whole text, of which a criterion may be a fragment.
    tester_wrote: str = ""
    # For the question of what a product is: its fields without price, stock and the like.
    facts: dict[int, dict[str, Any]] = field(default_factory=dict)
    # The paths of the products that hold ids and links.
    identifiers: tuple[str, ...] = ()
    # How many matched in all, of which the products are a page.
    total: int | None = None

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(path for product in self.products.values() for path, _ in flatten(product)))

    def narrowed(self, questions: Sequence[OpenQuestion]) -> "TurnEvidence":
        """Only what these questions about this turn need."""
        parts = {part for question in questions for part in _parts_for(question)}
        asked = {question.product for question in questions if question.is_about_a_product}
        is_whole = "products" in parts or any(question.kind == "quality" for question in questions)
        products = {
            at: self._described(product) if is_whole else self.facts.get(at, product)
            for at, product in self.products.items()
            if "products" in parts or at in asked
        }
        texts = {name: getattr(self, name) for name in parts - {"products"}}
        return TurnEvidence(self.question, products=products, **texts)

    def _described(self, product: dict[str, Any]) -> dict[str, Any]:
        return {path: value for path, value in flatten(product) if path not in self.identifiers}

    def as_json(self, turn: int) -> dict[str, Any]:
        names = ("tester_wrote", "intent", "thinking", "hint", "params", "total")
        parts = {name: getattr(self, name) for name in names}
        stated = {name: value for name, value in parts.items() if not is_blank(value)}
        return {"question": self.question} | stated | {"products": self._table(turn)}

    def _table(self, turn: int) -> dict[str, Any]:
        """Each name is given once, and so is a value that all the products share."""
        rows = {row_id(turn, at): dict(flatten(product)) for at, product in self.products.items()}
        if len(rows) < 2:
            return rows
        first, *others = rows.values()
        shared = {path: value for path, value in first.items() if all(row.get(path) == value for row in others)}
        columns = [path for path in self.columns if path not in shared]
        cells = {key: [row.get(path) for path in columns] for key, row in rows.items()}
        return ({"all_have": shared} if shared else {}) | {"columns": columns} | cells


def row_id(turn: int, position: int) -> str:
    return f"t{turn + 1}p{position + 1}" if turn else f"p{position + 1}"


def _parts_for(question: OpenQuestion) -> tuple[str, ...]:
    if stands_alone(question):
        return ()
    if question.kind == "thinking_fits" or question.field == "thinking":
        return "thinking", "intent", "params"
    return ("hint",) if question.kind in ("refusal", "message") else ("hint", "intent", "params", "total", "products")


@dataclass(frozen=True)
class Evidence:
    today: date
    turns: list[TurnEvidence]
    # The table of intents, and the sections about the case's words and parameters.
    docs: Sequence[Section] = ()
    # The business rules, which every question may turn on.
    rules: Sequence[Section] = ()
    # The meanings, units and codes of the parameters and fields.
    profile: dict[str, str] = field(default_factory=dict)
    # The parameters that the API has and did not report, which tell a fault of theirs from one of the products.
    unused_params: tuple[str, ...] = ()
    partial: bool = False

    def narrowed(self, questions: Sequence[OpenQuestion]) -> "Evidence":
        kinds = {question.kind for question in questions}
        if kinds & _OF_EVERYTHING:
            return self
        last = max(question.turn for question in questions)
        turns = [
            turn.narrowed([q for q in questions if q.turn == at]) for at, turn in enumerate(self.turns[: last + 1])
        ]
        shown = as_text([[turn.params, turn.products] for turn in turns])
        profile = {name: words for name, words in self.profile.items() if f'{name.rpartition(".")[2]}"' in shown}
        docs = () if turns[-1].params or "hint_fits" not in kinds else self.docs
        return replace(self, turns=turns, docs=docs, profile=profile, unused_params=())

    @property
    def doc_keys(self) -> dict[str, str]:
        """By title: its last step, where no other title ends in the same."""
        steps = {section.title: section.title.rpartition(" › ")[2] for section in (*self.rules, *self.docs)}
        counts = Counter(steps.values())
        return {title: step if counts[step] == 1 else title for title, step in steps.items()}

    def as_json(self) -> dict[str, Any]:
        keys, heads = self.doc_keys, set[str]()

        def head_once(table: re.Match[str]) -> str:
            is_new = table[1] not in heads
            heads.add(table[1])
            return table[1] if is_new else ""

        texts = {keys[section.title]: section.text for section in self.docs}
        for section in self.rules:
            sent = texts.get(keys[section.title], "")
            unsent = [rule for rule in section.text.split("\n") if _bare(rule) not in _bare(sent)]
            texts[keys[section.title]] = "\n".join([sent, *unsent]).strip()
        docs = {key: _TABLE_HEAD.sub(head_once, text) for key, text in texts.items()}
        profile = {name: words for name, words in self.profile.items() if name not in docs}
        context = {"docs": docs, "profile": profile, "unused_params": self.unused_params}
        dialogue = [turn.as_json(at) for at, turn in enumerate(self.turns)]
        stated = {key: value for key, value in context.items() if value} | {"dialogue": dialogue}
        return ({"today": self.today.isoformat()} if _A_YEAR.search(as_text(stated)) else {}) | stated


def _bare(text: str) -> str:
    """A rule is kept without the markup that its section has."""
    return re.sub(r"\W", "", text)


Part = tuple[Evidence, list[OpenQuestion]]


def stands_alone(question: OpenQuestion) -> bool:
    """Whether a question is about one value, and not about the reply as a whole."""
    return question.kind in ("product", "quality", "meaning")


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
