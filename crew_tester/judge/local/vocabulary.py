"""General shopping vocabulary, ready to look for in titles. `goods.toml` says what each list is."""

from crew_tester.base.language import negation
from crew_tester.base.language.lists import word_lists
from crew_tester.judge.local.synonyms import Synonyms
from crew_tester.judge.local.words import Phrases, Words

GOODS = word_lists("goods")


def _phrases(*names: str) -> Phrases:
    return Phrases(" ".join(GOODS[name] for name in names))


FILLER = _phrases("filler")
LINKS = _phrases("links")
MEANT_FOR = _phrases("meant_for")
COMES_WITH = _phrases("comes_with")
MENTIONED = _phrases("mentioned")
IMITATIONS = _phrases("imitations")
FOREIGN = _phrases("foreign")
BROAD = _phrases("gifts", "categories")
OPEN_ENDED = _phrases("gifts", "open_ended")
SHOP_TALK = _phrases("shop_talk")
SURE_ACCESSORIES = _phrases("sure_accessories")
ACCESSORIES = _phrases("accessories", "sure_accessories")
NOT_ACCESSORIES = _phrases("not_accessories")
PARTS = _phrases("parts")
PACKING = _phrases("packing")
NAMED_GOODS = _phrases("named_goods")
MADE_FROM = _phrases("made_from")
DESCRIBING_ENDS = _phrases("describing_ends")
ABSTRACT_ENDS = _phrases("abstract_ends", "describing_ends")
IMPLIED_BY = {quality: Phrases(signs) for quality, signs in GOODS["implied"].items()}
BRANDS = _phrases("brands")
EDIBLE_BRANDS = _phrases("edible_brands")
COLOURS = _phrases("colours")
LOOKS = _phrases("colours", "materials")
ATTRIBUTES = _phrases("colours", "materials", "qualities", "sizes")
CONTRASTS = (COLOURS, _phrases("materials"), _phrases("sizes"), *map(Phrases, GOODS["contrasts"]))
NOT_BEFORE = Phrases(negation.UNWANTED)
TITLE_NOT_BEFORE = Phrases(negation.LACKING_BEFORE)
NOT_AFTER = Phrases(negation.LACKING_AFTER)
USUAL_SYNONYMS = Synonyms(group.split("=") for group in GOODS["synonyms"].split())

KINDS = Phrases(" ".join(GOODS["families"].values()))
LOOSE_FAMILIES = set(GOODS["loose_families"].split())
HOLDING_FAMILIES = set(GOODS["holding_families"].split())
_FAMILIES = {family: Phrases(names) for family, names in GOODS["families"].items()}


def families_of(name: Words) -> set[str]:
    """Those of the kind of product that the name ends in. Names of one family may be the same thing."""
    kind = KINDS.before(name, len(name))
    return {family for family, names in _FAMILIES.items() if kind and names.at(kind, 0) == kind}


def families_in(words: Words) -> set[str]:
    return {family for _, kind in KINDS.scan(words) for family in families_of(kind)}
