"""The parameter that names the product, and the products to ask for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from crew_tester.generation.askable import fruitful
from crew_tester.generation.labels import words_of
from crew_tester.models.case import Case, Language, Rule
from crew_tester.models.docs import Parameter
from crew_tester.text import fold, language_of

# The surest sign first.
_SIGNS = [
    r"^(?:product|item|goods|commodity|spu)(?: (?:entity|name|word|keyword|query|term))?\n",
    r"^(?:search )?(?:keywords?|key words?|kw|query|q|terms?|text|search|entity|what)\n",
    r"(?:商品|产品|货品)(?:名|词|主体|实体)|品名|关键[词字]|搜索词"
    r"|product name|search (?:term|text)|free.text|looking for|wants? to buy|[要想](?:买|找|采购)的",
    r"^(?:title|name|(?:product|item) type)\n",
]
_OTHER_TEXT = re.compile(
    r"brand|colou?r|ship|origin|country|city|material|size|seller|sort|categor|\bid\b|品牌|颜色|[产货]地|材质|尺|店|排序|类目",
    re.I,
)


@dataclass(frozen=True)
class Product:
    # As the shopper says it.
    word: str
    rule: Rule


def find_product_param(parameters: dict[str, Parameter], configured: str) -> str | None:
    if configured in parameters:
        return configured
    texts = [parameter for parameter in parameters.values() if parameter.type in ("string", "array", None)]
    found = (p.name for sign in _SIGNS for p in texts if re.search(sign, f"{words_of(p)}\n{p.description}", re.I))
    # Docs list the product first, whatever they call it.
    first = [p.name for p in texts[:1] if not p.allowed and not _OTHER_TEXT.search(f"{words_of(p)} {p.description}")]
    return next(chain(found, first), None)


def products_for(
    parameter: Parameter | None, lang: Language, given: Sequence[str], existing: Sequence[Case]
) -> list[Product]:
    """The given words, else those of the existing cases, else the docs' examples; in the language, where some are."""
    if given:
        return _in_language([Product(_spoken(word), Rule(means=_spoken(word))) for word in given if word.strip()], lang)
    if parameter is None:
        return []
    documented = [str(value) for value in parameter.allowed or parameter.examples]
    from_docs = [product for value in documented for product in _named(parameter, value)]
    from_cases = []
    for question, expected in fruitful(existing):
        rule = expected.params.get(parameter.name, Rule())
        value = rule.means or rule.equals
        if isinstance(value, str) and value.strip():
            from_cases += [product for product in _named(parameter, value) if fold(product.word) in fold(question)]
    speaks = any(language_of(product.word) == lang for product in from_cases)
    return _in_language(from_cases if speaks else from_docs + from_cases, lang)


def _named(parameter: Parameter, value: str) -> list[Product]:
    """The product by its value, and by the docs' other word for it."""
    exact = Rule(equals=[value] if parameter.type == "array" else value)
    products = [Product(value.replace("_", " "), exact)]
    if label := parameter.value_labels.get(value):
        products.append(Product(label, exact if parameter.allowed else Rule(means=value)))
    return products


def _spoken(title: str) -> str:
    title = " ".join(title.split())
    return title.lower() if title.isupper() and " " in title else title


def _in_language(products: list[Product], lang: Language) -> list[Product]:
    unique = list({fold(product.word): product for product in products}.values())
    return [product for product in unique if language_of(product.word) == lang] or unique
