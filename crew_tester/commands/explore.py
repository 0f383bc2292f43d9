"""`explore`: from shoppers' questions to confirmed findings, with no expectation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Case, Turn, turns_of
from crew_tester.base.models.exchange import Exchange
from crew_tester.base.models.exploration import Asked, Exploration
from crew_tester.base.models.job import Job
from crew_tester.base.models.result import Result, TurnResult
from crew_tester.base.models.rewriting import rewritten
from crew_tester.base.models.run import Note
from crew_tester.base.settings.project import Options, Project
from crew_tester.base.text import has_chinese, language_of_most
from crew_tester.commands.inputs import (
    CASES,
    IN_CODE,
    case_paths,
    docs_folder,
    judging_profile,
    project_cases,
    project_checks,
    uses_demo_project,
)
from crew_tester.commands.language import follow
from crew_tester.commands.session import Session
from crew_tester.commands.sightings import sightings
from crew_tester.commands.targets import clear_to_send, connection_notes, open_client, refuse_unmeant_demo, target_name
from crew_tester.commands.watcher import Watcher
from crew_tester.explore.generating.products import known_products
from crew_tester.explore.inputs.export import matched, read_export
from crew_tester.explore.inputs.log import Logged, is_a_log, merged, read_log
from crew_tester.explore.probing.discoveries import discovery_of
from crew_tester.explore.probing.exploring import Explorer
from crew_tester.explore.probing.suggested import Suggestions
from crew_tester.explore.relations.pool import OutageError, Pool
from crew_tester.explore.relations.searched import Ask, Product
from crew_tester.judge.analyst.briefing import profile_json
from crew_tester.judge.own_checks import Check
from crew_tester.runs.explored import new_folder, write_exploration
from crew_tester.spec.profile import Profile
from crew_tester.target.protocol import Target
from crew_tester.target.request import Conversation, RequestTemplate

_LONGEST_PAUSE = 120
_MOST_LISTED = 50


class _LoginError(Exception):
    """The API asks for a login."""


class _Patient:
    """Asks again only when told to slow down. Any other fault is what we are looking for."""

    def __init__(self, client: Target, retries: int, pay: Callable[[], bool]) -> None:
        self._client, self._retries, self._pay = client, retries, pay
        self.mapping, self.conversations, self.pause = client.mapping, client.conversations, client.pause

    def ask(self, question: str, conversation: Conversation) -> Exchange:
        exchange = self._client.ask(question, conversation)
        for _ in range(self._retries):
            if not (exchange.fault and exchange.fault.kind == "rate_limited"):
                break
            self.pause(min(exchange.fault.retry_after or 1, _LONGEST_PAUSE))
            if not self._pay():
                break
            conversation.history.pop()
            exchange = self._client.ask(question, conversation)
        return exchange


def explore(
    options: Options,
    paths: Sequence[Path],
    watcher: Watcher,
    *,
    catalogue: Path | None = None,
    budget: int = 800,
    seed: int = 0,
    out: Path | None = None,
    checks: Sequence[Check] = (),
    given: Sequence[str] = (),
) -> tuple[Path, Exploration]:
    """Whatever can be refused is, before anything is sent."""
    project = Project(options)
    profile = judging_profile(project, docs_folder(project, []))
    own, of_the_docs = (_listed(given), []) if IN_CODE in paths else _questions(project, paths, profile)
    logged = merged([*own, *of_the_docs])
    checks = [*project_checks(project), *checks]
    export = read_export(catalogue) if catalogue else None
    refuse_unmeant_demo(project, paths)
    clear_to_send(project, [_case(0, it.turns) for it in logged[:1]], watcher)
    lang = project.settings.lang or language_of_most([it.turns[0] for it in own or logged])
    follow(lang)
    folder = new_folder(out)
    found = Exploration(
        target=target_name(project), lang=lang, seed=seed, started=datetime.now().astimezone(), budget=budget
    )

    def products_of(shown: list[Product]) -> Sequence[Product]:
        if export is None:
            return ()
        listed = matched(export, profile, shown)
        found.columns = listed.columns
        return listed.products

    with open_client(project) as client, Session.open(project, [], profile, lang, watcher, checks) as session:
        found.notes = session.notes + connection_notes(project, client)
        explorer = Explorer(_pool(session, client, budget), logged, seed, _can_talk(project), products_of)
        watcher.exploring(found)
        try:
            explorer.run(between=lambda: _let_the_llm_ask(session, explorer, found))
        except KeyboardInterrupt:
            found.stopped = "interrupted"
        except OutageError:
            found.stopped = "outage"
        except _LoginError:
            found.stopped = "login"
    if found.stopped == "interrupted":
        explorer.causes.settle(explorer.probes(), may_ask=False)
    _sum_up(found, explorer, logged)
    found = rewritten(found, project.secrets.mask) if project.secrets else found
    write_exploration(folder, found)
    return folder, found


def _listed(questions: Sequence[str]) -> list[Logged]:
    turns = (tuple(filter(None, map(str.strip, turns_of(question)))) for question in questions)
    if not (logged := [Logged(each, 1) for each in turns if each]):
        raise CrewTesterError(tr("The list of questions is empty. Add what shoppers would type."))
    return logged


def _questions(project: Project, paths: Sequence[Path], profile: Profile) -> tuple[list[Logged], list[Logged]]:
    """The team's own, and those that are made up from the docs' products."""
    logs = [path for path in paths if is_a_log(path)]
    case_files = [path for path in paths if path not in logs]
    if not paths and (uses_demo_project(project, paths) or any(CASES.glob("**/[!.]*.*"))):
        case_files = case_paths(project, paths)
    cases = project_cases(project, case_files, profile) if case_files else []
    logged = [it for path in logs for it in read_log(path)]
    # A known issue would be found again every time.
    unknown = (case for case in cases if case.turns and not case.known_issue)
    logged += [Logged(tuple(turn.question for turn in case.turns), 1) for case in unknown]
    of_the_docs = []
    if not paths:
        in_chinese = any(has_chinese(section.text) for section in profile.docs.sections)
        words = (it.word for it in known_products(profile, cases, sightings(project, profile)))
        of_the_docs = [Logged((word,), 1) for word in words if has_chinese(word) == in_chinese and len(cases) < 10]
    if not (logged or of_the_docs):
        raise CrewTesterError(tr("There are no questions to start from. Name a text file with one on each line."))
    return logged, of_the_docs


def _can_talk(project: Project) -> bool:
    request = project.connection
    if request is None or request.page:
        return True
    return not {"conversation_id", "history"}.isdisjoint(RequestTemplate(request).placeholders)


def _case(number: int, ask: Ask) -> Case:
    return Case(id=str(number), turns=[Turn(question=question) for question in ask])


def _pool(session: Session, client: Target, budget: int) -> Pool:
    from crew_tester.crew.batch import Batch
    from crew_tester.crew.worker import case_crew

    settings, secrets = session.setup.settings, session.project.secrets
    # Code decides, so no reply is put to the LLM.
    judges = replace(session.setup.judges, llm=None)
    setup = replace(session.setup, settings=settings.model_copy(update={"retries": 0}), judges=judges)
    setup = replace(setup, reviews_of=lambda _: ())

    def send(asks: Sequence[Ask], keep: Callable[[Ask, list[TurnResult]], None]) -> None:
        def finished(result: Result) -> None:
            keep(asks[int(result.id)], result.turns)
            session.watcher.sent(pool.sent)

        jobs: Iterator[Job] = (Job(_case(number, ask), 1) for number, ask in enumerate(asks))
        batch, count = Batch(jobs, finished), min(settings.concurrency, len(asks))
        batch.run(case_crew(batch, session.config, setup, patient, None, secrets) for _ in range(count))
        if batch.login_expired:
            raise _LoginError

    pool = Pool(send, setup.profile, budget)
    patient = _Patient(client, settings.retries, pool.pay_for_a_retry)
    return pool


def _let_the_llm_ask(session: Session, explorer: Explorer, found: Exploration) -> None:
    if session.llm:
        from crew_tester.crew.explorer import explore_further

        suggestions = Suggestions(explorer)
        briefing = {"profile": profile_json(session.setup.profile)} | suggestions.briefing()
        if trouble := explore_further(briefing, suggestions.ask, session.llm, session.config):
            found.notes.append(Note(code="explorer_failed", detail=trouble))


def _sum_up(found: Exploration, explorer: Explorer, logged: Sequence[Logged]) -> None:
    pool, causes = explorer.pool, explorer.causes
    found.sent, found.answered, found.fruitful = pool.sent, pool.answered, pool.fruitful
    asked = [it for it in logged if it.turns in pool.replies]
    found.logged, found.logged_asked, found.tested = len(logged), len(asked), explorer.tested()
    found.findings, found.unstable, found.doubts = (
        [discovery_of(cause, pool, asked) for cause in each[:_MOST_LISTED]]
        for each in (causes.confirmed, causes.unstable, causes.doubts)
    )
    found.findings.sort(key=lambda it: (-it.searches, -it.seen))
    empty = (it for it in asked if pool.replies[it.turns].is_a_search and not pool.replies[it.turns].reply.products)
    found.empty = [Asked(questions=list(it.turns), count=it.count) for it in empty]
    if known := explorer.prober and explorer.prober.known:
        found.not_understood = [text for kind, text in known.not_understood.items() if not known.hearing.knows(*kind)]
