"""Takes out of a shopper's sentence what is not the product: the request, price, delivery, origin and margin."""

from crew_tester.base.language.bounds import AFTER, BEFORE, ROUGHLY
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.lists import any_of
from crew_tester.base.language.numbers import CHINESE_DIGIT
from crew_tester.base.language.units import spellings_of
from crew_tester.base.text import fold, has_chinese
from crew_tester.judge.local.words import MAX_CHARACTERS

_NUMBER = r"\d[\d,]*(?:\.\d+)?k?"
_CURRENCY = any_of(word for word in spellings_of("money") if word.isascii() and word.isalpha() and "pound" not in word)
_MONEY = rf"(?:[$£€¥] ?{_NUMBER}(?: ?{_CURRENCY})?|{_NUMBER} ?(?:{_CURRENCY}|[$£€¥]))"
_MEASURE = any_of(spellings_of("weight", "ounces", "volume", "length", "storage", "power", "charge", "rating"))
_AMOUNT = rf"(?:{_MONEY}|{_NUMBER}(?: ?(?:%|percent|pounds?\b|p\b|(?:business |working )?(?:day|hour|week)s?\b))?)"
# A bare "max 90" may be a model's name.
_BOUND = (
    rf"(?:{any_of(word for word in BEFORE if not has_chinese(word) and word not in ('max', 'min'))}|{ROUGHLY}|between"
    rf"|(?<=, )(?:max|min)|(?:max|min)(?= ?{_MONEY}))"
)
_BOUND_AFTER = rf"(?: {any_of(word for word in AFTER if word.isascii())})?"
_RANGE = rf"{_AMOUNT}(?: ?(?:-|~|to|and) ?{_AMOUNT})?{_BOUND_AFTER}"
_TERM = (
    r"(?:(?:max|min)(?:imum)? )?"
    r"(?:(?:unit )?price[ds]?(?: range)?|cost(?:s|ing)?|budget|(?:profit )?margins?|profit|fulfil+ment(?: rate)?|moq"
    r"|rat(?:ing|ed)|(?:deliver(?:y|ed|s)?|ship(?:s|ped|ping)?|arriv(?:es?|ing)|dispatch(?:ed)?)(?: time)?)"
)
_PLACE = r"(?:the )?[a-z]+(?: (?:province|city|kong|states|kingdom|york))?"
_ENGLISH = (
    r"^(?:hi|hello|hey)\b(?! kitty)(?: there)?|\b(?:please|thanks|thank you(?! (?:card|note)))\b",
    r"\b(?:i|we)(?:'d|'m|'re| am| are| would)? (?:(?:really|just|also) )?(?:want|need|like|love|prefer|going|trying"
    r"|after|(?:looking|searching|shopping) for|looking|interested in)"
    r"(?: to (?:buy|get|find|order|see|have|purchase))?\b",
    r"\b(?:do you (?:have|sell|stock|carry)|have you got|(?:can|could|would) (?:you|i)|(?:is|are) there|help me)\b",
    r"(?:^|(?<=[,.?!])) ?(?:show|find|get|give|buy|recommend|suggest|need|want|only|(?:search|look)(?:ing)? for"
    r"|(?:what|how) about)(?: me| us)?\b",
    r"^(?:all|every|each)(?: of)?(?: the)?(?: (?:result|product|item)s?)? (?:are|is|(?:must|should) be)\b",
    # A bounded measure is not a word to look for.
    rf"(?<![a-z]){_BOUND} ?{_NUMBER} ?{_MEASURE}|(?<![\d.]){_NUMBER} ?{_MEASURE}(?=.){_BOUND_AFTER[:-1]}",
    rf"\b{_TERM}(?: (?:is|of|at|in|from|rate))* ?(?:{_BOUND} ?)?{_RANGE}",
    rf"(?:(?<!\w){_BOUND} ?)?(?<![\d,.]){_RANGE} {_TERM}\b",
    rf"(?<!\w){_BOUND} ?{_RANGE}(?!\w|\.\d| ?(?:ml|l|oz|cm|mm|inch(?:es)?|kg|g|gb|w|v)\b)(?: each)?",
    rf"(?<![\d.])(?:{_NUMBER} ?(?:-|~|to) ?)?{_MONEY}(?: ?(?:-|~|to) ?{_AMOUNT})?{_BOUND_AFTER}(?: each)?",
    r"\b(?:free|fast|quick|express|next[ -]day|same[ -]day) (?:shipping|delivery)\b|\bin stock\b|\bon sale\b",
    r"\b(?:high|good) (?:(?:profit )?margins?|fulfil+ment(?: rate)?)|\b(?:with)?in \d+ (?:day|hour|week)s?\b",
    rf"\b(?:(?:ship(?:s|ped|ping)?|sent|dispatched|delivered) (?:from|to)|(?:made|produced) in) {_PLACE}",
    rf"(?<!made )(?<!not )\bfrom {_PLACE}(?= *(?:$|[,.?!]|with\b|and\b|that\b))",
)

_ZH_NUMBER = rf"[¥$]?(?:(?<!\d)\d+(?:\.\d+)?[千万k]?|{CHINESE_DIGIT}{{1,8}})"
_ZH_UNIT = any_of({*filter(has_chinese, spellings_of("money", "time")), "%", "工作日", "个工作日"} - {"分", "分钟"})
_ZH_BOUND = rf"(?:{any_of(filter(has_chinese, BEFORE))}|{ROUGHLY})"
_ZH_BOUND_AFTER = rf"(?:{any_of(filter(has_chinese, AFTER.keys() - {'起'}))}|{ROUGHLY}|之间)"
_ZH_TERM = (
    r"(?:价格|价钱|单价|售价|价位|预算|毛?利润?率|利润|毛利|履约率|好评率|评分|销量|起订量"
    r"|(?:发货|到货|配送)(?:时间|时效)?)"
)
_ZH_RANGE = rf"{_ZH_NUMBER} ?{_ZH_UNIT}?(?: ?[-~到至] ?{_ZH_NUMBER} ?{_ZH_UNIT}?)?"
_ZH_PLACE = (
    "(?:(?:北京|上海|天津|重庆|河北|山西|辽宁|吉林|黑龙江|江苏|浙江|安徽|福建|江西|山东|河南|湖北|湖南|广东|海南|四川"
    "|贵州|云南|陕西|甘肃|青海|台湾|内蒙古|广西|西藏|宁夏|新疆|香港|澳门|广州|深圳|东莞|佛山|杭州|宁波|义乌|温州|苏州"
    "|南京|厦门|泉州|青岛|成都|武汉|江浙沪|中国|国内|海外|美国|日本|德国)[省市]?或?者?){1,3}"
)
_ZH_CLAUSE_START = r"(?:^|(?<=[,。!?; ]))"
_ZH_MEASURE = rf"{_ZH_NUMBER} ?(?:{_MEASURE}|[岁匹人])"
_CHINESE = (
    r"^(?:返回|推荐)?的?(?:结果|商品)?(?:都是|均为|均是|全是|全部是|全部为)",
    rf"(?:{_ZH_BOUND} ?{_ZH_MEASURE}{_ZH_BOUND_AFTER}?|{_ZH_MEASURE}{_ZH_BOUND_AFTER}"
    rf"|{_ZH_NUMBER} ?{_MEASURE}? ?[-~到至] ?{_ZH_MEASURE}{_ZH_BOUND_AFTER}?)的?",
    rf"{_ZH_CLAUSE_START}(?:你好|您好|请问|请(?![柬帖])|麻烦你?|我们?|[帮给替]我|能不能|可以|你们|[还再只](?=[要想来有])"
    r"|想|需要|要|购?买|查?找|搜索?|看看|看(?=一?下)|推荐|采购|有没有|有什么|有(?![线机氧色盖])|来(?=[一个点些几])|一下"
    r"|下(?![午水装])|[一几]?(?:个(?![性人])|[款些])|一[点批双件台只把条张套])+",
    rf"(?:从|由)?{_ZH_PLACE}(?:发货|发出|仓发货|生产|产|制造)的?",
    rf"(?:发货地|产地)[是在为:]? ?(?:{_ZH_PLACE}|[\u3400-\u9fff]{{2,3}})的?",
    rf"{_ZH_TERM}[在是为要]?(?:控制在)? ?(?:{_ZH_BOUND}|[<>≤≥]=?)? ?{_ZH_RANGE}{_ZH_BOUND_AFTER}?的?",
    rf"(?:{_ZH_BOUND} ?{_ZH_RANGE}{_ZH_BOUND_AFTER}?|{_ZH_RANGE}{_ZH_BOUND_AFTER}"
    rf"|(?:{_ZH_NUMBER} ?[-~到至] ?)?{_ZH_NUMBER} ?{_ZH_UNIT}(?![式用]))"
    r"(?:能|可以)?(?:发货|到货|送达|送到|发出|到)?的?",
    rf"{_ZH_CLAUSE_START}从?[\u3400-\u9fff]{{2,3}}发货(?:的|(?=$|[,。; ]))",
    rf"包邮的?|现货|(?:当天|次日|尽快)(?:发货|达)的?|{_ZH_TERM}(?:要?[高低快]|不限)一?点?的?",
    r"[再更]?(?:便宜|实惠|好用|性价比高)一?[点些]?的?",
    r"(?:有吗|有没有|有哪些|推荐一下|推荐|就行|即可|谢谢|[吗呢吧啊呀])(?=$|[,。!? ])",
)
_NOT_THE_PRODUCT = [lazy_pattern(pattern) for pattern in _ENGLISH + _CHINESE]


def product_part(sentence: str) -> str:
    text = fold(sentence[:MAX_CHARACTERS])
    for pattern in _NOT_THE_PRODUCT:
        text = pattern.sub(",", text)
    return text
