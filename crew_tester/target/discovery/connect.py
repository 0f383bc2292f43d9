"""The way from copied requests to the settings."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import marked, tr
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
from crew_tester.target.discovery.shapes import is_generated
from crew_tester.target.discovery.summary import Discovery
from crew_tester.target.given_secrets import from_answer
from crew_tester.target.mapping import NO_PRESET, presets

_OF_THE_CONVERSATION = ("history", "first_conversation_id")
_MADE = {
    "here": marked("made here for each case, sent in {place}"),
    "session": marked("made by the session step, sent in {place}"),
    "server": marked("made by the server, sent in {place}"),
}
_HOW_OFTEN = {
    "run": marked("{request}, once and when the login expires"),
    "case": marked("{request}, for each case"),
    "turn": marked("{request}, for each question"),
}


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
        self.secrets = as_sent.secrets
        # What `.env` must hold. `discover` takes out what the steps give.
        self.variables = as_sent.variables

    def discover(self, timeout: float, docs: ApiDocs) -> Discovery:
        """Sends the requests. Raises BrokenReplyError when the reply is no sound answer."""
        plan, chain = self._plan, Chain(self._plan, self.question, self.secrets, self.notes)
        draft = plan.answering.draft
        sample = send_once(chain.send(timeout) if plan.steps else as_copied(draft.copied), draft.copied, timeout)
        self.secrets.add(from_answer(sample.headers, self.question))
        found = discover_reply(sample, self.question, self.secrets, docs)
        preset, asking = found.table["preset"], plan.asking.draft
        as_sent = [field.value for field in asking.fields()]
        self.variables = Credentials([draft, *chain.drafts, *([plan.later.draft] if plan.later else [])]).variables
        conversation = place_conversation_id(asking, self._asked, found.envelope, preset, chain.id_maker)
        remembers = bool(conversation and conversation.is_kept_by_the_server(presets()[preset].remembers))
        if preset == "gradio":
            make_room_for_history(self._asked, found.envelope, self.question)
        history_place = place_history(asking, self._asked, remembers)
        if plan.later:
            conversation = self._use_later_turn(plan.later.draft, as_sent, found, remembers) or conversation
        if not conversation and (fixed := conversation_field(asking)) and names_conversation(fixed.name):
            self.notes.append(
                tr(
                    "Every case sends the copied {place}, so they may share one conversation. Copy the request that "
                    "makes it too, or put {{{{conversation_id}}}} there.",
                    place=fixed.place,
                )
            )
        seen = {event.name for event in sample.events()}
        if preset == NO_PRESET and "thinking" not in found.table and (thinking := documented_thinking(docs, seen)):
            found.table["thinking"] = [thinking]
        if conversation and conversation.source:
            asking.options.setdefault("first_conversation_id", "omit")
            if not presets()[preset].conversation_id:
                found.table["conversation_id"] = [conversation.source]
        # These are keys of `[request]`, also where a step carries the question.
        draft.options |= {key: asking.options[key] for key in _OF_THE_CONVERSATION if key in asking.options}
        request = draft.table() | ({"steps": steps} if (steps := chain.tables()) else {})
        rows = [(tr("question"), tr("{place}: {question}", place=self._asked.place, question=self.question))]
        rows += _rows(request, conversation, history_place)
        no_id = tr("A conversation id. For conversations, put {{{{conversation_id}}}} where the request carries it.")
        missing = [] if conversation or history_place else [no_id]
        return Discovery(self.question, {"request": request}, found, rows, missing)

    def _use_later_turn(
        self, later: RequestDraft, first_values: list[Any], found: ReplyFound, remembers: bool
    ) -> ConversationId | None:
        """A second question may be asked in another way. Says where it carries an id that the server made."""
        first = self._plan.asking.draft
        try:
            _, asked = place_question(later, None)
            conversation = place_conversation_id(later, asked, found.envelope, found.table["preset"])
            of_the_server = conversation if conversation and conversation.source else None
            place_history(later, asked, remembers or bool(of_the_server))
            for field in later.texts():
                if field.area == "body" and is_generated(field.value) and field.value not in first_values:
                    raise CrewTesterError(tr("it sends {place}, which no placeholder stands for", place=field.place))
        except CrewTesterError as error:
            self.notes.append(
                tr("The second question is not used for later turns: {error}. See request.later_body.", error=error)
            )
            return None
        if later.body is None or _outline(closed(later.body)) == _outline(closed(first.body)):
            return None
        first.options["later_body"] = closed(later.body)
        return of_the_server


def _outline(body: Any) -> Any:
    """A body's keys and placeholders, without the values that any two requests may differ in."""
    if isinstance(body, dict):
        return {key: _outline(value) for key, value in body.items()}
    if isinstance(body, list):
        return [_outline(item) for item in body]
    is_fixed = isinstance(body, bool) or (isinstance(body, str) and not is_generated(body))
    return body if is_fixed else None


def _rows(
    request: dict[str, Any], conversation: ConversationId | None, history_place: str | None
) -> Iterator[tuple[str, str]]:
    if conversation:
        maker = conversation.maker or ("server" if conversation.source else "here")
        doubt = tr(" (a guess: the copied request sends none)") if conversation.guessed else ""
        yield tr("conversation id"), tr(_MADE[maker], place=conversation.place) + doubt
    for step in request.get("steps", []):
        sent = tr(_HOW_OFTEN[step["each"]], request=f"{step['method']} {step['url']}")
        gives = tr(", gives {names}", names=", ".join(step["take"])) if "take" in step else ""
        yield tr("{name} step", name=step["name"]), sent + gives
    if "later_body" in request:
        yield tr("later turns"), tr("have a body of their own")
    if history_place:
        doubt = tr(" (if the server keeps them itself, take {{{{history}}}} out)") if conversation else ""
        yield tr("earlier turns"), history_place + doubt
