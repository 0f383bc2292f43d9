"""Groups Chinese characters into words."""

from functools import lru_cache
from itertools import groupby

from crew_tester.judge.local.words import Words, spell


@lru_cache(4096)
def segments(words: Words) -> tuple[Words, ...]:
    """Each Chinese word as its characters, and any other word by itself."""
    found: list[Words] = []
    for chinese, group in groupby(words, lambda word: word.chinese):
        run = tuple(group)
        for length in [len(text) for text, _ in _tagged(spell(run))] if chinese else [1] * len(run):
            found.append(run[:length])
            run = run[length:]
    return tuple(found)


def part_of_speech(word: Words) -> str:
    """jieba's tag for the end of a Chinese word: `n…` is a noun, `v…` a verb, `a…` an adjective."""
    return _tagged(spell(word))[-1][1]


@lru_cache(4096)
def _tagged(text: str) -> list[tuple[str, str]]:
    import rjieba  # Its dictionary takes a fifth of a second and 50 MB.

    # Guessing at unknown words would join a name's last character to whatever follows it.
    return list(rjieba.tag(text, False))
