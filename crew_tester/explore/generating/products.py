"""The products to ask for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from crew_tester.base.language.lists import word_lists
from crew_tester.base.language.things import KINDS, is_a_kind_of_product
from crew_tester.base.models.case import Case, Language, Rule
from crew_tester.base.text import fold, has_chinese, language_of
from crew_tester.base.values import as_list, first_text, lookup
from crew_tester.explore.phrasing.askable import fruitful
from crew_tester.explore.phrasing.sentences import holds_word
from crew_tester.explore.phrasing.sightings import Listed, Sighting, described_values
from crew_tester.judge.local.dictionary import senses
from crew_tester.judge.local.words import split
from crew_tester.spec.profile import Param, Profile

_EVERYDAY_CHINESE = " ".join(
    [*(entry.partition("=")[0] for entry in word_lists("goods")["translations"].split()), *KINDS]
)
_LONGEST_CHINESE = 8
_LONGEST_ENGLISH = 4
_TITLES = 3


@dataclass(frozen=True)
class Product:
    # As the shopper says it.
    word: str
    rule: Rule
    # Products of this kind that the shop has returned.
    stock: list[Listed] = field(default_factory=list)
    # A model's idea of what such a shop sells, which this one may not.
    is_guess: bool = False


def given_products(titles: Sequence[str]) -> list[Product]:
    words = (title.lower() if title.isupper() and " " in title else title for title in titles)
    return merged(Product(word, Rule(means=word)) for word in words)


def known_products(profile: Profile, existing: Sequence[Case], sightings: Sequence[Sighting]) -> list[Product]:
    """From the docs, the existing cases and earlier replies, in whichever languages they give."""
    parameter = profile.params.get(profile.product_param or "")
    if parameter is None:
        return []
    stated = parameter.stated
    documented = [str(value) for value in stated.allowed or stated.examples] or described_values(parameter, profile)
    products = [product for value in documented for product in _named(parameter, value, [])]
    for turn in fruitful(existing):
        rule = turn.expected.params.get(parameter.name, Rule())
        products += _asked_in(turn.question, parameter, rule.means or rule.equals, [])
    title_fields = [field.name for field in profile.fields if field.is_title]
    for sighting in sightings:
        titles = [first_text(product, title_fields) for product in sighting.products[:_TITLES]]
        found = _asked_in(sighting.question, parameter, lookup(sighting.params, parameter.name), titles)
        products += (replace(product, stock=sighting.products) for product in found)
    return merged([*products, *([] if stated.allowed else _categories(profile, sightings))])


def merged(products: Iterable[Product]) -> list[Product]:
    """Each word once, with all its stock."""
    by_word: dict[str, Product] = {}
    for product in products:
        first = by_word.get(fold(product.word))
        by_word[fold(product.word)] = replace(first, stock=first.stock + product.stock) if first else product
    return list(by_word.values())


def in_language(products: Sequence[Product], lang: Language) -> list[Product]:
    return [product for product in products if language_of(product.word) == lang]


def _asked_in(question: str, parameter: Param, value: object, titles: list[str]) -> list[Product]:
    """Only by words that the shopper used: the API's own may be a mistake."""
    values = as_list(value)
    if len(values) != 1 or not isinstance(values[0], str) or not values[0].strip():
        return []
    named = _named(parameter, values[0], [question] if question else titles)
    return [product for product in named if not question or holds_word(question, product.word)]


def _named(parameter: Param, value: str, texts: list[str]) -> list[Product]:
    """The product by its value, and by the docs' other word for it, else by the Chinese for it."""
    exact = Rule(equals=[value] if parameter.stated.type == "array" else value)
    products = [Product(value.replace("_", " "), exact)]
    if label := parameter.stated.value_labels.get(value):
        products.append(Product(label, exact if parameter.stated.allowed else Rule(means=value)))
    elif not has_chinese(value) and (word := _chinese_for(products[0].word, [*texts, _EVERYDAY_CHINESE])):
        rule = exact if parameter.stated.allowed else Rule(means=value if parameter.language else word)
        # An API that was seen to answer this word in English does so, whatever its docs say.
        products.append(Product(word, Rule(means=value) if texts and word in texts[0] and rule.means else rule))
    return products


def _chinese_for(english: str, texts: list[str]) -> str | None:
    """The longest words that mean it, from the first text that has any."""
    words = fold(english).split()
    if len(words) > _LONGEST_ENGLISH:
        return None
    for text in texts:
        if found := [piece for piece in _pieces(text) if _translates(piece, words)]:
            return max(found, key=len)
    return None


def _pieces(text: str) -> Iterator[str]:
    for run in re.findall(r"[\u3400-\u9fff]{2,}", text):
        for start in range(len(run) - 1):
            yield from (run[start:end] for end in range(start + 2, min(start + _LONGEST_CHINESE, len(run)) + 1))


def _translates(chinese: str, english: list[str]) -> bool:
    """As a whole, or part by part: 工业 and 设备 for "industrial equipment"."""
    return _means(chinese, " ".join(english)) or any(
        _means(chinese[:cut], " ".join(english[:at])) and _translates(chinese[cut:], english[at:])
        for at in range(1, len(english))
        for cut in range(1, len(chinese))
    )


def _means(chinese: str, english: str) -> bool:
    """By stems, as 工业 is "industry" and "industrial"."""
    stems = [word.stem for word in split(english)]
    return any([word.stem for word in sense] == stems for sense in senses(chinese))


def _categories(profile: Profile, sightings: Sequence[Sighting]) -> Iterator[Product]:
    """Those that name a kind of goods: shoppers ask for 水果, and not for 母婴."""
    paths = [field.name for field in profile.fields if field.named == {"CATEGORY"}]
    for product in (product for sighting in sightings for product in sighting.products):
        name = first_text(product, paths).lower()
        is_one_kind = re.fullmatch(r"[\u3400-\u9fff]{2,3}|[a-z]+(?: [a-z]+)?", name)
        if is_one_kind and is_a_kind_of_product(name):
            yield Product(name, Rule(means=name), [product])
