import csv
import json

import openpyxl
import pytest

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.settings.schema import CheckSettings
from crew_tester.explore.inputs.export import matched, read_export
from crew_tester.spec.docs import load_docs
from crew_tester.spec.profile import Profile

TITLES = ["Lamp", "Desk", "Mug", "Tent", "Stove", "Rug"]
IDS = [f"A{number}" for number in range(6)]
CENTS = [129900, 4990, 550, 20000, 1999, 7500]
DOLLARS = [f"{cents / 100:.2f}" for cents in CENTS]
PLAIN = Profile(CheckSettings())
DOCS = """
## 响应

| 商品字段 | 类型 | 说明 |
| --- | --- | --- |
| title | string | 标题 |
| priceFen | integer | 售价 |
| grade | integer | 成色：1=全新，2=九成新，3=八成新 |
| stock | integer | 库存，0 为售罄 |
"""


def products(fields):
    return [dict(zip(fields, values, strict=True)) for values in zip(*fields.values(), strict=True)]


@pytest.fixture
def catalogue(tmp_path):
    """Of an export with these columns, beside replies that show all but its last product."""

    def made(columns, fields, profile=PLAIN, keys=None):
        columns = ({"SKU": IDS, "Name": TITLES} if keys is None else keys) | columns
        with (tmp_path / "p.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        return matched(read_export(tmp_path / "p.csv"), profile, products({"id": IDS, "title": TITLES} | fields)[:-1])

    return made


@pytest.mark.parametrize(
    ("header", "cells", "name", "values"),
    [
        ("售价(元)", DOLLARS, "priceFen", CENTS),
        ("Price", [f"${cents / 100:,.2f}" for cents in CENTS], "price_cents", CENTS),
        ("Price", DOLLARS, "price", CENTS),
        ("Preis", [text.replace(".", ",") for text in DOLLARS], "price", [1299, 49.9, 5.5, 200, 19.99, 75]),
        ("Weight (kg)", ["1.2", "25", "0.3", "2", "1", "4.25"], "weightGrams", [1200, 25000, 300, 2000, 1000, 4250]),
        ("Weight", ["1.2 kg", "250 g", "1 斤", "2kg", "1 kg", "40 g"], "weight_g", [1200, 250, 500, 2000, 1000, 40]),
        ("Weight (oz)", ["16", "8", "32", "4", "24", "40"], "weight_lb", [1, 0.5, 2, 0.25, 1.5, 2.5]),
        ("In stock", ["Yes", "yes", "是", "TRUE", "1", "No"], "inStock", [True] * 5 + [False]),
        (
            "Tags",
            ["a|b", "b", "c| d", "a", "b", "e|f"],
            "tags",
            [["a", "b"], ["b"], ["c", "d"], ["a"], ["b"], ["e", "f"]],
        ),
        (
            "标签",
            ["甲", "乙", "丙", "丁", "甲", "戊、己"],
            "tags",
            [["甲"], ["乙"], ["丙"], ["丁"], ["甲"], ["戊", "己"]],
        ),
        ("Vendor", list("pqrstu"), "brand", list("pqrstu")),
        ("Part", [f"00{n}" for n in range(6)], "mpn", [f"00{n}" for n in range(6)]),
    ],
)
def test_a_column_takes_the_name_unit_and_type_of_its_field(catalogue, header, cells, name, values):
    found = catalogue({header: cells}, {name: values})
    assert found.columns == {"SKU": "id", "Name": "title", header: name}
    assert json.dumps([product[name] for product in found.products]) == json.dumps(values)


def test_labels_become_the_codes_of_the_docs(catalogue, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "api.md").write_text(DOCS, encoding="utf-8")
    stocks = [5, 20, 7, 1, 9, 0]
    columns = {"成色": ["全新", "九成新", "全新", "全新", "待定", "八成新"], "库存": stocks}
    profile = Profile(CheckSettings(), load_docs(tmp_path / "docs"))
    found = catalogue(columns, {"grade": [1, 2, 1, 1, 1, 3], "stock": stocks}, profile)
    assert [product.get("grade") for product in found.products] == [1, 2, 1, 1, None, 3]
    assert [product["stock"] for product in found.products] == stocks


def test_a_nested_field_is_a_dotted_key(catalogue):
    found = catalogue({"Price": DOLLARS}, {"price": [{"cents": cents} for cents in CENTS]})
    assert found.products[5] == {"id": "A5", "title": "Rug", "price.cents": 7500}


@pytest.mark.parametrize(
    ("header", "shown"),
    [
        ("Price", [1299, 49.9, *CENTS[2:]]),
        ("Price ($)", [cents + 1000 for cents in CENTS]),
        ("Price ($)", [cents / 100 for cents in CENTS]),
    ],
)
def test_nothing_is_learned_from_a_bug(catalogue, header, shown):
    found = catalogue({header: DOLLARS}, {"priceCents": shown})
    assert [product["priceCents"] for product in found.products] == CENTS


@pytest.mark.parametrize(
    ("header", "cells", "name", "values"),
    [
        ("Price", DOLLARS, "price", [129900, 4990, 1, 2, 3, 4]),
        ("Price (EUR)", DOLLARS, "price_usd", [1400, 55, 6, 220, 22, 80]),
        ("List price", DOLLARS, "priceCents", CENTS),
        ("Listed", ["Yes"] * 5 + ["No"], "freeShipping", [True] * 6),
        ("Colour", ["红", "蓝", "红", "绿", "白", "黑"], "color", ["red", "blue", "red", "green", "white", "black"]),
        ("Weight (lb)", ["2.2", "1.1", "4.4", "0.7", "6.6", "1"], "weightGrams", [1000, 500, 2000, 310, 3000, 450]),
        ("Shipping fee", ["0"] * 5 + ["4.50"], "shippingFee", [0] * 6),
    ],
)
def test_a_guess_is_no_match(catalogue, header, cells, name, values):
    found = catalogue({header: cells}, {name: values})
    assert found.columns[header] == ""
    assert found.products[5] == {"id": "A5", "title": "Rug", f"#{header}": cells[5]}


def test_a_price_that_another_column_may_replace_is_left_out(catalogue):
    found = catalogue({"Price": DOLLARS, "Sale price": [""] * 5 + ["60.00"]}, {"priceCents": CENTS})
    assert [product.get("priceCents") for product in found.products] == [*CENTS[:5], None]


def test_small_numbers_are_ids_only_where_the_titles_bear_it_out(catalogue):
    ids = [3, 1, 2, 5, 4, 6]
    keys = {"No.": [1, 2, 3, 4, 5, 6], "Name": TITLES}
    assert catalogue({}, {"id": ids}, keys=keys).columns == {"No.": "", "Name": "title"}
    assert catalogue({}, {"id": ids}, keys=keys | {"Ref": ids}).products[0] == {"id": 3, "title": "Lamp", "#No.": "1"}


def test_another_shops_export_has_no_products(catalogue):
    found = catalogue({"Price ($)": DOLLARS}, {"priceCents": CENTS}, keys={"Name": ["Lamp", *"bcdef"]})
    assert (found.products, found.columns) == ([], {"Name": "", "Price ($)": ""})


@pytest.mark.parametrize("again", ["A5,Rug", ",", "A5,"])
def test_variants_are_merged_without_a_wrong_fact(tmp_path, again):
    rows = [f"{IDS[at]},{TITLES[at]},{DOLLARS[at]},S,Acme" for at in range(6)]
    text = "\n".join(["SKU,Name,Price,Size,Brand", *rows, f"{again},80.00,M,Acme", "Total,,1729.39,,"])
    (tmp_path / "p.csv").write_text(text, encoding="utf-8")
    shown = products({"id": IDS, "title": TITLES, "priceCents": CENTS})[:5]
    shown = [product | {"brand": "Acme", "variants": [{"size": "S"}]} for product in shown]
    found = matched(read_export(tmp_path / "p.csv"), PLAIN, shown)
    assert found.products[5:] == [{"id": "A5", "title": "Rug", "brand": "Acme", "variants.size": ["S", "M"]}]


def test_each_kind_of_file_gives_the_same_export(tmp_path):
    rows = [
        ["导出时间", "2026-01-02"],
        ["编码", "名称", "标签"],
        ["A1", "台灯", "甲|乙|丙|丁|戊"],
        ["A2", "书桌", "丙"],
    ]
    (tmp_path / "a.csv").write_text("\r\n".join(map(",".join, rows)), encoding="gbk")
    book = openpyxl.Workbook()
    for sheet, own in ((book.active, rows[:3]), (book.create_sheet(), [rows[1], rows[3]])):
        for row in own:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    records = [{"编码": code, "名称": name, "标签": tags.split("|")} for code, name, tags in rows[2:]]
    (tmp_path / "a.json").write_text(json.dumps({"products": records}), encoding="utf-8")
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    expected = {"编码": ["A1", "A2"], "名称": ["台灯", "书桌"], "标签": ["甲|乙|丙|丁|戊", "丙"]}
    assert [read_export(path) for path in tmp_path.glob("a.*")] == [expected] * 4


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no products under a header"),
        ("id,title\n", "no products under a header"),
        ("A1,Lamp,5\nA2,Desk,6\n", "no products under a header"),
        ("id,title,price\nA1,Lamp,1,299.00\n", "row 2: more cells than the header"),
    ],
)
def test_a_bad_export_is_refused_when_it_is_read(tmp_path, text, said):
    (tmp_path / "p.csv").write_text(text, encoding="utf-8")
    with pytest.raises(CrewTesterError, match=said):
        read_export(tmp_path / "p.csv")
