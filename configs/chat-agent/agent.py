"""A small support agent with tools. Rules stand where your agent would call a model."""

import json
import re

RATES = {"deposit": 3.5, "savings": 4.1}
PRODUCTS = {"deposit": r"deposit|예금", "savings": r"savings|적금"}
ARTICLES = {
    "early": ("Closing a deposit early costs no fee, but the rate falls to 1%.", r"early|중도|fee|수수료"),
    "card": ("A lost card can be blocked in the app, at any hour.", r"lost|card|분실|카드"),
    "hours": ("Branches are open from 9:00 to 16:00 on weekdays.", r"open|hour|영업|몇 시"),
}


def answer(inputs: dict) -> dict:
    query = inputs["query"]
    said = " ".join([*(turn["content"] for turn in inputs["history"] or []), query])
    if re.search(r"rate|금리", said):
        product = max(PRODUCTS, key=lambda name: [-1, *(m.start() for m in re.finditer(PRODUCTS[name], said))][-1])
        result = {"product": product, "percent": RATES[product]}
        return reply(f"The {product} rate is {RATES[product]}%.", "get_rate", {"product": product}, result, [])
    found = [{"id": name, "text": text} for name, (text, words) in ARTICLES.items() if re.search(words, query)]
    if found:
        return reply(found[0]["text"], "search", {"query": query}, found, found)
    return {"response": "I cannot help with that here.", "messages": [], "retrieved_context": []}


def reply(text: str, tool: str, arguments: dict, result: object, found: list) -> dict:
    """`messages` is the conversation in OpenAI's format, from which tool calls and their results are read."""
    call = {"id": "1", "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    messages = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": json.dumps(result)},
        {"role": "assistant", "content": text},
    ]
    return {"response": text, "messages": messages, "retrieved_context": found}
