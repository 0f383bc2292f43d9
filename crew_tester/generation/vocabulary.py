"""Units, and everyday shopping words in both languages, for docs that are written in only one."""

from dataclasses import dataclass
from typing import Literal

from crew_tester.models.case import Language
from crew_tester.text import fold, has_chinese


@dataclass(frozen=True)
class Unit:
    # The first word of each is the usual one.
    zh: tuple[str, ...]
    en: tuple[str, ...]
    kind: Literal["money", "time", "percent", "other"] = "other"
    symbol: str = ""
    # Spellings that are read but never written.
    aliases: tuple[str, ...] = ()

    @property
    def spellings(self) -> list[str]:
        return [word for word in (*self.zh, *self.en, self.symbol, *self.aliases) if word]


YUAN = Unit(("元", "块"), ("yuan",), "money", "¥", ("cny", "rmb", "人民币", "块钱"))
DOLLARS = Unit(("美元",), ("dollars",), "money", "$", ("usd", "dollar", "bucks", "美金"))
PERCENT = Unit(("%",), ("%",), "percent", aliases=("percent", "pct", "百分比", "百分之"))
UNITS = [
    YUAN,
    DOLLARS,
    PERCENT,
    Unit(("欧元",), ("euros",), "money", "€", ("eur", "euro")),
    Unit(("英镑",), ("pounds",), "money", "£", ("gbp", "quid")),
    Unit(("分钟",), ("minutes",), "time", aliases=("minute",)),
    Unit(("小时",), ("hours",), "time", aliases=("hour", "个小时")),
    Unit(("天",), ("days",), "time", aliases=("day", "日")),
    Unit(("周",), ("weeks",), "time", aliases=("week",)),
    Unit(("个月",), ("months",), "time", aliases=("month", "月")),
    Unit(("年",), ("years",), "time", aliases=("year",)),
    Unit(("件",), ("pieces",), aliases=("piece", "pcs")),
    Unit(("星",), ("stars",), aliases=("star",)),
    Unit(("克",), ("g",), aliases=("grams",)),
    Unit(("公斤",), ("kg",), aliases=("千克", "kilograms")),
    Unit(("毫升",), ("ml",)),
    Unit(("升",), ("litres",), aliases=("liters",)),
    Unit(("毫米",), ("mm",)),
    Unit(("厘米",), ("cm",)),
    Unit(("米",), ("metres",), aliases=("meters",)),
    Unit(("公里",), ("km",), aliases=("千米",)),
    Unit(("英寸",), ("inches",), aliases=("inch", "寸")),
]


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.strip().split("=") for pair in text.split(","))


_CHINESE_FOR = _pairs("""
    price=价格, budget=预算, brand=品牌, color=颜色, colour=颜色, size=尺码, material=材质, weight=重量, category=类目,
    rating=评分, discount=折扣, stock=库存, sales=销量, origin=产地, ship from=发货地, condition=成色, capacity=容量,
    delivery=到货时间, delivery time=到货时间, delivery date=到货日期, warranty=保修期, profit margin=利润率,
    style=风格,
    width=宽度, height=高度, length=长度, quantity=数量, reviews=评价数, review count=评价数, seller=卖家, author=作者,
    free shipping=包邮, in stock=有现货, on sale=在促销, ascending=从低到高, descending=从高到低, newest=最新上架,
    popularity=人气, price low to high=价格从低到高, price high to low=价格从高到低, new=全新, used=二手,
    refurbished=翻新, red=红色, blue=蓝色, green=绿色, black=黑色, white=白色, grey=灰色, gray=灰色, yellow=黄色,
    pink=粉色, brown=棕色, silver=银色, gold=金色, cotton=纯棉, leather=真皮, wood=木质, steel=钢, plastic=塑料,
    glass=玻璃, ceramic=陶瓷, stainless steel=不锈钢, men=男款, women=女款, kids=儿童款,
    China=中国, Japan=日本, Korea=韩国, Germany=德国, France=法国, Italy=意大利, Australia=澳大利亚, USA=美国,
    UK=英国, Beijing=北京, Shanghai=上海, Tianjin=天津, Chongqing=重庆, Guangdong=广东, Zhejiang=浙江, Jiangsu=江苏,
    Fujian=福建,
    Shandong=山东, Hebei=河北, Henan=河南, Hubei=湖北, Hunan=湖南, Anhui=安徽, Jiangxi=江西, Sichuan=四川, Yunnan=云南,
    Guizhou=贵州, Guangxi=广西, Hainan=海南, Liaoning=辽宁, Jilin=吉林, Heilongjiang=黑龙江, Gansu=甘肃, Xinjiang=新疆,
    Guangzhou=广州, Shenzhen=深圳, Hangzhou=杭州, Nanjing=南京, Suzhou=苏州, Chengdu=成都, Wuhan=武汉, Xiamen=厦门""")
_TRANSLATIONS: dict[Language, dict[str, str]] = {
    "zh": {fold(english): chinese for english, chinese in _CHINESE_FOR.items()},
    "en": {chinese: english for english, chinese in reversed(_CHINESE_FOR.items())},
}


def language_of(text: str) -> Language:
    return "zh" if has_chinese(text) else "en"


def in_language(word: str, lang: Language) -> str | None:
    return word if language_of(word) == lang else _TRANSLATIONS[lang].get(fold(word))


def unit_named(word: str) -> Unit | None:
    return next((unit for unit in UNITS if fold(word) in unit.spellings), None)
