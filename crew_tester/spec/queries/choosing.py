"""Whether a parameter holds a query, and in which language: by its name, its docs and its shape."""

import re
import reprlib
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial, reduce
from typing import Any, NamedTuple

from crew_tester.base.formats.json_text import parse_value
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.spec.queries import elastic, mongo, triples
from crew_tester.spec.queries.building import all_of, any_of, compare, query_of, typed, unread, unread_parts
from crew_tester.spec.queries.limits import leaves
from crew_tester.spec.queries.size import MAX_CHARACTERS, MAX_CONDITIONS, is_too_large
from crew_tester.spec.queries.tree import And, Condition, Filter, Not, Or, Query, Unread

_TEXT_DIALECTS = ("sql", "lucene", "typesense", "meilisearch", "algolia", "odata", "langchain")
_OWN_NAMES = {"sql": "sql", "fq": "lucene", "filter_by": "typesense", "$filter": "odata"}
_OWN_NAMES |= {"numericfilters": "algolia", "facetfilters": "facets", "facet_filters": "facets"}
_ENGINES = {
    "sql": r"(?<!no)sql(?![ -](like|style))|postgres",
    "lucene": r"lucene|solr|query_string",
    "typesense": r"typesense",
    "meilisearch": r"meili",
    "algolia": r"algolia",
    "odata": r"odata",
    "elastic": r"elasticsearch|opensearch",
    "mongo": r"mongo|pinecone|chroma(db)?\b",
}
_FILTER_NAME = re.compile(r"filter|where|^expr|expression$|^conditions$|dsl")
# These hold keywords as often as a query.
_QUERY_NAME = re.compile(r"^q$|query|statement|body|selector")
# These may be written like a filter, but only rank, count or show the products.
_OTHER_NAME = re.compile(r"^\$?(sort|order|proj)|boost|optional|^b[qf]$|^facet(?!.*filter)|^agg(s|regations)$")
_NEGATIVE_NAME = re.compile(r"exclu|^not|not$|negat")

_JSON = re.compile(r"""\s*(\{\s*["'$\w}]|\[\s*["'\[{\]])""")
# In a filter's parameter, what a code such as on_sale has not.
_OPERATOR = lazy_pattern(
    r"""[:=<>] | \w\([^()]*['"] | \s(TO|EXISTS|CONTAINS|EMPTY|WITH|eq|ne)\b
    | (?i: \s([lg][te]|i?like|between)\s+['"\d] | \sin\s*[(\[] | \sis\s+(not\s+)?null )""",
    re.X,
)
# In any parameter, what no shopper types.
_SYNTAX = lazy_pattern(
    r"""^\s*(SELECT\s.*\sFROM\s | db\.\w+\.\w+\( | (?i: select\s+\*\s+from\s | with\s+\w+\s+as\s*\(
        | select\s.*\sfrom\s.*\s(where\s.*[=<>']|order\s+by\s|limit\s+\d) ))
    | [^\W\d]:([\[{][^\s\]]+\s+TO\s | !?=\S | [<>]=?-?\d | \[[\d.]+\.\.)
    | [^\W\d]\s*!?=\s*["'] | \w\s(eq|ne)\s' | \b(eq|ne|[lg]te?)\(["']
    | \w(:|\s*([<>!]?=|[<>]|\s[lg][te]\s)\s*)[^\s:]+\s(AND|OR|&&)\s[\w.(]+(:\S|\s*[<>=])""",
    re.X | re.S,
)
# Where the docs name one of these engines, less will do.
_LEAST_SYNTAX = {"lucene": r"[^\W\d]:[^\s/]", "sql": r"(?is)^\s*(select\s.*\sfrom\s|\w+\s*[<>=]+\s*\S+$)"}
# How much of a text is searched for those signs.
_OPENING = 500


class _Parameter(NamedTuple):
    is_filter: bool
    # Those that its name or its docs point to.
    dialects: tuple[str, ...] = ()


def read_query(name: str, value: Any, described: str = "") -> Query | None:
    """The query that a parameter holds, or None if it is a plain value. `described` is what the docs say of it."""
    if not value or not isinstance(value, str | list | dict) or not (parameter := _parameter(name, described)):
        return None
    try:
        # The parameters may themselves be a MongoDB filter.
        query = _read({name: value} if mongo.is_comparison(value) else value, parameter)
        is_long = query and sum(1 for _ in leaves(query.filter)) > MAX_CONDITIONS
    except Exception:
        # The value is the server's, so whatever it does to a parser must not stop the run.
        return _refused(value)
    return _refused(value) if is_long or (query and _NEGATIVE_NAME.search(name.lower())) else query


@lru_cache(maxsize=1024)
def _parameter(name: str, described: str) -> _Parameter | None:
    name = name.lower()
    if name in _OWN_NAMES:
        return _Parameter(True, (_OWN_NAMES[name],))
    if _OTHER_NAME.search(name):
        return None
    is_filter = bool(_FILTER_NAME.search(name))
    if not is_filter and not _QUERY_NAME.search(name):
        return _Parameter(False)
    return _Parameter(is_filter, tuple(key for key, words in _ENGINES.items() if re.search(words, described, re.I)))


def _read(value: Any, parameter: _Parameter) -> Query | None:
    if isinstance(value, str):
        return _read_text(value[: MAX_CHARACTERS + 1], parameter)
    reader = _reader_of_object(value, parameter) if isinstance(value, dict) else _reader_of_list(value, parameter)
    if reader is None:
        return None
    found = _refused(value) if is_too_large(value) else reader(value)
    return found if isinstance(found, Query) else query_of(found)


def _reader_of_object(value: dict[str, Any], parameter: _Parameter) -> Callable[[Any], Query | Filter] | None:
    if elastic.is_elastic(value) or ("elastic" in parameter.dialects and not parameter.is_filter):
        return elastic.read_elastic
    if triples.is_tree(value):
        return triples.tree
    if mongo.is_mongo(value) or ("mongo" in parameter.dialects and mongo.is_plain(value)):
        return mongo.document
    # Logic, which flat parameters cannot say.
    has_logic = any(key.lower().strip("_") in ("and", "or", "not") for key in value)
    return unread if has_logic and parameter.is_filter else None


def _reader_of_list(items: list[Any], parameter: _Parameter) -> Callable[[Any], Query | Filter] | None:
    if not items or not all(isinstance(item, dict) for item in items):
        texts = (text for item in items for text in (item if isinstance(item, list) else [item]))
        is_meant = any(isinstance(text, str) and _is_meant(text, parameter) for text in texts)
        return partial(_read_texts, parameter=parameter) if is_meant else None
    if any(map(mongo.is_stage, items)):
        return mongo.read_pipeline
    if triples.is_shopify(items, parameter.is_filter):
        return triples.shopify
    if any(map(triples.is_tree, items)):
        return lambda items: all_of(map(triples.tree, items))
    if any(map(elastic.is_elastic, items)):
        return lambda items: all_of(map(elastic.clause, items))
    return unread if parameter.is_filter else None


def _read_texts(items: list[Any], parameter: _Parameter) -> Filter:
    """All of a list must hold, and any of a list inside it."""

    def part(text: Any) -> Filter:
        query = _read_text(text, parameter) if isinstance(text, str) else None
        return query.filter if query and not query.keywords else unread(text)

    return all_of(any_of(map(part, item)) if isinstance(item, list) else part(item) for item in items if item)


@lru_cache(maxsize=1024)
def _read_text(text: str, parameter: _Parameter) -> Query | None:
    if _JSON.match(text):
        return _read_json(text, parameter)
    if not _is_meant(text, parameter):
        return None
    if is_too_large(text):
        return _refused(text)
    named = [dialect for dialect in parameter.dialects if dialect in (*_TEXT_DIALECTS, "facets")]
    readings = {dialect: _readings(dialect, text) for dialect in named or _TEXT_DIALECTS}
    # SQL's parser takes much that is no SQL, so it has a say beside others only where we know all that it found.
    as_sql, others = readings.pop("sql", []), [query for queries in readings.values() for query in queries]
    queries = others + [query for query in as_sql if not (others and unread_parts(query))]
    if len(queries) < 2:
        return queries[0] if queries else _refused(text)
    agreed = reduce(partial(_agreed, text), (query.filter for query in queries))
    return Query(agreed, max((query.keywords for query in queries), key=len))


def _read_json(text: str, parameter: _Parameter) -> Query | None:
    if not is_too_large(text):
        with suppress(ValueError, RecursionError):
            return _read(parse_value(text), parameter)
    is_meant = parameter.is_filter or parameter.dialects or re.search(r'"(bool|query|\$\w+)"\s*:\s*[\[{]', text)
    return _refused(text) if is_meant else None


def _is_meant(text: str, parameter: _Parameter) -> bool:
    if parameter.is_filter:
        # In these two, a field's name alone is a condition.
        return bool(_OPERATOR.search(text) or ({"sql", "odata"} & {*parameter.dialects} and text.strip()))
    opening, signs = text[:_OPENING], filter(None, map(_LEAST_SYNTAX.get, parameter.dialects))
    return bool(_SYNTAX.search(opening)) or any(re.search(sign, opening) for sign in signs)


def _readings(dialect: str, text: str) -> list[Query]:
    """Each way in which the dialect may read the text. A parser is imported only when it is needed."""
    found: list[Filter | None]
    if dialect == "sql":
        from crew_tester.spec.queries.sql import read_sql

        return [query] if (query := read_sql(text)) else []
    if dialect == "facets":
        facet = re.fullmatch(r"([^:,()]+):(-?)\\?((?:(?!,\s*\S+:).)+)", text)
        found = [facet and compare(facet[1], "!=" if facet[2] else "=", typed(facet[3]))]
    elif dialect == "lucene":
        from crew_tester.spec.queries.lucene import Lucene

        # The server's settings say what a space between two clauses means.
        found = [Lucene(requires_all).read(text) for requires_all in (False, True) if ":" in text]
    else:
        from crew_tester.spec.queries.infix import read_infix

        found = [read_infix(dialect, text)]
    return [query_of(part) for part in found if part]


def _agreed(text: str, one: Filter, other: Filter) -> Filter:
    """What two readings have in common."""
    match one, other:
        case _ if one == other:
            return one
        case (And(ours), And(theirs)) | (Or(ours), Or(theirs)) if len(ours) == len(theirs):
            return (all_of if isinstance(one, And) else any_of)(map(partial(_agreed, text), ours, theirs))
        case Not(ours_alone), Not(theirs_alone):
            return Not(_agreed(text, ours_alone, theirs_alone))
        # "=" is unknown of a text that only has the words, which is just where these two differ.
        case Condition(field, "=" | "words", value), Condition(same, "=" | "words", too) if (field, value) == (
            same,
            too,
        ):
            return Condition(field, "=", value)
    return Unread(text)


def _refused(value: Any) -> Query:
    if not is_too_large(value):
        return Query(unread(value))
    return Query(Unread(f"{value[:100]}…" if isinstance(value, str) else reprlib.repr(value)))
