"""`generate`: a case file from the API docs, from existing cases, or from a simulated shopper's dialogues."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from crew_tester.cases import case_id, load_cases
from crew_tester.errors import CrewTesterError
from crew_tester.generation import generate_cases, read_words, vary_cases
from crew_tester.models.case import Case
from crew_tester.profile import Profile
from crew_tester.runs.folder import RunFolder
from crew_tester.settings.project import Project
from crew_tester.text import has_chinese
from crew_tester.workflows.ask import drafter
from crew_tester.workflows.inputs import CASES, docs_folder, project_profile
from crew_tester.workflows.judging import connect_llm, refuse_rejected


@dataclass
class Written:
    cases: list[Case]
    remarks: list[str] = field(default_factory=list)


def refuse_existing(out: Path) -> None:
    """Before any work is done or paid for."""
    if out.exists():
        raise CrewTesterError(f"{out}: already exists. Choose another name, or remove it.")


def _existing() -> list[Case]:
    return load_cases([CASES]) if CASES.is_dir() and any(path.is_file() for path in CASES.rglob("[!.]*")) else []


def from_docs(project: Project, count: int, seed: int, products: Path | None, blocked: Path | None) -> Written:
    profile = project_profile(project.settings, docs_folder(project, []))
    docs, settings = profile.docs, project.settings
    in_chinese = sum(has_chinese(section.text) for section in docs.sections) > len(docs.sections) / 2
    generated = generate_cases(
        profile,
        count=count,
        seed=seed,
        lang=settings.lang or ("zh" if in_chinese else "en"),
        products=read_words(products) if products else [],
        existing=_existing(),
        blocked_words=read_words(blocked) if blocked else [],
    )
    written = Written(generated.cases, [f"Could not phrase {name}: {why}" for name, why in generated.unphrased.items()])
    if len(written.cases) < count:
        written.remarks.append(f"The docs allow only {len(written.cases)} different questions. --products gives more.")
    _reword(project, profile, written)
    return written


def _reword(project: Project, profile: Profile, written: Written) -> None:
    if (llm := connect_llm(project)) is None:
        return
    from crew_tester.crew.writer import reword

    with closing(llm):
        rewritten = reword(written.cases, profile, llm)
    refuse_rejected(llm)
    written.cases = rewritten.cases
    spent = llm.budget.spent
    reworded = len(rewritten.cases) - rewritten.kept
    written.remarks.append(
        f"The LLM reworded {reworded}, tagged model-written ({spent.calls} calls, {spent.tokens} tokens)."
    )


def variants(count: int, seed: int) -> Written:
    if not (cases := vary_cases(load_cases([CASES]), count=count, seed=seed)):
        raise CrewTesterError(f"{CASES}/ has no single-question search to vary. Write or generate some first.")
    return Written(cases)


def dialogues(project: Project, run: str) -> Written:
    """Each whole dialogue that a simulated shopper held, as a scripted case."""
    folder = RunFolder.open(run)
    goals = {case.id: case for case in folder.info.cases if case.goal}
    cases: dict[str, Case] = {}
    draft = drafter(project)
    for _, result in folder.results():
        exchanges = [turn.exchange for turn in result.turns]
        if (goal := goals.get(result.id)) and all(exchange.reply and not exchange.fault for exchange in exchanges):
            turns = [draft(exchange.question, exchange.reply) for exchange in exchanges if exchange.reply]
            name = case_id([turn.question for turn in turns], goal.agent_type, goal.vars)
            tags = list(dict.fromkeys([*goal.tags, "model-written"]))
            cases[name] = Case(
                id=name, turns=turns, description=goal.goal or "", tags=tags, agent_type=goal.agent_type, vars=goal.vars
            )
    if not cases:
        raise CrewTesterError(
            f"{folder.path} holds no whole dialogue of a simulated shopper. Run a case with a goal first."
        )
    return Written(
        list(cases.values()), ["The expectations are drafted from the replies. Read them before you rely on them."]
    )
