"""Breaks each part of each reply that a person answered, and counts what the old answer still decides.

The breaks are made in a copy of the run's results, which `rejudge` then judges with the answers and without them.
"""

import json
import shutil
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

from benchmarks.harness import COMMAND, measure, results
from crew_tester.base.text import as_dialogue

Json = dict[str, Any]


def _spoilt(value: Any) -> Any:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return 0 if value else 1
    return [*value, "wrong"] if isinstance(value, list) else f"{value or ''} Take it or leave it."


def _spoil_each(values: Json) -> Iterator[None]:
    """Pauses once for each value, while that one alone is spoilt."""
    for name, value in list(values.items()):
        if isinstance(value, dict):
            yield from _spoil_each(value)
        else:
            values[name] = _spoilt(value)
            yield
            values[name] = value


def _breaks(reply: Json) -> Iterator[tuple[str, Json]]:
    products = reply["products"]
    yield from ((text, reply | {text: _spoilt(reply[text])}) for text in ("hint", "thinking"))
    yield from (("parameter", deepcopy(reply)) for _ in _spoil_each(reply["params"]))
    yield from (("field", deepcopy(reply)) for product in products[:1] for _ in _spoil_each(product))
    if len(products) > 1:
        yield "order", reply | {"products": products[::-1]}
        yield "missing product", reply | {"products": products[:-1]}


def _broken_results(result: Json, answered: set[str]) -> Iterator[tuple[str, Json]]:
    """An answer covers its own turn and those before it."""
    questions = [turn["exchange"]["question"] for turn in result["turns"]]
    covered = max((at for at in range(len(questions)) if as_dialogue(questions[: at + 1]) in answered), default=-1)
    for at in range(covered + 1):
        for part, reply in _breaks(deepcopy(result["turns"][at]["exchange"]["reply"])):
            broken = deepcopy(result)
            broken["turns"][at]["exchange"]["reply"] = reply
            yield part if at == covered else "earlier turn", broken


def _judged(work: Path, run: str, broken: list[Json], name: str) -> list[str]:
    if not broken:
        return []
    shutil.copytree(work / run, work / name)
    lines = (json.dumps(result | {"attempt": number}) + "\n" for number, result in enumerate(broken, 1))
    (work / name / "results.jsonl").write_text("".join(lines), "utf-8")
    measure([*COMMAND, "rejudge", name, "--out", f"{name}-judged"], work)
    statuses = {result["attempt"] or 1: result["status"] for result in results(work / f"{name}-judged")}
    return [statuses[number] for number in range(1, len(broken) + 1)]


def decided_by_old_answers(work: Path, run: str) -> tuple[Counter[str], dict[str, Counter[str]]]:
    """By the status that the answer gave: how many replies were broken, and the parts whose break it outlived."""
    rulings = work / "learned" / "rulings.jsonl"
    lines = rulings.read_bytes().splitlines() if rulings.exists() else []
    answered = {json.loads(line)["question"] for line in lines}
    stored = map(json.loads, (work / run / "results.jsonl").read_bytes().splitlines())
    broken = [each for result in stored for each in _broken_results(result, answered)]
    statuses = _judged(work, run, [result for _, result in broken], "broken")
    same = [each for each, status in zip(broken, statuses, strict=True) if status == each[1]["status"]]
    decided: dict[str, Counter[str]] = {"pass": Counter(), "fail": Counter()}
    if same:
        # A rule may give the same status by itself.
        aside = rulings.rename(work / "rulings.jsonl")
        unanswered = _judged(work, run, [result for _, result in same], "unanswered")
        aside.rename(rulings)
        for (part, result), status in zip(same, unanswered, strict=True):
            if status != result["status"]:
                decided[result["status"]][part] += 1
    return Counter(result["status"] for _, result in broken), decided
