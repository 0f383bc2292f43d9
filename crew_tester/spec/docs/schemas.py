"""The fields of an OpenAPI schema, with its references followed."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args
from urllib.parse import unquote

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.formats.passages import plain
from crew_tester.base.messages import marked, tr
from crew_tester.base.models.docs import Parameter, ParameterType
from crew_tester.spec.docs import constraints
from crew_tester.spec.docs.codes import Codes, read_codes

MAX_STEPS = 500_000
_MAX_CHAIN = 50
_MAX_PROPERTIES = 400

Schema = dict[str, Any]


def mapping(value: Any) -> Schema:
    return {str(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


@dataclass(frozen=True)
class Property:
    name: str
    schema: Schema
    # The references that were followed to reach it, and the one to the schema that lists it.
    via: tuple[str, ...]
    owner: str


class Resolver:
    """Follows `$ref` within one file. A reference that leads nowhere gives a schema with an "x-problem"."""

    def __init__(self, path: Path, document: Schema) -> None:
        self._path = path
        self._document = document
        self._steps = 0

    def resolve(self, node: Any, via: tuple[str, ...] = (), depth: int = 0) -> tuple[Schema, tuple[str, ...]]:
        """One schema for `$ref`, `allOf` and `anyOf`, and the references on the way. A cycle ends empty."""
        self._steps += 1
        if self._steps > MAX_STEPS or depth > _MAX_CHAIN:
            raise CrewTesterError(
                tr("{path}: its references expand too far. Keep only the search API in it.", path=self._path)
            )
        schema = mapping(node)
        parts = list(listed(schema.pop("allOf", None)))
        reference = schema.pop("$ref", None)
        if isinstance(reference, str) and reference not in via:
            via = (*via, reference)
            parts.append(self._target(reference))
        options = [mapping(option) for option in listed(schema.pop("anyOf", None) or schema.pop("oneOf", None))]
        options = [option for option in options if option.get("type", "") not in ("null", None)]
        if len(options) == 1:
            parts.append(options[0])
        elif options and all("const" in option for option in options):
            schema["enum"] = [option["const"] for option in options]
            schema["x-enum-descriptions"] = [option.get("title") or option.get("description") for option in options]
        merged: Schema = {}
        reached = via
        for part, followed in [*(self.resolve(part, via, depth + 1) for part in parts), (schema, via)]:
            properties = mapping(merged.get("properties")) | mapping(part.get("properties"))
            merged = {**merged, **part, "properties": properties}
            reached = tuple(dict.fromkeys(reached + followed))
        return merged, reached

    def properties(
        self, node: Any, depth: int, via: tuple[str, ...] = (), *, into_lists: bool = False
    ) -> Iterator[Property]:
        """Each property, and those of nested objects under dotted names of up to `depth` steps.

        Schemas that refer to each other expand without measure, so the shallowest come first and the rest is left out.
        """
        found: list[tuple[tuple[int, ...], Property]] = []
        schema, via = self._item(*self.resolve(node, via))
        if "x-problem" in schema:
            found.append(((), Property("", schema, via, "")))
        waiting: deque[tuple[tuple[int, ...], str, Schema, tuple[str, ...]]] = deque([((), "", schema, via)])
        while waiting and len(found) < _MAX_PROPERTIES:
            place, prefix, schema, via = waiting.popleft()
            for at, (name, child) in enumerate(schema["properties"].items()):
                resolved, reached = self.resolve(child, via)
                item, below = self._item(resolved, reached)
                found.append(((*place, at), Property(prefix + name, resolved, reached, via[-1] if via else "")))
                if len(place) + 1 < depth and (into_lists or item is resolved):
                    waiting.append(((*place, at), f"{prefix}{name}.", item, below))
        return (one for _, one in sorted(found, key=lambda entry: entry[0]))

    def _item(self, schema: Schema, via: tuple[str, ...]) -> tuple[Schema, tuple[str, ...]]:
        """The schema of a list's items, which is also resolved in place. Any other schema is its own item."""
        if "items" not in schema:
            return schema, via
        schema["items"], via = self.resolve(schema["items"], via)
        return schema["items"], via

    def _target(self, reference: str) -> Any:
        if not reference.startswith("#"):
            problem = marked('{path}: refers to another file, "{reference}". Bundle the doc into one file.')
            return {"x-problem": tr(problem, path=self._path, reference=reference)}
        node: Any = self._document
        for step in reference.split("/")[1:]:
            key = unquote(step).replace("~1", "/").replace("~0", "~")
            # The key of a status or of a list's item is a number.
            if not (isinstance(node, dict) and key in node):
                node = mapping(dict(enumerate(listed(node))) or node)
            if key not in node:
                problem = marked('{path}: "{reference}" refers to nothing. Mend or remove that $ref.')
                return {"x-problem": tr(problem, path=self._path, reference=reference)}
            node = node[key]
        return node


def parameter_of(found: Property) -> Parameter:
    schema = found.schema
    kind = type_of(schema)
    values = {**schema, **mapping(schema.get("items"))} if kind == "array" else schema
    prose = str(schema.get("description") or "").strip()
    title = str(schema.get("title") or "")
    # Frameworks make a title from the name, which adds nothing.
    title = "" if title.replace(" ", "").lower() == found.name.rpartition(".")[2].replace("_", "").lower() else title
    stated = None if schema.get("default") in ("", []) else schema.get("default")
    default = constraints.default_of(stated, kind) if isinstance(stated, str) else stated
    default = constraints.read_default(prose, kind) if default is None else default
    unit = str(schema.get("x-unit") or "") or constraints.read_unit(f"{title}; {prose}")
    codes = read_codes(prose or title)
    enum = _scalars(values.get("enum"))
    examples = [*_scalars([schema.get("example"), values.get("example")]), *_scalars(schema.get("examples"))]
    words = ("" if prose and title.isascii() else title, plain(prose), "" if stated is None else f"default: {stated}")
    return Parameter(
        name=found.name,
        type=kind,
        unit=None if enum and kind == "string" else unit,
        minimum=_end(schema, "minimum", +1),
        maximum=_end(schema, "maximum", -1),
        allowed=enum or codes.allowed(kind, default, is_measured=bool(unit)),
        value_labels=_labels(values, enum, codes) if enum else codes.words(kind),
        examples=list(dict.fromkeys(examples or constraints.examples_in(prose, kind))),
        default=default,
        description="; ".join(filter(None, words)),
        section="",
    )


def type_of(schema: Schema) -> ParameterType | None:
    stated = [kind for kind in listed(schema.get("type")) or [schema.get("type")] if kind not in ("null", None)]
    if stated == ["string"] and schema.get("format") == "date":
        return "date"
    if not stated and schema.get("properties"):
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
    return end + inward if type_of(schema) == "integer" else 0 if end == 0 else None


def _scalars(values: Any) -> list[Any]:
    """The plain values of a list, or of OpenAPI's named examples."""
    values = [mapping(named).get("value") for named in mapping(values).values()] or listed(values)
    return [item for value in values for item in listed(value) or [value] if isinstance(item, str | int | float)]


def _labels(schema: Schema, allowed: list[Any], codes: Codes) -> dict[str, str]:
    stated = schema.get("x-enum-descriptions") or schema.get("x-enumDescriptions")
    labels = mapping(stated) or dict(zip(map(str, allowed), listed(stated), strict=False)) or codes.labels
    return {str(value): str(labels[str(value)]) for value in allowed if labels.get(str(value))}
