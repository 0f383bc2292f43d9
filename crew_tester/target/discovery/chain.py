"""Sending a plan's steps, and putting a placeholder wherever a later request carries what one of them gives."""

import uuid
from typing import Any
from urllib.parse import unquote

import httpx

from crew_tester.base.messages import tr
from crew_tester.base.settings.connection import Take
from crew_tester.base.settings.secrets import Secrets
from crew_tester.base.text import name_parts
from crew_tester.target.discovery.conversation import Maker, conversation_field, names_conversation, renew_request_ids
from crew_tester.target.discovery.fields import RequestDraft
from crew_tester.target.discovery.logins import Carried, carried_credentials
from crew_tester.target.discovery.origins import Origin, match_credentials, origin_of_id, origins_in
from crew_tester.target.discovery.plan import Copy, Plan, Role
from crew_tester.target.discovery.probe import connected
from crew_tester.target.discovery.shapes import UUID
from crew_tester.target.faults import BrokenReplyError
from crew_tester.target.given_secrets import from_taken
from crew_tester.target.likeness import named
from crew_tester.target.request import BUILT_IN
from crew_tester.target.steps import Gathered, StepReply, cookies_in, send_step
from crew_tester.target.template import Verbatim, build_request, placeholders_in

_EACH = {"csrf": "run", "login": "run", "session": "case", "history": "turn", "submit": "turn"}
_OF_A_TURN = "requests?|messages?|runs?|tasks?|turn|stream|id"
_CONVERSATION_ID = "conversation_id"


class Chain:
    """The steps are sent as the settings will state them, so what works here works in a run."""

    def __init__(self, plan: Plan, question: str, hidden: Secrets, notes: list[str]) -> None:
        self._plan, self._hidden, self._notes = plan, hidden, notes
        self._gathered = Gathered({"question": question, "turn_id": str(uuid.uuid4()), "history": []})
        self._cookies_seen: dict[str, str] = {}
        self._kept: list[tuple[Role, Copy, dict[str, Take]]] = []
        # Who makes the conversation's id, once that is known.
        self.id_maker: Maker | None = None

    def send(self, timeout: float) -> httpx.Request:
        """Returns the request for the answer, ready to send."""
        plan = self._plan
        for draft in self._drafts_after(0):
            self._cookies_seen = cookies_in(draft.headers) | self._cookies_seen
        self._share_own_ids()
        for role, copy in plan.steps:
            try:
                with connected(copy.request, timeout) as (http, deadline):
                    reply = send_step(http, self._request(copy.draft), self._gathered, deadline)
            except BrokenReplyError as broken:
                self._go_on_without(role, copy, broken)
            else:
                self._learn_from(role, copy, reply)
        request = self._request(plan.answering.draft)
        self._gathered.add_cookies_to(request)
        return request

    @property
    def drafts(self) -> list[RequestDraft]:
        return [copy.draft for _, copy, _ in self._kept]

    def tables(self) -> list[dict[str, Any]]:
        """`[[request.steps]]`."""
        base = self._plan.answering.draft
        tables: list[dict[str, Any]] = []
        for role, copy, takes in self._kept:
            places = {name: take.path or take.model_dump(exclude_none=True) for name, take in takes.items()}
            namesakes = sum(table["name"].startswith(role) for table in tables)
            name = f"{role} {namesakes + 1}" if namesakes else role
            table = {"name": name, "each": _EACH[role], **copy.draft.step_table(base)}
            tables.append(table | {"take": places} if places else table)
        return tables

    def _share_own_ids(self) -> None:
        """Ids that the page made up, and sent in more than one request."""
        plan = self._plan
        copies = {copy.number: copy for copy in [plan.answering, *(copy for _, copy in plan.steps)]}.values()
        if (old := plan.conversation) is not None and not isinstance(old, int):
            is_told = any(role == "session" and copy.mentions(old) for role, copy in plan.steps)
            is_made = any(role == "session" for role, _ in plan.steps)
            if is_told or (not is_made and sum(copy.mentions(old) for copy in copies) > 1):
                self._place(_CONVERSATION_ID, old, str(uuid.uuid4()))
                self.id_maker = "here"
        if plan.answering is not plan.asking:
            for field in plan.answering.draft.texts():
                is_shared = field.area != "headers" and field.value in plan.asking.ids and UUID.fullmatch(field.value)
                if is_shared and field.value != old and named(field.name, _OF_A_TURN):
                    self._place("turn_id", field.value, self._gathered.values["turn_id"])

    def _request(self, draft: RequestDraft) -> httpx.Request:
        renew_request_ids(draft)
        return build_request(draft.message(), self._gathered.values)

    def _go_on_without(self, role: Role, copy: Copy, broken: BrokenReplyError) -> None:
        """A login may need a captcha or a code from a phone. The copied token may still be good."""
        broken.fault.detail = tr("command {number}: {detail}", number=copy.number, detail=broken.fault.detail)
        if _EACH[role] != "run":
            raise broken
        self._notes.append(
            tr(
                "The {role} could not be repeated ({detail}), and is left out. The copied login is used until it "
                "expires.",
                role=role,
                detail=self._hidden.mask_cut(broken.fault.detail)[:200],
            )
        )

    def _learn_from(self, role: Role, copy: Copy, reply: StepReply) -> None:
        found = self._credentials(copy, reply) if _EACH[role] == "run" else self._ids(role, copy, reply)
        takes, taken = {}, {}
        for name, old, origin in found:
            name = name if name == _CONVERSATION_ID else self._unused(name)
            takes[name], taken[name] = origin.take, origin.value
            is_whole_header = str(origin.value).startswith("Bearer ")
            self._place(name, f"Bearer {old}" if is_whole_header else old, origin.value, copy.number, _EACH[role])
        is_login = _EACH[role] == "run"
        in_headers = placeholders_in([draft.message().headers for draft in self._drafts_after(copy.number)])
        self._hidden.add(reply.secrets(is_login) | from_taken(taken, is_login, in_headers))
        for draft in self._drafts_after(copy.number):
            if draft.copied.url.host == copy.request.url.host:
                draft.drop_cookies(reply.cookies)
        is_needed = _EACH[role] == "turn" or (role == "session" and self.id_maker == "here")
        if takes or reply.cookies or is_needed:
            self._kept.append((role, copy, takes))
        else:
            self._notes.append(
                tr(
                    "Command {number} looks like the {role}, but its reply holds nothing that the question sends, "
                    "so it is left out. If it is needed, add it under request.steps.",
                    number=copy.number,
                    role=role,
                )
            )

    def _credentials(self, copy: Copy, reply: StepReply) -> list[tuple[str, Any, Origin]]:
        wanted = [carried for draft in self._drafts_after(copy.number) for carried in carried_credentials(draft)]
        own = {carried.value for carried in carried_credentials(copy.draft) if not carried.is_cookie}
        # A page's script may copy a cookie's value into a header or a field.
        renewed = {unquote(old): name for name, old in self._cookies_seen.items() if name in reply.cookies}
        found: dict[Any, tuple[str, Any, Origin]] = {}
        rest = []
        for carried in dict.fromkeys(wanted):
            if (cookie := renewed.get(unquote(str(carried.value)))) and not carried.is_cookie:
                take = Take(cookie=cookie)
                found[carried.value] = cookie, carried.value, Origin(cookie, reply.value_at(take), take)
            elif carried.value not in own and not (carried.is_cookie and carried.name in reply.cookies):
                rest.append(carried)
        for carried, origin in match_credentials(rest, origins_in(reply)).items():
            name = origin.name if named(origin.name, "token|csrf|xsrf|key|ticket") else "token"
            found[carried.value] = name, carried.value, origin
        return list(found.values())

    def _ids(self, role: Role, copy: Copy, reply: StepReply) -> list[tuple[str, Any, Origin]]:
        plan, origins = self._plan, origins_in(reply)
        found = []
        if role == "session" and not self.id_maker and (held := conversation_field(plan.asking.draft)):
            if origin := origin_of_id(Carried(held.name, held.value), origins, is_conversation=True):
                origins.remove(origin)
                found.append((_CONVERSATION_ID, held.value, origin))
                self.id_maker = "session"
            # A session may come with a token of its own.
            wanted = [each for each in carried_credentials(plan.asking.draft) if not copy.mentions(each.value)]
            wanted = [each for each in wanted if not each.is_cookie and each not in carried_credentials(copy.draft)]
            found += [(to.name, each.value, to) for each, to in match_credentials(wanted, origins).items()]
        for field in plan.answering.draft.fields() if role == "submit" else ():
            is_new = field.could_be_an_id and not copy.mentions(field.value)
            if is_new and (origin := origin_of_id(Carried(field.name, field.value), origins, is_conversation=False)):
                origins.remove(origin)
                is_conversation = names_conversation(origin.name) and self._send_back(origin.name)
                found.append((_CONVERSATION_ID if is_conversation else origin.name or "job_id", field.value, origin))
        return found

    def _send_back(self, name: str) -> bool:
        """A first question may leave the conversation blank, for the reply to its submission to fill."""
        draft = self._plan.asking.draft
        blank = next((each for each in draft.fields() if name_parts(each.name) == name_parts(name)), None)
        if blank is None or blank.value or self.id_maker:
            return False
        self._plan.answering.draft.options["first_conversation_id"] = "null" if blank.value is None else "empty"
        blank.put("{{conversation_id}}")
        self.id_maker = "server"
        return True

    def _unused(self, wish: str) -> str:
        name = stem = "_".join(part for part in name_parts(wish) if part.isascii()) or "value"
        count = 1
        while name in BUILT_IN or name in self._gathered.values:
            count += 1
            name = f"{stem}_{count}"
        return name

    def _place(self, name: str, old: Any, new: Any, after: int = 0, each: str = "case") -> None:
        self._gathered.values[name] = Verbatim(new) if isinstance(new, str) else new
        # A login serves all cases, so it gets nothing of one.
        logins = [copy.draft for role, copy in self._plan.steps if _EACH[role] == "run"]
        for draft in self._drafts_after(after):
            if each == "run" or draft not in logins:
                draft.swap(old, f"{{{{{name}}}}}")

    def _drafts_after(self, number: int) -> list[RequestDraft]:
        plan = self._plan
        copies = filter(None, [*(copy for _, copy in plan.steps), plan.answering, plan.later])
        return [copy.draft for copy in copies if copy.number > number]
