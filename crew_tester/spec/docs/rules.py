"""The docs' business rules: what their prose says the search must and must not do."""

import re
from collections.abc import Iterator

from crew_tester.base.formats.passages import Passage, Table, plain
from crew_tester.base.language.caching import lazy_pattern

_OF_THE_SEARCH = lazy_pattern(
    r"规则|约定|策略|逻辑|口径|多轮|上下文|风控|写法|兜底|无结果|话术"
    r"|\b(?:rules?|polic(?:y|ies)|behaviou?rs?|multi-?turn|follow-?ups?|conversations?|guardrails?|tone)\b",
    re.I,
)
# As often over advice to the caller.
_OF_ANYTHING = lazy_pattern(
    r"约束|注意|须知|提示|限制|\b(?:guidelines?|conventions?|constraints?|caveats?|notes?|warnings?|important)\b", re.I
)
_SAYS_RULES = lazy_pattern(r"规则|\brules?\b", re.I)
_OTHER_HEADING = lazy_pattern(
    r"签名|鉴权|认证|限流|频率|错误码|版本|修订|\b(?:sign|auth|rate limit|error|version)", re.I
)
_OBLIGES = lazy_pattern(
    r"不得|必须|禁止|严禁|一律|从不|不允许|不能|不应|\b(?:must|never|always|shall|should not|may not)\b", re.I
)
_FENCE = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)", re.S | re.M)
_BOX = lazy_pattern(
    r"^ *(?::::+ *\w+|!!! *\w+|> *\[!\w+\]|> *\W*(?:注意?|警告|重要|note|warning|important)\b\W*?[:：*]).*", re.I
)
_BOX_MARK = re.compile(r"^ *(?::::+ *\w*|!!! *\w+|(?:> *)+(?:\[!\w+\])?)", re.M)
_LABEL = lazy_pattern(r"\*\*([^*\n]{1,40})\*\*[:：]?|([^\n。.]{1,20})[:：]")
# A table's row, or an endpoint.
_NO_SENTENCE = re.compile(r"\|.*|(?:GET|POST|PUT) \S+")
_ITEM = lazy_pattern(r"^(?:[-*+•] +|\d+[.)] +|\d+、|[(（]\d+[)）])", re.M)
# A full stop inside quotes or brackets ends no sentence.
_QUOTE = lazy_pattern(r'“[^“”]*”|「[^「」]*」|"[^"]*"')
_SENTENCE = lazy_pattern(rf'(?:{_QUOTE.pattern}|（[^（）]*）|\([^()]*\)|.)+?(?:。|(?<!\.\w)\.(?= [A-Z"“])|$)', re.S)
_TO_THE_CALLER = lazy_pattern(
    r"^(?:调用方|接入方|客户端|前端|(?:the )?(?:caller|client)s?\b|todo)|(?:^|[，,])请(?!求)|(?:get|post|put) /"
    r"|请求(?:头|体|参数|方式)|必[填传]|签名|鉴权|密钥|令牌|限流"
    r"|\b(?:headers?|tokens?|authenticat\w+|api key|rate limit)\b",
    re.I,
)
_OF_A_REPLY = lazy_pattern(
    r"商品|结果|返回|展示|回复|提示|话术|思考|条件|筛选|排序|价格|金额|用户|顾客"
    r"|\b(?:products?|items?|goods|results?|returned|shown|listed|repl(?:y|ies)|answers?|messages?|hints?|filters?"
    r"|sort\w*|prices?|assistant|shoppers?|customers?)\b",
    re.I,
)


def read_rules(block: Passage | Table) -> Iterator[tuple[Passage, tuple[str, ...]]]:
    """Each paragraph or list item under a heading for rules, in a box or with a "must", and its promises."""
    headings = block.headings[1:]
    own = "".join(headings[-1:])
    if _OTHER_HEADING.search(own):
        return
    # The doc's own title does not make all of it rules, only its lists.
    own += "".join(f" {heading}" for heading in headings[1:] if _SAYS_RULES.search(heading))
    if isinstance(block, Passage):
        title = " ".join(block.headings[:2])
        is_listed = _SAYS_RULES.search(title) and _ITEM.search(block.text)
        rules = list(_in_prose(block.text, f"{own} {title}" if is_listed else own))
    else:
        rows = block.rows if any(map(_SAYS_RULES.search, headings[-1:])) else []
        rules = [(plain(": ".join(filter(None, row))), own) for row in rows if any(row)]
    for text, heading in rules:
        yield Passage(block.headings, text), _promises_in(text, heading)


def sentences_of(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE.findall(text)]


def _promises_in(text: str, heading: str) -> tuple[str, ...]:
    """In doubt a sentence stays: a needless one costs a waiver, and a lost one is never reported as unchecked."""
    sentences = [it for it in sentences_of(text) if not it.endswith((":", "："))]
    left = [it for it in sentences if not _TO_THE_CALLER.search(_QUOTE.sub(" ", it))]
    if _OF_THE_SEARCH.search(heading):
        return tuple(left)
    # Beside advice to the caller, each sentence must speak of a reply itself.
    return tuple(it for it in left if _OF_A_REPLY.search(text if left == sentences else it))


def _in_prose(text: str, heading: str) -> Iterator[tuple[str, str]]:
    """Each with the heading and the label that it stands under."""
    over = heading
    for paragraph in re.split(r"\n\s*\n", _FENCE.sub("", text)):
        first, _, rest = paragraph.strip().partition("\n")
        if label := _LABEL.fullmatch(first.strip()):
            over, paragraph = f"{heading} {label[0]}", rest
        is_marked = _OF_THE_SEARCH.search(over) or _OF_ANYTHING.search(over) or _BOX.match(paragraph.strip())
        for item in _ITEM.split(_BOX_MARK.sub("", paragraph).strip()):
            rule = " ".join(plain(item).split())
            if len(rule) > 5 and not _NO_SENTENCE.fullmatch(rule) and (is_marked or _OBLIGES.search(rule)):
                yield rule, over
