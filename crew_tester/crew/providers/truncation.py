"""Noticing a server that cut the prompt to fit its context, and answered all the same, as Ollama does."""

from crew_tester.judge.spending import Messages

_SMALLEST_CONTEXT = 500


def was_cut(messages: Messages, prompt_tokens: int) -> bool:
    """Far fewer tokens than any tokenizer would count, or fewer than is likely and just a context's size."""
    if prompt_tokens < _SMALLEST_CONTEXT:
        return False
    text = "".join(str(message.get("content") or "") for message in messages)
    narrow = len(text.encode("ascii", "ignore"))
    wide = len(text) - narrow
    fewest, likely = narrow / 6 + wide / 3, narrow / 3.5 + wide / 1.4
    return prompt_tokens < fewest or (prompt_tokens < likely and _is_a_context_size(prompt_tokens))


def _is_a_context_size(tokens: int) -> bool:
    # Ollama keeps the whole context, one token less, or half of it and two tokens more.
    return any(size % 512 == 0 or size % 1000 == 0 for size in (tokens, tokens + 1, tokens - 2))
