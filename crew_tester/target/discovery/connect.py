"""The way from copied requests to the settings."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import tr
from crew_tester.spec.docs import ApiDocs
from crew_tester.target.discovery.chain import Chain
from crew_tester.target.discovery.conversation import (
    ConversationId,
    conversation_field,
    names_conversation,
    place_conversation_id,
)
from crew_tester.target.discovery.credentials import Credentials
from crew_tester.target.discovery.documented import documented_thinking
from crew_tester.target.discovery.fields import RequestDraft, closed
from crew_tester.target.discovery.later_turns import later_turn, outline
from crew_tester.target.discovery.logins import signature_in
from crew_tester.target.discovery.plan import Plan
from crew_tester.target.discovery.probe import as_copied, send_once
from crew_tester.target.discovery.question import (
    keep_only_history,
    make_room_for_history,
    place_history,
    place_question,
)
from crew_tester.target.discovery.reply import ReplyFound, discover_reply
from crew_tester.target.discovery.settings_text import settings_text
from crew_tester.target.given_secrets import from_answer
from crew_tester.target.mapping import NO_PRESET, presets

_OF_THE_CONVERSATION = ("history", "first_conversation_id")


@dataclass(frozen=True)
class Discovery:
    settings_text: str
    # What `.env` must hold.
    variables: dict[str, str]
    sample: ReplyFound
    question_place: str
    conversation_id: ConversationId | None
    history_place: str | None
    steps: list[dict[str, Any]]
    has_later_body: bool
    notes: list[str]


class Connector:
    """Works out all that it can on being made, so that a request that cannot be used is never sent."""

    def __init__(self, plan: Plan, question: str | None) -> None:
        self._plan = plan
        # What was left out or is in doubt, which also explains a failure.
        self.notes: list[str] = []
        self.signature = signature_in(plan.asking.draft)
        self.question, self._asked = place_question(plan.asking.draft, question)
        for role, copy in plan.steps:
            if role == "history":
                keep_only_history(copy.draft, self.question)
                plan.answering.draft.options |= copy.draft.options
            elif role in ("session", "submit"):
                # A new session may be named after its first question.
                copy.draft.swap(self.question, "{{question}}")
        if plan.later:
            # Only its body can differ from the first turn's.
            plan.later.draft.headers.clear()
        # As they were copied. Those that a step turns out to give are never written down.
        as_sent = Credentials(deepcopy([plan.answering.draft, *(copy.draft for _, copy in plan.steps)]))
        self.secrets, self.variables = as_sent.secrets, as_sent.variables

    def discover(self, timeout: float, docs: ApiDocs) -> Discovery:
        """Sends the requests. Raises BrokenReplyError when the reply is no sound answer."""
        plan, chain = self._plan, Chain(self._plan, self.question, self.secrets, self.notes)
        draft = plan.answering.draft
        request = chain.send(timeout) if plan.steps else as_copied(draft.copied)
        sample = send_once(request, draft.copied, timeout)
        self.secrets.add(from_answer(sample.headers, self.question))
        found = discover_reply(sample, self.question, self.secrets, docs)
        preset, asking = found.table["preset"], plan.asking.draft
        spare = deepcopy(asking)
        credentials = Credentials([draft, *chain.drafts, *([plan.later.draft] if plan.later else [])])
        conversation = place_conversation_id(asking, self._asked, found.envelope, preset, chain.id_maker)
        remembers = bool(conversation and conversation.is_kept_by_the_server(presets()[preset].remembers))
        if preset == "gradio":
            make_room_for_history(self._asked, found.envelope, self.question)
        history_place = place_history(asking, self._asked, remembers)
        if plan.later:
            conversation = self._use_later_turn(plan.later.draft, spare, found, remembers) or conversation
        if not conversation and (fixed := conversation_field(asking)) and names_conversation(fixed.name):
            self.notes.append(
                tr(
                    "Every case sends the copied {place}, so they may share one conversation. Copy the request that "
                    "makes it too, or put {{{{conversation_id}}}} there.",
                    place=fixed.place,
                )
            )
        reply_table = dict(found.table)
        seen = {event.name for event in sample.events()}
        if preset == NO_PRESET and "thinking" not in reply_table and (thinking := documented_thinking(docs, seen)):
            reply_table["thinking"] = [thinking]
        if conversation and conversation.source and not presets()[preset].conversation_id:
            reply_table["conversation_id"] = [conversation.source]
        # These are keys of `[request]`, also where a step carries the question.
        draft.options |= {key: asking.options[key] for key in _OF_THE_CONVERSATION if key in asking.options}
        request_table = draft.table() | ({"steps": steps} if (steps := chain.tables()) else {})
        return Discovery(
            settings_text({"request": request_table, "reply": reply_table, "checks": found.checks}),
            credentials.variables,
            found,
            self._asked.place,
            conversation,
            history_place,
            steps,
            "later_body" in request_table,
            self.notes,
        )

    def _use_later_turn(
        self, later: RequestDraft, first_as_sent: RequestDraft, found: ReplyFound, remembers: bool
    ) -> ConversationId | None:
        first = self._plan.asking.draft
        try:
            conversation = later_turn(later, first_as_sent, found.envelope, found.table["preset"], remembers)
        except CrewTesterError as error:
            self.notes.append(
                tr("The second question is not used for later turns: {error}. See request.later_body.", error=error)
            )
            return None
        if later.body is None or outline(closed(later.body)) == outline(closed(first.body)):
            return None
        first.options["later_body"] = closed(later.body)
        if conversation and conversation.source:
            first.options.setdefault("first_conversation_id", "omit")
            return conversation
        return None
