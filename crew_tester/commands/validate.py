"""`validate`: every check that can be made without sending anything."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import spoken, tr
from crew_tester.base.models.case import Case
from crew_tester.base.models.docs import StandingRule
from crew_tester.base.models.run import Note
from crew_tester.base.settings.project import Project
from crew_tester.base.text import did_you_mean, shorten
from crew_tester.commands.inputs import (
    case_paths,
    check_gates,
    check_reviewers,
    docs_folder,
    local_judge,
    profile_notes,
    project_cases,
    project_checks,
    project_labels,
    project_ledger,
    project_profile,
    stored_case,
)
from crew_tester.commands.targets import check_cases, refuse_unmeant_demo
from crew_tester.crew.prompts import crew_config
from crew_tester.judge.business_rules import standing_rules
from crew_tester.runs.coverage import reach_of, uncovered
from crew_tester.runs.reports.words import Words
from crew_tester.spec.profile import Profile
from crew_tester.target.http import open_http
from crew_tester.target.mapping import with_preset


@dataclass(frozen=True)
class Validation:
    cases: list[Case]
    profile: Profile
    business_rules: list[StandingRule]
    warnings: list[str]


def validate(project: Project, paths: Sequence[Path]) -> Validation:
    """Raises with all the mistakes together."""
    problems: list[str] = []

    @contextmanager
    def noting() -> Iterator[None]:
        try:
            yield
        except CrewTesterError as error:
            problems.extend(error.problems)

    cases: list[Case] = []
    notes: list[Note] = []
    rules: list[StandingRule] = []
    reviews: Sequence[str] = ()
    profile, has_llm = Profile(project.settings.checks), False
    with noting():
        with_preset(project.settings.reply)
    with noting():
        profile = project_profile(project.settings, docs_folder(project, paths), config=project.options.config)
    with noting():
        ledger = project_ledger(project, profile.docs)
        ledger.open()
        rules = standing_rules(ledger, profile)
    with noting():
        cases = project_cases(project, case_paths(project, paths), profile, notes)
        check_gates(project, cases)
    with noting():
        reviews = crew_config().reviews
        if cases:
            check_reviewers(project, cases, profile)
    with noting():
        if project.connection:
            check_cases(project.connection, cases)
            open_http(project.connection, project.settings.timeout).close()
    with noting():
        project_labels(project.settings.judge)
        local_judge(project.settings.judge, None)
    with noting():
        project_checks(project)
    with noting():
        has_llm = project.llm is not None
    if problems:
        raise CrewTesterError(*dict.fromkeys(problems))
    project.learn_secrets_of(cases)
    cases = [stored_case(project, case) for case in cases]
    said = [Words(spoken())(f"note.{note.code}", detail=note.detail) for note in notes]
    said += [
        tr("The task {name} needs an LLM. Without one its cases are at best review.", name=name)
        for name in reviews
        if not has_llm
    ]
    try:
        refuse_unmeant_demo(project, paths)
    except CrewTesterError as error:
        # Cases may be checked where the API's address is not known.
        said += error.problems
    return Validation(cases, profile, rules, [*said, *_case_warnings(cases, has_llm), *_doc_warnings(cases, profile)])


def _named(case: Case) -> str:
    return tr('Case {id} ("{question}")', id=case.id, question=shorten(case.question, 40))


def _case_warnings(cases: Sequence[Case], has_llm: bool) -> Iterator[str]:
    for case in cases:
        criteria = [criterion for expected in case.expectations for criterion in expected.criteria]
        for clause in (clause for expected in case.expectations for clause in expected.clauses if clause.problem):
            yield tr(
                '{case}: "{clause}" is left to a judge. {problem}',
                case=_named(case),
                clause=shorten(clause.text, 60),
                problem=clause.problem,
            )
        if case.expects_nothing:
            yield tr("{case} expects nothing, so it is at best review. Add an expect_result.", case=_named(case))
        elif not has_llm and (case.goal or criteria):
            prose = shorten(case.goal or criteria[0], 60)
            yield tr(
                '{case} needs an LLM to judge "{prose}". Without one it is at best review.',
                case=_named(case),
                prose=prose,
            )


def _doc_warnings(cases: Sequence[Case], profile: Profile) -> Iterator[str]:
    docs, checks = profile.docs, profile.settings
    if not docs.sections:
        yield tr("There are no API docs in knowledge/, so parameters are not checked against them.")
        return
    yield from (Words(spoken())(f"note.{note.code}", detail=note.detail) for note in profile_notes(profile))
    first_use = {name: case for case in reversed(cases) for expected in case.expectations for name in expected.params}
    for name, case in first_use.items():
        if not docs.mentions(name):
            yield tr(
                '{case} expects "{name}", which the API docs never mention.{advice}',
                case=_named(case),
                name=name,
                advice=did_you_mean(name, docs.names),
            )
    for name in (*checks.links, *checks.by_meaning):
        if not docs.mentions(name):
            yield tr(
                '[checks] names "{name}", which the API docs never mention.{advice}',
                name=name,
                advice=did_you_mean(name, docs.names),
            )
    if missing := uncovered(docs.parameters, reach_of(profile), (each for case in cases for each in case.expectations)):
        yield tr("No case covers these documented parameters: {names}.", names=", ".join(missing))
