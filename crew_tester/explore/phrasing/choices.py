"""Wishes that pick from values: a colour, a place, a switch, a day, a sort order."""

import re
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from crew_tester.base.language.glossary import in_language
from crew_tester.base.language.names import is_word, opens_with, says, spaced, subjects_in, terms_of
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Language, Rule
from crew_tester.base.text import fold, language_of, name_parts
from crew_tester.base.values import as_list, as_text
from crew_tester.explore.phrasing.labels import Unphrasable, label_of, stem_of
from crew_tester.explore.phrasing.sentences import Clause, with_article
from crew_tester.spec.profile import Param
from crew_tester.spec.profile.described import first_clause
from crew_tester.spec.profile.matching import value_words
from crew_tester.spec.profile.params import A_DIRECTION

# By the profile's subject.
_IDIOMS: dict[str, dict[Language, list[str]]] = {
    "ship_from": {"zh": ["{}发货", "从{}发货"], "en": ["shipped from {}", "shipping from {}"]},
    "ship_to": {"zh": ["能发到{}"], "en": ["shipped to {}"]},
    "origin": {"zh": ["{}产", "产地是{}"], "en": ["made in {}"]},
    "colour": {"zh": ["{}"], "en": ["in {}"]},
    "material": {"zh": ["{}材质"], "en": ["made of {}"]},
    "brand": {"zh": ["{}品牌", "品牌是{}"], "en": ["by {}", "from the brand {}"]},
    "size": {"zh": ["尺码是{}"], "en": ["in size {}"]},
    "condition": {"zh": ["{}"], "en": ["listed as {}"]},
}
_IDENTIFIER = re.compile(r"_|^[a-z]+[A-Z][a-z]{2}|^[A-Z]{5,}$")
_ORDER_WORDS = {"asc": "low to high", "desc": "high to low"}
_AHEAD = re.compile(r"deliver|arriv|ship|pick|check|need|due|到货|送达|发货|入住|交货|配送|取货")
_NEAR_DAYS: dict[Language, dict[str, str]] = {
    "zh": {"后天": "+2d", "明天": "+1d"},
    "en": {"the day after tomorrow": "+2d", "tomorrow": "+1d"},
}
_PAST_DAYS: dict[Language, dict[str, str]] = {
    "zh": {"2024年3月15日": "2024-03-15", "2025年6月20日": "2025-06-20"},
    "en": {"2024-03-15": "2024-03-15", "2025-06-20": "2025-06-20"},
}


@dataclass(frozen=True)
class Option:
    # What the shopper must say for it.
    word: str
    clauses: list[Clause]


@dataclass(frozen=True)
class Choice:
    parameter: Param
    options: list[Option]

    def clause(self, random: Random) -> Clause:
        return random.choice(random.choice(self.options).clauses)

    def met_by(self, value: Any) -> "Choice":
        """Narrowed to the wishes that a product with this value meets, where there are some."""

        def is_held(option: Option) -> bool:
            rule = option.clauses[0].params[self.parameter.name]
            return any(fold(as_text(item)) in fold(as_text(value)) for item in [option.word, *as_list(rule.equals)])

        options = [option for option in self.options if is_held(option) != (self.parameter.role == "exclude")]
        return replace(self, options=options) if options and self.parameter.is_filter else self

    def edges(self, random: Random) -> list[Clause]:
        return [random.choice(option.clauses) for option in self.options] if self.parameter.stated.allowed else []


def choice(parameter: Param, lang: Language, seen: list[Any]) -> Choice:
    """`seen` are further values that suit the shop."""
    if parameter.role == "flag":
        return Choice(parameter, [_switch(parameter, lang)])
    if parameter.stated.type == "date":
        return Choice(parameter, _days(parameter, lang))
    coded = [code for code in parameter.codes if parameter.role == "sort" and parameter.kind != "number"]
    values = parameter.stated.allowed or coded or list(filter(_is_sayable, [*parameter.stated.examples, *seen]))
    if not values:
        raise Unphrasable(tr("the docs list no values for it; add an example"))
    words = {value: word for value in values if (word := _word_for(parameter, value, lang))}
    if not words:
        raise Unphrasable(tr("the docs have no words for its values in this language"))
    return Choice(parameter, [_option(parameter, lang, value, word) for value, word in words.items()])


def _is_sayable(value: Any) -> bool:
    """An example such as "1,2,3" or "1:苹果" is for programs."""
    return isinstance(value, str) and any(map(str.isalpha, value)) and not re.search(r"[,:=|]", value)


def _on_value(parameter: Param) -> Any:
    listed = [value for value in (*parameter.stated.allowed, *parameter.stated.examples) if parameter.is_on(value)]
    if parameter.kind in ("flag", "number") and not listed:
        return True if parameter.kind == "flag" else 1
    if not listed:
        raise Unphrasable(tr("the docs do not say which value switches it on; add an example"))
    return listed[0]


def with_sort_field(order: Choice, field: Choice, lang: Language) -> Choice:
    """A direction means something only beside the field that it sorts."""
    options = []
    for direction in order.options:
        clauses = [
            Clause(
                f"按{key.word}{direction.word}排" if lang == "zh" else f"sorted by {key.word}, {direction.word}",
                key.clauses[0].params | direction.clauses[0].params,
                closes=True,
            )
            for key in field.options
        ]
        options.append(replace(direction, clauses=clauses))
    return replace(order, options=options)


def is_sort_direction(parameter: Param) -> bool:
    """Whether its values say which way, and not by what."""
    words = value_words(parameter)
    return bool(words) and all(A_DIRECTION.search(word) and not terms_of(word) for word in words)


def _word_for(parameter: Param, value: Any, lang: Language) -> str | None:
    label, spoken = first_clause(parameter.code_words(value)), str(value)
    if parameter.role == "sort":
        # "Ascending/descending" beside a field is no word for it.
        label = "" if says("ascending", label) and says("descending", label) else label
        if opens_with("no_filter", label) or says("backstage", spaced(spoken)) or "id" in terms_of(spoken):
            return None
        parts = name_parts(spoken) + (["desc"] if spoken.startswith("-") else [])
        ways = _ORDER_WORDS if len(parts) > 1 else {"asc": "ascending", "desc": "descending"}
        spoken = " ".join(ways.get(part, part) for part in parts)
    elif any(_IDENTIFIER.search(str(other)) for other in parameter.stated.allowed or [value]):
        spoken = spaced(spoken)
    is_vague = fold(label or spoken) in ("other", "unknown", "其他", "无")
    if is_vague or is_word("no_filter", spoken) or parameter.is_unset(value):
        return None
    if label and language_of(label) == lang and len(label) <= (10 if lang == "zh" else 24):
        return label if lang == "zh" or not spoken.islower() else label[0].lower() + label[1:]
    if not isinstance(value, str) or (label and (value.isdigit() or len(value) < 3)):
        return in_language(label, lang) if label else None
    # Names and codes, such as Nike or XL, are typed as they are in Chinese too.
    is_name = lang == "zh" and not spoken.islower()
    return in_language(spoken, lang) or (spoken if is_name else None)


def _option(parameter: Param, lang: Language, value: Any, word: str) -> Option:
    expected = [value] if parameter.stated.type == "array" else value
    rule = Rule(equals=expected)
    if not parameter.stated.allowed and word != value:
        # Only a closed set tells in which language the API answers.
        rule = Rule(one_of=[expected, [word] if parameter.stated.type == "array" else word])
    params = {parameter.name: rule}
    if parameter.role == "sort":
        word = re.sub(r"^(?:按照?|sort(?:ed)? by |by )|排序$", "", word)
        word = word.replace("升序", "从低到高").replace("降序", "从高到低")
        return Option(word, [Clause(f"按{word}排序" if lang == "zh" else f"sorted by {word}", params, closes=True)])
    if "category" in parameter.subjects and parameter.role != "exclude":
        text = f"{word}类的商品" if lang == "zh" else f"something in the {word} category"
        return Option(word, [Clause(text, params, replaces_product=True)])
    return Option(word, [Clause(wording.format(word), params) for wording in _wordings(parameter, lang)])


def _wordings(parameter: Param, lang: Language) -> list[str]:
    if parameter.role == "exclude":
        return ["不要{}" if lang == "zh" else "but not {}"]
    # An idiom fits only what is about nothing else: a bike with a steel frame is not "made of steel".
    alone = [
        subject for terms in (parameter.labelled, parameter.named) if len(terms) == 1 for subject in subjects_in(terms)
    ]
    if alone and alone[0] in _IDIOMS:
        return _IDIOMS[alone[0]][lang]
    label = re.sub("[{}]", "", label_of(parameter, lang))
    return [label + "是{}" if lang == "zh" else "with {} as the " + label]


def _switch(parameter: Param, lang: Language) -> Option:
    """Only "on" is asked for: a right reply may leave out a switch that is off."""
    value = _on_value(parameter)
    label = stem_of(parameter) if lang == "en" and stem_of(parameter) else label_of(parameter, lang)
    word = text = re.sub(r"^(?:为|是|has |with |include[sd]? |requires? )", "", label)
    if lang == "en" and not re.match(r"(?:in|on|for|no|exclude|without) ", word):
        ending = re.search(r"(?:ed|ble|ic|proof|less|free|ly|an|ant)$", word)
        text = f"{word} only" if ending or name_parts(parameter.name)[0] == "is" else f"with {word}"
    return Option(word, [Clause(text, {parameter.name: Rule(equals=value)}, closes=text.endswith(" only"))])


def _days(parameter: Param, lang: Language) -> list[Option]:
    label = label_of(parameter, lang)
    days = _NEAR_DAYS[lang]
    if not _AHEAD.search(f"{spaced(parameter.name)} {label}"):
        days = _PAST_DAYS[lang]
    if lang == "zh":
        lead = label + {"min": "不早于", "max": "不晚于", None: "是"}[parameter.side]
    else:
        noun = label if label.endswith(("ed", "ing")) else f"with {with_article(label.removesuffix(' date'))} date"
        lead = noun + {"min": " no earlier than ", "max": " no later than ", None: " of "}[parameter.side]
    return [Option(word, [Clause(lead + word, {parameter.name: Rule(date=day)})]) for word, day in days.items()]
