"""A stored `learned/` folder decides cases with no LLM."""

import shutil
from pathlib import Path

import pytest

from tests.support.streams import ROOT, stream

THERMOS = {"id": "P1", "name": "Steel thermos 500 ml", "price": 59, "condition": "new", "moq": 5, "sales": 10}
USED = THERMOS | {"condition": "used"}
REPLIES = {
    "three thermoses": ({"buyQty": 3}, [THERMOS]),
    "popular thermos": ({"sort": "hot"}, [THERMOS, THERMOS | {"id": "P2", "sales": 99}]),
    "cheap thermos": ({}, [USED]),
    "second-hand thermos": ({}, [USED]),
}
STATUSES = dict.fromkeys(["wording", "link", "sort", "rule", "person"], "fail") | {"lifted": "pass", "model": "pass"}


@pytest.fixture
def statuses(workdir, run, serve):
    shutil.copytree(ROOT / "tests" / "stored" / "learned-1", workdir, dirs_exist_ok=True)

    def call(toml=None, **changes):
        def answer(request):
            question = request.json["question"]
            params, products = REPLIES.get(question, ({}, [THERMOS | changes]))
            return stream(
                params=params | ({} if "gift" in question else {"productEntity": "thermos"}), products=products
            )

        ran = run(None, "--url", serve(answer).url, toml=toml)
        return {name: line["status"] for name, line in ran.by_id.items()}

    return call


def edit(path, old, new):
    Path(path).write_text(Path(path).read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_every_kind_of_entry_decides_a_case(statuses):
    assert statuses() == STATUSES
    shutil.rmtree("learned")
    without = statuses()
    assert [name for name in STATUSES if without[name] == STATUSES[name]] == ["lifted"]


def test_a_verdict_outlives_price_and_sales_but_not_what_the_product_is(statuses):
    assert statuses(price=61, sales=11, stock=3)["model"] == "pass"
    assert statuses(condition="damaged")["model"] == "review"


def test_an_entry_goes_stale_with_its_own_part_of_the_docs(statuses):
    edit("knowledge/api.md", "How many the shopper will take", "How many the shopper took before")
    edit("knowledge/api.md", "are never listed", "are listed last")
    assert statuses() == STATUSES | {"link": "review", "rule": "pass"}


def test_an_entry_goes_stale_with_its_wording(statuses):
    edit("cases/cases.json", "50 bucks", "500 bucks")
    assert statuses()["wording"] == "review"


def test_the_settings_beat_an_entry(statuses):
    assert statuses(toml="[checks.links]\nbuyQty = false") == STATUSES | {"link": "pass"}


def test_a_mistake_in_an_edited_rule_is_named(statuses, cli):
    edit("learned/wordings.jsonl", '"max": 50', '"max": "fifty"')
    edit("learned/business-rules.jsonl", '"none"', '"nome"')
    output = " ".join(cli("validate").output.split())
    assert 'products.each.price.max: "fifty" is not a number' in output
    assert 'unknown key "nome". Did you mean "none"?' in output
