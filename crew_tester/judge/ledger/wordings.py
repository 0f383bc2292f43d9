"""What a person or a model says that a tester's words mean, in place of what the grammar made of them."""

import re
from collections.abc import Callable, Collection, Iterable

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.formats.mistakes import Location, located, shown
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Clause, Expectation
from crew_tester.base.text import fold
from crew_tester.cases.expectations import read_structured
from crew_tester.cases.free_text.understanding import as_expectation, combined
from crew_tester.judge.ledger.entries import Wording
from crew_tester.judge.ledger.store import FOLDER, Ledger
from crew_tester.spec.profile import Profile

_MARKS = " ,;.:。、-—"
_ITEM_NUMBER = re.compile(r"\(?\b\d{1,2}[.)、] *$")
_JOINERS = ("and", "且", "并", "并且", "而且", "和")


def with_wordings(ledger: Ledger, profile: Profile, read: Expectation, text: str, within: str) -> Expectation:
    """A person outranks a reading of the whole text, which outranks the grammar."""
    if not ledger.has(Wording):
        return read
    clauses = read.clauses
    if (whole := ledger.find(Wording, (fold(text), fold(within)))) and whole.parts:
        _refuse_mistakes(whole)
        clauses = _with_the_whole(_with_each_clause(clauses, within, ledger, profile, ("person",)), whole, profile)
    return as_expectation(_with_each_clause(clauses, within, ledger, profile, ("person", "model")), profile)


def _with_the_whole(clauses: list[Clause], whole: Wording, profile: Profile) -> list[Clause]:
    """A part gives way to a person's entry on some of its words. The grammar then reads the rest of that part."""
    own = [fold(clause.wording) for clause in clauses if clause.by]
    parts = [part for part in parts_of(whole, whole.wording, whole.within) if not _overlaps(fold(part.text), own)]
    texts = [part.text for part in parts]
    others = [clause for clause in clauses if clause.by or (own and left_out(clause.text, texts))]
    reread = sorted([*parts, *others], key=lambda clause: fold(whole.wording).find(fold(clause.text)))
    is_complete = own or not left_out(whole.wording, texts)
    return reread if is_complete and not combined(reread, profile)[1] else clauses


def _overlaps(words: str, others: list[str]) -> bool:
    return any(words in other or other in words for other in others)


def _with_each_clause(
    clauses: list[Clause], within: str, ledger: Ledger, profile: Profile, authors: Collection[str]
) -> list[Clause]:
    """A model that saw only a clause reads only what the grammar left."""
    for words in _worded_in(within, clauses, ledger):
        entry = ledger.find(Wording, (words, fold(within)), (words, ""))
        run = _run_of(words, clauses)
        if entry is None or not entry.parts or entry.by not in authors or any(it.by == "person" for it in run):
            continue
        if any(clause.is_unread for clause in run) or (run and entry.by == "person"):
            _refuse_mistakes(entry)
            whole = run[0] if len(run) == 1 else Clause(text=entry.wording, within=within)
            joined = [whole if clause is run[0] else clause for clause in clauses if not _is_among(clause, run[1:])]
            reread, problems = with_wording(joined, whole, entry, profile)
            clauses = clauses if problems else reread
            run[0].problem = problems[0] if problems else run[0].problem
    return clauses


def _refuse_mistakes(entry: Wording) -> None:
    if mistakes := mistakes_in(entry, Location(FOLDER / entry.file, entry=shown(entry.wording))):
        raise CrewTesterError(*mistakes)


def _worded_in(within: str, clauses: list[Clause], ledger: Ledger) -> list[str]:
    """Each clause, then any stored wording that the grammar now takes for several."""
    own = [fold(clause.text) for clause in clauses]
    text = fold(within)
    stored = sorted(key[0] for scope in (text, "") for key in ledger.keys_on(Wording, scope) if key[0] in text)
    return [*own, *(words for words in dict.fromkeys(stored) if words not in own)]


def _run_of(words: str, clauses: list[Clause]) -> list[Clause]:
    """The clauses that these words are, with nothing over."""
    if same := [clause for clause in clauses if fold(clause.text) == words and clause.by != "person"]:
        return same[:1]
    run = [clause for clause in clauses if fold(clause.text) in words]
    return [] if left_out(words, [clause.text for clause in run]) else run


def _is_among(clause: Clause, clauses: list[Clause]) -> bool:
    return any(clause is other for other in clauses)


def mistakes_in(entry: Wording, source: Location | str = "") -> list[str]:
    return [located(source, problem) for part in entry.parts for problem in read_structured(part.rules)[1]]


def parts_of(entry: Wording, text: str, within: str) -> list[Clause]:
    return [
        Clause(text=part.text or text, said=part.rules, by=entry.by, wording=text, within=within)
        for part in entry.parts
    ]


def with_wording(
    clauses: list[Clause], clause: Clause, entry: Wording, profile: Profile
) -> tuple[list[Clause], list[str]]:
    """The clauses with one of them read as an entry without mistakes says, and how they then clash."""
    parts = parts_of(entry, clause.text, clause.within)
    reread = [new for old in clauses for new in (parts if old is clause else [old])]
    rest = left_out(clause.text, [each.text for each in reread if not each.is_unread])
    problems = [tr("No part has the words {words}.", words=shown(rest))] if rest else combined(reread, profile)[1]
    return reread, problems


def left_out(wording: str, texts: Iterable[str], counts: Callable[[str], bool] = str.isalnum) -> str:
    """The words that none of the texts accounts for. A piece must have a character that `counts`."""
    whole = fold(wording)
    found = (match for text in texts for match in re.finditer(re.escape(fold(text)), whole))
    covered = {at for match in found for at in range(*match.span())}
    rest = "".join("\0" if at in covered else character for at, character in enumerate(whole))
    pieces = (_ITEM_NUMBER.sub("", piece).strip(_MARKS) for piece in rest.split("\0"))
    return " … ".join(piece for piece in pieces if any(map(counts, piece)) and piece not in _JOINERS)
