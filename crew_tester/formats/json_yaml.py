"""A JSON or YAML doc as data, within limits of size and nesting."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from crew_tester.errors import CrewTesterError

MAX_NODES = 1_000_000
MAX_DEPTH = 100


class _Loader(yaml.SafeLoader):
    """OpenAPI is YAML 1.2, where `NO`, `on`, `=` and 2027-01-31 are text."""


_Loader.yaml_implicit_resolvers = {
    first: [(tag, pattern) for tag, pattern in resolvers if not tag.endswith((":bool", ":timestamp", ":value"))]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
_Loader.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile(r"^(?:true|false)$", re.I), list("tTfF"))


def parse(path: Path, text: str) -> Any:
    try:
        return json.loads(text) if path.suffix.lower() == ".json" else _parse_yaml(path, text)
    except RecursionError as error:
        raise _too_deep(path) from error
    except (ValueError, yaml.YAMLError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise CrewTesterError(f"{path}: not valid {path.suffix[1:].upper()} ({cause}). Mend or remove it.") from error


def _parse_yaml(path: Path, text: str) -> Any:
    loader = _Loader(text)
    node = loader.get_single_node()
    if node is None:
        return None
    # Counted before it is built, because aliases of aliases grow exponentially.
    if _size(path, node, {}, 0) > MAX_NODES:
        raise CrewTesterError(f"{path}: expands to more than {MAX_NODES:,} values. Use $ref in place of YAML aliases.")
    return loader.construct_document(node)


def _size(path: Path, node: yaml.Node, known: dict[int, int], depth: int) -> int:
    if depth > MAX_DEPTH:
        raise _too_deep(path)
    if isinstance(node, yaml.ScalarNode):
        return 1
    if id(node) not in known:
        children = [part for pair in node.value for part in pair] if isinstance(node, yaml.MappingNode) else node.value
        known[id(node)] = 1 + sum(_size(path, child, known, depth + 1) for child in children)
    return known[id(node)]


def _too_deep(path: Path) -> CrewTesterError:
    return CrewTesterError(f"{path}: nested more than {MAX_DEPTH} levels deep, or without end. Flatten it with $ref.")
