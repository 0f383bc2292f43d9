"""One wrong product among many right ones."""

from pathlib import Path

import pytest

from tests.support.streams import THERMOS, THERMOS_CASE, thermoses


@pytest.fixture
def status_with(run, serve):
    def call(odd_one, toml=None):
        names = [f"Steel thermos {colour}" for colour in ("red", "blue", "green", "black", "white")] + [odd_one]
        products = [THERMOS | {"id": f"P{at}", "name": name} for at, name in enumerate(names)]
        return run(THERMOS_CASE, "--url", serve(thermoses(products=products)).url, toml=toml).result["status"]

    return call


@pytest.mark.parametrize(
    ("odd_one", "status"), [("Thermos flask", "pass"), ("Thermos lid", "review"), ("Thermos opener", "review")]
)
def test_a_stray_keeps_a_reply_from_passing_on_the_default_share(status_with, odd_one, status):
    assert status_with(odd_one) == status


def test_a_share_that_the_team_has_set_is_taken_at_its_word(status_with):
    assert status_with("Thermos lid", toml="[checks]\nmatch_share = 0.8\n") == "pass"


def test_a_stray_that_a_person_has_seen_counts_only_towards_the_share(status_with):
    Path("labels.csv").write_text("query,title,label\nthermos,Thermos lid,mismatch\n", encoding="utf-8")
    assert status_with("Thermos lid") == "pass"
