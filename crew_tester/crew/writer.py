"""The case-writer agent: it rewords built questions as shoppers talk, with the API docs at hand."""

from collections.abc import Sequence
from typing import Any

from pydantic import InstanceOf

from crew_tester.crew.framework import DirectAgent, Task, WorkerCrew, silenced
from crew_tester.crew.knowledge import as_knowledge, look_up
from crew_tester.crew.llm import Llm
from crew_tester.crew.prompts import instructions, role, task_text
from crew_tester.generation import Rewritten, rewrite_cases
from crew_tester.judge.spending import LlmError, prompt
from crew_tester.models.case import Case
from crew_tester.models.result import Usage
from crew_tester.profile import Profile

_SECTIONS = 2


class Writer(DirectAgent):
    model: InstanceOf[Llm]
    profile: InstanceOf[Profile]
    work: InstanceOf[Rewritten]

    def execute_task(self, task: Task, context: str | None = None, tools: Any = None) -> str:
        self.work = rewrite_cases(
            self.work.cases, self.profile, self._ask, lambda text: look_up(self.knowledge, text, _SECTIONS)
        )
        return f"{self.work.kept} drafts kept"

    def _ask(self, drafts: str) -> str | None:
        try:
            return self.model.chat(prompt(instructions("reword"), drafts), Usage())
        except LlmError:
            return None


@silenced()
def reword(drafts: Sequence[Case], profile: Profile, llm: Llm) -> Rewritten:
    own = {"model": llm, "profile": profile, "work": Rewritten(list(drafts), len(drafts))}
    writer = Writer.model_validate(role("writer") | own | {"llm": llm.client, "knowledge": as_knowledge(profile.docs)})
    crew = WorkerCrew(
        agents=[writer], tasks=[Task.model_validate(task_text("write") | {"agent": writer})], tracing=False
    )
    crew.kickoff()
    return writer.work
