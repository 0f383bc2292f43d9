"""The API docs as read."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from crew_tester.base.models.docs import Parameter, RulePassage, Section
from crew_tester.spec.docs.embeddings import Embedder
from crew_tester.spec.docs.index import Index
from crew_tester.spec.docs.words import NAME, is_compound, words_of

_CODE = re.compile(r"[`\"]([A-Za-z_]\w*)(?:`|\" ?:)", re.A)


@dataclass(eq=False)
class ApiDocs:
    """Safe to share between threads."""

    sections: list[Section]
    # Those of the one operation that searches products. For a chat API, those that its reply reports.
    parameters: dict[str, Parameter]
    embedder: Embedder | None = None
    operation: str | None = None
    # When several operations could be the search, none is chosen and there are no parameters.
    rival_operations: list[str] = field(default_factory=list)
    # By dotted path from one product of the reply.
    product_fields: dict[str, Parameter] = field(default_factory=dict)
    intent: Parameter | None = None
    business_rules: list[RulePassage] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._text = "\n".join(section.text for section in self.sections).replace("\\_", "_")
        self._words = {word for section in self.sections for word in words_of(section)}

    def search(self, query: str, limit: int = 3) -> list[Section]:
        return self._index.search(query, limit)

    @cached_property
    def _index(self) -> Index:
        return Index(self.sections, self.product_fields | self.parameters, self.embedder)

    @cached_property
    def names(self) -> list[str]:
        """The parameters, and every other word that is written as a name in code is."""
        return sorted({*self.parameters, *_CODE.findall(self._text), *filter(is_compound, self._words)})

    def mentions(self, name: str) -> bool:
        """Whether the docs hold the name as a whole word, in this spelling; of a dotted name, each step."""
        if NAME.fullmatch(name):
            return self._words.issuperset(name.split("."))
        return bool(name.strip()) and name in self._text
