"""Some items that the analyst answers together, and what came of each."""

from collections.abc import Iterator, Sequence
from typing import Any

from crew_tester.base.formats.model_answer import json_answer
from crew_tester.base.text import shorten
from crew_tester.base.values import as_text
from crew_tester.judge.analyst.items import Item, RejectedError
from crew_tester.judge.ledger import Entry


class ItemBatch:
    def __init__(self, items: Sequence[Item]) -> None:
        self.task, self.whole_docs_chars = items[0].task, items[0].whole_docs_chars
        self.items = {str(number): item for number, item in enumerate(items, 1)}
        self._accepted: dict[str, list[Entry]] = {}
        self._rejected: dict[str, str] = {}

    @property
    def open_items(self) -> list[Item]:
        return [item for key, item in self.items.items() if key not in self._accepted]

    def as_json(self) -> list[dict[str, Any]]:
        """Those that are still open."""
        return [{"id": key} | item.as_json() for key, item in self.items.items() if key not in self._accepted]

    def try_out(self, text: str) -> dict[str, list[Entry] | str]:
        """For each item that the text answers once, its entries or why it is rejected."""
        answers = _answers_in(text)
        keys = [str(answer.get("id")) for answer in answers]
        # An id that was not asked discredits them all: they may be shifted.
        if not self.items.keys() >= set(keys):
            return {}
        tried: dict[str, list[Entry] | str] = {}
        for key, answer in zip(keys, answers, strict=True):
            try:
                tried[key] = self.items[key].accepted(answer) if keys.count(key) == 1 else "It is answered twice."
            except RejectedError as rejected:
                tried[key] = str(rejected)
            except RecursionError:
                tried[key] = "It is nested too deeply."
        return tried

    def take(self, text: str) -> str | None:
        """Keeps what is acceptable, and says what is still to do."""
        for key, outcome in self.try_out(text).items():
            if isinstance(outcome, str):
                self._rejected[key] = outcome
            else:
                self._accepted.setdefault(key, outcome)
        missing = "It has no answer in the stated form."
        left = [f"id {key}: {self._rejected.get(key, missing)}" for key in self.items if key not in self._accepted]
        return "\n".join(["Answer again, for these ids only.", *left]) if left else None

    def rejected_in(self, text: str) -> str:
        return as_text([answer for answer in _answers_in(text) if str(answer.get("id")) not in self._accepted])

    def entries(self, model: str, is_final: bool) -> Iterator[Entry]:
        """An item whose answers were all rejected is left as it was, for good. One with no answer is asked again."""
        for key, item in self.items.items():
            if key in self._accepted:
                yield from (entry.model_copy(update={"model": model}) for entry in self._accepted[key])
            elif key in self._rejected and is_final:
                reason = shorten(f"Not accepted: {self._rejected[key]}", 300)
                yield item.unsettled().model_copy(update={"model": model, "reason": reason})


def _answers_in(text: str) -> list[dict[str, Any]]:
    answers = (json_answer(text) or {}).get("answers")
    return [each for each in answers if isinstance(each, dict)] if isinstance(answers, list) else []


def batches_of(items: Sequence[Item]) -> list[ItemBatch]:
    """Of even sizes, so that none keeps the others waiting."""
    batches = []
    for task in dict.fromkeys(item.task for item in items):
        own = [item for item in items if item.task == task]
        count = -(-len(own) // own[0].most_in_a_batch)
        batches += [ItemBatch(own[at * len(own) // count : (at + 1) * len(own) // count]) for at in range(count)]
    return batches
