from google.adk.agents import Agent
from google.adk.models.lite_llm import LiteLlm
from shop import search_products

root_agent = Agent(name="shop_agent", model=LiteLlm(model="openai/scripted"), tools=[search_products])
