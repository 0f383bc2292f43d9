"""Work on text that is put off, or kept."""

import re

import pytest

from crew_tester.base.language.caching import lazy_pattern, remembered


def test_a_lazy_pattern_is_compiled_only_when_it_is_used():
    broken = lazy_pattern("(")
    assert broken.pattern == "("
    with pytest.raises(re.error):
        broken.search("")
    assert lazy_pattern("mug", re.I).findall("Mug, MUG") == ["Mug", "MUG"]


def test_only_short_texts_are_kept_and_only_so_many():
    read = []
    reader = remembered(read.append)
    for text in ["mug", "mug", "mug" * 1000, "mug" * 1000]:
        reader(text)
    assert len(read) == 3
    for text in [*map(str, range(5000)), "mug"]:
        reader(text)
    assert read.count("mug") == 2
