"""Writing the files of a new project. Nothing is overwritten."""

import os
import re
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import write_text
from crew_tester.base.messages import spoken, tr
from crew_tester.base.models.exchange import Fault
from crew_tester.base.settings.file import SETTINGS_FILE
from crew_tester.base.text import has_chinese
from crew_tester.cases import write_cases
from crew_tester.commands.first_case import FirstReply, filter_lines, outlook
from crew_tester.commands.inputs import KNOWLEDGE
from crew_tester.runs.reports.words import Words
from crew_tester.spec.docs import load_docs
from crew_tester.spec.profile.sample import SAMPLE_FILE
from crew_tester.target.discovery.env_file import EnvFile
from crew_tester.target.discovery.summary import summary_lines

SCHEMA = Path("cases", "cases.schema.json")
IGNORED = (".env", "results/", ".crew_tester/")
_FIRST_CASE = Path("cases", "first.json")


class NewProject:
    """For a target that is about to be asked. A folder that cannot take it is refused before anything is sent."""

    def __init__(self, directory: Path) -> None:
        refuse_existing(directory, [SETTINGS_FILE, _FIRST_CASE])
        self._directory = directory
        self.docs = load_docs(directory / KNOWLEDGE if (directory / KNOWLEDGE).exists() else None)

    def write(self, first: FirstReply, env: EnvFile | None, also_ignored: Iterable[str] = ()) -> list[str]:
        """Returns the names of the files."""
        directory, words = self._directory, Words(spoken())
        written = add_to_gitignore(directory, [*IGNORED, *also_ignored])
        if env and env.missing:
            env.write()
            written.append(words.aside(".env", words.joined(env.missing)))
        kept = {SCHEMA: case_schema(), SAMPLE_FILE: first.sample.model_dump_json(indent=2) + "\n"}
        new = {path: text for path, text in kept.items() if not (directory / path).exists()}
        written += write_files(
            directory, {SETTINGS_FILE: _lang_setting(first.case.question) + first.settings_text} | new
        )
        write_cases(directory / _FIRST_CASE, [first.case])
        return [*written, _FIRST_CASE.as_posix()]


def _lang_setting(question: str) -> str:
    """So that a Chinese project's mistakes are told in Chinese, also on a server that is set to English."""
    if not (has_chinese(question) and spoken() == "zh"):
        return ""
    return f'# {tr("The language of messages and reports.")}\nlang = "zh"\n\n'


def closing_lines(first: FirstReply, written: list[str], notes: Iterable[str] = ()) -> list[str]:
    summary = summary_lines(first.found, first.context.mapping, first.context.settings)
    return [*summary, *notes, *filter_lines(first.context), wrote_line(written), *outlook(first)]


def no_answer(fault: Fault, advice: Mapping[str, str]) -> str:
    """`advice` is by the kind of fault. The fault's detail must be masked already."""
    why = Words(spoken()).fault(fault.model_copy(update={"detail": fault.detail[:300]}))
    if not fault.detail:
        # The brackets say what the detail would be.
        why = re.split(r" \(|（", why)[0]
    fix = tr(advice[fault.kind]) if fault.kind in advice else ""
    return tr("{why}. Nothing was written. {advice}", why=why.rstrip(".。"), advice=fix).strip()


def case_schema() -> str:
    return (files("crew_tester.cases") / SCHEMA.name).read_text(encoding="utf-8")


def refuse_existing(directory: Path, paths: Iterable[Path]) -> None:
    if existing := [directory / path for path in paths if os.path.lexists(directory / path)]:
        raise CrewTesterError(
            *(
                tr("{path}: already exists, and init overwrites nothing. Remove it, or name another folder.", path=path)
                for path in existing
            )
        )
    nearest = next(path for path in (directory / "cases" / "_").absolute().parents if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise CrewTesterError(tr("{nearest}: not a folder that can be written to. Choose another.", nearest=nearest))


def write_files(directory: Path, texts: dict[Path, str]) -> list[str]:
    for path, text in texts.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        write_text(directory / path, text)
    return [path.as_posix() for path in texts]


def add_to_gitignore(directory: Path, patterns: Iterable[str]) -> list[str]:
    """Adds to .gitignore as bytes, which leaves what is there exactly as it is."""
    path = directory / ".gitignore"
    directory.mkdir(parents=True, exist_ok=True)
    present = path.read_bytes() if path.exists() else b""
    missing = [line for pattern in patterns if (line := pattern.encode()) not in present.splitlines()]
    if not missing:
        return []
    with path.open("ab") as file:
        line_end = b"\n" if present and not present.endswith(b"\n") else b""
        file.write(line_end + b"\n".join(missing) + b"\n")
    return [path.name]


def wrote_line(names: list[str]) -> str:
    return tr("Wrote {names}.", names=Words(spoken()).joined(names))
