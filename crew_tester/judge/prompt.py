"""Writing the open questions for the LLM, each once."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from crew_tester.base.models.case import Language
from crew_tester.base.models.finding import STAGED_KINDS, OpenQuestion
from crew_tester.judge.asks import AGAIN, ASKS, PARTIAL
from crew_tester.judge.evidence import Evidence, row_id

LANGUAGE_NAMES: dict[Language, str] = {"zh": "Simplified Chinese", "en": "English"}
Wording = tuple[tuple[str, Any], ...]
# What gets one verdict: a question, or all that is asked of one product. Questions that read the same are one part.
Item = dict[Wording, list[OpenQuestion]]


def as_items(questions: Sequence[OpenQuestion], evidence: Evidence) -> dict[str, Item]:
    """By id. A product's id is that of its row."""
    items: dict[str, Item] = defaultdict(lambda: defaultdict(list))
    numbers: dict[Wording, int] = {}
    named = {question.turn: question for question in questions if question.search and question.search.is_stated}
    for question in questions:
        # The case's name for the search is asked with the shopper's words, which so need no part of their own.
        wording = _wording(named.get(question.turn, question) if question.search else question, evidence)
        if question.is_about_a_product:
            items[row_id(question.turn, question.product or 0)][wording].append(question)
        else:
            items[f"q{numbers.setdefault(wording, len(numbers) + 1)}"][wording].append(question)
    return dict(items)


def _wording(question: OpenQuestion, evidence: Evidence) -> Wording:
    # The shopper's own words are in the dialogue already.
    is_the_question = question.kind == "refusal" or question.expected == question.within
    stated = {
        "ask": question.kind,
        "turn": len(evidence.turns) > 1 and not question.is_about_a_product and question.turn + 1,
        "field": not question.is_about_a_product and question.field,
        "expected": not is_the_question and question.expected,
        "actual": question.kind == "meaning" and question.actual,
    }
    return tuple((name, value) for name, value in stated.items() if value)


def write_prompt(evidence: Evidence, items: dict[str, Item], lang: Language, again: bool = False) -> str:
    """One JSON document, so that no title or hint can step out of its string."""
    ids: dict[tuple[Wording, ...], list[str]] = defaultdict(list)
    for key, item in items.items():
        ids[tuple(item)].append(key)
    asked = [
        {"ids": keys} | (dict(parts[0]) if len(parts) == 1 else {"ask": "all_of", "parts": list(map(dict, parts))})
        for parts, keys in ids.items()
    ]
    kinds = {each["ask"] for question in asked for each in (question, *question.get("parts", []))}
    kinds |= {"stage"} if kinds.intersection(STAGED_KINDS) else set()
    asks = {kind: words for kind, words in ASKS.items() if kind in kinds}
    document = evidence.as_json() | {"asks": asks, "questions": asked, "reasons_in": LANGUAGE_NAMES[lang]}
    if evidence.partial:
        document["partial"] = PARTIAL
    if again:
        document["notice"] = AGAIN
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"), default=str)
