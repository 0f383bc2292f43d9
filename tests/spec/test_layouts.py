"""One search, as each tool exports it and as people write it."""

import pytest

APIFOX = """---
title: 商城
---
# 商品

## POST 商品搜索

POST /goods/search

> Body 请求参数

```json
{"keyword": "杯"}
```

### 请求参数

|名称|位置|类型|必选|说明|
|---|---|---|---|---|
|X-Shop|header|string| 是 |none|
|body|body|object| 否 |none|
|» keyword|body|string| 是 |关键词|
|» price|body|object| 否 |none|
|»» max|body|integer| 否 |最高价，单位：分|

### 返回数据结构

状态码 **200**

|名称|类型|必选|约束|中文名|说明|
|---|---|---|---|---|---|
|» code|integer|true|none||none|
|» data|[[Goods](#schemagoods)]|true|none||none|

# 数据模型

<h2 id="tocS_Goods">Goods</h2>

### 属性

|名称|类型|必选|约束|中文名|说明|
|---|---|---|---|---|---|
|title|string|true|none|标题|none|
|cost|object|true|none||none|
|» price|integer|true|none|售价|none|
"""
KNIFE4J = """# 商品
## 商品搜索
**接口地址**:`/goods/search`

**请求方式**:`POST`

**请求参数**:

| 参数名称 | 参数说明 | 请求类型 | 是否必须 | 数据类型 | schema |
| --- | --- | --- | --- | --- | --- |
|goodsQuery|查询条件|body|true|GoodsQuery|GoodsQuery|
|&emsp;&emsp;keyword|关键词||false|string||
|&emsp;&emsp;price|||false|Range|Range|
|&emsp;&emsp;&emsp;&emsp;max|最高价，单位：分||false|integer(int32)||
|X-Shop|店铺|header|true|string||

**响应参数**:

| 参数名称 | 参数说明 | 类型 | schema |
| --- | --- | --- | --- |
|code||integer(int32)|integer(int32)|
|data||array|Goods|
|  title|标题|string||
|  cost||Cost|Cost|
|    price|售价|integer(int32)||
"""


def yapi_table(*rows):
    cells = (
        f'<tr><td><span style="padding-left: {20 * depth}px"><span>{"├─" * bool(depth)}</span> {name}</span></td>'
        f"<td><span>{kind}</span></td><td>非必须</td><td>{words}</td></tr>"
        for depth, name, kind, words in rows
    )
    header = "<thead><tr><th>名称</th><th>类型</th><th>是否必须</th><th>备注</th></tr></thead>"
    return f"<table>\n{header}\n\n{''.join(cells)}</table>"


YAPI = f"""## 商品搜索
### 基本信息
**Path：** /goods/search

**Method：** POST

### 请求参数
**Headers**

| 参数名称 | 参数值 | 是否必须 | 备注 |
| - | - | - | - |
| X-Shop | 1 | 是 | |
**Body**

{yapi_table((0, "keyword", "string", ""), (0, "price", "object", ""), (1, "max", "integer", "单位：分"))}

### 返回数据

{yapi_table((0, "data", "object []", ""), (1, "title", "string", ""), (1, "cost.price", "integer", ""))}
"""
SHOWDOC = """##商品搜索
##### 请求URL
- ` https://shop.example/goods/search `

##### 请求方式
- post

##### 参数

|参数名|必选|类型|说明|
|:---- |:---|:----- |
|keyword |是 |string |关键词 |
|price[max] |否 |int |单位：分 |

##### 返回示例

```
{
  code: 0,
  "data": {
    "brands": [{"id": 1, "name": "某牌"}],
    "list": [{
      "title": "杯", // 标题
      "cost": {"price": 1999}
    }, ...]
  }
}
```
"""
YUQUE = """# 商品搜索
| **接口地址** | /goods/search |
| --- | --- |
| **请求方式** | POST |

**<font style="color:red;">请求参数</font>**

| **字段** | **类型** | **说明** |
| --- | --- | --- |
| <font style="color:red;">keyword</font> | String | 关键词 |
| price | Object | |
| <font>└ max</font> | Long | 单位：分 |

**返回参数**

| **字段** | **类型** | **说明** |
| --- | --- | --- |
| total | Long | 总数 |
| rows | List<Row> | |

**rows 的字段**

| **字段** | **类型** | **说明** |
| --- | --- | --- |
| title | String | |
| cost.price | Long | |
"""
LISTS = """### Search products
- **URL**: `/goods/search`
- **Method**: `POST`
- **Headers**:
  - `X-Shop`: The shop
- **Body**:
  - `keyword` (string, required): Words to find
  - **price** (optional)
    - `max` - integer, 单位：分
- **Response**:
  ```json
  [{"title": "Mug", "cost": {"price": 1999}}]
  ```
"""
NO_HEADINGS = """1. 订单列表
GET /orders
请求参数：
status: 状态

2. 商品搜索
POST /goods/search
请求参数：
{
  "keyword": "杯", // 关键词
  "price": {
    "max": 100 // 单位：分
  }
}
返回：
{"data": [{"title": "杯", "cost": {"price": 1999}}]}
"""


@pytest.mark.parametrize(
    "text",
    [APIFOX, KNIFE4J, YAPI, SHOWDOC, YUQUE, LISTS, NO_HEADINGS],
    ids=["apifox", "knife4j", "yapi", "showdoc", "yuque", "lists", "no headings"],
)
def test_every_layout_gives_the_same_search(read, text):
    docs = read(text)
    assert docs.operation == "POST /goods/search"
    assert docs.parameters.keys() - {"price"} == {"keyword", "price.max"}
    assert docs.parameters["price.max"].unit == "分"
    assert docs.product_fields.keys() - {"cost"} == {"title", "cost.price"}
    titles = {section.title for section in docs.sections}
    assert {field.section for field in [*docs.parameters.values(), *docs.product_fields.values()]} <= titles


def test_an_escaped_name(read):
    assert list(read("## 搜索参数\n|名称|类型|\n|-|-|\n|min\\_price|int|\n|f\\[id\\]|int|").parameters) == [
        "min_price",
        "f.id",
    ]


def test_a_field_may_be_named_like_a_label(read):
    text = "GET /products\n\nParameters:\n- filterType: The kind\n- `status`\n- query: Words\n"
    assert list(read(text).parameters) == ["filterType", "status", "query"]


def test_items_below_a_plain_field_are_its_codes(read):
    text = "GET /products\n\n查询参数：\n- `sort`: 排序\n  - `price`: 价格\n  - `sales`: 销量\n- `q`: 关键词\n"
    found = read(text).parameters
    assert list(found) == ["sort", "q"]
    assert found["sort"].value_labels == {"price": "价格", "sales": "销量"}


@pytest.mark.parametrize(
    "codes",
    [
        "#### 枚举值\n|属性|值|\n|-|-|\n|sort|price|\n|sort|sales|",
        "sort 说明\n\n|名称|说明|\n|-|-|\n|price|价格|\n|sales|销量|",
    ],
)
def test_codes_in_a_table_of_their_own(read, codes):
    found = read(f"## 商品列表\nGET /products\n### 请求参数\n|名称|类型|\n|-|-|\n|sort|string|\n\n{codes}").parameters
    assert {name: parameter.allowed for name, parameter in found.items()} == {"sort": ["price", "sales"]}


def test_a_call_that_is_shown_gives_the_names_when_nothing_else_does(read):
    docs = read("## Search products\n```bash\ncurl 'https://shop.example/products?q=mug&filter[brand]=x'\n```")
    assert list(docs.parameters) == ["q", "filter.brand"]


def test_a_definition_list(read):
    docs = read("## The criteria object\n\n**`minBaths`** _number_\nFewest bathrooms.\n\n**`pets`** _boolean_\nPets.\n")
    found = {name: (parameter.type, parameter.description) for name, parameter in docs.parameters.items()}
    assert found == {"minBaths": ("number", "Fewest bathrooms."), "pets": ("boolean", "Pets.")}


PARAMETERS = """## 搜索参数

| 序号 | 代码 | 中文名称 | 对应字段 | 说明 |
|-|-|-|-|-|
| 1 | jx | 剂型 | form | 见 4.1 |

"""


def test_codes_in_a_numbered_section_and_a_column_for_the_field(read):
    parameter = read(PARAMETERS + "### 4.1 剂型\n\n| 代码 | 含义 |\n|-|-|\n| 01 | 片剂 |\n| 02 | 胶囊 |").parameters[
        "jx"
    ]
    assert (parameter.value_labels, "`form`" in parameter.description) == ({"01": "片剂", "02": "胶囊"}, True)


@pytest.mark.parametrize(
    "product",
    [
        "## 商品\n\n- `name`：标题\n- `price`\n  - `now`：到手价，分\n",
        "## 示例\n\n```ts\ninterface Product {\nname: string;\nprice: {\nnow: number; // 到手价，分\n};\n}\n```",
    ],
)
def test_a_product_as_a_nested_list_or_an_interface(read, product):
    assert read(PARAMETERS + product).product_fields["price.now"].description == "到手价，分"


def test_a_paragraph_that_runs_through_a_products_fields(read):
    paragraph = "`sku` 编号，`low` / `high` 年龄（岁，含边界），`price` 售价（分），\n`tier` 等级：`a` 优，`b` 良"
    fields = read(f"{PARAMETERS}## 商品字段\n\n{paragraph}").product_fields
    assert list(fields) == ["sku", "low", "high", "price", "tier"]
    assert (fields["sku"].description, fields["sku"].unit, fields["price"].unit) == ("编号", None, "分")
