"""One case, from its written form to a `Case`."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, StrictBool, TypeAdapter

from crew_tester.base.formats.mistakes import shown
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Case, Expectation, KnownIssue, Stage, Turn
from crew_tester.cases.expectations import EXACT_PARAMS, ExpectResult
from crew_tester.cases.identity import derived_id
from crew_tester.cases.written import Text, Texts, Written, checked, choice, plain, read_as, read_text

# One for all the cases that have turns.
_NO_GOAL = Expectation()
_FORMS = ("question", "turns", "goal")
_QUESTION = "What the shopper types. It is sent unchanged."
_EXPECT_RESULT = "What the reply must be like: free text, or an object."


def _question(value: Any) -> str:
    # A question of spaces alone is a test of its own kind.
    return value if isinstance(value, str) and value else read_text(value)


def _text_or_blank(value: Any) -> str:
    return "" if isinstance(value, str) and not value.strip() else read_text(value)


def _split(value: Any) -> Any:
    return [name for name in re.split(r"[,;，；、|\n]", value) if name.strip()] if isinstance(value, str) else value


def _distinct(names: list[str]) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in names))


def _with_note_and_stage(value: Any) -> Any:
    if not isinstance(value, dict) or None in (value.get("note"), value.get("stage")):
        raise ValueError(
            tr('needs a note and the stage that fails, such as {{"note": "Ranges are cut", "stage": "params"}}.')
        )
    return value


def _with_a_turn(value: Any) -> Any:
    if not isinstance(value, list) or not value:
        raise ValueError(tr('must be a list such as [{{"question": "...", "expect_result": "..."}}].'))
    return value


_Question: Any = plain(_question, type=["string", "integer"], minLength=1)
_TextOrBlank: Any = plain(_text_or_blank, type=["string", "integer"])
_Names: Any = Annotated[read_as(Texts, _distinct), BeforeValidator(_split, json_schema_input_type=str | Texts)]
_Stage: Any = choice(Stage)


class WrittenKnownIssue(Written):
    note: Text = Field(description="What is wrong.")
    stage: _Stage = Field(description="The stage that fails. A failure at another stage counts.")
    fields: _Names | None = Field(None, description="The parameters and product fields that it covers.")

    def read(self) -> KnownIssue:
        return KnownIssue(**self.stated)


class WrittenTurn(Written):
    question: _Question = Field(description=_QUESTION)
    expect_result: ExpectResult | None = Field(None, description=_EXPECT_RESULT)

    def read(self) -> Turn:
        return Turn(question=self.question, expected=self.expect_result or Expectation())


_Turn: Any = read_as(WrittenTurn, WrittenTurn.read)
_Turns = Annotated[list[_Turn], Field(min_length=1), BeforeValidator(_with_a_turn)]
_KnownIssue: Any = Annotated[read_as(WrittenKnownIssue, WrittenKnownIssue.read), BeforeValidator(_with_note_and_stage)]


class WrittenCase(Written):
    model_config = ConfigDict(
        json_schema_extra={
            "oneOf": [{"required": [form]} for form in _FORMS],
            "not": {"required": ["turns", "expect_result"]},
        }
    )

    question: _Question | None = Field(None, description=_QUESTION)
    expect_result: ExpectResult | None = Field(None, description=_EXPECT_RESULT)
    turns: _Turns | None = Field(None, description="A conversation, sent under one conversation id.")
    goal: Text | None = Field(
        None, description="What a simulated shopper tries to buy. expect_result is about the last reply."
    )
    id: _TextOrBlank | None = Field(None, description="A name that no other case has. By default, from what is sent.")
    description: _TextOrBlank | None = Field(None, description="A note for people.")
    tags: _Names | None = Field(None, description="Groups, for --tag and for the totals.")
    agentType: Any = Field(None, description="Sent as agentType.")
    vars: dict[str, Any] | None = Field(None, description="Other values for the request template.")
    known_issue: _KnownIssue | None = Field(None, description="A known failure, which does not change the exit code.")
    exact_params: StrictBool | None = Field(None, description=EXACT_PARAMS)

    def read(self) -> Case:
        self._check_form()
        expected = self.expect_result or Expectation()
        case = Case(
            id=(self.id or "").strip(),
            turns=[Turn(question=self.question, expected=expected)] if self.question else self.turns or [],
            goal=self.goal,
            goal_expected=expected if self.goal else _NO_GOAL,
            description=self.description or "",
            tags=self.tags or [],
            agent_type=self.agentType,
            vars=self.vars or {},
            known_issue=self.known_issue,
        )
        case.id = case.id or derived_id(case)
        for expected in case.expectations:
            if expected.exact_params is None:
                expected.exact_params = self.exact_params
        return case

    def _check_form(self) -> None:
        forms = [form for form in _FORMS if getattr(self, form)]
        if not forms:
            raise ValueError(
                tr('has no question. Add "question", or "turns" for a conversation, or "goal" for a shopper.')
            )
        if len(forms) > 1:
            raise ValueError(tr("has both {first} and {second}. Keep one.", first=forms[0], second=forms[1]))
        if self.turns and self.expect_result:
            raise ValueError(tr('"expect_result" stands beside "turns". Move it into the turn that it is about.'))


_CASE: TypeAdapter[Case] = TypeAdapter(read_as(WrittenCase, WrittenCase.read))


def read_case(written: Any) -> tuple[Case | None, list[str]]:
    """The case; or None, and its mistakes, each with its path."""
    if not isinstance(written, dict):
        return None, [
            tr('{value} is not a case. Write {{"question": "...", "expect_result": "..."}}.', value=shown(written))
        ]
    return checked(_CASE, written)
