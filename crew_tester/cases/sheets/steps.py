"""The shopper's words among a manual tester's steps, such as `1. Open the app 2. Type "a tent" 3. Click Search`."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from crew_tester.base.language.lists import any_of, word_lists
from crew_tester.cases.sheets.cells import reads_like_shopper
from crew_tester.cases.sheets.headers import names_a_column
from crew_tester.cases.sheets.turns import LONGEST_CELL, QUOTED, SPEAKER, bare, numbered, split_turns

# Without ASCII, ignoring case makes these eight times as slow to compile.
_ANY = {name: f"(?a:{any_of(words)})" for name, words in word_lists("sheets")["steps"].items()}
_ACTING = f"(?:{_ANY['arriving']}|{_ANY['pressing']}|{_ANY['looking']})"
_TYPING = rf"{_ANY['typing']}(?! ?{_ANY['controls']})"
# A step's clauses are read with this in the place of each quotation.
_QUOTE = "\ufffc"
_LONGEST_STEP = 600
_NUMBER = re.compile(r"[-*•\s]*(?:\d+(?:\.\d+)*[.、)）](?!\d)|\d+(?:\.\d+)+ )?")
_LEAD_IN = re.compile(
    rf"(?:{_ANY['lead_ins']} *)*(?:在[^{_QUOTE}]{{1,12}}?[框栏页面中里内](?={_ACTING}|{_TYPING}))?", re.I
)
_CLAUSE_END = re.compile(rf"[,，;；。→]|\. |-?> | (?:and|then) |->|然后|并且?|(?:后|(?<={_QUOTE}))(?={_ACTING})", re.I)
_VERB = re.compile(rf"(?P<acting>{_ANY['pressing']}(?: |on |the )*{_ANY['sending']}|{_ACTING})|{_TYPING}", re.I)
_AFTER_COLON = re.compile(rf"([^:：\"“「]*{_TYPING}[^:：,，\"“「]{{0,25}})[:：]\s*(\S.*)", re.I)
_AFTER_VERB = re.compile(rf"(?:输入|发送)(?!{_ANY['controls']})\s*(.+)")
_NAMES_A_CONTROL = re.compile(rf"\s*(?:输入|搜索|text |input |search )?{_ANY['controls']}", re.I)
_ANSWERS = re.compile(rf"(?:the )?{_ANY['answering']} ?(?:{_TYPING}|[a-z]+s\b)", re.I)
_A_CLICK = re.compile(rf"{_ANY['pressing']}(?:\W|on |the )*{_ANY['sending']}\W*{_ANY['controls']}?\W*", re.I)
_PLACEHOLDER = re.compile(r"<\w[\w ]*>|\$?\{+\w+\}+|x{2,3}|\.{3}|…+", re.I)


@dataclass
class Steps:
    # What is sent, each with the number of its step.
    said: list[tuple[int, str]] = field(default_factory=list)
    # Steps that may hold words of the shopper's, or change the search in another way.
    unclear: list[str] = field(default_factory=list)
    # Steps that send nothing.
    silent: list[str] = field(default_factory=list)
    # Whether any step is plainly done on a page, whatever the header above it says.
    is_on_a_page: bool = False

    @property
    def turns(self) -> list[str]:
        return [words for _, words in self.said]


def says(kind: str, text: str) -> bool:
    return re.search(_ANY[kind], text, re.I) is not None


def _opens_with(kind: str, text: str) -> bool:
    return re.match(_ANY[kind], text, re.I) is not None


def opens_with_verb(step: str) -> bool:
    return _VERB.match(step) is not None


def is_a_click(text: str) -> bool:
    """No more than "Click Search" or 点击发送按钮."""
    return _A_CLICK.fullmatch(text.strip()) is not None


@lru_cache(maxsize=1024)
def read_steps(cell: str) -> Steps:
    steps, text = Steps(), cell.strip()
    if len(text) > LONGEST_CELL:
        return Steps(unclear=[text])
    for number, part in (numbered(text) or {1: text}).items():
        for line in part.split("\n"):
            step = _NUMBER.sub("", line, count=1).strip()
            said = _words_of(step, steps) if len(step) <= _LONGEST_STEP else None
            if said is None:
                steps.unclear.append(step)
            elif said := [it for it in said if not (names_a_column(it) or _PLACEHOLDER.fullmatch(it))]:
                steps.said += [(number, turn) for words in said for turn in split_turns(words)]
            elif step and not says("credentials", step):
                steps.silent.append(step)
    return steps


def _words_of(step: str, steps: Steps) -> list[str] | None:
    """What one step sends. None when that is in doubt."""
    if speaker := SPEAKER.match(step):
        return [] if speaker["assistant"] else split_turns(step)
    if _ANSWERS.match(step):
        return []
    quotations = [bare(found[0]) for found in re.finditer(QUOTED, step)]
    masked = re.sub(QUOTED, _QUOTE, step.replace(_QUOTE, ""))
    clauses = [_LEAD_IN.sub("", clause.strip(), count=1) for clause in _CLAUSE_END.split(masked)]
    is_acting = any(_opens_with(kind, it) for it in clauses for kind in ("arriving", "pressing"))
    is_looking = _opens_with("looking", clauses[0])
    steps.is_on_a_page |= (is_acting and says("page", step)) or (is_looking and bool(steps.said))
    marked = _AFTER_COLON.fullmatch(step)
    # The words after a colon may hold a quotation of their own, unless they are a step again.
    if marked and not is_looking and not (quotations and (re.match(QUOTED, marked[2]) or _VERB.match(marked[2]))):
        return [] if says("credentials", marked[1]) else _unless_it_goes_on(marked[2])
    acts = [it for it in clauses if not (_opens_with("looking", it) or says("credentials", it))]
    typed = _AFTER_VERB.fullmatch(_LEAD_IN.sub("", step, count=1))
    # 输入100元以内 gives the words, and 输入任意商品 only describes them.
    if typed and not quotations and acts == clauses and reads_like_shopper(typed[1]):
        return _unless_it_goes_on(typed[1])
    if any(says("narrowing", it) or _describes_words(it) for it in acts):
        return None
    if quotations:
        return _quoted_words(clauses, quotations, has_asked=bool(steps.said))
    return [] if is_acting or acts != clauses or not reads_like_shopper(step) else None


def _unless_it_goes_on(words: str) -> list[str] | None:
    """Before another action, the end of unquoted words is not known."""
    rest = [clause.strip() for clause in _CLAUSE_END.split(words)[1:]]
    return None if any(re.match(_ACTING, it, re.I) and says("page", it) for it in rest) else [words]


def _describes_words(clause: str) -> bool:
    """As "Ask about red ones" does. "Send it" and "Enter the query" name words that stand elsewhere."""
    verb = _VERB.match(clause)
    rest = re.sub(r"(?i)\b(?:the|it|a|an)\b", "", clause[verb.end() :]).strip(" .:：") if verb else ""
    is_typing = verb is not None and not verb["acting"]
    return is_typing and bool(rest) and _QUOTE not in rest and not (names_a_column(rest) or says("sending", rest))


def _quoted_words(clauses: list[str], quotations: list[str], *, has_asked: bool) -> list[str] | None:
    """A quotation goes with the verb before it, or else with the one after it, as in 把「帐篷」粘贴到搜索框."""
    said: list[str] = []
    left = iter(quotations)
    for clause in clauses:
        verbs, earlier = list(_VERB.finditer(clause)), len(said)
        for quote in re.finditer(_QUOTE, clause):
            words, before = next(left), [verb for verb in verbs if verb.start() < quote.start()]
            verb = before[-1] if before else next(iter(verbs), None)
            if _opens_with("looking", clause) or says("credentials", clause):
                continue
            if verb and verb["acting"]:
                # After a question, a click on "Under $50" changes what the expectation is about.
                if (has_asked or said) and not says("sending", words):
                    return None
            elif not _NAMES_A_CONTROL.match(clause, quote.end()):
                if len(said) > earlier or not (verb or clauses == [_QUOTE]):
                    return None
                said.append(words)
    return said
