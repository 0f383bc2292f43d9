"""Flags over the environment over the file: the settings that a command works with."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.formats.mistakes import all_of
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Case
from crew_tester.base.models.run import DEMO
from crew_tester.base.settings.connection import RequestSettings
from crew_tester.base.settings.environment import read_environment
from crew_tester.base.settings.file import checked_settings, read_settings
from crew_tester.base.settings.schema import LlmSettings, Settings
from crew_tester.base.settings.secrets import Secrets, holds_secret, is_password_name, url_secrets, variable_name
from crew_tester.base.text import did_you_mean

DEFAULT_MODEL = "gpt-4o-mini"
_REFERENCE = re.compile(r"\$\{(\w+)\}")
_ADDRESS = re.compile(r"\w+://")


class Options(BaseModel):
    """The flags that stand over settings. None leaves the setting alone."""

    url: str | None = None
    target: str | None = None
    config: Path | None = None
    knowledge: Path | None = None
    concurrency: int | None = None
    timeout: float | None = None
    retries: int | None = None
    rate: float | None = None
    judge: str | None = None
    lang: str | None = None
    repeat: int | None = None


@dataclass(frozen=True)
class LlmAccess:
    model: str
    base_url: str | None
    api_key: str | None
    extra: LlmSettings


class Project:
    """The working folder's settings. `settings` still holds `${NAME}`; `connection` fills the secrets in."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._case_vars: list[dict[str, Any]] = []
        self._environment = read_environment()
        self._file = read_settings(options.config)
        written = self._file.model_dump(exclude_unset=True)
        written |= options.model_dump(exclude_none=True, exclude={"url", "config", "judge"})
        if options.judge:
            written["judge"] = written.get("judge", {}) | {"kind": options.judge}
        self.settings: Settings = checked_settings(written | {"request": self._request()}, "--")

    def _request(self) -> dict[str, Any]:
        """The layers of `[request]`, weakest first."""
        flagged = self.options.target is not None
        name = self.options.target if flagged else self._file.target
        if name == DEMO and name not in self._file.targets:
            if flagged:
                return self.options.model_dump(include={"url"}, exclude_none=True)
            name = None
        if name is not None and name not in self._file.targets:
            advice = did_you_mean(name, self._file.targets) or tr(
                " Add [targets.{name}] to the settings.", name=name or "NAME"
            )
            raise CrewTesterError(tr('There is no target "{name}".{advice}', name=name, advice=advice))
        named = self._file.targets[name].model_dump(exclude_unset=True) if name else {}
        from_environment: dict[str, Any] = {}
        if "SEARCH_API_URL" in self._environment:
            from_environment["url"] = "${SEARCH_API_URL}"
        if self._environment.get("SEARCH_API_COOKIE"):
            from_environment["headers"] = {"Cookie": "${SEARCH_API_COOKIE}"}
        if self._environment.get("SEARCH_API_PROXY"):
            from_environment["proxy"] = "${SEARCH_API_PROXY}"
        layers = [from_environment, named] if flagged else [named, from_environment]
        request = self._file.request.model_dump(exclude_unset=True)
        for layer in [*layers, self.options.model_dump(include={"url"}, exclude_none=True)]:
            _lay_over(request, layer)
        return request

    @cached_property
    def connection(self) -> RequestSettings | None:
        """The request to send, or None when no target is named anywhere."""
        request = self.settings.request
        if request.url is None:
            self._refuse_half_named_target()
            return None
        self._refuse_unset(request.model_dump())
        filled = RequestSettings.model_validate(self._fill(request.model_dump()))
        # The same address is production however it was named.
        marked = [target.url for target in (self._file.request, *self._file.targets.values()) if target.production]
        filled.production = filled.production or filled.url in self._fill(marked)
        return filled

    def _refuse_unset(self, written: dict[str, Any]) -> None:
        if missing := sorted({name for name in _references(written) if not self._value(name)}):
            raise CrewTesterError(
                *(
                    tr("{name} is empty or not set. Give it a value in .env or in the environment.", name=name)
                    for name in missing
                )
            )

    @property
    def asks_for_demo(self) -> bool:
        return self.settings.target == DEMO and DEMO not in self._file.targets

    def _refuse_half_named_target(self) -> None:
        if self.asks_for_demo and not self.settings.request.model_fields_set:
            return
        if self._file.targets and not self.settings.target:
            raise CrewTesterError(tr("Choose a target with --target: {names}.", names=all_of(self._file.targets)))
        if self.settings.target or self._file.request.model_fields_set:
            raise CrewTesterError(
                tr("The settings describe a request but no address. Set SEARCH_API_URL or request.url.")
            )
        for name in self._environment.keys() - {"SEARCH_API_COOKIE", "SEARCH_API_PROXY"}:
            if SequenceMatcher(None, name, "SEARCH_API_URL").ratio() > 0.85:
                raise CrewTesterError(tr('{name} is not read. Did you mean "SEARCH_API_URL"?', name=name))

    @cached_property
    def llm(self) -> LlmAccess | None:
        """How to reach the LLM, or None when the local judge is to be used."""
        model, key, base_url = (self._value(name) or None for name in ("MODEL", "OPENAI_API_KEY", "OPENAI_BASE_URL"))
        kind = self.settings.judge.kind
        if kind == "local" or (kind == "auto" and not (model or key)):
            return None
        provider, slash, _ = (model or "").partition("/")
        if slash and not base_url and provider.lower() != "openai":
            # OpenAI's key never goes to another company.
            key = self._value(f"{provider}_API_KEY") or None
        elif not (key or base_url):
            raise CrewTesterError(
                tr("The LLM judge needs OPENAI_API_KEY or OPENAI_BASE_URL. Set one, or use --judge local.")
            )
        self._refuse_unset(extra := self.settings.llm.model_dump(exclude_defaults=True))
        return LlmAccess(model or DEFAULT_MODEL, base_url, key, LlmSettings.model_validate(self._fill(extra)))

    @cached_property
    def secrets(self) -> Secrets:
        # `take` only names the places of secrets.
        stated = (self._file.request, self.settings.request, *self._file.targets.values())
        requests = [request.model_dump(exclude={"steps": {"__all__": {"take"}}}) for request in stated]
        provider_key = f"{self._value('MODEL').partition('/')[0]}_API_KEY".upper()
        names = {
            "SEARCH_API_COOKIE",
            "OPENAI_API_KEY",
            "OPENAI_BASE_URL",
            provider_key,
            *_references([*requests, self.settings.llm.model_dump()]),
        }
        found: dict[str, str] = {}
        for key, text in _strings([requests, self.settings.llm.model_dump(), self._case_vars]):
            if _ADDRESS.match(filled := self._fill(text)):
                found |= {value: name for name, value in url_secrets(filled)}
            elif holds_secret(key, text):
                found[text] = variable_name(key)
        logins = _strings([request["steps"] for request in requests])
        found |= {text: variable_name("password") for key, text in logins if _is_written_password(key, text)}
        for name in sorted(names):
            value = self._value(name)
            found |= {part: label for label, part in url_secrets(value)} if _ADDRESS.match(value) else {value: name}
        return Secrets(found)

    def learn_secrets_of(self, cases: Sequence[Case]) -> None:
        """A case's `vars` may hold a token too."""
        self._case_vars = [case.vars for case in cases if case.vars]
        vars(self).pop("secrets", None)

    def without_secrets(self, value: Any) -> Any:
        """For what the user wrote. It also hides secrets that are too short to be masked in running text."""

        def hide(key: str, item: str | int) -> str | int:
            name = self.secrets.name_of(str(item)) if holds_secret(key, str(item)) or is_password_name(key) else None
            return f"${{{name}}}" if name else self.secrets.mask(item) if isinstance(item, str) else item

        return _map_values(value, hide)

    @property
    def stored_settings(self) -> dict[str, Any]:
        stored: dict[str, Any] = self.without_secrets(
            self.settings.model_dump(mode="json", exclude={"targets", "notify"})
        )
        return stored

    def filled_or_empty(self, text: str) -> str:
        """Empty when it names a variable that is not set."""
        return str(self._fill(text)) if all(map(self._value, _references(text))) else ""

    def _value(self, name: str) -> str:
        return self._environment.get(name.upper(), "")

    def _fill(self, value: Any) -> Any:
        def fill(_: str, item: str | int) -> str | int:
            return _REFERENCE.sub(lambda found: self._value(found[1]), item) if isinstance(item, str) else item

        return _map_values(value, fill)


def _is_written_password(key: str, text: str) -> bool:
    return is_password_name(key) and "${" not in text and "{{" not in text


def _lay_over(request: dict[str, Any], layer: dict[str, Any]) -> None:
    for key, value in layer.items():
        if key in ("headers", "query", "vars"):
            replaced = {name.lower() for name in value} if key == "headers" else set()
            value = {name: kept for name, kept in request.get(key, {}).items() if name.lower() not in replaced} | value
        request[key] = value


def _map_values(value: Any, change: Callable[[str, str | int], Any], key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _map_values(item, change, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_map_values(item, change, key) for item in value]
    return change(key, value) if type(value) in (str, int) else value


def _strings(value: Any) -> list[tuple[str, str]]:
    """Every string and whole number in a value, with the key it stands under."""
    found: list[tuple[str, str]] = []
    _map_values(value, lambda key, text: found.append((key, str(text))))
    return found


def _references(value: Any) -> Iterator[str]:
    return (name for _, text in _strings(value) for name in _REFERENCE.findall(text))
