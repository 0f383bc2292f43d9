"""The protocols that have a preset."""

import json

from ag_ui import core
from ag_ui.encoder import EventEncoder

from tests.connecting.apis import QUESTION, TOKEN, Api, answer, growing, new_id, pieces, query_of
from tests.support.streams import DONE, event, stream


class Default(Api):
    preset = "default"
    login = ("Cookie", f"lang=en; SESSION={TOKEN}")

    def curl(self, url):
        return self.command(f"{url}/search", {"conversationId": new_id(), "question": QUESTION, "agentType": 1})

    def respond(self, call):
        said = self.remember(call.json["conversationId"], call.json["question"])
        end = event("error", {"message": "Out of order"}) if said.fails else DONE
        yield stream(said.hint, said.params, said.products, said.thinking, end)


class Dify(Api):
    preset = "dify"

    def curl(self, url):
        body = {"inputs": {}, "query": QUESTION, "response_mode": "streaming", "conversation_id": "", "user": "abc-123"}
        return self.command(f"{url}/v1/chat-messages", body)

    def respond(self, call):
        question = call.json["query"]
        conversation, said = self.resume(call.json["conversation_id"], question)
        ids = {"conversation_id": conversation, "message_id": new_id(), "task_id": new_id(), "created_at": 1705395332}

        def send(name, **fields):
            return event("", {"event": name, **ids, **fields})

        def node(kind, title, inputs, outputs):
            data = {"id": new_id(), "node_id": f"17115289{len(title):05}", "node_type": kind, "title": title}
            yield send("node_started", data=data | {"index": len(title), "inputs": None})
            ended = {"status": "succeeded", "error": None, "elapsed_time": 0.32, "inputs": inputs, "outputs": outputs}
            yield send("node_finished", data=data | ended)

        yield b"event: ping\n\n"
        yield send("workflow_started", data={"id": new_id(), "workflow_id": new_id()})
        yield from node("start", "Start", {"sys.query": question}, {"sys.query": question, "sys.user_id": "abc-123"})
        yield from node("question-classifier", "Route it", {"query": question}, {"class_name": "shopping"})
        if said.params:
            yield from node(
                "parameter-extractor", "Read request", {"query": question}, said.params | {"__is_success": 1}
            )
            yield from node(
                "http-request", "Search", said.params, {"status_code": 200, "body": json.dumps(said.products)}
            )
        for piece in pieces(f"<think>{said.thinking}</think>\n{said.hint}"):
            yield send("message", answer=piece)
        yield from node("answer", "Answer the shopper", None, {"answer": said.hint})
        status = {"status": "failed", "error": "Out of order"} if said.fails else {"status": "succeeded"}
        yield send("workflow_finished", data={"id": new_id(), "outputs": {"answer": said.hint}} | status)
        sources = [{"position": 1, "document_name": "Returns policy", "segment_id": new_id(), "score": 0.9}]
        yield send("message_end", metadata={"usage": {"total_price": "0.0012"}, "retriever_resources": sources})


class Coze(Api):
    preset = "coze"

    def curl(self, url):
        messages = [{"role": "user", "content": QUESTION, "content_type": "text"}]
        body = {
            "bot_id": "7379462189365198898",
            "user_id": "123456789",
            "stream": True,
            "additional_messages": messages,
        }
        return self.command(f"{url}/v3/chat", body)

    def respond(self, call):
        (message,) = call.json["additional_messages"]
        assert call.json["bot_id"] == "7379462189365198898"
        conversation, said = self.resume(query_of(call).get("conversation_id"), message["content"])
        ids = {"conversation_id": conversation, "bot_id": call.json["bot_id"]}
        chat = {"id": new_id(), **ids, "last_error": {"code": 0, "msg": ""}}

        def send(step, kind, content, **more):
            fields = {"role": "assistant", "type": kind, "content": content, "content_type": "text", **more}
            return event(f"conversation.message.{step}", {"id": new_id(), "chat_id": chat["id"], **ids, **fields})

        yield event("conversation.chat.created", chat | {"status": "created"})
        if said.params:
            yield send("completed", "function_call", json.dumps({"name": "shop-search", "arguments": said.params}))
            yield send("completed", "tool_response", json.dumps({"total": 3, "list": said.products}))
        yield from (send("delta", "answer", "", reasoning_content=piece) for piece in pieces(said.thinking))
        yield from (send("delta", "answer", piece) for piece in pieces(said.hint))
        yield send("completed", "answer", said.hint)
        yield send("completed", "verbose", json.dumps({"msg_type": "generate_answer_finish", "data": ""}))
        yield send("completed", "follow_up", "Which thermos keeps drinks hot the longest?")
        if said.fails:
            yield event("conversation.chat.failed", chat | {"last_error": {"code": 5000, "msg": "Out of order"}})
        else:
            yield event("conversation.chat.completed", chat | {"status": "completed", "usage": {"token_count": 100}})
        yield event("done", '"[DONE]"')


def asked_in(messages, text=lambda message: message["content"]):
    """The shopper's questions. The turns must alternate, and earlier answers must be the shop's own."""
    turns = [message for message in messages if message["role"] != "system"]
    assert [message["role"] for message in turns] == ["user", "assistant"] * (len(turns) // 2) + ["user"]
    assert all(text(message).startswith(("I found", "Hello")) for message in turns[1::2])
    return [text(message) for message in turns[::2]]


class OpenAi(Api):
    preset = "openai"

    def curl(self, url):
        messages = [
            {"role": "system", "content": "You help people to shop."},
            {"role": "user", "content": "hello"},
            {"role": "assistant", "content": "Hello there, what can I find?"},
            {"role": "user", "content": QUESTION},
        ]
        return self.command(f"{url}/v1/chat/completions", {"model": "shop-1", "stream": True, "messages": messages})

    def respond(self, call):
        assert call.json["messages"][0]["role"] == "system"
        said = answer(asked_in(call.json["messages"]))
        head = {
            "id": f"chatcmpl-{new_id()}",
            "object": "chat.completion.chunk",
            "created": 1735689600,
            "model": "shop-1",
        }

        def send(finish=None, **delta):
            return event("", head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

        yield send(role="assistant", content="")
        yield from (send(reasoning_content=piece) for piece in pieces(said.thinking))
        for at, (name, value) in enumerate(
            [("search", said.params), ("show", {"items": said.products})] * bool(said.params)
        ):
            function = {"name": name, "arguments": ""}
            yield send(tool_calls=[{"index": at, "id": f"call_{new_id()}", "type": "function", "function": function}])
            for piece in pieces(json.dumps(value)):
                yield send(tool_calls=[{"index": at, "function": {"arguments": piece}}])
        yield from (send(content=piece) for piece in pieces(said.hint))
        yield event("", {"error": {"message": "Out of order"}}) if said.fails else send("stop")
        yield event("", head | {"choices": [], "usage": {"total_tokens": 100}})
        yield event("", "[DONE]")


class Vercel(Api):
    preset = "vercel"
    login = ("Cookie", f"authjs.session-token={TOKEN}")

    def curl(self, url):
        messages = [{"parts": [{"type": "text", "text": QUESTION}], "id": "AbCdEfGhIjKlMnOp", "role": "user"}]
        return self.command(
            f"{url}/api/chat", {"id": "QrStUvWxYzAbCdEf", "messages": messages, "trigger": "submit-message"}
        )

    def respond(self, call):
        messages = call.json["messages"]
        assert len({message["id"] for message in messages}) == len(messages)
        asked = asked_in(messages, lambda message: message["parts"][0]["text"])
        said = self.remember(call.json["id"], asked[-1])
        assert asked == self.conversations[call.json["id"]]
        events = [{"type": "start", "messageId": new_id()}, {"type": "start-step"}]
        events += [{"type": "reasoning-delta", "id": "0", "delta": piece} for piece in pieces(said.thinking)]
        if said.params:
            tool = {"toolCallId": f"call_{new_id()}"}
            fragments = pieces(json.dumps(said.params))
            events += [{"type": "tool-input-delta", **tool, "inputTextDelta": piece} for piece in fragments]
            events += [{"type": "tool-input-available", **tool, "toolName": "search", "input": said.params}]
            events += [{"type": "tool-output-available", **tool, "output": {"hits": said.products}}]
        events += [{"type": "text-delta", "id": "1", "delta": piece} for piece in pieces(said.hint)]
        events += [{"type": "error", "errorText": "Out of order"}] * said.fails
        return [event("", data) for data in [*events, {"type": "finish-step"}, {"type": "finish"}, "[DONE]"]]


class AgUi(Api):
    """Read and written by the protocol's own package."""

    preset = "ag-ui"

    def curl(self, url):
        messages = [{"id": new_id(), "role": "user", "content": QUESTION}]
        rest = {"state": {}, "tools": [], "context": [], "forwardedProps": {}}
        return self.command(f"{url}/agent", {"threadId": new_id(), "runId": new_id(), "messages": messages} | rest)

    def respond(self, call):
        given = core.RunAgentInput.model_validate_json(call.body)
        assert self.conversations.setdefault(given.run_id, call) is call
        said = self.remember(given.thread_id, given.messages[-1].content)
        assert asked_in(call.json["messages"]) == self.conversations[given.thread_id]
        run, text = {"thread_id": given.thread_id, "run_id": given.run_id}, {"message_id": new_id()}
        events = [core.RunStartedEvent(**run)]
        events += [core.ReasoningMessageContentEvent(**text, delta=piece) for piece in pieces(said.thinking)]
        if said.params:
            tool = {"tool_call_id": new_id()}
            events += [core.ToolCallStartEvent(**tool, tool_call_name="search")]
            events += [core.ToolCallArgsEvent(**tool, delta=piece) for piece in pieces(json.dumps(said.params))]
            events += [core.ToolCallEndEvent(**tool)]
            events += [core.ToolCallResultEvent(**tool, message_id=new_id(), content=json.dumps(said.products))]
        events += [core.TextMessageStartEvent(**text, role="assistant")]
        events += [core.TextMessageContentEvent(**text, delta=piece) for piece in pieces(said.hint)]
        events += [core.TextMessageEndEvent(**text)]
        events += [core.RunErrorEvent(message="Out of order") if said.fails else core.RunFinishedEvent(**run)]
        return [EventEncoder().encode(each).encode() for each in events]


class LangGraph(Api):
    preset = "langgraph"
    login = ("X-Api-Key", TOKEN)
    has_thinking = has_end = False

    def curl(self, url):
        self.conversations[thread := new_id()] = []
        body = {"assistant_id": "agent", "input": {"messages": [{"type": "human", "content": QUESTION}]}}
        return self.command(
            f"{url}/threads/{thread}/runs/stream", body | {"stream_mode": ["messages-tuple", "updates"]}
        )

    def respond(self, call):
        thread, (message,) = call.path.split("/")[2], call.json["input"]["messages"]
        assert thread in self.conversations or call.json["if_not_exists"] == "create"
        said = self.remember(thread, message["content"])
        events = [("metadata", {"run_id": new_id(), "attempt": 1})]
        if said.params:
            events += [
                ("updates", {"parse": {"filters": said.params}}),
                ("updates", {"find": {"found": said.products}}),
            ]
        about = {"langgraph_node": "reply", "langgraph_step": 3, "thread_id": thread}
        chunks = [{"content": piece, "type": "AIMessageChunk", "id": "run--1"} for piece in pieces(said.hint)]
        events += [("messages", [chunk, about]) for chunk in chunks]
        events += [("updates", {"reply": {"messages": [{"type": "ai", "content": said.hint, "id": "run--1"}]}})]
        events += [("error", {"error": "ValueError", "message": "Out of order"})] * said.fails
        return [b": heartbeat\r\n\r\n", *(event(*each).replace(b"\n", b"\r\n") for each in events)]


class DashScope(Api):
    preset = "dashscope"
    incremental = False

    def curl(self, url):
        body = {"input": {"prompt": QUESTION}, "parameters": {"incremental_output": self.incremental}, "debug": {}}
        return self.command(f"{url}/api/v1/apps/3f9c2a7be41d4c08a6f15b72d90e8c34/completion", body)

    def respond(self, call):
        assert "3f9c2a7be41d4c08a6f15b72d90e8c34" in call.path
        conversation, said = self.resume(call.json["input"].get("session_id"), call.json["input"]["prompt"])
        thoughts = [{"action_type": "reasoning", "thought": said.thinking}]
        if said.params:
            used = {"action_input": said.params, "observation": json.dumps({"goods": said.products})}
            thoughts += [{"action_type": "api", "action_name": "Shop search", **used}]
        texts = [*pieces(said.hint), ""] if self.incremental else [*growing(said.hint), said.hint]
        for at, text in enumerate(texts, start=1):
            if at == len(texts) and said.fails:
                yield b'event:error\n:HTTP_STATUS/500\ndata:{"code":"InternalError","message":"Out of order"}\n\n'
                return
            output = {"session_id": conversation, "finish_reason": "stop" if at == len(texts) else "null", "text": text}
            yield f"id:{at}\n:HTTP_STATUS/200\n".encode()
            yield event(
                "result", {"output": output | {"thoughts": thoughts}, "usage": {}, "request_id": conversation[::-1]}
            )


class DashScopeInDeltas(DashScope):
    incremental = True


KNOWN = [Default, Dify, Coze, OpenAi, Vercel, AgUi, LangGraph, DashScope, DashScopeInDeltas]
