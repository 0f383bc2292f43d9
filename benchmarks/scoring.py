"""Counting verdicts against the true ones, folder by folder."""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path


def kind_of(got: str, true: str) -> str:
    return "right" if got == true else got if got == "review" else f"false {got}"


def print_scores(description: str | None, kinds: Sequence[str], score: Callable[[Path, bool], Counter[str]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("-v", action="store_true", help="name each reply that is not right")
    options = parser.parse_args()
    scores = {folder.name: score(folder, options.v) for folder in options.folders}
    for name, counts in (scores | {"all": sum(scores.values(), Counter())}).items():
        print(f"{name}: {', '.join(f'{kind} {counts[kind]}' for kind in kinds)} of {counts.total()}")
