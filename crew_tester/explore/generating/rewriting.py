"""A model rewrites drafts as shoppers talk; code checks that each still asks for the same."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from crew_tester.base.formats.model_answer import json_answer
from crew_tester.base.language.numbers import numbers_in
from crew_tester.base.models.case import Case, Language, Rule, Turn
from crew_tester.base.models.docs import Section
from crew_tester.base.text import language_of
from crew_tester.base.values import as_list
from crew_tester.explore.generating.forbidden import forbidden_words
from crew_tester.explore.generating.meaning import says_the_same
from crew_tester.explore.phrasing.askable import filters_of, read_askable
from crew_tester.explore.phrasing.quantities import Quantity
from crew_tester.explore.phrasing.sentences import MODEL_WRITTEN, RULE, holds_word, id_of
from crew_tester.spec.profile import Profile

BATCH_SIZE = 10
# After so many unusable answers in a row, the model is not asked again.
_MAX_FAILURES = 3
_MAX_QUESTION_CHARS = 300
# Each is looked for in every draft and rewrite.
_MOST_PRODUCTS = 200


@dataclass(frozen=True)
class _Lexicon:
    """The words by which a question in one language states each parameter."""

    words: dict[str, list[str]]
    quantities: list[Quantity]
    forbidden: list[str]


def rewrite_cases(
    cases: Sequence[Case],
    profile: Profile,
    ask: Callable[[str], str | None],
    search: Callable[[str], list[Section]],
    products: Sequence[str] = (),
) -> list[Case]:
    """The cases in order. A draft stays when its rewrite cannot be checked, fails the check or repeats another."""
    lexicon = cache(lambda lang: _lexicon(profile, lang, products))
    result = list(cases)
    taken = {case.question for case in cases}
    keep = [_words_to_keep(case, lexicon(language_of(case.question))) for case in cases]
    positions = [at for at, words in enumerate(keep) if words]
    failures = 0
    for start in range(0, len(positions), BATCH_SIZE):
        batch = {str(number): at for number, at in enumerate(positions[start : start + BATCH_SIZE], start + 1)}
        answers = _answers(ask(_request({key: (cases[at], keep[at]) for key, at in batch.items()}, search)))
        for key, at in batch.items():
            draft, question = cases[at], answers.get(key, "")
            if question not in taken and _is_faithful(draft, question, keep[at], lexicon(language_of(draft.question))):
                taken.add(question)
                turns = [Turn(question=question, expected=draft.turns[0].expected)]
                tags = list(dict.fromkeys([*draft.tags, MODEL_WRITTEN]))
                result[at] = draft.model_copy(update={"id": id_of(turns), "turns": turns, "tags": tags})
        failures = 0 if answers else failures + 1
        if failures == _MAX_FAILURES:
            break
    return result


def _lexicon(profile: Profile, lang: Language, products: Sequence[str]) -> _Lexicon:
    docs = profile.docs
    askable = read_askable(filters_of(profile), lang)
    words = {
        name: [word for value in map(str, p.examples) for word in (value, p.value_labels.get(value, value))]
        for name, p in docs.parameters.items()
        if p.type in ("string", "array", None)
    }
    words.setdefault(profile.product_param or "", []).extend(products[:_MOST_PRODUCTS])
    for found in askable.choices:
        words.setdefault(found.parameter.name, []).extend(option.word for option in found.options)
    return _Lexicon(words, askable.quantities, forbidden_words(docs))


def _asked(case: Case) -> dict[str, Rule]:
    return {name: rule for name, rule in case.turns[0].expected.params.items() if not rule.absent}


def _values(rule: Rule) -> list[Any]:
    stated = [value for value in (rule.equals, rule.means, *rule.one_of) if value is not None]
    return [item for value in stated for item in as_list(value)]


def _words_to_keep(case: Case, lexicon: _Lexicon) -> list[str]:
    """The draft's words for its values. Empty when one is not found."""
    # The very words of a rule are what its case tests.
    if len(case.turns) != 1 or RULE in case.tags:
        return []
    counted = {found.parameter.name for found in lexicon.quantities}
    words: list[str] = []
    for name, rule in _asked(case).items():
        if name not in counted:
            candidates = [*lexicon.words.get(name, []), *map(str, _values(rule))]
            found = [word for word in candidates if holds_word(case.question, word)]
            if not found:
                return []
            words += found
    return list(dict.fromkeys(words))


def _request(batch: dict[str, tuple[Case, list[str]]], search: Callable[[str], list[Section]]) -> str:
    names = dict.fromkeys(name for case, _ in batch.values() for name in _asked(case))
    sections = {section.title: section.text for name in names for section in search(name)[:1]}
    drafts = [
        {
            "id": key,
            "question": case.question,
            "values": {name: rule.date or next(iter(_values(rule)), None) for name, rule in _asked(case).items()},
            "keep": words + (_numerals(case.question) if "spelling" in case.tags else []),
        }
        for key, (case, words) in batch.items()
    ]
    return json.dumps({"drafts": drafts, "api_docs": sections}, ensure_ascii=False)


def _answers(text: str | None) -> dict[str, str]:
    rewrites = (json_answer(text or "") or {}).get("rewrites")
    entries = [entry for entry in rewrites if isinstance(entry, dict)] if isinstance(rewrites, list) else []
    return {str(e.get("id")): " ".join(e["question"].split()) for e in entries if isinstance(e.get("question"), str)}


def _numerals(question: str) -> list[str]:
    return [text for number in numbers_in(question) if (text := question[number.start : number.end]) != "一"]


def _is_faithful(draft: Case, question: str, keep: list[str], lexicon: _Lexicon) -> bool:
    if len(question) > _MAX_QUESTION_CHARS or not question.isprintable():
        return False
    # The spelling of the number is what such a case tests.
    if "spelling" in draft.tags and not all(numeral in question for numeral in _numerals(draft.question)):
        return False
    watched = [*keep, *lexicon.forbidden, *(word for words in lexicon.words.values() for word in words)]
    return says_the_same(draft.question, question, watched, lexicon.quantities)
