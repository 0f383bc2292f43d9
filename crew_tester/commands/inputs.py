"""Finding a project's cases, docs, labels and snapshots."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import marked, tr
from crew_tester.base.models.case import Case, Language
from crew_tester.base.models.exchange import Exchange
from crew_tester.base.models.rewriting import rewritten
from crew_tester.base.models.run import Note, RunInfo
from crew_tester.base.settings.file import SETTINGS_FILE
from crew_tester.base.settings.project import Options, Project
from crew_tester.base.settings.schema import JudgeSettings, Settings
from crew_tester.base.text import language_of_most, shorten
from crew_tester.cases.free_text.understanding import understand
from crew_tester.cases.load import written_cases
from crew_tester.commands.language import follow
from crew_tester.crew.prompts import crew_config
from crew_tester.demo import project_dir
from crew_tester.judge.ledger import FOLDER, Definition, Ledger
from crew_tester.judge.ledger.labels import Labels, read_labels
from crew_tester.judge.ledger.links import linked_by_a_model, with_learned_links
from crew_tester.judge.ledger.wordings import with_wordings
from crew_tester.judge.local import LocalJudge, Synonyms, read_synonyms
from crew_tester.judge.own_checks import Check, load_checks
from crew_tester.runs.baseline import ACCEPTED
from crew_tester.runs.folder import INFO_FILE, RESULTS_FILE, RunFolder
from crew_tester.runs.summary import Summary
from crew_tester.spec.docs import ApiDocs, load_docs
from crew_tester.spec.docs.embeddings import Embedder
from crew_tester.spec.profile import Profile
from crew_tester.spec.profile.conflicts import conflicts
from crew_tester.spec.profile.sample import read_sample
from crew_tester.target.mapping import with_preset

CASES = Path("cases")
KNOWLEDGE = Path("knowledge")
# Among the paths, it stands for what was written in Python. So such a run is never taken for one of `cases/`.
IN_CODE = Path("(python)")
_LABELS = ("labels.xlsx", "labels.csv", "labels.jsonl", "labels")
_MOST_RIVALS = 10
_SYNONYMS = Path("synonyms.txt")


def project_of_run(info: RunInfo, options: Options) -> Project:
    """With the settings and docs that the run named, unless others are named now."""
    named = {key: path for key in ("config", "knowledge") if (path := info.options.get(key)) and Path(path).exists()}
    return Project(Options.model_validate(named | options.model_dump(exclude_none=True)))


def project_checks(project: Project, typed: Options | None = None) -> list[Check]:
    """`typed` is what the user gave, where the other options come from a run folder, which anyone may have made."""
    path, config = project.settings.checks.python, project.options.config
    if path is None:
        return []
    if typed and config and not typed.config and config.resolve().parent != Path.cwd():
        raise CrewTesterError(
            tr(
                "That run names the settings {config}, which would run {path}. "
                "If you trust both, add --config {config}.",
                config=config,
                path=path,
            )
        )
    if any((it / INFO_FILE).exists() and (it / RESULTS_FILE).exists() for it in path.resolve().parents):
        raise CrewTesterError(tr("{path} is in a run folder, from which no code is run. Move it out.", path=path))
    return load_checks(path, project.secrets.mask)


def uses_demo_project(project: Project, paths: Sequence[Path]) -> bool:
    return not paths and not CASES.exists() and project.settings.request.url is None


def case_paths(project: Project, paths: Sequence[Path]) -> list[Path]:
    return [project_dir() / CASES] if uses_demo_project(project, paths) else list(paths) or [CASES]


def docs_folder(project: Project, paths: Sequence[Path]) -> Path | None:
    if project.settings.knowledge or KNOWLEDGE.exists():
        return project.settings.knowledge or KNOWLEDGE
    return project_dir() / KNOWLEDGE if uses_demo_project(project, paths) else None


def learned_folder(config: Path | None) -> Path:
    """Beside another project's `crew_tester.toml`, unless that is only where this folder keeps its settings."""
    if config is None or config.name != SETTINGS_FILE.name:
        return FOLDER
    beside = config.parent / FOLDER
    is_kept_here = any(FOLDER.glob("*.jsonl")) and not SETTINGS_FILE.exists() and not beside.exists()
    return FOLDER if is_kept_here else beside


def project_profile(
    settings: Settings, docs: Path | None, embedder: Embedder | None = None, config: Path | None = None
) -> Profile:
    read = load_docs(docs, embedder, settings.search_operation, read_sample().shown)
    return profile_of(settings, read, Ledger(learned_folder(config), read))


def profile_of(settings: Settings, docs: ApiDocs, ledger: Ledger) -> Profile:
    checks, mapping = with_learned_links(settings.checks, ledger), with_preset(settings.reply)
    by_a_model = linked_by_a_model(settings.checks, ledger)
    corrections = ledger.in_force(Definition)
    return Profile(
        checks,
        docs,
        read_sample(),
        mapping.product_name,
        mapping=mapping,
        read_by_a_model=by_a_model,
        corrections=corrections,
    )


def project_ledger(project: Project, docs: ApiDocs) -> Ledger:
    labels = partial(project_labels, project.settings.judge)
    return Ledger(learned_folder(project.options.config), docs, lambda text: bool(project.secrets.spans(text)), labels)


def judging_profile(project: Project, docs: Path | None) -> Profile:
    """With docs that can be searched by meaning too."""
    return project_profile(project.settings, docs, embedder_for(project.settings.judge), project.options.config)


def gathered_cases(
    project: Project, paths: Sequence[Path], notes: list[Note] | None = None, given: Sequence[Case] = ()
) -> list[Case]:
    """Those in the files, then those given in code. Their free text is not yet read."""
    files = [path for path in paths if path != IN_CODE]
    cases = written_cases(files, project.settings.sheet, notes) if files else []
    ids = {case.id for case in cases}
    for case in given:
        if case.id in ids:
            message = marked('Two cases have the id {id}: "{question}". Remove one, or give each its own id.')
            raise CrewTesterError(tr(message, id=case.id, question=shorten(case.question, 60)))
        ids.add(case.id)
    return [*cases, *given]


def project_cases(
    project: Project,
    paths: Sequence[Path],
    profile: Profile,
    notes: list[Note] | None = None,
    given: Sequence[Case] = (),
) -> list[Case]:
    cases = gathered_cases(project, paths, notes, given)
    understand(cases, profile, partial(with_wordings, project_ledger(project, profile.docs), profile))
    # The demo's own cases say nothing of the person who runs them.
    if project_dir() / CASES not in paths:
        follow(language(project, cases))
    return cases


def stored_case(project: Project, case: Case) -> Case:
    """A test for a leak names the secret in its rule."""
    secrets = project.secrets
    if secrets and secrets.spans(case.model_dump_json(exclude_defaults=True)):
        case = rewritten(case, secrets.mask).model_copy(update={"id": case.id})
    return case.model_copy(update={"vars": project.without_secrets(case.vars)}) if case.vars else case


def profile_notes(profile: Profile) -> list[Note]:
    """What a person should know before trusting the profile."""
    docs = profile.docs
    notes = [] if docs.sections else [Note(code="no_docs")]
    if docs.rival_operations:
        notes.append(Note(code="rival_operations", detail="; ".join(docs.rival_operations[:_MOST_RIVALS])))
    elif docs.sections and not docs.parameters:
        notes.append(Note(code="no_parameters"))
    return [*notes, *conflicts(profile)]


def language(project: Project, cases: Sequence[Case]) -> Language:
    return project.settings.lang or language_of_most([case.question for case in cases])


def project_labels(settings: JudgeSettings) -> Labels:
    places = [settings.labels] if settings.labels else [Path(name) for name in _LABELS if Path(name).exists()]
    files = [
        file
        for place in places
        for file in (sorted(place.iterdir()) if place.is_dir() else [place])
        if not file.name.startswith((".", "~")) and file.name.lower() not in ("thumbs.db", "desktop.ini")
    ]
    return Labels(label for file in files for label in read_labels(file))


def embedder_for(settings: JudgeSettings) -> Embedder | None:
    return Embedder() if settings.embeddings else None


def embedding_notes(embedder: Embedder | None) -> list[Note]:
    return [Note(code="no_embeddings", detail=embedder.failure)] if embedder and embedder.failure else []


def local_judge(settings: JudgeSettings, embedder: Embedder | None) -> LocalJudge:
    path = settings.synonyms or (_SYNONYMS if _SYNONYMS.exists() else None)
    return LocalJudge(embedder, read_synonyms(path) if path else Synonyms())


def snapshots(cases: Sequence[Case]) -> dict[str, list[Exchange]]:
    """The accepted replies of the cases that expect nothing."""
    wanted = {case.id for case in cases if case.expects_nothing}
    if not wanted or not (ACCEPTED / INFO_FILE).exists():
        return {}
    baseline = Summary(RunFolder.open(ACCEPTED))
    records = (it for it in baseline.records if it.case.id in wanted and it.attempts and not it.count("error"))
    results = (baseline.folder.result_at(record.attempts[0].offset) for record in records)
    return {it.id: [turn.exchange for turn in it.turns] for it in results if it.stage != "transport"}


def check_gates(project: Project, cases: Sequence[Case]) -> None:
    """A gate that could never apply is a mistake in the settings."""
    gate = project.settings.gate
    tags = {tag for case in cases for tag in case.tags}
    problems = [
        tr('gate.tags: no case has the tag "{tag}". Correct it or remove it.', tag=tag)
        for tag in gate.tags
        if tag not in tags
    ]
    if gate.mean_score is not None and not project.settings.judge.scores:
        problems.append(tr("gate.mean_score: there are no scores to take the mean of. Name some under [judge.scores]."))
    if problems:
        raise CrewTesterError(*problems)


def check_reviewers(project: Project, cases: Sequence[Case], profile: Profile) -> None:
    """A reviewer that could never run is a mistake. Its cases may be in `cases/`, when others were named."""
    config = crew_config()
    if config.unused_tags(cases):
        others = project_cases(project, [CASES], profile) if CASES.exists() else []
        if problems := config.unused_tags([*cases, *others]):
            raise CrewTesterError(*problems)
