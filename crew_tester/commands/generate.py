"""`generate`: a case file from the API docs, from existing cases, or from a simulated shopper's dialogues."""

from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import spoken, tr
from crew_tester.base.models.case import Case, Language
from crew_tester.base.settings.project import Project
from crew_tester.base.text import language_of_most
from crew_tester.cases import case_id, write_cases
from crew_tester.commands.ask import drafter
from crew_tester.commands.inputs import CASES, docs_folder, project_cases, project_profile
from crew_tester.commands.judging import connect_llm, refuse_rejected
from crew_tester.commands.publishing import open_folder
from crew_tester.commands.sightings import sightings
from crew_tester.explore.generating.generate import ENOUGH_PRODUCTS, Generated, check_docs, generate_cases
from crew_tester.explore.generating.products import given_products, known_products
from crew_tester.explore.generating.variants import vary_cases
from crew_tester.explore.inputs.word_lists import read_words
from crew_tester.explore.phrasing.sentences import MODEL_WRITTEN
from crew_tester.runs.reports.words import Words


@dataclass
class Written:
    cases: list[Case]
    remarks: list[str] = field(default_factory=list)


def generate(
    project: Project,
    out: Path,
    count: int,
    seed: int,
    products: Path | None,
    blocked: Path | None,
    variants: bool,
    dialogues: str | None,
) -> Written:
    if variants and dialogues:
        raise CrewTesterError(tr("--variants and --dialogues write different files. Give one of them."))
    # Before any work is done or paid for.
    if out.exists():
        raise CrewTesterError(tr("{out}: already exists. Choose another name, or remove it.", out=out))
    if dialogues:
        written = _dialogues(project, dialogues)
    elif variants:
        written = _variants(project, count, seed)
    else:
        written = _from_docs(project, count, seed, products, blocked)
    write_cases(out, written.cases)
    return written


def _from_docs(project: Project, count: int, seed: int, products: Path | None, blocked: Path | None) -> Written:
    profile = project_profile(project.settings, docs_folder(project, []), config=project.options.config)
    given, forbidden = (read_words(path) if path else [] for path in (products, blocked))
    check_docs(profile, count)
    lang = project.settings.lang or language_of_most([section.text for section in profile.docs.sections])
    has_cases = any(path.is_file() for path in CASES.rglob("[!.]*"))
    existing, seen = project_cases(project, [CASES], profile) if has_cases else [], sightings(project, profile)
    known = given_products(given) or known_products(profile, existing, seen)
    build = partial(generate_cases, profile, count, seed, lang, known, existing, forbidden, seen)
    if (llm := connect_llm(project)) is None:
        generated = build()
        return Written(generated.cases, _remarks(generated, count, lang, is_given=bool(given)))
    from crew_tester.crew.writer import read_docs, reword

    with closing(llm):
        proposals = read_docs(profile, known, lang, llm)
        refuse_rejected(llm)
        is_closed = given or profile.param(profile.product_param or "").stated.allowed
        generated = build(replace(proposals, products=[]) if is_closed else proposals)
        cases = reword(generated, profile, llm)
    refuse_rejected(llm)
    by_model = tr(
        "The LLM reworded {reworded}, tagged model-written ({calls} calls, {tokens} tokens). Of its own "
        "cases, {traced} could be traced to the docs and {rejected} could not.",
        reworded=sum(case is not draft for case, draft in zip(cases, generated.cases, strict=True)),
        calls=llm.budget.spent.calls,
        tokens=llm.budget.spent.tokens,
        traced=len(proposals.cases),
        rejected=proposals.rejected,
    )
    return Written(cases, [*_remarks(generated, count, lang, is_given=bool(given)), by_model])


def _remarks(generated: Generated, count: int, lang: Language, is_given: bool) -> list[str]:
    remarks = [tr("Could not phrase {name}: {why}", name=name, why=why) for name, why in generated.unphrased.items()]
    if generated.lang != lang:
        remarks.append(
            tr("No product has a name in zh, so the questions are in en. Give --products.")
            if lang == "zh"
            else tr("No product has a name in en, so the questions are in zh. Give --products.")
        )
    if len(generated.cases) < count:
        remarks.append(
            tr("The docs allow only {count} different questions. --products gives more.", count=len(generated.cases))
        )
    elif len(generated.products) < ENOUGH_PRODUCTS and not is_given:
        remarks.append(
            tr(
                "The cases ask only for {products}. --products, or a run, gives more.",
                products=Words(spoken()).joined(generated.products),
            )
        )
    return remarks


def _variants(project: Project, count: int, seed: int) -> Written:
    profile = project_profile(project.settings, docs_folder(project, []), config=project.options.config)
    if not (cases := vary_cases(project_cases(project, [CASES], profile), count=count, seed=seed)):
        raise CrewTesterError(
            tr("{folder}/ has no single-question search to vary. Write or generate some first.", folder=CASES)
        )
    return Written(cases)


def _dialogues(project: Project, run: str) -> Written:
    """Each whole dialogue that a simulated shopper held, as a scripted case."""
    folder = open_folder(run)
    goals = {case.id: case for case in folder.info.cases if case.goal}
    cases: dict[str, Case] = {}
    draft = drafter(project)
    for _, result in folder.results():
        exchanges = [turn.exchange for turn in result.turns]
        if (goal := goals.get(result.id)) and all(exchange.reply and not exchange.fault for exchange in exchanges):
            turns = [draft(exchange.question, exchange.reply) for exchange in exchanges if exchange.reply]
            name = case_id([turn.question for turn in turns], goal.agent_type, goal.vars)
            tags = list(dict.fromkeys([*goal.tags, MODEL_WRITTEN]))
            cases[name] = Case(
                id=name, turns=turns, description=goal.goal or "", tags=tags, agent_type=goal.agent_type, vars=goal.vars
            )
    if not cases:
        raise CrewTesterError(
            tr("{run} holds no whole dialogue of a simulated shopper. Run a case with a goal first.", run=folder.path)
        )
    return Written(
        list(cases.values()), [tr("The expectations are drafted from the replies. Read them before you rely on them.")]
    )
