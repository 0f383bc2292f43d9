import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import MAX_FILE_BYTES
from crew_tester.base.settings.schema import Link
from crew_tester.judge.ledger import FOLDER, FieldLink, Ledger, Verdict
from tests.support.process import command

FILE = FOLDER / "verdicts.jsonl"
pytestmark = pytest.mark.usefixtures("workdir")


def verdict(title="保温杯", holds=True, **more):
    return Verdict(expected="thermos", actual=title, holds=holds, **more)


def test_a_person_overrules_a_model_and_can_undo_it():
    ledger, models, persons = Ledger(FOLDER), verdict(by="model"), verdict(holds=False)
    ledger.add(persons)
    ledger.add(models)
    assert ledger.in_force(Verdict) == Ledger(FOLDER).in_force(Verdict) == [persons]
    ledger.remove(persons)
    assert ledger.in_force(Verdict) == Ledger(FOLDER).in_force(Verdict) == [models]


def test_the_file_is_the_same_in_whatever_order_it_was_learned():
    Ledger(FOLDER).add(verdict("b"), verdict("保温杯"), verdict("a"))
    first = FILE.read_text(encoding="utf-8")
    FILE.unlink()
    for title in ("保温杯", "a", "b"):
        Ledger(FOLDER).add(verdict(title))
    assert FILE.read_text(encoding="utf-8") == first
    assert first.endswith('{"expected": "thermos", "actual": "保温杯", "holds": true, "by": "person"}\n')


def test_an_edit_made_during_a_run_is_kept():
    ledger = Ledger(FOLDER)
    ledger.remember(verdict("a", by="model"))
    FILE.write_text('// Ask Li.\n{"expected": "thermos", "actual": "a", "holds": false}\n')
    ledger.save()
    assert [entry.holds for entry in Ledger(FOLDER).in_force(Verdict)] == [False]
    assert FILE.read_text().startswith("// Ask Li.\n")


def test_processes_lose_none_of_each_others_entries():
    script = (
        "import sys; from crew_tester.judge.ledger import *\n"
        "for n in range(20): Ledger(FOLDER).add(Verdict(expected=sys.argv[1], actual=str(n), holds=True))"
    )
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: command("-c", script, name, program=[sys.executable]), "abc"))
    assert len(Ledger(FOLDER).entries(Verdict)) == 60
    assert [path.name for path in FOLDER.iterdir()] == [FILE.name]


def test_entries_are_gathered_by_what_they_are_about():
    Ledger(FOLDER).add(verdict("a"), verdict("A", by="model"), verdict("b"))
    assert [entry.by for entry in Ledger(FOLDER).on(Verdict, "a")] == ["model", "person"]


def test_a_stated_scale_of_one_stays_stated():
    Ledger(FOLDER).add(FieldLink(param="minRate", link=Link(field="rate", scale=1)))
    (entry,) = Ledger(FOLDER).entries(FieldLink)
    assert entry.link.model_fields_set == {"field", "scale"}


def test_a_secret_is_never_written():
    ledger = Ledger(FOLDER, has_secret=lambda text: "hunter2" in text)
    ledger.remember(verdict("hunter2", by="model"), verdict("a", by="model"))
    ledger.save()
    with pytest.raises(CrewTesterError, match="holds a secret"):
        ledger.add(verdict("hunter2"))
    assert [entry.actual for entry in Ledger(FOLDER).entries(Verdict)] == ["a"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("<<<<<<< HEAD", "line 2: "),
        ('{"expected": "a", "actual": "b"', "line 2: "),
        ('{"expected": "a", "actual": "b", "hold": true}', 'unknown key "hold". Did you mean "holds"?'),
        ('{"expected": "a", "actual": "b", "holds": true, "grade": 0}', "grade 3 goes with true"),
        ('{"expected": "A", "actual": "c", "holds": false}', "line 2: an earlier line by a person"),
        ("7", "line 2: not an object"),
    ],
)
def test_a_damaged_file_is_named_and_left_alone(cli, line, message):
    FOLDER.mkdir()
    FILE.write_text(text := f'{{"expected": "a", "actual": "c", "holds": true}}\n{line}\n')
    for name in ("validate", "run"):
        ended = cli(name)
        assert ended.code == 2
        assert message in " ".join(ended.output.split())
    with pytest.raises(CrewTesterError, match=FILE.name):
        Ledger(FOLDER).add(verdict())
    assert FILE.read_text() == text
    assert not Path("results").exists()


def test_what_was_remembered_is_there_without_a_save():
    FOLDER.mkdir()
    FILE.write_text('{"expected": "thermos", "actual": "不锈钢保温杯", "holds": true}', encoding="utf-16")
    ledger = Ledger(FOLDER)
    for entry in (verdict("a", by="model"), verdict("水壶", by="model"), verdict("a", holds=False, by="model")):
        ledger.remember(entry)
        FILE.write_bytes(FILE.read_bytes().rstrip())
    found = {entry.actual: entry.holds for entry in Ledger(FOLDER).entries(Verdict)}
    assert found == {"不锈钢保温杯": True, "水壶": True, "a": False}


def test_a_file_that_has_outgrown_the_limit_for_users_files_still_opens():
    Ledger(FOLDER).add(*(verdict(str(number), reason="x" * 2**20) for number in range(21)))
    assert (FILE.stat().st_size > MAX_FILE_BYTES, len(Ledger(FOLDER).entries(Verdict))) == (True, 21)
