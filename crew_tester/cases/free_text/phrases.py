"""Stock phrases. One counts only when it is a whole clause."""

import re

from crew_tester.base.language.lists import word_lists
from crew_tester.base.text import fold
from crew_tester.cases.free_text.merging import Said
from crew_tester.cases.free_text.spans import QUOTED, Span

_BY_MEANING = re.compile(
    r"(?:只要|只需)?(?:(?:满足|符合)语义|(?:语义上?|意思)(?:相近|相同|一致|相符|匹配|正确|符合|满足|对))(?:即可|就行|就可以)?"
    r"|(?:(?:the )?same meaning|(?:a )?semantic match|similar meaning)(?: is (?:enough|fine|ok))?|by meaning"
)
_REMARK = re.compile("|".join(word_lists("clauses")["remarks"]["patterns"]))
_VALUES = rf" ?{QUOTED}(?: ?(?:[,、和]|,? ?and)? ?{QUOTED})*+ ?"
_INCLUDE = re.compile(
    rf"(?:(?:the )?results (?:must |should )?include|(?:搜索)?结果[中里]?(?:必须|应该?)(?:有|包含)){_VALUES}\.?", re.I
)
_SAME_AS = re.compile(rf"(?:(?:the )?same results? as{_VALUES}|[与和]{_VALUES}的?(?:搜索)?结果(?:一致|相同))\.?", re.I)


def is_by_meaning(shape: str) -> bool:
    return _BY_MEANING.fullmatch(fold(shape).strip(" ,;.。!、(){}[]")) is not None


def is_remark(words: str) -> bool:
    """Whether they give a reason or a gloss, and ask for nothing that the rules beside them do not."""
    return _REMARK.fullmatch(fold(words)) is not None


def read_guard(span: Span) -> Said | None:
    """`Results include "X"` and `Same results as "X"`."""
    if _INCLUDE.fullmatch(span.shape):
        return {"products": {"include": span.quotations()}}
    return {"same_as": span.quotations()} if _SAME_AS.fullmatch(span.shape) else None
