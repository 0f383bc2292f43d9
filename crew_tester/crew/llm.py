"""Calling the LLM through crewAI, with our own retries, budget and count."""

from collections.abc import Iterator
from itertools import product
from json import JSONDecodeError
from typing import Any

from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from crew_tester.crew.framework import LLM, BaseLLM, LLMContextLengthExceededError, close_connections, one_request
from crew_tester.errors import CrewTesterError
from crew_tester.judge.spending import Budget, LlmError, Messages
from crew_tester.models.result import Usage
from crew_tester.settings.project import LlmAccess
from crew_tester.settings.secrets import Secrets
from crew_tester.target.faults import retry_after, server_message
from crew_tester.text import shorten, whole_characters

_REQUESTS_A_CALL = 3
_LONGEST_WAIT = 30
# Tried in this order until the server takes one: some refuse JSON mode, and reasoning models a temperature.
_DIALECTS = list(product([{"type": "json_object"}, None], [0.0, None]))


class Llm:
    """Thread-safe. Every failure is an LlmError, with secrets masked."""

    def __init__(self, access: LlmAccess, timeout: float, budget: Budget, secrets: Secrets) -> None:
        self.budget = budget
        # What the server said when it turned down the key, the model or the address.
        self.rejection: str | None = None
        self._secrets = secrets
        self._dialects = _DIALECTS
        route: dict[str, Any] = {"api_key": access.api_key}
        if access.base_url:
            # Local servers need no key, but the client insists on one.
            route = {"api_key": access.api_key or "none", "base_url": access.base_url, "custom_openai": True}
        try:
            self.client: BaseLLM = LLM(model=access.model, timeout=timeout, max_retries=0, **route)
        except (ImportError, ValueError) as error:
            reason = secrets.mask(str(error).partition("\n")[0])
            raise CrewTesterError(
                f'MODEL "{access.model}" cannot be used: {reason} Set OPENAI_BASE_URL to use any name.'
            ) from error

    def close(self) -> None:
        close_connections(self.client)

    def chat(self, messages: Messages, bill: Usage) -> str:
        """The model's text, asked for as JSON where the server can do that."""
        answer = self._call(messages, bill, None)
        return self._secrets.mask(answer) if isinstance(answer, str) else ""

    def act(self, messages: Messages, tools: list[dict[str, Any]], bill: Usage) -> Any:
        """The model's text, or its list of tool calls."""
        # The shopper's goal is a case's own text.
        masked = [message | {"content": self._secrets.mask_data(message["content"])} for message in messages]
        return self._call(masked, bill, tools)

    def _call(self, messages: Messages, bill: Usage, tools: list[dict[str, Any]] | None) -> Any:
        retrying = Retrying(
            retry=retry_if_exception(_is_passing), stop=stop_after_attempt(_REQUESTS_A_CALL), wait=_wait, reraise=True
        )
        dialect, *others = self._dialects
        while True:
            try:
                answer = retrying(self._request, messages, bill, tools, dialect)
                break
            except LlmError:
                raise
            except Exception as error:
                if not others or _status(error) not in (400, 422) or _is_too_long(error):
                    raise self._explained(error) from None
                dialect, *others = others
        self._dialects = [dialect]
        self.budget.succeeded()
        return answer

    def _request(self, messages: Any, bill: Usage, tools: Any, dialect: tuple[Any, float | None]) -> Any:
        self.budget.reserve(bill)
        with one_request(self.client) as llm:
            llm.response_format, llm.temperature = None if tools else dialect[0], dialect[1]
            try:
                return llm.call(messages, tools=tools)
            finally:
                used = llm.get_token_usage_summary()
                self.budget.charge(bill, Usage(input_tokens=used.prompt_tokens, output_tokens=used.completion_tokens))

    def _explained(self, error: Exception) -> LlmError:
        status = _status(error)
        body = next((cause.body for cause in _causes(error) if getattr(cause, "body", None)), None)
        text = f"HTTP {status} {server_message(body)}" if status else str(error)
        # The client takes any body with status 200, and trips over it later.
        foreign = isinstance(error, AttributeError | TypeError | JSONDecodeError)
        text = "the server did not answer with a chat completion" if foreign else text
        detail = shorten(whole_characters(self._secrets.mask(text)), 200)
        if _is_too_long(error):
            return LlmError("too_long", detail)
        self.budget.failed(detail)
        unreachable = any(
            type(cause).__name__ in ("ConnectError", "UnsupportedProtocol", "MissingAPIKeyError")
            for cause in _causes(error)
        )
        if status in (400, 401, 402, 403, 404, 405, 422) or unreachable or foreign:
            self.rejection = detail
        return LlmError("failed", detail)


def _causes(error: BaseException | None) -> Iterator[Any]:
    for _ in range(10):
        if error is None:
            return
        yield error
        error = error.__cause__ if error.__cause__ is not error else error.__context__


def _status(error: BaseException) -> int | None:
    return next((cause.status_code for cause in _causes(error) if getattr(cause, "status_code", None)), None)


def _is_too_long(error: BaseException) -> bool:
    return isinstance(error, LLMContextLengthExceededError) or _status(error) == 413


def _is_passing(error: BaseException) -> bool:
    status = _status(error) or 0
    return (status == 429 or status >= 500) and not _is_too_long(error)


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    response = next((cause.response for cause in _causes(error) if hasattr(cause, "response")), None)
    asked = retry_after(response.headers.get("retry-after")) if response is not None else None
    return min(state.attempt_number if asked is None else asked, _LONGEST_WAIT)
