"""What a statement about the intent or the hint means."""

import re
from itertools import takewhile

from crew_tester.base.language.acts import can_be_shown, is_of_tone
from crew_tester.base.language.intents import INTENT_WORDS
from crew_tester.base.language.lists import word_lists
from crew_tester.base.language.names import spaced, subjects_in, terms_of
from crew_tester.base.text import fold
from crew_tester.cases.free_text.statement import Said, Statement
from crew_tester.spec.profile import Profile
from crew_tester.spec.profile.described import first_clause
from crew_tester.spec.profile.naming import code_among

_AROUND_AGREEMENT = {"filler", "is", "every", "goods", "show", "parameter", "has", "and", "or", "say", "count"}
_BEFORE_AN_ACT = {"filler", "is", "first", "say", "parameter", "show", "has"}
_STEM = 4
_SUPPORT, _OF_SUPPORT = (re.compile(word_lists("clauses")["replies"][name]) for name in ("support", "of_support"))


def has_intent(statement: Statement) -> Said | None:
    (intent,) = (kind for kind in INTENT_WORDS if kind in statement.parts)
    if statement.is_denied:
        return {"intent": "no_search"} if intent == "search" else None
    return {"intent": intent, "says": [statement.written(intent)]} if intent == "clarify" else {"intent": intent}


def intent_code(profile: Profile, words: str) -> Said | None:
    """With the intent that the docs' words for the code stand for, which then asks for the rest."""
    code = code_among(profile.intent.codes, words) if profile.intent else None
    meant = profile.intent_meant(code) if code else None
    said = {"intent_code": int(code) if code.isdecimal() else code} if code else None
    return said and (said | {"intent_by_code": meant} if meant else said)


def has_intent_code(statement: Statement) -> Said | None:
    """意图：售后, 走售后场景, "goes to MY_ORDER". By itself, a code must be written as the docs write it."""
    profile, (words, *others) = statement.setting.naming.profile, statement.values
    if others or profile.intent is None:
        return None
    if "intent" not in statement.parts:
        is_a_code = words in profile.intent.codes and (words.isupper() or "_" in words)
        return intent_code(profile, words) if is_a_code else None
    described = [code for code, text in profile.intent.codes.items() if fold(words) in fold(first_clause(text))]
    is_telling = len(described) == 1 and len(words.encode()) > _STEM
    return intent_code(profile, words) or (intent_code(profile, described[0]) if is_telling else None)


def describes_an_intent(statement: Statement) -> Said | None:
    """转售后 and "hands off to customer care", in the docs' words for one of the API's codes."""
    profile, tokens = statement.setting.naming.profile, statement.parts["PHRASE"]
    if profile.intent is None or any(token.kinds.isdisjoint({"word", *_BEFORE_AN_ACT}) for token in tokens):
        return None
    words = [token.text[:_STEM] for token in tokens if "word" in token.kinds]
    described = {code: fold(f"{spaced(code)} {text}") for code, text in profile.intent.codes.items()}
    codes = [code for code, text in described.items() if all(word in text for word in words)]
    # 转售后 may be the docs' very words.
    statement.is_guess = not any(fold(statement.written("PHRASE")) in text for text in described.values())
    if not codes and _SUPPORT.fullmatch(" ".join(words) if words and words[0].isascii() else "".join(words)):
        codes = [code for code, text in described.items() if _OF_SUPPORT.search(text)]
    # What the four common intents are for, such as "returns", is no name for them.
    is_sure = len("".join(words).encode()) > _STEM and len(codes) == 1 and profile.intent_meant(codes[0]) is None
    return intent_code(profile, codes[0]) if is_sure else None


def hint_agrees(statement: Statement) -> Said | None:
    """话术里的价格要和商品一致. Every other word in it must be about prices or counts."""
    tokens = statement.parts["PHRASE"]
    others = [token for token in tokens if token.kinds.isdisjoint({*_AROUND_AGREEMENT, "message", "quoted", "agree"})]
    is_of_money = all(subjects_in(terms_of(token.text)) == {"price"} for token in others)
    is_said = statement.matched("agree") and statement.matched("message", "quoted")
    return (
        {"hint_agrees": True} if is_said and is_of_money and (others or statement.matched("count", "quoted")) else None
    )


def hint_does(statement: Statement) -> Said | None:
    tokens, words = statement.parts["PHRASE"], statement.written("PHRASE")
    opens_with_a_verb = not tokens[0].kinds.isdisjoint({"say", "clarify"})
    if not statement.matched("say", "clarify", "message") or statement.matched("quotation", "chitchat"):
        return None
    # In "once they clarify, we search", it is not the reply that asks.
    opening = list(takewhile(lambda token: token.kinds.isdisjoint({"say", "clarify", "message"}), tokens))
    # The assistant's name.
    opening = opening[statement.text[tokens[0].start].isupper() :]
    is_doubtful = statement.matched("clarify") or any(token.text in ",()" for token in opening)
    if statement.matched("clarify") and statement.matched("keep"):
        return None
    if is_doubtful and not all(token.kinds & _BEFORE_AN_ACT for token in opening):
        return None
    # Polite words show the tone of a greeting or a refusal, and not that of advice.
    if is_of_tone(words) and not _is_without_a_search(statement):
        return None
    if not can_be_shown(words, needs_act=not opens_with_a_verb):
        return None
    return {"says": [words]} | ({"intent": "clarify"} if statement.matched("clarify") else {})


def _is_without_a_search(statement: Statement) -> bool:
    setting = statement.setting
    kinds = {kind for token in setting.lexer.tokens(statement.text, "") for kind in token.kinds}
    is_said = any(said.get("intent", said.get("intent_by_code")) not in (None, "search") for said in setting.earlier)
    return is_said or bool(kinds & {"chitchat", "blocked"}) or ("not" in kinds and bool(kinds & {"goods", "search"}))
