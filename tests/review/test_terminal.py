"""`review --terminal`, and whose `learned/` a review writes to."""

import io
from pathlib import Path

import pytest

from tests.review.samples import GIFT, UNREAD, case, gifts, thermos


@pytest.fixture
def typing(cli, monkeypatch):
    def call(*lines, flags=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        ended = cli("review", "--terminal", *flags)
        assert ended.code == 0, ended.output
        return ended.output

    return call


@pytest.mark.parametrize(("lang", "effect"), [("en", "it passes 1, fails 1."), ("zh", "1 个用例通过，1 个用例失败。")])
def test_a_guess_is_shown_with_its_effect_and_confirmed(replies, statuses, typing, learned, lang, effect):
    ratings = {"thermos": 5, "a thermos": 3}
    replies |= {name: thermos(params={"minRating": 4}, shop={"rating": rating}) for name, rating in ratings.items()}
    statuses([case(name, name, {"params": {"productEntity": "thermos"}}) for name in replies], "--lang", lang)
    assert (effect in typing(), learned("links")) == (True, [])
    assert "report.html" in typing("Ｋ", "q")
    assert statuses() == {"thermos": "pass", "a thermos": "fail"}


def test_a_slip_answers_nothing_and_a_number_picks_one_product(replies, statuses, typing, learned):
    replies[GIFT] = gifts("Compass", "Head torch", "Rattle")
    statuses(case("a", GIFT, {"intent": "search"}))
    output = typing("yy", "", "x", "4 y", "3 n")
    assert (output.count("Type one of the letters"), "No product here has the number 4" in output) == (3, True)
    assert [(line["actual"], line["holds"]) for line in learned("verdicts")] == [("Rattle", False)]


def test_a_reason_an_undo_a_search_and_a_rule(replies, statuses, typing, learned):
    replies["thermos"] = thermos("Look \x1b[2J[red]here")
    statuses(case("a", "thermos", UNREAD))
    output = typing(f"n {'x' * 501}", "n Too Dry", "u", "z")
    assert ("\x1b" in output, "[red]here" in output, "over 500" in output) == (False, True, True)
    assert [line["reason"] for line in learned("rulings")] == ["Too Dry"]
    output = typing("f too dry", "1", "r")
    hint = next(line.split()[0] for line in output.splitlines() if line.endswith("  The hint"))
    assert "it fails 1" in typing("r", hint, "1", "a，b", "", "y")
    assert (learned("rulings"), learned("wordings")[0]["parts"]) == ([], [{"rules": {"hint": {"contains": ["a，b"]}}}])


@pytest.mark.parametrize(
    ("config", "has_own", "folder"),
    [
        ("other/crew_tester.toml", False, "other/learned"),
        ("other/crew_tester.toml", True, "learned"),
        ("other/staging.toml", False, "learned"),
    ],
)
def test_a_run_reads_the_answers_of_a_review_with_the_same_settings(replies, statuses, typing, config, has_own, folder):
    Path("other").mkdir()
    Path(config).touch()
    if has_own:
        Path("learned").mkdir()
        Path("learned/links.jsonl").touch()
    replies["thermos"] = thermos()
    statuses(case("a", "thermos", UNREAD), "--config", config)
    typing("y", flags=["--config", config])
    assert list(Path().rglob("rulings.jsonl")) == [Path(folder, "rulings.jsonl")]
    assert statuses("given.json", "--config", config) == {"a": "pass"}
