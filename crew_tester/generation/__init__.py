"""Building cases from the documented parameters."""

from crew_tester.generation.generate import Generated, generate_cases
from crew_tester.generation.rewriting import Rewritten, rewrite_cases
from crew_tester.generation.variants import vary_cases
from crew_tester.generation.word_lists import read_words

__all__ = ["Generated", "Rewritten", "generate_cases", "read_words", "rewrite_cases", "vary_cases"]
