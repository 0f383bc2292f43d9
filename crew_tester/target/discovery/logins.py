"""Which values of a copied request prove who sends it."""

import re
from dataclasses import dataclass

from crew_tester.base.settings.secrets import is_password_name, is_secret_name
from crew_tester.target.discovery.fields import Field, RequestDraft
from crew_tester.target.discovery.shapes import JWT, is_generated
from crew_tester.target.likeness import named
from crew_tester.target.steps import cookies_in

_CSRF = "csrf|xsrf|csrftoken|csrfmiddlewaretoken|authenticity"
_SIGNATURE = "sign|signature|sig|hmac|bogus"
_OF_ONE_REQUEST = "timestamp|ts|t|time|nonce|noncestr|date"


@dataclass(frozen=True)
class Carried:
    """A value that a request sends, under the name that it has there."""

    name: str
    value: str | int
    is_cookie: bool = False


def has_password(draft: RequestDraft) -> bool:
    return any(is_password_name(field.name) and field.value and field.area == "body" for field in draft.fields())


def csrf_fields(draft: RequestDraft) -> list[Field]:
    return [field for field in draft.texts() if named(field.name, _CSRF) or field.name == "_token"]


def carried_credentials(draft: RequestDraft) -> list[Carried]:
    """Those that a step could have given, and that none has been found to give yet."""
    found = [Carried(name, value, is_cookie=True) for name, value in cookies_in(draft.headers).items()]
    for field in draft.texts():
        is_named_so = is_secret_name(field.name) or named(field.name, _CSRF) or JWT.search(field.value)
        if is_named_so and field.name.lower() != "cookie" and field.area != "path" and not is_password_name(field.name):
            found.append(Carried(field.name, re.sub(r"^\w+ +", "", field.holder[field.key])))
    return [carried for carried in found if carried.value and "{{" not in str(carried.value)]


def signature_in(draft: RequestDraft) -> str | None:
    """The place of a signature that the page works out for each request."""
    fields = draft.fields()
    is_timed = any(named(field.name, _OF_ONE_REQUEST) for field in fields if field.area != "path")
    for field in draft.texts():
        is_scheme = field.name.lower() == "authorization" and re.search(r"hmac|signature=", field.value, re.I)
        is_digest = is_generated(field.value) and (is_timed or len(field.value) >= 32)
        if is_scheme or (named(field.name, _SIGNATURE) and field.area != "path" and is_digest):
            return field.place
    return None
