"""The agents' roles and the tasks' texts, which live in YAML."""

from functools import cache
from importlib.resources import files

import yaml


@cache
def _config(name: str) -> dict[str, dict[str, str]]:
    text = files("crew_tester.crew").joinpath("config", f"{name}.yaml").read_text(encoding="utf-8")
    config: dict[str, dict[str, str]] = yaml.safe_load(text)
    return config


def role(agent: str) -> dict[str, str]:
    return _config("agents")[agent]


def task_text(task: str) -> dict[str, str]:
    return {key: text for key, text in _config("tasks")[task].items() if key != "agent"}


def instructions(task: str) -> str:
    """The system prompt for a task: who does it, what it is, and the form of the answer."""
    stated = _config("tasks")[task]
    agent = role(stated["agent"])
    who = f"You are the {agent['role']}. {agent['backstory']} Your goal: {agent['goal']}"
    return f"{who}\n\n{stated['description'].strip()}\n\nYour answer:\n{stated['expected_output'].strip()}"
