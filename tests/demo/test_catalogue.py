import pytest

from crew_tester.demo import DemoError
from crew_tester.demo.catalogue import read_catalogue


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('{"sku": 7, "title": "Mug", "price": 1299.5, "shipFrom": "广东省深圳市"}\n\n', "utf-8"),
        ('[{"id": "7", "name": "Mug", "price": "¥1,299.50", "ship_from": "广东省深圳市"}]', "utf-16"),
        ('{"products": [{"id": "7", "name": "Mug", "price": 1299.5, "shipFrom": "广东省深圳市"}]}', "utf-8-sig"),
        ("id,name,price,shipFrom\r\n7,Mug,1299.5,广东省深圳市\r\n,,,\r\n", "gbk"),
        ("Stock list\n\nSKU;Title;Price;Ship From\n7;Mug;1.2995E+03;广东省深圳市\n", "utf-8-sig"),
    ],
)
def test_every_form_gives_the_same_product(tmp_path, text, encoding):
    path = tmp_path / "商品"
    path.write_bytes(text.encode(encoding))
    assert read_catalogue(path) == [{"id": "7", "name": "Mug", "price": 1299.5, "shipFrom": "广东省深圳市"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no products"),
        ('{"id": 1, "name": "Mug", "price": 1}\n{"id": 2,', "line 2: not JSON"),
        ('[{"id": 1, "price": 1}]', "product 1: no name or title"),
        ("[1]", "product 1: not an object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        ("id,name\n1,Mug\n", 'no header row with a "price" column'),
        ("id;name;price\n1;Mug;2,50\n", 'line 2: price is "2,50"'),
        ("id,name,price\n1,Mug,2,50\n", "line 2: more cells"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, text, message):
    path = tmp_path / "stock"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(DemoError, match=f"stock.*{message}"):
        read_catalogue(path)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(DemoError, match="cannot be read"):
        read_catalogue(tmp_path / "stock.csv")
