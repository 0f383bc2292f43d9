"""The agent frameworks that have a preset. Each keeps the conversation on the server."""

import json
import re
import shlex

from tests.connecting.apis import QUESTION, Api, new_id, pieces
from tests.support.streams import event


class Adk(Api):
    preset = "adk"

    def curl(self, url):
        message = {"role": "user", "parts": [{"text": QUESTION}]}
        return self.command(f"{url}/run_sse", {"appName": "shop", "sessionId": new_id(), "newMessage": message})

    def respond(self, call):
        said = self.remember(call.json["sessionId"], call.json["newMessage"]["parts"][0]["text"])

        def send(*parts, role="model", **more):
            content = {"role": role, "parts": list(parts)}
            return event("", {"id": new_id(), "invocationId": "e-1", "author": "shop", "content": content} | more)

        yield send({"text": said.thinking, "thought": True})
        if said.params:
            yield send({"functionCall": {"name": "find", "args": said.params}})
            yield send({"functionResponse": {"name": "find", "response": {"result": said.products}}}, role="user")
        yield from (send({"text": piece}, partial=True) for piece in pieces(said.hint))
        yield send(errorCode="Down", errorMessage="Out of order") if said.fails else send({"text": said.hint})


class A2a(Api):
    """The copy is of a later turn, with the ids of its context and its task."""

    preset = "a2a"
    has_thinking = False

    def curl(self, url):
        self.conversations[context := new_id()] = []
        message = {"role": "user", "messageId": new_id(), "parts": [{"kind": "text", "text": QUESTION}]}
        params = {"message": message | {"contextId": context, "taskId": new_id()}}
        return self.command(url, {"jsonrpc": "2.0", "id": new_id(), "method": "message/stream", "params": params})

    def respond(self, call):
        message = call.json["params"]["message"]
        context, said = self.resume(message.get("contextId"), message["parts"][0]["text"])
        assert "taskId" not in message or self.conversations[context] == [QUESTION]

        def send(**result):
            return event("", {"jsonrpc": "2.0", "id": call.json["id"], "result": {"contextId": context} | result})

        def artifact(name, part, append=False):
            parts = [{"kind": next(iter(part))} | part]
            return send(
                kind="artifact-update", append=append, artifact={"artifactId": name, "name": name, "parts": parts}
            )

        yield send(kind="task", id=new_id(), history=[message], status={"state": "submitted"})
        if said.params:
            yield artifact("asked", {"data": said.params}) + artifact("found", {"data": {"rows": said.products}})
        yield from (artifact("answer", {"text": piece}, at > 0) for at, piece in enumerate(pieces(said.hint)))
        failed = {"state": "failed", "message": {"parts": [{"kind": "text", "text": "Out of order"}]}}
        yield send(kind="status-update", final=True, status=failed if said.fails else {"state": "completed"})


class Agno(Api):
    preset = "agno"

    def curl(self, url):
        fields = [f'message="{QUESTION}"', "stream=true", f"session_id={new_id()}"]
        return f"{self.command(f'{url}/agents/shop/runs')} " + " ".join(f"-F {shlex.quote(each)}" for each in fields)

    def respond(self, call):
        form = dict(re.findall(r'name="(\w+)"\r\n\r\n(.*?)\r\n--', call.body.decode()))
        said = self.remember(form["session_id"], form["message"])

        def send(name, **fields):
            return event(name, {"event": name, "run_id": "r", "session_id": form["session_id"]} | fields)

        yield send("RunStarted") + send("RunContent", content="", reasoning_content=said.thinking)
        if said.params:
            tool = {"tool_call_id": new_id(), "tool_name": "find", "tool_args": said.params}
            yield send("ToolCallStarted", tool=tool) + send(
                "ToolCallCompleted", tool=tool | {"result": str(said.products)}
            )
        yield from (send("RunContent", content=piece) for piece in pieces(said.hint))
        yield send("RunError", content="Out of order") if said.fails else send("RunCompleted", content=said.hint)


class Mastra(Api):
    preset = "mastra"

    def curl(self, url):
        memory = {"thread": new_id(), "resource": "shop"}
        return self.command(f"{url}/stream", {"messages": [{"role": "user", "content": QUESTION}], "memory": memory})

    def respond(self, call):
        (message,) = call.json["messages"]
        said = self.remember(call.json["memory"]["thread"], message["content"])
        events = [("reasoning-delta", {"text": said.thinking})]
        if said.params:
            tool = {"toolCallId": new_id(), "toolName": "find", "args": {"criteria": said.params}}
            events += [("tool-call", tool), ("tool-result", tool | {"result": {"rows": said.products}})]
        events += [("text-delta", {"text": piece}) for piece in pieces(said.hint)]
        events += [("error", {"error": {"message": "Out of order"}})] * said.fails
        events += [("finish", {"output": {"text": said.hint}, "metadata": {"date": "Fri, 25 Dec 2026 14:43:09 GMT"}})]
        return [
            event("", {"type": kind, "runId": "r", "from": "AGENT", "payload": payload}) for kind, payload in events
        ]


class Responses(Api):
    """Each turn names the response before it."""

    preset = "openai-responses"

    def curl(self, url):
        return self.command(f"{url}/v1/responses", {"model": "shop-1", "input": QUESTION, "stream": True})

    def respond(self, call):
        earlier = self.conversations[before] if (before := call.json.get("previous_response_id")) else []
        self.conversations[last := new_id()] = list(earlier)
        said = self.remember(last, call.json["input"])
        events = [{"type": "response.reasoning_summary_text.delta", "delta": said.thinking}]
        if said.params:
            item = {"type": "function_call", "call_id": "c1", "name": "find", "arguments": json.dumps(said.params)}
            events += [{"type": "response.output_item.done", "item": item}]
            events += [{"type": "response.completed", "response": {"id": new_id(), "output": [item]}}]
            events += [{"type": "function_call_output", "call_id": "c1", "output": json.dumps(said.products)}]
        events += [{"type": "response.output_text.delta", "delta": piece} for piece in pieces(said.hint)]
        failed = {"type": "response.failed", "response": {"error": {"message": "Out of order"}}}
        events += [failed if said.fails else {"type": "response.completed", "response": {"id": last, "output": []}}]
        return [event(each["type"], each) for each in events]


class FastGpt(Api):
    preset = "fastgpt"

    def curl(self, url):
        body = {"chatId": "q7LmX2pa9ZkR", "detail": True, "messages": [{"role": "user", "content": QUESTION}]}
        return self.command(f"{url}/api/v1/chat/completions", body)

    def respond(self, call):
        (message,) = call.json["messages"]
        said = self.remember(call.json["chatId"], message["content"])
        events = [("flowNodeStatus", {"status": "running", "name": "工具调用"})]
        events += [("answer", {"choices": [{"delta": {"reasoning_content": said.thinking}}]})]
        if said.params:
            tool = {"id": "t1", "toolName": "", "params": "", "response": ""}
            events += [("toolCall", {"tool": tool | {"toolName": "商品搜索", "functionName": "x7Kp"}})]
            events += [("toolParams", {"tool": tool | {"params": piece}}) for piece in pieces(json.dumps(said.params))]
            events += [("toolResponse", {"tool": tool | {"response": json.dumps({"list": said.products}, indent=2)}})]
        events += [("answer", {"choices": [{"delta": {"content": piece}}]}) for piece in pieces(said.hint)]
        node = {"moduleName": "工具调用", "runningTime": 1.2} | ({"errorText": "Out of order"} if said.fails else {})
        return [event(*each) for each in [*events, ("answer", "[DONE]"), ("flowResponses", [node])]]


class AgentScope(Api):
    preset = "agentscope"

    def curl(self, url):
        message = {"role": "user", "content": [{"type": "text", "text": QUESTION}]}
        return self.command(f"{url}/process", {"input": [message], "session_id": new_id()})

    def respond(self, call):
        (message,) = call.json["input"]
        said = self.remember(call.json["session_id"], message["content"][0]["text"])
        contents = [("reasoning", {"type": "text", "text": said.thinking})]
        if said.params:
            tool, output = {"call_id": "c1", "name": "find"}, [{"type": "text", "text": json.dumps(said.products)}]
            contents += [("plugin_call", {"type": "data", "data": tool | {"arguments": json.dumps(said.params)}})]
            contents += [("plugin_call_output", {"type": "data", "data": tool | {"output": json.dumps(output)}})]
        for kind, content in [*contents, ("message", {"type": "text", "text": said.hint})]:
            yield event("", {"object": "content", "status": "completed"} | content)
            whole = {"object": "message", "status": "completed", "type": kind, "role": "assistant"}
            yield event("", whole | {"content": [content]})
        outcome = {"status": "failed", "error": {"message": "Out of order"}} if said.fails else {"status": "completed"}
        yield event("", {"object": "response", "session_id": call.json["session_id"]} | outcome)


AGENTS = [AgentScope, Adk, A2a, Agno, Mastra, Responses, FastGpt]
