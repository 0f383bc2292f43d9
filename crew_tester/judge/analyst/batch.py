"""Some items that the analyst answers together, and what came of each."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import ValidationError

from crew_tester.base.text import shorten
from crew_tester.base.values import as_text
from crew_tester.judge.analyst.items import Item, RejectedError
from crew_tester.judge.ledger import Entry
from crew_tester.judge.reading import answers_by_id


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
        """For each item that the text answers, its entries or why it is rejected."""
        return {key: _outcome(self.items[key], answer) for key, answer in answers_by_id(text, self.items).items()}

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
        return as_text([answer for key, answer in answers_by_id(text, self.items).items() if key not in self._accepted])

    def entries(self, model: str, is_final: bool) -> Iterator[Entry]:
        """An item whose answers were all rejected is left as it was, for good. One with no answer is asked again."""
        for key, item in self.items.items():
            if key in self._accepted:
                yield from (entry.model_copy(update={"model": model}) for entry in self._accepted[key])
            elif key in self._rejected and is_final:
                reason = shorten(f"Not accepted: {self._rejected[key]}", 300)
                yield item.unsettled().model_copy(update={"model": model, "reason": reason})


def _outcome(item: Item, answer: dict[str, Any]) -> list[Entry] | str:
    try:
        return item.entries(answer)
    except RejectedError as rejected:
        return str(rejected)
    except ValidationError as error:
        return " ".join(shorten(f"{'.'.join(map(str, it['loc']))}: {it['msg']}.", 200) for it in error.errors()[:5])
    except RecursionError:
        return "It is nested too deeply."


def batches_of(items: Sequence[Item]) -> list[ItemBatch]:
    """Of even sizes, so that none keeps the others waiting."""
    batches = []
    for task in dict.fromkeys(item.task for item in items):
        own = [item for item in items if item.task == task]
        count = -(-len(own) // own[0].most_in_a_batch)
        batches += [ItemBatch(own[at * len(own) // count : (at + 1) * len(own) // count]) for at in range(count)]
    return batches
