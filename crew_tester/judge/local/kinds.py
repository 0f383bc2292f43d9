"""Common kinds of product, in families. Names of one family may be the same thing; those of two are not."""

from crew_tester.judge.local.synonyms import Synonyms
from crew_tester.judge.local.vocabulary import GOODS
from crew_tester.judge.local.words import Phrases, Words, keys, split

_FAMILIES_OF: dict[tuple[str, ...], set[str]] = {}
for _family, _names in GOODS["families"].items():
    for _name in _names.split():
        _FAMILIES_OF.setdefault(keys(split(_name)), set()).add(_family)

KINDS = Phrases(" ".join(GOODS["families"].values()))
CATEGORIES = Phrases(GOODS["categories"])
WHOLE_FAMILIES = Phrases(GOODS["whole_families"])
LOOSE_FAMILIES = set(GOODS["loose_families"].split())
HOLDING_FAMILIES = set(GOODS["holding_families"].split())
USUAL_SYNONYMS = Synonyms(group.split("=") for group in GOODS["synonyms"].split())


def families(name: Words) -> set[str]:
    return _FAMILIES_OF.get(keys(name), set())


def families_in(words: Words) -> set[str]:
    return {family for _, name in KINDS.scan(words) for family in families(name)}
