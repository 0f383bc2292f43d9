"""Guessing a product's label from labelled ones that it resembles. A guess is only ever shown, never saved."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from crew_tester.base.text import fold
from crew_tester.judge.ledger import Verdict
from crew_tester.runs.review.answers import mark_of
from crew_tester.runs.review.judged_run import JudgedRun
from crew_tester.runs.review.messages import Mark

# The share of their words that two titles must have in common.
_ALIKE = 0.2
_WORD = re.compile(r"(?=([\u3400-\u9fff]{2}))|([a-z]{2,})")


@dataclass(frozen=True)
class Example:
    query: str
    title: str
    mark: Mark


class Suggestions:
    def __init__(self, run: JudgedRun) -> None:
        self._by_query: dict[str, list[Example]] = defaultdict(list)
        self._by_title: dict[str, list[Example]] = defaultdict(list)
        for example in _labelled(run):
            self._by_query[fold(example.query)].append(example)
            self._by_title[fold(example.title)].append(example)

    def closest(self, query: str, title: str) -> Example | None:
        """The most alike under this query, else this product under the most alike query. None if labels differ."""
        same_query = [(_likeness(title, each.title), each) for each in self._by_query.get(fold(query), [])]
        same_title = [(_overlap(query, each.query), each) for each in self._by_title.get(fold(title), [])]
        for scored in (same_query, same_title):
            if alike := [pair for pair in scored if pair[0] >= _ALIKE]:
                is_split = len({example.mark for _, example in alike}) > 1
                return None if is_split else max(alike, key=lambda pair: pair[0])[1]
        return None


def _labelled(run: JudgedRun) -> Iterator[Example]:
    """On this page, and in spreadsheets."""
    for verdict in run.ledger.entries(Verdict):
        if verdict.by == "person" and verdict.holds is not None:
            yield Example(verdict.expected, verdict.actual, mark_of(verdict.holds, verdict.grade))
    for turn in run.turns:
        for question, answer in turn.answers.items():
            if question.is_about_a_product and answer.by == "label" and answer.holds is not None:
                yield Example(question.expected, question.actual, mark_of(answer.holds, answer.grade))


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    """Latin words, and each two neighbouring Chinese characters."""
    return frozenset(pair or word for pair, word in _WORD.findall(fold(text)))


def _likeness(first: str, second: str) -> float:
    return len(_words(first) & _words(second)) / (len(_words(first) | _words(second)) or 1)


def _overlap(first: str, second: str) -> float:
    """Against the shorter, as 保温杯 stands whole in 我想进一批保温杯."""
    return len(_words(first) & _words(second)) / (min(len(_words(first)), len(_words(second))) or 1)
