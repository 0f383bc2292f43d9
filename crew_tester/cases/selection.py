"""Choosing the cases of a run."""

from collections.abc import Sequence

from crew_tester.errors import CrewTesterError
from crew_tester.models.case import Case
from crew_tester.text import did_you_mean, fold, shorten


def select_cases(
    cases: Sequence[Case], *, tags: Sequence[str] = (), ids: Sequence[str] = (), shard: tuple[int, int] | None = None
) -> list[Case]:
    """The cases that have any of `tags` and any of `ids`, in their order; then part I of N of those."""
    known_tags = {fold(tag): tag for case in cases for tag in case.tags}
    known_ids = {case.id for case in cases}
    listed = shorten(", ".join(sorted(known_tags.values())), 200) or "none"
    problems = [
        f'No case has the tag "{tag}".{did_you_mean(tag, known_tags.values()) or f" The tags are: {listed}."}'
        for tag in tags
        if fold(tag) not in known_tags
    ]
    problems += [f'No case has the id "{id_}".{did_you_mean(id_, known_ids)}' for id_ in ids if id_ not in known_ids]
    if shard and not 1 <= shard[0] <= shard[1]:
        problems.append(f"There is no shard {shard[0]}/{shard[1]}. Write I/N with I from 1 to N, such as 1/4.")
    if problems:
        raise CrewTesterError(*problems)

    wanted_tags, wanted_ids = set(map(fold, tags)), set(ids) or known_ids
    chosen = [
        case for case in cases if case.id in wanted_ids and (not tags or wanted_tags.intersection(map(fold, case.tags)))
    ]
    if not chosen:
        raise CrewTesterError("No case is selected: none has both one of the tags and one of the ids. Ask for less.")
    if shard is None:
        return chosen
    dealt = set(sorted(case.id for case in chosen)[shard[0] - 1 :: shard[1]])
    if not dealt:
        raise CrewTesterError(f"Shard {shard[0]}/{shard[1]} has no case. Use at most {len(chosen)} shards.")
    return [case for case in chosen if case.id in dealt]
