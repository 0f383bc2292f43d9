"""What the console and the Markdown reports say around the verdict."""

from pathlib import Path

import pytest

from tests.support.streams import THERMOS, THERMOS_CASE, thermoses

DEAR = thermoses(products=[THERMOS | {"price": 150}])


def test_a_summary_that_passes_counts_the_old_failures(run, serve):
    url = serve(lambda call: DEAR if "dear" in call.json["question"] else thermoses()).url
    cases = [THERMOS_CASE | {"id": name, "question": name} for name in ("dear1", "dear2", "cheap")]
    assert "Still failing" not in run(cases, "--url", url).read("summary.md")
    later = run(cases, "--url", url, "--baseline", "latest")
    assert (later.code, "Still failing, as in the baseline: 2 of 3 cases" in later.read("summary.md")) == (0, True)
    assert "Still failing" not in run(cases[2:], "--url", url, "--baseline", "latest").read("summary.md")


@pytest.mark.parametrize("repeat", [1, 2])
@pytest.mark.parametrize(
    ("before", "after", "code"), [(thermoses(), DEAR, 1), (DEAR, thermoses(), 0)], ids=["worse", "better"]
)
def test_noise_does_not_argue_with_a_regression(run, serve, before, after, code, repeat):
    api = serve(before)
    run(THERMOS_CASE, "--url", api.url)
    api.answer = after
    later = run(THERMOS_CASE, "--url", api.url, "--baseline", "latest", "--repeat", repeat)
    for text in (later.output, later.read("comparison.md")):
        assert (later.code, "chance can explain" in text, "showed every time" in text) == (code, not code, code)


def test_the_console_lists_the_workbook(run, serve):
    ran = run(THERMOS_CASE, "--url", serve(thermoses()).url)
    assert f"Report: {ran.folder / 'results.xlsx'}" in ran.output


@pytest.mark.parametrize(("said", "cell"), [("what I found", "Right"), ("a warm tone", "Undecided")])
def test_the_hint_cell_tells_of_a_says_check(run, serve, said, cell):
    ran = run(THERMOS_CASE | {"expect_result": {"says": [said]}}, "--url", serve(thermoses()).url)
    (row,) = (line for line in ran.report.splitlines() if line.startswith("|") and "thermos under" in line)
    assert row.split("|")[5].strip() == cell


def test_a_table_written_twice_is_named_once(cli):
    Path("crew_tester.toml").write_text('[notify]\nurls = "a"\n[notify]\nurls = "b"', encoding="utf-8")
    assert cli("validate").output == (
        "error: crew_tester.toml, line 3: [notify] is there twice. Put its settings under one [notify].\n"
    )
