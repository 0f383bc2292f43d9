"""OpenAPI 3, Swagger 2 and JSON Schema docs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from crew_tester.errors import CrewTesterError
from crew_tester.formats.json_yaml import parse
from crew_tester.knowledge.markdown import read_markdown
from crew_tester.knowledge.parameter_tables import read_tables
from crew_tester.knowledge.passages import Passage
from crew_tester.knowledge.schemas import Field, Resolver, Schema, listed, mapping, parameter_of
from crew_tester.knowledge.search_fields import INTENT, says_products, says_search, search_fields
from crew_tester.models.docs import Parameter

_METHODS = ("get", "post", "put", "patch", "delete")
_SEARCHES = re.compile(
    r"search|query|find|搜索|检索|查询|筛选|/(?:products|items|goods|listings|catalog(?:ue)?) ", re.I
)


@dataclass(frozen=True)
class _Group:
    """Fields that belong together: a schema, or an operation's request or response."""

    headings: tuple[str, ...]
    contexts: list[str]
    fields: list[Field]
    reference: str = ""

    @cached_property
    def search_fields(self) -> list[Field]:
        names = search_fields(self.contexts, {f.name: str(f.schema.get("description") or "") for f in self.fields})
        return [replace(field, name=names[field.name]) for field in self.fields if field.name in names]

    @property
    def parts(self) -> set[str]:
        """The schemas whose fields it defines under dotted names."""
        own = {ref for f in self.search_fields if "." not in f.name and not f.schema["properties"] for ref in f.via}
        nested = {reference for field in self.search_fields if "." in field.name for reference in field.via}
        return nested - own - {self.reference}


def read_openapi(path: Path, text: str) -> list[Passage]:
    """The doc's passages. JSON or YAML of another kind is kept as text."""
    document = mapping(parse(path, text))
    if not {"openapi", "swagger", "properties"} & document.keys():
        return [Passage((), text)]
    try:
        return [*_prose(document), *_field_passages(list(_groups(Resolver(path, document), document)))]
    except RecursionError as error:
        raise CrewTesterError(f"{path}: its schemas are nested too deeply. Flatten them.") from error


def _operations(document: Schema) -> Iterator[tuple[str, Schema, list[Any]]]:
    for route, item in mapping(document.get("paths")).items():
        for method, operation in mapping(item).items():
            if method in _METHODS:
                yield f"{method.upper()} {route}", mapping(operation), listed(item.get("parameters"))


def _schemas(document: Schema) -> Iterator[tuple[str, str, Any]]:
    for name, schema in mapping(mapping(document.get("components")).get("schemas")).items():
        yield name, f"#/components/schemas/{name}", schema
    for key in ("definitions", "$defs"):
        for name, schema in mapping(document.get(key)).items():
            yield name, f"#/{key}/{name}", schema
    if "properties" in document:
        yield str(document.get("title") or "schema"), "#", document


def _prose(document: Schema) -> Iterator[Passage]:
    described = [("info", mapping(document.get("info")))]
    described += [(title, operation) for title, operation, _ in _operations(document)]
    described += [(name, mapping(schema)) for name, _, schema in _schemas(document)]
    for title, node in described:
        text = "\n\n".join(str(node[key]) for key in ("title", "summary", "description") if node.get(key))
        for passage in read_tables(read_markdown(text)):
            yield replace(passage, headings=(title, *passage.headings))


def _groups(resolver: Resolver, document: Schema) -> Iterator[_Group]:
    for name, reference, schema in _schemas(document):
        about = str(mapping(schema).get("description") or "")
        # Without a sign that it holds parameters, a schema is most likely a part of a response.
        contexts = [name, re.split(r"[。.]", about)[0], "response"]
        yield _Group((name,), contexts, list(resolver.fields(schema, (reference,))), reference)
    for title, operation, shared in _operations(document):
        searches = _SEARCHES.search(f"{title} {operation.get('operationId')} {operation.get('summary')}")
        contexts = [title, "search parameters" if searches else "response"]
        yield _Group((title,), contexts, list(_request_fields(resolver, operation, shared)))
        for status, response in mapping(operation.get("responses")).items():
            bodies = [body for body in _bodies(resolver.resolve(response)[0]) if "$ref" not in mapping(body)]
            yield _Group((title, status), ["response"], [field for body in bodies for field in resolver.fields(body)])


def _request_fields(resolver: Resolver, operation: Schema, shared: list[Any]) -> Iterator[Field]:
    for node in [*shared, *listed(operation.get("parameters"))]:
        parameter = resolver.resolve(node)[0]
        if parameter.get("in") == "body":
            yield from resolver.fields(parameter.get("schema"))
        elif parameter.get("in") in ("query", "formData"):
            name = re.sub(r"\[(\w+)\]", r".\1", str(parameter.get("name"))).removesuffix("[]")
            yield from resolver.fields({"properties": {name: {**parameter, "allOf": [parameter.get("schema")]}}})
    for body in _bodies(resolver.resolve(operation.get("requestBody"))[0]):
        yield from resolver.fields(body)


def _bodies(message: Schema) -> list[Any]:
    return [mapping(media).get("schema") for media in [message, *mapping(message.get("content")).values()]]


def _inner_groups(group: _Group) -> Iterator[_Group]:
    """Objects such as `searchParams` inside a group that does not itself hold search parameters."""
    for field in group.fields:
        if field.schema["properties"] and says_search(field.name.rpartition(".")[2]):
            prefix = field.name + "."
            inside = [replace(f, name=f.name.removeprefix(prefix)) for f in group.fields if f.name.startswith(prefix)]
            yield _Group((*group.headings, field.name), ["search parameters"], inside)


def _field_passages(groups: list[_Group]) -> Iterator[Passage]:
    groups += [inner for group in groups if not group.search_fields for inner in _inner_groups(group)]
    parts = {reference for group in groups for reference in group.parts}
    defined: set[str] = set()
    # Of the groups that share a parameter, the one that does not merely carry it gives the section.
    for group in sorted(groups, key=lambda group: len(group.fields) - len(group.search_fields)):
        if group.reference in parts or not group.search_fields:
            fields = tuple(map(parameter_of, group.fields))
            intent = next((field for field in fields if INTENT.fullmatch(field.name) and field.allowed), None)
            product_fields = fields if says_products(group.headings[-1]) else ()
            yield Passage(group.headings, "\n".join(map(_written, fields)), (), product_fields, intent)
            continue
        for parameter in map(parameter_of, group.search_fields):
            if parameter.name not in defined:
                defined.add(parameter.name)
                yield Passage((*group.headings, parameter.name), _written(parameter), (parameter,))
        rest = [field for field in group.fields if defined.isdisjoint({field.name, field.name.partition(".")[2]})]
        yield Passage(group.headings, "\n".join(_written(parameter_of(field)) for field in rest))


def _written(parameter: Parameter) -> str:
    facts = parameter.model_dump(exclude={"name", "description", "section", "default"}, exclude_defaults=True)
    stated = "; ".join(f"{key.replace('_', ' ')}: {value}" for key, value in facts.items())
    return f"- {parameter.name}: {parameter.description} ({stated})"
