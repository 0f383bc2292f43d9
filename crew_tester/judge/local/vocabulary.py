"""General shopping vocabulary, ready to look for in titles. `goods.toml` says what each list is."""

from crew_tester.judge.local.words import Phrases
from crew_tester.language import negation
from crew_tester.language.lists import word_lists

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
GIFTS = _phrases("gifts")
ACCESSORIES = _phrases("accessories")
NOT_ACCESSORIES = _phrases("not_accessories")
BRANDS = _phrases("brands")
COLOURS = _phrases("colours")
LOOKS = _phrases("colours", "materials")
ATTRIBUTES = _phrases("colours", "materials", "qualities")
CONTRASTS = (COLOURS, _phrases("materials"), *map(Phrases, GOODS["contrasts"]))
NOT_BEFORE = Phrases(negation.UNWANTED)
TITLE_NOT_BEFORE = Phrases(negation.LACKING_BEFORE)
NOT_AFTER = Phrases(negation.LACKING_AFTER)
