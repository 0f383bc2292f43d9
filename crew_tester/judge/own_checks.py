"""A project's own checks: plain functions, and its reviewers' answers. Each can only add a claim."""

import linecache
import runpy
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeGuard

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.formats.mistakes import Location
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Case, Stage
from crew_tester.base.models.exchange import Reply
from crew_tester.base.models.finding import Answer, Source
from crew_tester.base.text import shorten, whole_characters
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.tree import Given
from crew_tester.judge.returns import passes_with_none

_OWN = Source(basis="stated")
_loading = threading.RLock()
_MODULE = "crew_tester_checks"


@dataclass(frozen=True)
class CheckedReply:
    """What a check function is given: one turn's reply, as a copy of its own."""

    case_id: str
    tags: list[str]
    question: str
    thinking: str
    hint: str
    params: dict[str, Any]
    products: list[dict[str, Any]]


# True holds, and so does None from a function with no other way to pass.
# False, a reason or a failed assertion fails the case.
Check = Callable[[CheckedReply], bool | str | None]


@dataclass(frozen=True)
class ReviewTask:
    name: str
    # The reviewer's, which reports show.
    role: str
    stage: Stage


def name_of(check: Check) -> str:
    if isinstance(check, partial):
        return name_of(check.func)
    return getattr(check, "__name__", type(check).__name__)


def are_functions(checks: object) -> TypeGuard[Sequence[Check]]:
    return isinstance(checks, list | tuple) and all(map(callable, checks))


def missing(names: Iterable[str], checks: Iterable[Check]) -> list[str]:
    """Counted, as lambdas share one name."""
    return list(Counter(names) - Counter(map(name_of, checks)))


def load_checks(path: Path, mask: Callable[[str], str]) -> list[Check]:
    """Runs the file, and takes only what its `CHECKS` lists."""
    if path.suffix != ".py" or not path.is_file():
        raise CrewTesterError(tr("checks.python: {path} is not a .py file. Check the path.", path=path))
    file = str(path.resolve())
    # So that it can import its neighbours. At the end, where they hide no library.
    if (folder := str(Path(file).parent)) not in sys.path:
        sys.path.append(folder)
    linecache.checkcache(file)
    with _loading:
        if _MODULE in sys.modules:
            raise CrewTesterError(tr('A file of checks cannot start a run. Put that under if __name__ == "__main__":'))
        try:
            checks = runpy.run_path(file, run_name=_MODULE).get("CHECKS")
        except (Exception, SystemExit) as error:
            raise CrewTesterError(mask(_why_not_loaded(error, path, file))) from None
    if not (are_functions(checks) and checks):
        raise CrewTesterError(
            tr("{path}: list the check functions at its end, such as CHECKS = [no_emoji].", path=path)
        )
    return list(checks)


def _why_not_loaded(error: BaseException, path: Path, file: str) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    said = str(error)
    if isinstance(error, SyntaxError) and error.filename == file:
        lines, said = [error.lineno], error.msg
    place = Location(path, lines[-1] or 0 if lines else 0)
    return tr("{place}: cannot be loaded ({kind}: {said})", place=place, kind=type(error).__name__, said=said)


def functions_hold(checks: Sequence[Check], case: Case, context: CheckContext) -> Iterator[Claim]:
    for name, holds, said in outcomes(checks, case, context.questions[-1], context.reply):
        yield Claim(Given(holds), "criteria", "own_check", _OWN, field=name, actual=shorten(said, 300) or None)


def outcomes(
    checks: Sequence[Check], case: Case, question: str, reply: Reply
) -> Iterator[tuple[str, bool | None, str]]:
    """Each check's name, whether it held, and what it said."""
    for check in checks:
        copies = deepcopy(reply.params), deepcopy(reply.products)
        given = CheckedReply(case.id, list(case.tags), question, reply.thinking, reply.hint, *copies)
        holds, reason = _outcome(check, given)
        yield name_of(check), holds, whole_characters(reason)


def _outcome(check: Check, reply: CheckedReply) -> tuple[bool | None, str]:
    try:
        said: object = check(reply)
    except AssertionError as error:
        return False, str(error)
    except KeyboardInterrupt:
        raise
    # `sys.exit` and `pytest.fail` raise no `Exception`.
    except BaseException as error:
        return None, f"{type(error).__name__}: {error}"
    if isinstance(said, bool) or (said is None and passes_with_none(check)):
        return said is not False, ""
    return (False, said) if isinstance(said, str) and said.strip() else (None, f"return {said!r}")


def as_reviewed(task: ReviewTask, answer: Answer) -> Claim:
    stage = "judge" if answer.by is None else task.stage
    return Claim(Given(answer.holds, answer=answer), stage, "reviewer", _OWN, field=task.role)
