"""The fields of an OpenAPI schema, with its references followed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args
from urllib.parse import unquote

from crew_tester.errors import CrewTesterError
from crew_tester.knowledge import constraints
from crew_tester.knowledge.codes import read_codes
from crew_tester.models.docs import Parameter, ParameterType

MAX_STEPS = 200_000
_MAX_FIELD_DEPTH = 4

Schema = dict[str, Any]


def mapping(value: Any) -> Schema:
    return {str(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


@dataclass(frozen=True)
class Field:
    name: str
    schema: Schema
    # The references that were followed to reach it.
    via: tuple[str, ...]


class Resolver:
    def __init__(self, path: Path, document: Schema) -> None:
        self._path = path
        self._document = document
        self._steps = 0

    def resolve(self, node: Any, via: tuple[str, ...] = ()) -> tuple[Schema, tuple[str, ...]]:
        """One schema for `$ref`, `allOf` and a nullable `anyOf`, and the references on the way. A cycle ends empty."""
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise CrewTesterError(f"{self._path}: its references expand too far. Keep only the search API in it.")
        schema = mapping(node)
        parts = list(listed(schema.pop("allOf", None)))
        reference = schema.pop("$ref", None)
        if isinstance(reference, str) and reference not in via:
            via = (*via, reference)
            parts.append(self._target(reference))
        options = [mapping(option) for option in listed(schema.get("anyOf") or schema.get("oneOf"))]
        options = [option for option in options if option.get("type", "") not in ("null", None)]
        if len(options) == 1:
            parts.append(options[0])
        elif options and all("const" in option for option in options):
            schema["enum"] = [option["const"] for option in options]
            schema["x-enum-descriptions"] = [option.get("title") or option.get("description") for option in options]
        merged: Schema = {}
        reached = via
        for part, followed in [*(self.resolve(part, via) for part in parts), (schema, via)]:
            merged = {
                **merged,
                **part,
                "properties": mapping(merged.get("properties")) | mapping(part.get("properties")),
            }
            reached = tuple(dict.fromkeys(reached + followed))
        return merged, reached

    def fields(self, node: Any, via: tuple[str, ...] = (), prefix: str = "") -> Iterator[Field]:
        """Each property, and those of nested objects under dotted names."""
        schema, via = self.resolve(node, via)
        for name, child in schema["properties"].items():
            resolved, reached = self.resolve(child, via)
            if resolved.get("type") == "array":
                resolved["items"] = self.resolve(resolved.get("items"), reached)[0]
            yield Field(prefix + name, resolved, reached)
            if resolved["properties"] and prefix.count(".") < _MAX_FIELD_DEPTH - 1:
                yield from self.fields({"properties": resolved["properties"]}, reached, f"{prefix}{name}.")

    def _target(self, reference: str) -> Any:
        if not reference.startswith("#"):
            raise CrewTesterError(f'{self._path}: refers to another file, "{reference}". Bundle the doc into one file.')
        node: Any = self._document
        for step in reference.split("/")[1:]:
            children = mapping(dict(enumerate(node)) if isinstance(node, list) else node)
            key = unquote(step).replace("~1", "/").replace("~0", "~")
            if key not in children:
                raise CrewTesterError(f'{self._path}: "{reference}" refers to nothing. Mend or remove that $ref.')
            node = children[key]
        return node


def parameter_of(field: Field) -> Parameter:
    schema = field.schema
    values = mapping(schema.get("items")) if schema.get("type") == "array" else schema
    kind = _type(schema)
    prose = str(schema.get("description") or "").strip()
    title = str(schema.get("title") or "")
    # Frameworks make a title from the name, which adds nothing.
    title = "" if title.replace(" ", "").lower() == field.name.rpartition(".")[2].replace("_", "").lower() else title
    default = "" if schema.get("default") in (None, "", []) else f"default: {schema['default']}"
    allowed = _scalars(values.get("enum"))
    if not allowed and kind == "integer" and re.search(r"type|status|mode|kind", field.name, re.I):
        codes = read_codes(prose)
        allowed = [int(code) for code in codes.labels if code.isdecimal() and codes.closed]
    examples = [*_scalars([schema.get("example"), values.get("example")]), *_scalars(schema.get("examples"))]
    return Parameter(
        name=field.name,
        type=kind,
        unit=str(schema.get("x-unit") or "") or constraints.read_unit(f"{title}; {prose}"),
        minimum=_end(schema, "minimum", +1),
        maximum=_end(schema, "maximum", -1),
        allowed=allowed,
        value_labels=_labels(values, allowed, prose),
        examples=list(dict.fromkeys(examples + constraints.examples_in(prose, kind))),
        default=schema.get("default", constraints.read_default(prose, kind)),
        description="; ".join(filter(None, ("" if prose and title.isascii() else title, prose, default))),
        section="",
    )


def _type(schema: Schema) -> ParameterType | None:
    stated = [kind for kind in listed(schema.get("type")) or [schema.get("type")] if kind not in ("null", None)]
    if stated == ["string"] and schema.get("format") == "date":
        return "date"
    if not stated and schema["properties"]:
        return "object"
    return next((kind for kind in get_args(ParameterType) if stated == [kind]), None)


def _end(schema: Schema, key: str, inward: int) -> float | None:
    """A Parameter's range holds its ends, so an open end is kept only when it is zero or the numbers are whole."""
    exclusive = schema.get(f"exclusive{key.title()}", False)
    end = schema.get(key) if isinstance(exclusive, bool) else exclusive
    end = constraints.typed(end, "number") if isinstance(end, str) else end
    if not isinstance(end, int | float) or not abs(end) < 1e300:
        return None
    if exclusive is False:
        return end
    return end + inward if _type(schema) == "integer" else 0 if end == 0 else None


def _scalars(values: Any) -> list[Any]:
    """The plain values of a list, or of OpenAPI's named examples."""
    values = [mapping(named).get("value") for named in mapping(values).values()] or listed(values)
    return [item for value in values for item in listed(value) or [value] if isinstance(item, str | int | float)]


def _labels(schema: Schema, allowed: list[Any], prose: str) -> dict[str, str]:
    stated = schema.get("x-enum-descriptions") or schema.get("x-enumDescriptions")
    labels = mapping(stated) or dict(zip(map(str, allowed), listed(stated), strict=False)) or read_codes(prose).labels
    return {str(value): str(labels[str(value)]) for value in allowed if labels.get(str(value))}
