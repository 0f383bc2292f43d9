import sys
from collections import defaultdict

import uvicorn
from a2a.helpers import new_data_part, new_task_from_user_message, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard
from loop import answer
from starlette.applications import Starlette


class Shop(AgentExecutor):
    def __init__(self) -> None:
        self._conversations: dict[str, list] = defaultdict(list)

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        task = context.current_task or new_task_from_user_message(context.message)
        await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        await updater.start_work()
        messages = self._conversations[task.context_id]
        messages.append({"role": "user", "content": context.get_user_input()})
        has_spoken = False
        async for kind, value in answer(messages):
            if kind == "text":
                await updater.add_artifact([new_text_part(value)], f"answer-{task.id}", "answer", append=has_spoken)
                has_spoken = True
            else:
                await updater.add_artifact([new_data_part(value)], name=f"search_{kind}")
        await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


card = AgentCard(name="shop", capabilities=AgentCapabilities(streaming=True))
handler = DefaultRequestHandler(Shop(), InMemoryTaskStore(), card)
routes = [*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/", enable_v0_3_compat=True)]
uvicorn.run(Starlette(routes=routes), host="127.0.0.1", port=int(sys.argv[1]))
