"""The console's language: `--lang` or the setting, else that of what the command has read, else the system's.

`--help` needs it too, so it imports little.
"""

import locale
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from crew_tester.base.messages import Language, speaking

_LANGUAGES: tuple[Language, ...] = ("zh", "en")
_SYSTEM_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
_SETTING = re.compile(r"""^[ \t]*lang\s*=\s*["'](zh|en)["']""", re.I | re.M)
# The running command, while its language is only the system's. The Python API sets none, and so stays in English.
_undecided: ExitStack | None = None


@contextmanager
def console_language(
    flag: str | None, config: str | Path | None, directory: str | Path | None = None
) -> Iterator[None]:
    global _undecided
    stated = _named(flag) or _of_settings(Path(config or Path(directory or "", "crew_tester.toml")))
    with ExitStack() as command:
        command.enter_context(speaking(stated or _of_system()))
        _undecided = None if stated else command
        try:
            yield
        finally:
            _undecided = None


def follow(lang: Language) -> None:
    """The first language that a command comes across holds until it ends, unless the user stated one."""
    global _undecided
    if _undecided:
        _undecided.enter_context(speaking(lang))
        _undecided = None


def follow_question(question: str) -> None:
    """Chinese speakers also ask for "iPhone 15", so only a question in Chinese tells."""
    from crew_tester.base.text import has_chinese

    if has_chinese(question):
        follow("zh")


def _of_settings(path: Path) -> Language | None:
    """The file is not parsed, so that a mistake in it is still told in that language."""
    with suppress(OSError, ValueError):
        # The line is ASCII, whatever the file's encoding.
        text = path.read_bytes().decode("ascii", "ignore").replace("\0", "") if path.is_file() else ""
        if found := _SETTING.search(re.split(r"(?m)^[ \t]*\[", text)[0]):
            return _named(found[1])
    return None


def _named(name: str | None) -> Language | None:
    return next((lang for lang in _LANGUAGES if lang == (name or "").lower()), None)


def _of_system() -> Language:
    name = next(filter(None, map(os.environ.get, _SYSTEM_VARIABLES)), "")
    with suppress(ValueError):
        # Windows sets none of the variables, and says "Chinese (Simplified)_China".
        name = name or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"
