"""Answering open questions: labels, the local model and the LLM."""
