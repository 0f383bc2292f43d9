"""A case that is written in Python."""

import json
import re
from collections.abc import Mapping, Sequence, Set
from typing import Any, TypedDict, Unpack

from pydantic_core import to_jsonable_python

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.formats.json_text import parse_value
from crew_tester.base.formats.mistakes import library_words, located
from crew_tester.base.messages import tr
from crew_tester.base.models import case as canonical
from crew_tester.base.text import shorten
from crew_tester.cases.read import read_case


class _Keys(TypedDict, total=False):
    turns: Sequence[Mapping[str, Any]]
    goal: str
    id: str
    description: str
    tags: str | Sequence[str]
    agentType: Any
    vars: Mapping[str, Any]
    known_issue: Mapping[str, Any]
    exact_params: bool


class Case:
    """A case, with the keys that it has in a file. A mistake raises CrewTesterError at once."""

    def __init__(
        self,
        question: str | None = None,
        expect_result: str | Sequence[str] | Mapping[str, Any] | None = None,
        **keys: Unpack[_Keys],
    ) -> None:
        written = {"question": question, "expect_result": expect_result, **keys}
        place = f"Case({shorten(repr(question or keys.get('id') or keys.get('goal') or '...'), 60)})"
        self._written = as_json({key: value for key, value in written.items() if value is not None}, place)
        case, mistakes = read_case(self._written)
        if case is None:
            raise CrewTesterError(*(located(place, mistake) for mistake in mistakes))
        self._case = case

    @property
    def id(self) -> str:
        """The one that was given, or else one that follows from what is sent."""
        return self._case.id

    @property
    def question(self) -> str:
        """The last question, or the goal."""
        return self._case.question

    def __repr__(self) -> str:
        return f"Case({', '.join(f'{key}={value!r}' for key, value in self._written.items())})"


def canonical_copy(case: Case) -> canonical.Case:
    """A copy, as reading its free text beside a project's docs changes it."""
    return case._case.model_copy(deep=True)


def as_json(value: object, place: str) -> Any:
    """Tuples, dates and models become what a file or a reply would hold."""

    def plain(part: object) -> Any:
        if isinstance(part, re.Pattern):
            # As text it would lose its flags, and under `contains` its meaning.
            raise CrewTesterError(located(place, tr('give a pattern as text, such as {{"matches": "(?i)steel"}}.')))
        if isinstance(part, Mapping | Set):
            return dict(part) if isinstance(part, Mapping) else list(part)
        return to_jsonable_python(part)

    try:
        return parse_value(json.dumps(value, default=plain))
    except (ValueError, TypeError, RecursionError) as error:
        mistake = tr("not JSON data ({reason}). Use text, numbers, lists and dicts.", reason=library_words(error))
        raise CrewTesterError(located(place, mistake)) from None
