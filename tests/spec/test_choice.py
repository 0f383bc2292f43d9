import pytest

from crew_tester.base.errors import CrewTesterError


def operation(title, route, *names):
    rows = "".join(f"| {name} | string | |\n" for name in names)
    return f"## {title}\n\n{route}\n\n### 请求参数\n\n| 参数 | 类型 | 说明 |\n|-|-|-|\n{rows}\n"


SHOP = "".join(
    [
        operation("订单搜索", "GET /orders/search", "keyword", "minAmount", "maxAmount"),
        operation("新增商品", "POST /products", "name", "price"),
        operation("商品详情", "GET /products/{id}", "fields"),
        operation("商品评价列表", "GET /products/{id}/reviews", "keyword"),
        operation("搜索建议", "GET /search/suggest", "keyword"),
        operation("热门商品", "GET /products/hot", "limit"),
        operation("商品列表", "GET /admin/products", "keyword", "status", "minPrice"),
        operation("客服对话", "POST /chat", "sessionId", "message"),
        operation("获取商品列表（可按分类筛选）", "GET /products", "keyword", "maxPrice", "token"),
    ]
)
TWO = SHOP + operation("全文搜索", "GET /search", "q")
CHAT = """# 导购
## 对话
POST /chat

| 字段 | 类型 | 说明 |
|-|-|-|
| sessionId | string | |
| content | string | |

### 搜索条件
| 字段 | 类型 | 说明 |
|-|-|-|
| keyword | string | |

### 意图码 intentCode
| 值 | 含义 |
|-|-|
| 100 | 搜索 |
| 400 | 拒答 |

### 商品字段
| 字段 | 类型 | 说明 |
|-|-|-|
| name | string | |
| priceInfo.priceCent | long | 单位：分 |

## 业务规则
1. 售罄商品不返回。
2. **多轮对话**继承条件。

## 其他
本文档由搜索组维护。

:::warning
金额单位均为分。
:::
"""


def test_a_whole_shop_with_one_search_needs_no_setting(read):
    docs = read(SHOP)
    assert (docs.operation, docs.rival_operations, list(docs.parameters)) == (
        "GET /products",
        [],
        ["keyword", "maxPrice"],
    )


def test_a_section_of_examples_adds_no_rival(read):
    example = "## Search for mugs\n```bash\ncurl 'http://localhost/api/products?keyword=mug'\n```"
    assert read(SHOP + example).operation == "GET /products"


def test_words_in_the_path_are_a_parameter(read):
    assert list(read(operation("搜索", "GET /{shop}/search/{keyword}", "sort")).parameters) == ["sort", "keyword"]


def test_the_only_operation_is_the_search_unless_it_is_plainly_not(read):
    assert list(read(operation("找货", "POST /sourcing", "what", "budget")).parameters) == ["what", "budget"]
    assert read(operation("订单列表", "GET /orders", "status")).parameters == {}


def test_two_that_could_be_it_are_asked_about(read):
    docs = read(TWO)
    assert (docs.operation, docs.rival_operations, docs.parameters) == (None, ["GET /products", "GET /search"], {})


def test_a_search_beats_a_list_that_can_do_no_more(read):
    assert read(SHOP + operation("搜索", "GET /search", "q", "maxPrice", "sort")).operation == "GET /search"


@pytest.mark.parametrize("setting", ["GET /search", "get  /search", "/search", "全文"])
def test_the_setting_names_the_operation(read, setting):
    assert list(read(TWO, setting).parameters) == ["q"]


@pytest.mark.parametrize(("setting", "cause"), [("GET /nothing", "names no operation"), ("列表", "several")])
def test_a_setting_that_names_none_or_several_lists_the_candidates(read, setting, cause):
    with pytest.raises(CrewTesterError, match=cause) as raised:
        read(TWO, setting)
    assert '"GET /products"' in str(raised.value)


def test_operations_at_one_gateway_are_told_apart_by_title(read):
    text = operation("商品搜索", "POST /router", "q", "a") + operation("搜索自营商品", "POST /router", "q", "b")
    assert [list(read(text, rival).parameters) for rival in read(text).rival_operations] == [["q", "a"], ["q", "b"]]


def test_a_chat_api_gives_what_its_reply_reports_from_all_files(read):
    read("## 筛选参数\n| 字段 | 类型 | 说明 |\n|-|-|-|\n| maxPrice | number | |", name="补充.md")
    docs = read(CHAT)
    assert (docs.operation, list(docs.parameters)) == ("POST /chat", ["keyword", "maxPrice"])
    assert docs.product_fields["priceInfo.priceCent"].unit == "分"


def test_a_chat_api_beside_a_plain_search_is_asked_about(read):
    assert read(CHAT + operation("商品搜索", "GET /goods", "q")).rival_operations == ["POST /chat", "GET /goods"]


def test_the_intent_field(read):
    intent = read(CHAT).intent
    assert (intent.name, intent.allowed, intent.value_labels) == (
        "intentCode",
        [100, 400],
        {"100": "搜索", "400": "拒答"},
    )
    assert read("事件 slot 含 intent（SEARCH / CHAT）。").intent.allowed == ["SEARCH", "CHAT"]
    assert read(SHOP).intent is None


def test_business_rules(read):
    docs = read(CHAT)
    assert [rule.text for rule in docs.business_rules] == ["售罄商品不返回。", "多轮对话继承条件。", "金额单位均为分。"]
    assert {rule.title for rule in docs.business_rules} <= {section.title for section in docs.sections}


def test_the_rules_of_other_operations_are_left_out(read):
    text = operation("订单列表", "GET /orders", "status") + "订单必须先支付。\n" + SHOP + "售罄商品不得返回。\n"
    assert [rule.text for rule in read(text).business_rules] == ["售罄商品不得返回。"]


@pytest.mark.parametrize(("name", "title"), [("a.md", "# Shop rules"), ("house-rules.md", "# Shop")])
def test_every_listed_item_in_a_doc_of_rules_is_one(read, name, title):
    text = f"{title}\n\n## About\n\nWritten by the trading team.\n\n## What we say\n\n1. Margins stay secret.\n"
    assert [rule.text for rule in read(text, name=name).business_rules] == ["Margins stay secret."]


def test_an_endpoint_is_no_business_rule(read):
    docs = read("# Shop\n\n## Conversations\n\nPOST /api/v2/chat\n\nFilters carry over to the next turn.\n")
    assert [rule.text for rule in docs.business_rules] == ["Filters carry over to the next turn."]


def test_criteria_under_their_own_heading_are_neither_the_request_nor_a_part_of_an_event(read):
    def table(header, *names):
        return f"| {header} | Meaning |\n|-|-|\n" + "".join(f"| `{name}` | Any. |\n" for name in names)

    criteria = ["words", "net_from", "net_to", "width_to", "makers"]
    request = table("Field", "ref", "depot", "text", "via")
    text = f"# Finder\n## Request\nPOST /finder/ask\n\n{request}## Response\n{table('Field', 'lookup', 'tiles')}"
    assert list(read(f"{text}## Lookup criteria\n{table('Key', *criteria)}").parameters) == criteria


@pytest.mark.parametrize(
    "doc",
    [
        "## 商品搜索\n\nGET /products/search\n\n请求参数：keyword（关键词）、maxPrice（最高价）\n",
        "## 接口一\n\n| 请求地址 | 请求方式 |\n|-|-|\n| /products/search | GET |\n\n### 请求参数\n\n"
        "| 参数 | 类型 | 说明 |\n|-|-|-|\n| keyword | string | |\n| maxPrice | number | |\n",
    ],
)
def test_names_on_a_labels_line_and_an_address_in_a_table(read, doc):
    docs = read(doc)
    assert (docs.operation, list(docs.parameters)) == ("GET /products/search", ["keyword", "maxPrice"])
