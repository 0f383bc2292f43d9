"""The values that a description lists in passing: "womens, mens or kids", 特性：双门、风冷、变频."""

import re

from crew_tester.base.language.caching import lazy_pattern

_JOINT = lazy_pattern(r"(?:, (?:or |and )?|[、/|]| or |或)(?![^()（）]*[)）])")
_VALUE = lazy_pattern(r"([\w&'-]+(?: [\w&'-]+){0,2}) ?(?:[(（]([^()（）]*)[)）])?")
_PROSE = re.compile(r"\b(?:with|without|not|the|an?|of|in|if|when|for|from|is|are) ")
_LONGEST = 16


def values_listed(description: str) -> dict[str, str]:
    """Each value with its gloss in brackets, or "". Empty unless a whole sentence, or its end, is such a list."""
    for sentence in re.split(r"[。;；]|\. ", description[:600]):
        listing = re.split(r"[:：]|\b(?:e\.g\.|such as|(?:[Oo]ne|[Aa]ny) of)|例?如", sentence)[-1].strip(" .,，等")
        items = [_VALUE.fullmatch(item.strip(' `"“”')) for item in _JOINT.split(listing)]
        plain = (item for item in items if item and len(item[1]) <= _LONGEST and not _PROSE.search(item[1]))
        values = {item[1]: item[2] or "" for item in plain}
        is_a_pair = re.fullmatch(r"[a-z_]+ or [a-z_]+", description, re.I) is not None
        is_a_pair |= re.fullmatch(r"[a-z_]+ or [a-z_]+", sentence) is not None
        if len(values) == len(items) and (len(items) > 2 or is_a_pair) and not any(map(str.isdecimal, values)):
            return values
    return {}
