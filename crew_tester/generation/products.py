"""The products to ask for."""

from collections.abc import Sequence
from dataclasses import dataclass

from crew_tester.generation.askable import fruitful
from crew_tester.models.case import Case, Language, Rule
from crew_tester.profile import Param
from crew_tester.text import fold, language_of


@dataclass(frozen=True)
class Product:
    # As the shopper says it.
    word: str
    rule: Rule


def products_for(
    parameter: Param | None, lang: Language, given: Sequence[str], existing: Sequence[Case]
) -> list[Product]:
    """The given words, else those of the existing cases, else the docs' examples; in the language, where some are."""
    if given:
        return _in_language([Product(_spoken(word), Rule(means=_spoken(word))) for word in given if word.strip()], lang)
    if parameter is None:
        return []
    documented = [str(value) for value in parameter.stated.allowed or parameter.stated.examples]
    from_docs = [product for value in documented for product in _named(parameter, value)]
    from_cases = []
    for question, expected in fruitful(existing):
        rule = expected.params.get(parameter.name, Rule())
        value = rule.means or rule.equals
        if isinstance(value, str) and value.strip():
            from_cases += [product for product in _named(parameter, value) if fold(product.word) in fold(question)]
    speaks = any(language_of(product.word) == lang for product in from_cases)
    return _in_language(from_cases if speaks else from_docs + from_cases, lang)


def _named(parameter: Param, value: str) -> list[Product]:
    """The product by its value, and by the docs' other word for it."""
    exact = Rule(equals=[value] if parameter.stated.type == "array" else value)
    products = [Product(value.replace("_", " "), exact)]
    if label := parameter.stated.value_labels.get(value):
        products.append(Product(label, exact if parameter.stated.allowed else Rule(means=value)))
    return products


def _spoken(title: str) -> str:
    title = " ".join(title.split())
    return title.lower() if title.isupper() and " " in title else title


def _in_language(products: list[Product], lang: Language) -> list[Product]:
    unique = list({fold(product.word): product for product in products}.values())
    return [product for product in unique if language_of(product.word) == lang] or unique
