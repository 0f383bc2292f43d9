"""Whether two hints for the shopper say the same."""

import re

from crew_tester.base.language import negation
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.stance import FOUND, NOTHING_FOUND, OUTAGE, REFUSAL_PHRASES, refusal_pattern
from crew_tester.base.text import fold, has_chinese
from crew_tester.judge.local.verdict import LocalVerdict
from crew_tester.judge.local.vocabulary import FILLER
from crew_tester.judge.local.words import MAX_CHARACTERS, PAUSE, Phrases, Words, spell, split

_GOODS = r"(?:products?|items?|results?|match(?:es)?|options?)"
# Tried in order, and each takes its words out, so that "not found" is not also "found".
_STANCES = {"nothing": NOTHING_FOUND, "refusal": refusal_pattern(REFUSAL_PHRASES), "fault": OUTAGE, "found": FOUND}
_COUNT = lazy_pattern(
    rf"(?:(?<=found )|(?<=here are ))[1-9][\d,]*|[1-9][\d,]*(?= (?:\w+ )?{_GOODS}\b)"
    r"|(?<=[到了下共荐]) ?(?:[1-9][\d,]*|[一二两三四五六七八九十几]+) ?[件个款条](?!工作日|月|小时)"
)
_COURTESY = Phrases("""
    sorry unfortunately apologies am was were weve ive im following below result match matching option relevant related
    what there total search request query
    抱歉 很抱歉 对不起 不好意思 很遗憾 亲 为您 为你 帮您 帮你 给您 您 你 我们 我 已经 已 了 的 共 一共 以下 如下 下面
    这些 一些 相关 符合条件 符合要求 匹配 合适 商品 产品 结果 请 哦 呢 啦 呀 暂时
""")
_NOT = Phrases(negation.PLAIN)


def same_message(a: str, b: str) -> LocalVerdict:
    if fold(a) == fold(b):
        return LocalVerdict(True, "all_words")
    if max(len(a), len(b)) > MAX_CHARACTERS:
        return LocalVerdict(None, "unclear")
    (stances_a, rest_a), (stances_b, rest_b) = _read(a), _read(b)
    if stances_a and stances_b and not stances_a.keys() & stances_b.keys():
        return LocalVerdict(False, "negated", f"{next(iter(stances_b.values()))} ≠ {next(iter(stances_a.values()))}")
    if has_chinese(a) != has_chinese(b):
        return LocalVerdict(None, "other_language")
    if stances_a.keys() == stances_b.keys() and (verdict := _by_the_rest(rest_a, rest_b, bool(stances_a))):
        return verdict
    if ("refusal" in stances_a) != ("refusal" in stances_b) and not _may_refuse(b if "refusal" in stances_a else a):
        return LocalVerdict(False, "negated", stances_a.get("refusal") or stances_b["refusal"])
    return LocalVerdict(None, "unclear", spell(_only_in(rest_b, rest_a) or _only_in(rest_a, rest_b)))


def _read(message: str) -> tuple[dict[str, str], Words]:
    """The stances that a message takes, each with its words, and what else it says."""
    text = _COUNT.sub(" ", fold(message))
    stances = {}
    for stance, pattern in _STANCES.items():
        if match := pattern.search(text):
            stances[stance] = match[0]
            text = pattern.sub(" ", text)
    if "nothing" in stances and not re.search(r"\bbut\b|instead|similar|但|不过|相似|类似|推荐", text):
        stances.pop("found", None)  # The "found" of "no mugs were found".
    return stances, tuple(word for word in _COURTESY.remove(split(text)) if word != PAUSE and word not in FILLER)


def _by_the_rest(a: Words, b: Words, same_stance: bool) -> LocalVerdict | None:
    if _said(a) == _said(b):
        return LocalVerdict(True, "similar") if a or same_stance else None
    if _said(_NOT.remove(a)) == _said(_NOT.remove(b)) and any(_NOT.scan(a)) != any(_NOT.scan(b)):
        return LocalVerdict(False, "negated", spell(_only_in(a, b) + _only_in(b, a)))
    old, new = _only_in(a, b), _only_in(b, a)
    is_one_unit = len({word.dimension for word in old + new}) == 1
    if old and new and is_one_unit and all(word.amount is not None for word in old + new):
        return LocalVerdict(False, "other_number", f"{spell(new)} ≠ {spell(old)}")
    return None


def _may_refuse(message: str) -> bool:
    return any(_NOT.scan(split(message))) or bool(re.search(r"sorry|afraid|unable|抱歉|对不起|禁", fold(message)))


def _said(words: Words) -> list[tuple[str, str]]:
    return [(word.stem, word.dimension) for word in words]


def _only_in(words: Words, others: Words) -> Words:
    stems = {word.stem for word in others}
    return tuple(word for word in words if word.stem not in stems)
