from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from shop import search_products

graph = create_agent(ChatOpenAI(model="scripted", max_retries=0, use_responses_api=False), [search_products])
