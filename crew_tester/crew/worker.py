"""One thread's crew."""

from crew_tester.checks.verdict import errored_turn
from crew_tester.crew.current_job import CurrentJob
from crew_tester.crew.framework import Knowledge, Task, WorkerCrew
from crew_tester.crew.gatherer import Gatherer
from crew_tester.crew.judge import Judge
from crew_tester.crew.llm import Llm
from crew_tester.crew.masking import Masking
from crew_tester.crew.prompts import role, task_text
from crew_tester.crew.tool import SearchTool
from crew_tester.judge.pipeline import JudgingSetup, conclude, faulted
from crew_tester.models.exchange import Fault
from crew_tester.models.job import Job
from crew_tester.models.result import Result
from crew_tester.settings.secrets import Secrets
from crew_tester.target.client import SearchClient
from crew_tester.text import shorten


class Worker:
    """With no client it only judges jobs that come with their recording."""

    def __init__(
        self, setup: JudgingSetup, knowledge: Knowledge, client: SearchClient | None, llm: Llm | None, secrets: Secrets
    ) -> None:
        self._current, self._secrets = CurrentJob(), secrets
        shared = {"current": self._current, "llm": llm.client if llm else None, "verbose": False}
        tools = [SearchTool(client=client)] if client else []
        gatherer = Gatherer.model_validate(
            role("gatherer") | shared | {"tools": tools, "settings": setup.settings, "model": llm}
        )
        judge = Judge.model_validate(
            role("judge") | shared | {"knowledge": knowledge, "setup": setup, "secrets": secrets}
        )
        tasks = [
            Task.model_validate(task_text(name) | {"agent": agent})
            for name, agent in (("gather", gatherer), ("judge", judge))
        ]
        self.crew = WorkerCrew(agents=[gatherer, judge], tasks=tasks, tracing=False, verbose=False, cache=False)

    def do(self, job: Job) -> Result:
        """Never raises: a crash is this attempt's `error`, and costs no other its result."""
        self._current.job = job
        try:
            self.crew.kickoff_for_each([{"attempt": job.attempt}])
            if job.result is None:
                raise RuntimeError("the crew ended without a result")
        except (Exception, SystemExit) as error:
            return Masking(job, self._secrets).result(self._crashed(job, error))
        return job.result

    def _crashed(self, job: Job, error: BaseException) -> Result:
        fault = Fault(kind="internal", detail=shorten(self._secrets.mask(ascii(error)), 300))
        exchanges = job.recording.exchanges if job.recording else []
        # The evidence is kept, so that it can be judged again.
        turns = [
            errored_turn(expected, exchange.model_copy(update={"fault": exchange.fault or fault}))
            for expected, exchange in zip(job.case.expectations * len(exchanges), exchanges, strict=False)
        ]
        return conclude(job, turns or [faulted(job.case, fault)], [])
