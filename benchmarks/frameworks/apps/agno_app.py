import sys

import uvicorn
from agno.agent import Agent
from agno.db.in_memory import InMemoryDb
from agno.models.openai import OpenAIChat
from agno.os import AgentOS
from shop import search_products

agent = Agent(
    id="shop",
    model=OpenAIChat(id="scripted"),
    tools=[search_products],
    db=InMemoryDb(),
    add_history_to_context=True,
    telemetry=False,
)
uvicorn.run(AgentOS(agents=[agent], telemetry=False).get_app(), host="127.0.0.1", port=int(sys.argv[1]))
