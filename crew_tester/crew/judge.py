"""The judge agent. Its knowledge is the API docs."""

from functools import partial
from typing import Any

from pydantic import InstanceOf

from crew_tester.crew.current_job import CurrentJob
from crew_tester.crew.framework import DirectAgent, Task
from crew_tester.crew.knowledge import look_up
from crew_tester.judge.pipeline import JudgingSetup, judge_job


class Judge(DirectAgent):
    current: InstanceOf[CurrentJob]
    setup: InstanceOf[JudgingSetup]

    def execute_task(self, task: Task, context: str | None = None, tools: Any = None) -> str:
        job = self.current.job
        job.result = judge_job(job, self.setup, partial(look_up, self.knowledge))
        return job.result.status
