"""Reading a folder of API docs. Nothing is cached, so an edit takes effect on the next run."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import is_clutter
from crew_tester.base.formats.documents import document_text, read_document
from crew_tester.base.formats.passages import Passage, Table
from crew_tester.base.messages import os_reason, tr
from crew_tester.base.models.docs import Parameter, RulePassage
from crew_tester.spec.docs.api_docs import ApiDocs
from crew_tester.spec.docs.choice import Choice, choose
from crew_tester.spec.docs.embeddings import Embedder
from crew_tester.spec.docs.fields import Doc, Field
from crew_tester.spec.docs.intent_field import intent_field
from crew_tester.spec.docs.outline import read_outline
from crew_tester.spec.docs.reply_fields import product_fields
from crew_tester.spec.docs.rules import read_rules
from crew_tester.spec.docs.sections import Sections
from crew_tester.spec.docs.shown import Shown, as_reported, take_product_table
from crew_tester.spec.docs.words import says

_NO_REPLY = Shown(set(), set())
_MAX_PROBLEMS = 10
_FEW_OPERATIONS = 5
_DATA = {".json", ".yaml", ".yml"}
_GRAPHQL = {".graphql", ".graphqls", ".gql", ".sdl"}


def load_docs(
    folder: Path | None, embedder: Embedder | None = None, operation: str | None = None, shown: Shown = _NO_REPLY
) -> ApiDocs:
    """The docs in the folder and below it. Where two define a parameter, the first by path counts.

    `operation` names the one that searches products: by its route, its operationId or words of its heading.
    """
    if folder is None:
        return ApiDocs([], {}, embedder)
    doc = _read_folder(folder)
    product_table = take_product_table(doc, shown)
    choice = choose(doc, operation)
    _check_references(doc, choice)
    parameters = _first_of_each([] if choice.rivals else as_reported(choice.parameters, doc, shown))
    sections = Sections(doc.blocks, parameters)
    blocks = _about_search(doc, choice)
    products = [] if choice.rivals else _first_of_each(product_fields(choice.reply, doc.loose, choice.parameters))
    products = _first_of_each(product_table) or products
    intent = intent_field(choice.reply, blocks)
    return ApiDocs(
        parameters={field.name: _documented(field, sections) for field in parameters},
        operation=choice.operation.name if choice.operation else None,
        rival_operations=choice.rivals,
        product_fields={field.name: _documented(field, sections) for field in products},
        intent=_documented(intent, sections) if intent else None,
        business_rules=[
            RulePassage(title=sections.holding(it, it.text[:20], it.text[-10:]), text=it.text, promises=promises)
            for block in blocks
            for it, promises in read_rules(block)
        ],
        sections=sections.all,
        embedder=embedder,
    )


def _documented(field: Field, sections: Sections) -> Parameter:
    return field.read().model_copy(update={"name": field.name, "section": sections.of_field(field)})


def _first_of_each(fields: list[Field]) -> list[Field]:
    first: dict[str, Field] = {}
    for field in fields:
        # A sentence that only mentions a name gives way to its row in a table.
        if field.name not in first or (field.kind and not first[field.name].kind):
            first[field.name] = field
    return [field for field in first.values() if field.name]


def _about_search(doc: Doc, choice: Choice) -> list[Passage | Table]:
    """The search's own description. A whole shop's doc adds only what speaks of products or of searching."""
    own = set(map(id, choice.operation.blocks if choice.operation else []))
    others = {id(block) for operation in doc.operations for block in operation.blocks} - own
    general = [block for block in doc.blocks if id(block) not in others or len(doc.operations) == 1]
    if len(doc.operations) <= _FEW_OPERATIONS:
        return general
    return [it for it in general if id(it) in own or says(it.headings[-1], "product", "search", "chat", "business")]


def _check_references(doc: Doc, choice: Choice) -> None:
    """Exported specs often hold a broken $ref. It matters only where it may hide a search parameter."""
    fields = choice.parameters or [field for group in doc.groups for field in group.fields if not choice.rivals]
    if problems := dict.fromkeys(field.problem for field in fields if field.problem):
        raise CrewTesterError(*list(problems)[:_MAX_PROBLEMS])


def _read_folder(folder: Path) -> Doc:
    if not folder.exists():
        raise CrewTesterError(tr("{folder}: no such folder of API docs. Check the path.", folder=folder))
    doc = Doc()
    problems: list[str] = []
    for path in _files(folder, set()):
        try:
            doc.add(_read(path, path.name if path == folder else path.relative_to(folder).as_posix()))
        except CrewTesterError as error:
            problems += error.problems
    if problems:
        raise CrewTesterError(*problems)
    return doc


def _files(path: Path, visited: set[Path]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif path.resolve() not in visited:
        visited.add(path.resolve())
        try:
            children = sorted(path.iterdir(), key=lambda child: child.name)
        except OSError as error:
            raise CrewTesterError(
                tr("{path}: cannot be listed ({reason}). Check its permissions.", path=path, reason=os_reason(error))
            ) from error
        for child in children:
            if not (is_clutter(child) or _is_saved_with_a_page(child)):
                yield from _files(child, visited)


def _is_saved_with_a_page(path: Path) -> bool:
    """A browser saves a page's scripts and styles in a folder beside it."""
    pages = (path.with_name(path.name[:-6] + end) for end in (".html", ".htm"))
    return path.name.lower().endswith(("_files", ".files")) and any(page.is_file() for page in pages)


def _read(path: Path, name: str) -> Doc:
    if path.suffix.lower() in _DATA:
        from crew_tester.spec.docs.openapi import read_openapi  # It brings in YAML's parser.

        return read_openapi(path, name)
    if path.suffix.lower() in _GRAPHQL:
        return Doc([Passage((name,), document_text(path))])
    return read_outline(name, [replace(block, headings=(name, *block.headings)) for block in read_document(path)])
