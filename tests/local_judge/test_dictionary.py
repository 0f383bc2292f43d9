"""Chinese against English, with no synonyms given."""

import json
import subprocess
import sys
from itertools import permutations

import pytest

SAME = [
    ("睡袋", "Mummy Sleeping Bag for Backpacking"),
    ("无线鼠标", "Logitech M185 Wireless Mouse, 2.4GHz"),
    ("红色雨伞", "Red umbrella"),
    ("不锈钢保温杯", "Stainless steel thermos 500 ml"),
    ("yoga mat", "加厚TPE瑜伽垫防滑家用"),
    ("tent", "户外帐篷全自动速开"),
]


@pytest.mark.parametrize(("query", "title"), SAME)
def test_a_title_that_holds_every_word_in_the_other_language_passes(judge, query, title):
    assert judge.products(query, [title])[0].holds is True


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("睡袋", "Sleeping Bag Liner"),
        ("睡袋", "Compression Sack for Sleeping Bag"),
        ("背包", "Backpack Leaf Blower, 52cc"),
        ("无线鼠标", "Wired Gaming Mouse"),
        ("红色雨伞", "Blue umbrella"),
        ("yoga mat", "瑜伽垫收纳袋透气网包"),
        ("yoga mat", "进门地垫"),
    ],
)
def test_a_near_miss_neither_passes_nor_fails(judge, query, title):
    assert judge.products(query, [title])[0].holds is None


def test_the_dictionary_never_fails_a_product(judge):
    across = [(query, title) for (query, _), (_, title) in permutations(SAME, 2) if query.isascii() != title.isascii()]
    assert {judge.products(query, [title])[0].holds for query, title in across} == {None}


def test_an_accessory_in_the_other_language_is_suspected(judge):
    assert judge.products("睡袋", ["Sleeping Bag Liner"])[0].is_suspect


LOADED = """
import json, sys
from crew_tester.judge.local import LocalJudge, Synonyms, dictionary

LocalJudge(None, Synonyms()).products(*json.loads(sys.argv[1]))
print(json.dumps(["rjieba" in sys.modules, bool(dictionary._load.cache_info().currsize)]))
"""


@pytest.mark.parametrize(
    ("query", "titles", "is_loaded"),
    [("保温杯", [], False), ("thermos", ["Steel thermos", "Mug", "Thermos lid"], False), ("睡袋", ["Tent"], True)],
)
def test_the_segmenter_and_the_dictionary_load_only_to_judge_chinese(query, titles, is_loaded):
    printed = subprocess.check_output([sys.executable, "-c", LOADED, json.dumps([query, titles])])
    assert json.loads(printed) == [is_loaded, is_loaded]
