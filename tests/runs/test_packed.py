"""A run's cases, held as JSON."""

from crew_tester.base.models.packed import PackedCases
from crew_tester.cases import load_cases
from crew_tester.demo import project_dir

CASES = load_cases([project_dir() / "cases"])


def test_every_shipped_case_comes_back_as_it_was():
    packed = PackedCases(CASES)
    assert list(packed) == CASES
    assert (packed[-1], list(packed[1:3]), len(packed)) == (CASES[-1], CASES[1:3], len(CASES))


def test_a_change_shares_the_other_cases_and_leaves_the_original():
    packed = PackedCases(CASES[:2])
    changed = packed.changed(lambda case: case.model_copy(update={"tags": ["new"]}) if case == CASES[0] else case)
    assert (changed[0].tags, packed[0].tags) == (["new"], CASES[0].tags)
    assert changed.packed[1] is packed.packed[1]


def test_changing_a_case_that_was_taken_out_changes_no_later_one():
    packed = PackedCases(CASES[:1])
    packed[0].tags.append("new")
    assert packed[0] == CASES[0]
