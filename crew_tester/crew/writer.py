"""The case-writer agent: it reads the docs' prose for cases, and rewords built questions as shoppers talk."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import InstanceOf

from crew_tester.base.models.case import Case, Language
from crew_tester.base.models.docs import Section
from crew_tester.base.models.result import Usage
from crew_tester.crew.framework import DirectAgent, Task, WorkerCrew, silenced
from crew_tester.crew.knowledge import as_knowledge, look_up
from crew_tester.crew.llm import Llm
from crew_tester.crew.prompts import crew_config
from crew_tester.explore.generating.generate import Generated
from crew_tester.explore.generating.products import Product
from crew_tester.explore.generating.proposals import Proposals, propose
from crew_tester.explore.generating.rewriting import rewrite_cases
from crew_tester.judge.spending import LlmError, prompt
from crew_tester.spec.profile import Profile

_SECTIONS = 2
T = TypeVar("T")


class Writer(DirectAgent):
    model: InstanceOf[Llm]
    work: Callable[["Writer"], None]

    def execute_task(self, task: Task, context: str | None = None, tools: Any = None) -> str:
        self.work(self)
        return "Done"

    def ask(self, task: str, material: str) -> str | None:
        try:
            return self.model.chat(prompt(crew_config().instructions(task), material), Usage())
        except LlmError:
            return None

    def search(self, text: str) -> list[Section]:
        return look_up(self.knowledge, text, _SECTIONS)


def read_docs(profile: Profile, known: Sequence[Product], lang: Language, llm: Llm) -> Proposals:
    return _done_by_writer(profile, llm, lambda it: propose(profile, known, lang, lambda text: it.ask("propose", text)))


def reword(drafts: Generated, profile: Profile, llm: Llm) -> list[Case]:
    def work(writer: Writer) -> list[Case]:
        return rewrite_cases(
            drafts.cases, profile, lambda text: writer.ask("reword", text), writer.search, drafts.products
        )

    return _done_by_writer(profile, llm, work)


@silenced()
def _done_by_writer(profile: Profile, llm: Llm, work: Callable[[Writer], T]) -> T:
    done: list[T] = []
    config = crew_config()
    own = {"model": llm, "knowledge": as_knowledge(profile.docs), "work": lambda writer: done.append(work(writer))}
    writer = Writer.model_validate(config.role("writer") | own)
    WorkerCrew(agents=[writer], tasks=[Task.model_validate(config.tasks["write"].texts | {"agent": writer})]).kickoff()
    return done[0]
