"""Setting up the configured judge, and trying an LLM before it is trusted."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Language
from crew_tester.base.models.result import Usage
from crew_tester.base.models.run import Note
from crew_tester.base.settings.project import Project
from crew_tester.commands.inputs import local_judge
from crew_tester.crew.prompts import crew_config
from crew_tester.judge.cache import CACHE_FILE, VerdictCache
from crew_tester.judge.judges import Judges
from crew_tester.judge.ledger import Ledger
from crew_tester.judge.ledger.entries import KINDS
from crew_tester.judge.llm import LlmJudge
from crew_tester.judge.spending import Budget
from crew_tester.judge.trial import try_out
from crew_tester.spec.docs.embeddings import Embedder

if TYPE_CHECKING:
    from crew_tester.crew.llm import Llm


@dataclass(frozen=True)
class Judging:
    judges: Judges
    llm: "Llm | None" = None
    # Why the LLM is not trusted, if it is not.
    notes: list[Note] = field(default_factory=list)


def connect_llm(project: Project, spent: Usage | None = None) -> "Llm | None":
    if project.llm is None:
        return None
    from crew_tester.crew.llm import Llm

    settings = project.settings.judge
    return Llm(project.llm, settings.timeout, Budget(settings.max_calls, settings.max_tokens, spent), project.secrets)


def refuse_rejected(llm: "Llm") -> None:
    if llm.rejection:
        raise CrewTesterError(tr("The LLM cannot be used: {rejection}, or use --judge local.", rejection=llm.rejection))


@contextmanager
def open_judging(
    project: Project,
    lang: Language,
    embedder: Embedder | None,
    spent: Usage | None = None,
    ledger: Ledger | None = None,
) -> Iterator[Judging]:
    settings = project.settings.judge
    ledger, local = ledger or Ledger(), local_judge(settings, embedder)
    # pydantic would build each on its first use, which is not safe in the workers' threads.
    for kind in KINDS:
        kind.model_rebuild()
    llm = connect_llm(project, spent)
    if llm is None or project.llm is None:
        yield Judging(Judges(ledger, local, None, settings.cache))
        return
    with closing(VerdictCache(CACHE_FILE if settings.cache else None)) as cache, closing(llm):
        model = project.llm.model
        judge = LlmJudge(
            llm.chat,
            llm.budget,
            model,
            project.llm.base_url,
            crew_config().instructions("settle"),
            lang,
            settings.max_prompt_chars,
            cache,
        )
        doubt = try_out(judge, Usage())
        refuse_rejected(llm)
        judge.trusted = doubt is None
        yield Judging(Judges(ledger, local, judge, settings.cache), llm, [doubt] if doubt else [])
