"""Searching the docs' sections by name, by keyword and by meaning, in Chinese and English."""

import sqlite3
import threading
import unicodedata
import weakref
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.models.docs import Parameter, Section
from crew_tester.base.text import fold, has_chinese, name_parts
from crew_tester.spec.docs.embeddings import Embedder
from crew_tester.spec.docs.words import NAME, WORD, is_compound, words_of

_MAX_QUERY_CHARS = 4000
_MAX_QUERY_TERMS = 300
_CANDIDATES = 20
# Below this cosine a section has nothing to do with the query.
_MIN_SIMILARITY = 0.25

_RUN = lazy_pattern(r"[\u3400-\u9fff]+|[^\W\u3400-\u9fff]+")
_STOP_WORD = lazy_pattern(r"a|an|and|are|be|by|do|does|for|how|i|in|is|it|me|of|on|or|the|to|what|with|[的了是吗呢]")


class Index:
    """Each part is built when it is first searched, and gives the positions of sections, the best first."""

    def __init__(self, sections: list[Section], defined: dict[str, Parameter], embedder: Embedder | None) -> None:
        """`defined` has the parameters and the product's fields."""
        self._sections, self._embedder = sections, embedder
        self._lock = threading.Lock()
        self._vectors: Any = None
        positions = {section.title: at for at, section in enumerate(sections)}
        self._defined = {name.lower(): positions[parameter.section] for name, parameter in defined.items()}
        self._english = [at for at, section in enumerate(sections) if not has_chinese(section.text)]
        self._words = [{word.lower() for word in words_of(section)} for section in sections]

    def search(self, query: str, limit: int) -> list[Section]:
        """The best sections for any text. Those that define a parameter named in it come first."""
        query = unicodedata.normalize("NFKC", query[:_MAX_QUERY_CHARS]).strip()
        with self._lock:
            if NAME.fullmatch(query):
                found = self._by_name(query)
            else:
                # In English, `brand` may be a mere word.
                plain_names = self._defined if has_chinese(query) else {}
                names = [name for name in NAME.findall(query) if is_compound(name) or name.lower() in plain_names]
                found = [at for name in names for at in self._by_name(name)[:1]]
                if len(set(found)) < limit:
                    found += _fused(self._by_keywords(query, max(limit, _CANDIDATES)), self._by_meaning(query))
        return [self._sections[at] for at in dict.fromkeys(found)][:limit]

    def _by_name(self, name: str) -> list[int]:
        """The section that defines it, then those that have it in their title, then those that mention it."""
        step = name.lower().rpartition(".")[2]
        defining = [self._defined[key] for key in (name.lower(), step) if key in self._defined]
        holding = [at for at, words in enumerate(self._words) if step in words]
        return defining[:1] + sorted(holding, key=lambda at: step not in WORD.findall(self._sections[at].title.lower()))

    @cached_property
    def _database(self) -> sqlite3.Connection:
        database = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, database.close)
        database.execute("CREATE VIRTUAL TABLE sections USING fts5(title, text, tokenize='porter unicode61')")
        rows = ((at, " ".join(_terms(s.title)), " ".join(_terms(s.text))) for at, s in enumerate(self._sections))
        database.executemany("INSERT INTO sections(rowid, title, text) VALUES (?, ?, ?)", rows)
        return database

    def _by_keywords(self, query: str, limit: int) -> list[int]:
        terms = [f'"{term}"' for term in dict.fromkeys(_terms(query))][:_MAX_QUERY_TERMS]
        statement = "SELECT rowid FROM sections WHERE sections MATCH ? ORDER BY bm25(sections, 2, 1), rowid LIMIT ?"
        return [row[0] for row in self._database.execute(statement, (" OR ".join(terms), limit))] if terms else []

    def _by_meaning(self, query: str) -> list[int]:
        """The model knows only English, so it is used only where most of the docs and the query are English."""
        mostly_english = len(self._english) > len(self._sections) / 2
        if self._embedder is None or not mostly_english or has_chinese(query) or not WORD.search(query):
            return []
        if self._vectors is None:
            self._vectors = self._embedder.embed([self._sections[at].text for at in self._english])
        if self._vectors is None or (asked := self._embedder.embed([query])) is None:
            return []
        scored = sorted(zip(self._vectors @ asked[0], self._english, strict=True), reverse=True)
        return [at for score, at in scored[:_CANDIDATES] if score >= _MIN_SIMILARITY]


def _terms(text: str) -> Iterator[str]:
    """Chinese as single characters and pairs; a name such as minProfitMargin whole and in parts."""
    for run in _RUN.findall(text):
        if has_chinese(run):
            terms = [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
        else:
            parts = name_parts(run)
            terms = ["".join(parts), *parts] if len(parts) > 1 else parts
        yield from (fold(term) for term in terms if not _STOP_WORD.fullmatch(term))


def _fused(*rankings: list[int]) -> list[int]:
    """Reciprocal rank fusion."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, at in enumerate(ranking):
            scores[at] += 1 / (10 + rank)
    return sorted(scores, key=lambda at: -scores[at])
