"""The way from a copied request to the settings."""

from dataclasses import dataclass

from crew_tester.discovery.conversation import ConversationId, place_conversation_id
from crew_tester.discovery.credentials import Credentials
from crew_tester.discovery.curl import CopiedRequest
from crew_tester.discovery.fields import RequestDraft
from crew_tester.discovery.probe import send_once
from crew_tester.discovery.question import place_history, place_question
from crew_tester.discovery.reply import discover_reply
from crew_tester.discovery.settings_text import settings_text
from crew_tester.models.exchange import Reply
from crew_tester.target.mapping import presets


@dataclass(frozen=True)
class Discovery:
    settings_text: str
    reply: Reply
    question_place: str
    conversation_id: ConversationId | None
    history_place: str | None
    is_plain_json: bool


class Connector:
    """Works out all that it can on being made, so that a request that cannot be used is never sent."""

    def __init__(self, copied: CopiedRequest, question: str | None) -> None:
        self._draft = RequestDraft(copied)
        self.question, self._asked = place_question(self._draft, question)
        self.credentials = Credentials(self._draft)

    def discover(self, timeout: float) -> Discovery:
        """Sends the request. Raises BrokenReplyError when its reply is no sound answer."""
        draft = self._draft
        found = discover_reply(send_once(draft.copied, timeout), self.question, self.credentials.secrets)
        preset, reply_table = found.table["preset"], dict(found.table)
        known = presets()[preset].conversation_id
        question_place = self._asked.place
        conversation = place_conversation_id(draft, self._asked, found.envelope, preset, known)
        if conversation and conversation.source and not known:
            reply_table["conversation_id"] = [conversation.source]
        remembers = bool(conversation and not conversation.guessed and (conversation.source or conversation.in_path))
        history_place = place_history(draft, self._asked, remembers)
        text = settings_text({"request": draft.table(), "reply": reply_table, "checks": found.checks})
        return Discovery(
            text, found.reply, question_place, conversation, history_place, found.envelope[0].event.document
        )
