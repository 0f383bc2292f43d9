"""Reading the LLM's verdicts. What is not plainly one is left out, and asked again."""

from collections.abc import Container
from typing import Any

from crew_tester.base.formats.model_answer import json_answer
from crew_tester.base.models.finding import EXACT_GRADE, STAGED_KINDS, Answer, OpenQuestion
from crew_tester.base.text import shorten, whole_characters
from crew_tester.base.values import as_list, as_number, as_text
from crew_tester.judge.evidence import Evidence
from crew_tester.judge.prompt import Item

Answers = dict[OpenQuestion, Answer]
_VERDICTS = {"yes": True, "no": False, "unsure": None}
_NO_CITATION = ("n/a", "none", "null", "-", "无")
_STAGES = ("intent", "params", "products", "hint", "thinking")


def answers_by_id(text: str, asked: Container[str]) -> dict[str, dict[str, Any]]:
    """Those given once. One for an id that was not asked discredits them all: they may be shifted."""
    entries = (json_answer(text) or {}).get("answers")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        return {}
    keys = [str(entry.get("id")) for entry in entries]
    if not all(key in asked for key in keys):
        return {}
    return {key: entry for key, entry in zip(keys, entries, strict=True) if keys.count(key) == 1}


def read_verdicts(text: str, items: dict[str, Item], evidence: Evidence) -> Answers:
    read = (_of_each_part(entry, items[key], evidence) for key, entry in answers_by_id(text, items).items())
    return {question: answer for answers in read for question, answer in answers.items()}


def _of_each_part(entry: dict[str, Any], item: Item, evidence: Evidence) -> Answers:
    parts = dict(enumerate(item.values(), 1))
    is_whole = len(parts) == 1 or _verdict(entry) == "yes"
    named = set(parts) if is_whole else set(map(as_number, as_list(entry.get("parts"))))
    if not named or not named <= set(parts):
        return {}
    of_the_rest = {"verdict": "yes", "fields": entry.get("fields")}
    read = {
        question: _answer(entry if number in named else of_the_rest, question, evidence)
        for number, questions in parts.items()
        for question in questions
    }
    usable = {question: answer for question, answer in read.items() if answer}
    return usable if len(usable) == len(read) else {}


def _verdict(entry: dict[str, Any]) -> str:
    return str(entry.get("verdict")).strip().lower()


def _answer(entry: dict[str, Any], question: OpenQuestion, evidence: Evidence) -> Answer | None:
    verdict, reason, cited = _verdict(entry), entry.get("reason") or "", as_text(entry.get("doc") or "-")
    doc = next((title for title, key in evidence.doc_keys.items() if cited in (title, key)), None)
    if not isinstance(reason, str) or not (doc or cited.lower() in _NO_CITATION):
        return None
    if not reason.strip() and (verdict != "yes" or question.kind == "score"):
        return None
    answer = Answer(by="llm", words=shorten(whole_characters(reason.strip()), 300), doc=doc)
    if question.kind == "score":
        score = as_number(entry.get("score"))
        return answer.model_copy(update={"score": float(score)}) if score is not None and 0 <= score <= 10 else None
    if verdict not in _VERDICTS:
        return None
    answer.holds = _VERDICTS[verdict]
    grade = as_number(entry.get("grade"))
    if question.kind == "product" and grade is not None and answer.holds is not None:
        if grade not in range(EXACT_GRADE + 1) or answer.holds != (grade == EXACT_GRADE):
            return None
        answer.grade = int(grade)
    if question.kind == "quality":
        named = set(map(as_text, as_list(entry.get("fields"))))
        # With a name that we do not know, it may rest on any field.
        answer.fields = sorted(named) if named <= set(evidence.turns[question.turn].columns) else []
    if question.kind in STAGED_KINDS and answer.holds is False and entry.get("stage") in _STAGES:
        answer.stage = entry["stage"]
    return answer
