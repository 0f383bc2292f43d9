"""Generating cases from a folder of docs, with no project around it."""

from pathlib import Path

from crew_tester.base.settings.schema import CheckSettings
from crew_tester.explore.generating.generate import check_docs, generate_cases
from crew_tester.explore.generating.products import given_products, known_products
from crew_tester.spec.docs import load_docs
from crew_tester.spec.profile import Profile

DEMO = Path(__file__).parents[2] / "knowledge"
_TABLES = """
# Shop

## Search parameters

| Name | Type | Description | Examples |
| --- | --- | --- | --- |
| keyword | string | 商品词 | 台灯、雨伞、mug、tent |
| minPrice | number | 最低价格，单位：元 | 50 |
| maxPrice | number | 最高价格，单位：元 | 200 |
| maxMoq | integer | 起订量上限（件） | 50 |
| maxDeliveryDays | integer | 最长到货时间（天） | 3 |
| brand | string | 品牌 | Acme、Zenith |

## Business rules

"""


def profile_of(folder):
    # Neither its name nor its description says that `drink` is the product.
    settings = CheckSettings(product_param="drink") if folder and folder.name == "wine" else CheckSettings()
    return Profile(settings, load_docs(folder))


def docs_with(folder, rules):
    folder.mkdir(exist_ok=True)
    (folder / "api.md").write_text(_TABLES + rules, encoding="utf-8")
    return folder


def generate(folder, products=(), existing=(), sightings=(), **changes):
    profile, options = profile_of(folder), {"count": 200, "seed": 0, "lang": "zh"} | changes
    check_docs(profile, options["count"])
    known = given_products(products) or known_products(profile, existing, sightings)
    return generate_cases(profile, products=known, existing=existing, sightings=sightings, **options)


def asked(case, turn=0):
    return {name: rule for name, rule in case.turns[turn].expected.params.items() if not rule.absent}


def tagged(generated, tag):
    return [case for case in generated.cases if tag in case.tags]
