"""Reading a folder of API docs. Nothing is cached, so an edit takes effect on the next run."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from crew_tester.errors import CrewTesterError
from crew_tester.files import read_text
from crew_tester.knowledge.api_docs import ApiDocs
from crew_tester.knowledge.markdown import read_markdown
from crew_tester.knowledge.openapi import read_openapi
from crew_tester.knowledge.parameter_tables import read_tables
from crew_tester.knowledge.passages import Passage, bounded
from crew_tester.knowledge.pdf import read_pdf
from crew_tester.knowledge.rules import read_rules
from crew_tester.models.docs import Parameter, Section

if TYPE_CHECKING:
    from crew_tester.knowledge.embeddings import Embedder

MAX_DOC_CHARS = 2_000_000

_TEXT = {".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ""}
_DATA = {".json", ".yaml", ".yml"}
_IMAGES = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".bmp", ".ico", ".tif", ".tiff", ".heic"}
_LEFTOVERS = {".lock", ".tmp", ".bak", ".swp"}
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}


def load_docs(folder: Path | None, embedder: "Embedder | None" = None, operation: str | None = None) -> ApiDocs:
    """The docs in the folder and below it. Where two define a parameter, the first by path counts."""
    sections: list[Section] = []
    parameters: dict[str, Parameter] = {}
    product_fields: dict[str, Parameter] = {}
    intent: Parameter | None = None
    rules: list[Section] = []
    titles: Counter[str] = Counter()
    for passage in _passages(folder) if folder else []:
        heading = " › ".join(passage.headings)
        for text in bounded(passage.text):
            titles[heading] += 1
            title = heading if titles[heading] == 1 else f"{heading} #{titles[heading]}"
            sections.append(Section(title=title, text=text))
            for parameter in passage.parameters:
                parameters.setdefault(parameter.name, parameter.model_copy(update={"section": title}))
            for field in passage.product_fields:
                product_fields.setdefault(field.name, field.model_copy(update={"section": title}))
            if passage.intent and not intent:
                intent = passage.intent.model_copy(update={"section": title})
            rules += [Section(title=title, text=rule) for rule in read_rules(passage.headings[1:], text)]
    return ApiDocs(sections, parameters, embedder, product_fields=product_fields, intent=intent, business_rules=rules)


def _passages(folder: Path) -> list[Passage]:
    if not folder.exists():
        raise CrewTesterError(f"{folder}: no such folder of API docs. Check the path.")
    passages: list[Passage] = []
    problems: list[str] = []
    for path in _files(folder, set()):
        name = path.name if path == folder else path.relative_to(folder).as_posix()
        try:
            passages += [replace(found, headings=(name, *found.headings)) for found in _read(path)]
        except CrewTesterError as error:
            problems += error.problems
    if problems:
        raise CrewTesterError(*problems)
    return passages


def _files(path: Path, visited: set[Path]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif path.resolve() not in visited:
        visited.add(path.resolve())
        try:
            children = sorted(path.iterdir(), key=lambda child: child.name)
        except OSError as error:
            raise CrewTesterError(f"{path}: cannot be listed ({error.strerror}). Check its permissions.") from error
        for child in children:
            if not _is_skipped(child):
                yield from _files(child, visited)


def _is_skipped(path: Path) -> bool:
    name = path.name.lower()
    hidden = name.startswith((".", "~$")) or name.endswith("~")
    return hidden or name in _SYSTEM_FILES or path.suffix.lower() in _IMAGES | _LEFTOVERS


def _read(path: Path) -> list[Passage]:
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        return list(read_tables(read_pdf(path)))
    if suffix not in _TEXT | _DATA:
        raise CrewTesterError(
            f"{path}: {suffix} files are not read. Save it as Markdown, text, PDF or OpenAPI, or move it out."
        )
    text = read_text(path).removeprefix("\ufeff")
    if "\0" in text:
        raise CrewTesterError(f"{path}: not a text file. Save it as Markdown, text or PDF, or move it out.")
    if len(text) > MAX_DOC_CHARS:
        raise CrewTesterError(f"{path}: over {MAX_DOC_CHARS:,} characters. Keep only the part about the search API.")
    return read_openapi(path, text) if suffix in _DATA else list(read_tables(read_markdown(text)))
