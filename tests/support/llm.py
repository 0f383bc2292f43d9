"""A scripted OpenAI-compatible server. Its answers test our plumbing, and say nothing of any model's accuracy."""

import json

from crew_tester.judge.trial import KNOWN_CRITERIA, KNOWN_PRODUCTS

KNOWN = {title: holds for titles in KNOWN_PRODUCTS.values() for title, holds in titles.items()} | KNOWN_CRITERIA


def entry(question, verdict="yes", **more):
    judged = {"score": 8} if question["ask"] == "score" else {"verdict": verdict}
    return {"id": question["id"], "reason": "Scripted reason"} | judged | more


def answers(entries):
    return json.dumps({"answers": list(entries)}, ensure_ascii=False)


def all_yes(prompt):
    return answers(entry(question) for question in prompt["questions"])


def knowing(prompt):
    keys = ((question, question.get("actual", question["expected"])) for question in prompt["questions"])
    return answers(entry(question, "yes" if KNOWN[key] else "no") for question, key in keys)


def tool_call(question, name="search"):
    function = {"name": name, "arguments": json.dumps({"question": question})}
    return {"content": None, "tool_calls": [{"id": "call_1", "type": "function", "function": function}]}


def kind_of(request):
    if "tools" in request:
        return "shop"
    prompt = json.loads(request["messages"][1]["content"])
    if "questions" not in prompt:
        return "analyse" if "facts" in prompt else "reword"
    return "trial" if prompt["dialogue"][0]["question"] in KNOWN_PRODUCTS else "judge"


class ScriptedLlm:
    """A script takes the prompt (`shop`, the messages) and gives text, a message, or a function of the call."""

    def __init__(self):
        self.trial, self.judge = knowing, all_yes
        self.analyse = lambda _: json.dumps({"analysis": "Look at [F1] first."})
        self.shop = self.reword = lambda _: "Done."
        self.gate = lambda _: None
        self.requests = []

    def prompts(self, kind="judge"):
        return [json.loads(call.json["messages"][1]["content"]) for call in self.requests if kind_of(call.json) == kind]

    def __call__(self, call):
        kind, messages = kind_of(call.json), call.json["messages"]
        said = self.gate(call.json) or getattr(self, kind)(
            messages if kind == "shop" else json.loads(messages[1]["content"])
        )
        if callable(said):
            return said(call)
        message = {"role": "assistant"} | (said if isinstance(said, dict) else {"content": said})
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return {
            "id": "1",
            "object": "chat.completion",
            "created": 0,
            "model": "scripted",
            "choices": [choice],
            "usage": usage,
        }


def refusing(status, message="No"):
    return lambda call: call.reply({"error": {"message": message}}, status, Retry_After="0")
