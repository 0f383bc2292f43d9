"""The analyst: a stock agent in crewAI's loop, which turns words into rules before any reply is seen."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, Field, InstanceOf

from crew_tester.base.messages import tr
from crew_tester.base.models.result import Usage
from crew_tester.base.threads import in_threads
from crew_tester.base.values import as_text
from crew_tester.crew.docs_tool import SearchDocs
from crew_tester.crew.framework import BaseTool, silenced
from crew_tester.crew.knowledge import as_knowledge
from crew_tester.crew.llm import Llm
from crew_tester.crew.loop import Assignment, carry_out
from crew_tester.crew.prompts import CrewConfig
from crew_tester.judge.analyst.batch import ItemBatch, batches_of
from crew_tester.judge.analyst.briefing import briefing, profile_json
from crew_tester.judge.analyst.items import Item
from crew_tester.judge.ledger import Ledger
from crew_tester.spec.profile import Profile


class NoArguments(BaseModel):
    pass


class DraftArguments(BaseModel):
    draft: str = Field(description='JSON in the form of the final answer, for some ids: {"answers": [...]}')


class ShowProfile(BaseTool):
    name: str = "show_profile"
    description: str = "List the API's parameters and product fields, with their roles, units and codes."
    args_schema: type[BaseModel] = NoArguments
    profile: InstanceOf[Profile]

    def _run(self) -> str:
        return as_text(profile_json(self.profile))


class CheckDraft(BaseTool):
    name: str = "check_draft"
    description: str = "Ask whether code would accept some draft answers, and why not."
    args_schema: type[BaseModel] = DraftArguments
    batch: InstanceOf[ItemBatch]

    def _run(self, draft: str) -> str:
        tried = {key: said if isinstance(said, str) else "Accepted." for key, said in self.batch.try_out(draft).items()}
        return as_text(tried) if tried else 'Give {"answers": [...]}, with ids of the items.'


@dataclass
class Analyst:
    config: CrewConfig
    llm: Llm
    profile: Profile
    ledger: Ledger
    # What the server last said, when some work could not be done.
    trouble: str = ""

    def settle(self, items: Sequence[Item], concurrency: int) -> None:
        """What code accepts is remembered in the ledger."""
        # On Ctrl-C, those under way end when the LLM is closed.
        with silenced():
            in_threads(self._settle_batch, batches_of(items), concurrency)

    def _settle_batch(self, batch: ItemBatch, is_brief: bool = False) -> None:
        tools = [
            SearchDocs(knowledge=as_knowledge(self.profile.docs)),
            ShowProfile(profile=self.profile),
            CheckDraft(batch=batch),
        ]
        docs = {} if is_brief else briefing(self.profile, batch.whole_docs_chars)

        def material() -> str:
            return as_text(docs | {"items": batch.as_json()})

        work = Assignment(material(), Usage(), batch.take, remainder=material, rejected=batch.rejected_in)
        carry_out(self.config, batch.task, self.llm, tools, work)
        self.ledger.remember(*batch.entries(self.llm.model, is_final=work.failure is None))
        if not (left := batch.open_items):
            return
        if work.failure is None:
            self.trouble = self.trouble or tr("its answer was not accepted")
            return
        kind, middle = work.failure.kind, len(left) // 2
        if kind in ("too_long", "moderated") and not is_brief:
            # The docs may be the cause, as they list forbidden words. It can still look things up with its tools.
            self._settle_batch(ItemBatch(left), is_brief=True)
        elif kind in ("too_long", "cut_off", "moderated") and middle:
            for half in (left[:middle], left[middle:]):
                self._settle_batch(ItemBatch(half), is_brief)
        else:
            self.trouble = str(work.failure) or kind
