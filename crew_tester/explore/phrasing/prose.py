"""Finding the sentences of the docs that state a rule."""

import re
from collections.abc import Iterator

from crew_tester.base.language.lists import word_lists
from crew_tester.base.text import fold
from crew_tester.spec.docs import ApiDocs
from crew_tester.spec.profile.promises import promises_in

_LISTS = word_lists("shop_rules")
FOUND = {name: re.compile(pattern) for name, pattern in _LISTS["found"].items()}
# A full stop inside quotes ends the reply that is quoted, and not the sentence.
_SENTENCE_END = re.compile(r"[。；;](?![”」\"])|\. |\n")


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def rule_sentences(docs: ApiDocs) -> list[str]:
    return [sentence for rule in docs.business_rules for sentence in sentences(rule.text)]


def stating(name: str, among: list[str]) -> str | None:
    """The first sentence that states one of the rules under `[stated]`."""
    return next((it for it in among if all(re.search(pattern, fold(it)) for pattern in _LISTS["stated"][name])), None)


def keeping_filters(docs: ApiDocs) -> str | None:
    """The sentence which promises that a follow-up keeps the filters. Its heading may be what speaks of turns."""
    for rule in docs.business_rules:
        for sentence in sentences(rule.text):
            if "keeps_filters" in promises_in(f"{rule.title.rpartition(' › ')[2]} {sentence}"):
                return sentence
    return None


def found_in(name: str, among: list[str]) -> Iterator[tuple[str, re.Match[str]]]:
    return ((sentence, found) for sentence in among for found in FOUND[name].finditer(fold(sentence)))
