import sys
from collections.abc import AsyncIterator

import gradio
from loop import answer


async def chat(question: str, history: list[dict]) -> AsyncIterator[tuple]:
    shown = [*history, {"role": "user", "content": question}]
    said, searches, products = "", [], []
    async for kind, value in answer([{"role": each["role"], "content": each["content"]} for each in shown]):
        said += value if kind == "text" else ""
        searches += [value] if kind == "arguments" else []
        products += value["products"] if kind == "result" else []
        search = searches[0] if len(searches) == 1 else None
        yield "", [*shown, {"role": "assistant", "content": said}], search, products


with gradio.Blocks(analytics_enabled=False) as app:
    chatbot, box = gradio.Chatbot(), gradio.Textbox()
    box.submit(chat, [box, chatbot], [box, chatbot, gradio.JSON(), gradio.JSON()], concurrency_limit=8)
app.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]))
