"""Having the analyst read what is new in the cases and the docs, before anything is sent to the search API."""

from collections.abc import Sequence
from functools import partial

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.models.case import Case
from crew_tester.base.models.run import Note
from crew_tester.base.settings.project import Project
from crew_tester.base.values import as_text
from crew_tester.cases.free_text.understanding import understand
from crew_tester.commands.inputs import profile_of
from crew_tester.commands.judging import Judging
from crew_tester.commands.watcher import Watcher
from crew_tester.crew.prompts import CrewConfig
from crew_tester.judge.ledger import Ledger
from crew_tester.judge.ledger.wordings import with_wordings
from crew_tester.spec.profile import Profile


def learn(
    project: Project, config: CrewConfig, judging: Judging, cases: list[Case], profile: Profile, watcher: Watcher
) -> list[Note]:
    """The cases get their new rules, and `learned/` every entry."""
    ledger, judge, llm = judging.judges.ledger, judging.judges.llm, judging.llm
    if not (llm and judge and judge.trusted and project.settings.judge.analyst):
        return []
    from crew_tester.crew.analyst import Analyst
    from crew_tester.judge.analyst.business_rules import unread_rules
    from crew_tester.judge.analyst.items import Item
    from crew_tester.judge.analyst.names import unread_names
    from crew_tester.judge.analyst.wordings import unread_expectations

    secrets, trouble = project.secrets, ""

    def settle(items: Sequence[Item]) -> None:
        nonlocal profile, trouble
        # A test for a leak names the secret, and a reading of its masked words would be of no use.
        if items := [item for item in items if not secrets.has_mask(secrets.mask(as_text(item.as_json())))]:
            watcher.analysing(len(items), judge.lang)
            analyst = Analyst(config, llm, profile, ledger)
            analyst.settle(items, project.settings.concurrency)
            profile, trouble = profile_of(project.settings, profile.docs, ledger), trouble or analyst.trouble
            understand(cases, profile, partial(with_wordings, ledger, profile))

    try:
        # The docs come first, as rules are written in their units and codes.
        settle(unread_names(profile, ledger))
        settle([*unread_expectations(cases, profile, ledger), *unread_rules(profile, ledger)])
    finally:
        notes = save(ledger)
    # The analyst's long answers may time out on a server that is well.
    llm.budget.succeeded()
    return [*notes, Note(code="analyst_failed", detail=trouble)] if trouble else notes


def save(ledger: Ledger) -> list[Note]:
    """A project that cannot be written to still gets its results."""
    try:
        ledger.save()
    except CrewTesterError as error:
        return [Note(code="not_learned", detail=error.problems[0])]
    return []
