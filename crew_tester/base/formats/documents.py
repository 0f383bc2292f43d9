"""A document of any kind that is read, as passages and tables."""

from collections.abc import Iterator
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import read_text
from crew_tester.base.formats.html import to_markdown
from crew_tester.base.formats.markdown import read_markdown
from crew_tester.base.formats.passages import Passage, Table
from crew_tester.base.formats.pdf import read_pdf
from crew_tester.base.formats.word import to_html
from crew_tester.base.messages import tr

MAX_DOC_CHARS = 2_000_000
MAX_HTML_CHARS = 5_000_000

_TEXT = {".md", ".markdown", ".mdx", ".txt", ".text", ""}
_HTML = {".html", ".htm"}


def read_document(path: Path) -> list[Passage | Table]:
    try:
        return list(_blocks(path))
    except RecursionError as error:
        raise CrewTesterError(
            tr("{path}: its HTML is nested too deeply. Save it as Markdown or PDF.", path=path)
        ) from error


def document_text(path: Path, limit: int = MAX_DOC_CHARS) -> str:
    text = read_text(path)
    if "\0" in text:
        raise CrewTesterError(
            tr("{path}: not a text file. Save it as Markdown, text or PDF, or move it out.", path=path)
        )
    return _within(path, text, limit)


def _blocks(path: Path) -> Iterator[Passage | Table]:
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        return read_pdf(path)
    if suffix in _TEXT:
        return read_markdown(document_text(path))
    if suffix == ".rst":
        return read_markdown(to_markdown(_restructured_as_html(document_text(path))))
    if suffix not in {".docx", *_HTML}:
        raise CrewTesterError(
            tr(
                "{path}: {suffix} files are not read. "
                "Save it as Markdown, .docx, HTML, PDF or OpenAPI, or move it out.",
                path=path,
                suffix=suffix,
            )
        )
    text = to_markdown(to_html(path) if suffix == ".docx" else document_text(path, MAX_HTML_CHARS))
    if not text:
        raise CrewTesterError(
            tr("{path}: holds no text, only pictures or scripts. Export it as Markdown or OpenAPI.", path=path)
        )
    return read_markdown(_within(path, text, MAX_DOC_CHARS))


def _within(path: Path, text: str, limit: int) -> str:
    if len(text) > limit:
        raise CrewTesterError(
            tr("{path}: over {limit:,} characters. Keep only the part about the search API.", path=path, limit=limit)
        )
    return text


def _restructured_as_html(text: str) -> str:
    from docutils.core import publish_parts

    # A doc must not read other files, and a mistake in its markup is none of ours to report.
    settings = {"file_insertion_enabled": False, "raw_enabled": False, "report_level": 5, "halt_level": 5}
    return str(
        publish_parts(text, writer="html5", settings_overrides=settings | {"_disable_config": True})["html_body"]
    )
