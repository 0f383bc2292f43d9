import pytest

from crew_tester.base.errors import CrewTesterError
from crew_tester.commands.demo_catalogue import read_catalogue


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.jsonl", '{"sku": 7, "title": "Mug", "price": 1299.5, "shipFrom": "广东省深圳市"}\n\n', "utf-8"),
        ("a.json", '[{"id": "7", "name": "Mug", "price": "¥1,299.50", "ship_from": "广东省深圳市"}]', "utf-16"),
        (
            "a.json",
            '{"products": [{"id": "7", "name": "Mug", "price": 1299.5, "shipFrom": "广东省深圳市"}]}',
            "utf-8-sig",
        ),
        ("商品", "id,name,price,shipFrom\r\n7,Mug,1299.5,广东省深圳市\r\n,,,\r\n", "gbk"),
        ("a.csv", "Stock list\n\nSKU;Title;Price;Ship From\n7;Mug;1299.50;广东省深圳市\n", "utf-8-sig"),
    ],
)
def test_every_form_gives_the_same_product(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_catalogue(tmp_path / name) == [{"id": "7", "name": "Mug", "price": 1299.5, "shipFrom": "广东省深圳市"}]


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        ("jsonl", "", "no products"),
        ("jsonl", '{"id": 1, "name": "Mug", "price": 1}\n{"id": 2,', "line 2: "),
        ("json", '[{"id": 1, "price": 1}]', "line 1: no name"),
        ("json", "[1]", "line 1: no id"),
        pytest.param("json", "[" * 100_000, "deep", id="deep"),
        ("csv", "id,name\n1,Mug\n", 'no header.*"price"'),
        ("csv", "id;name;price\n1;Mug;2,50\n", 'row 2: price is "2,50"'),
        ("csv", "id,name,price\n1,Mug,2,50\n", "row 2: more cells"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, suffix, text, message):
    path = tmp_path / f"stock.{suffix}"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(CrewTesterError, match=f"stock[.].*{message}"):
        read_catalogue(path)


def test_a_missing_file_is_refused(cli):
    ended = cli("demo", "--catalogue", "stock.csv")
    assert (ended.code, "stock.csv" in ended.output) == (2, True)
