"""Writing the open questions for the LLM, and reading its verdicts."""

from collections.abc import Mapping
from typing import Any

from crew_tester.formats.model_answer import json_answer
from crew_tester.judge.evidence import Evidence, stands_alone
from crew_tester.models.case import Language
from crew_tester.models.finding import EXACT_GRADE, Answer, OpenQuestion
from crew_tester.text import shorten, whole_characters
from crew_tester.values import as_number, as_text

LANGUAGE_NAMES: dict[Language, str] = {"zh": "Simplified Chinese", "en": "English"}
_VERDICTS = {"yes": True, "no": False, "unsure": None}
_NO_CITATION = ("n/a", "none", "null", "-", "无")


def write_prompt(evidence: Evidence, questions: Mapping[str, OpenQuestion], lang: Language, again: bool = False) -> str:
    """One JSON document, so that no title or hint can step out of its string."""
    asked = []
    for key, question in questions.items():
        entry: dict[str, Any] = {"id": key, "ask": question.kind, "turn": question.turn + 1}
        stated = {
            "product": None if question.product is None else question.product + 1,
            "field": question.field,
            "expected": question.kind != "refusal" and question.expected,
            "actual": stands_alone(question) and question.actual,
        }
        asked.append(entry | {name: value for name, value in stated.items() if value})
    document = evidence.as_json() | {"questions": asked, "write_reasons_in": LANGUAGE_NAMES[lang]}
    if again:
        document["notice"] = "Your last answer could not be used. Answer exactly these ids, in the stated format."
    return as_text(document)


def read_verdicts(text: str, questions: Mapping[str, OpenQuestion], evidence: Evidence) -> dict[str, Answer]:
    """The usable answers, by id. One for an id that was not asked discredits them all: they may be shifted."""
    entries = (json_answer(text) or {}).get("answers")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        return {}
    keys = [str(entry.get("id")) for entry in entries]
    if not questions.keys() >= set(keys):
        return {}
    titles = {section.title for section in evidence.docs}
    read = {key: _answer(entry, questions[key], titles) for key, entry in zip(keys, entries, strict=True)}
    return {key: answer for key, answer in read.items() if answer and keys.count(key) == 1}


def _answer(entry: dict[str, Any], question: OpenQuestion, titles: set[str]) -> Answer | None:
    reason, doc = entry.get("reason"), entry.get("doc") or None
    if as_text(doc).lower() in _NO_CITATION:
        doc = None
    if not isinstance(reason, str) or not reason.strip() or not (doc is None or as_text(doc) in titles):
        return None
    answer = Answer(by="llm", words=shorten(whole_characters(reason.strip()), 300), doc=doc)
    if question.kind == "score":
        score = as_number(entry.get("score"))
        return answer.model_copy(update={"score": float(score)}) if score is not None and 0 <= score <= 10 else None
    verdict = str(entry.get("verdict")).strip().lower()
    if verdict not in _VERDICTS:
        return None
    answer.holds = _VERDICTS[verdict]
    grade = as_number(entry.get("grade"))
    if question.kind == "product" and grade is not None and answer.holds is not None:
        if grade not in range(EXACT_GRADE + 1) or answer.holds != (grade == EXACT_GRADE):
            return None
        answer.grade = int(grade)
    return answer
