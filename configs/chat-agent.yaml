# yaml-language-server: $schema=benchwright.schema.json
#
# Short answers: a bank's support agent is held to golden answers, to the tools that it should call and to its sources.
# Set JUDGE_URL and JUDGE_MODEL for an OpenAI-compatible server, or name a hosted model as in `model: openai/gpt-5-mini`.
name: chat-agent

models:
  judge:
    model: ${JUDGE_MODEL:-local}
    base_url: ${JUDGE_URL:-http://127.0.0.1:8080/v1}
    params: {temperature: 0, max_tokens: 600}

ingest:
  - chat-agent/questions.jsonl

map:
  id: id
  input: [query, history]
  reference: [expected_response, expected_tools, reference_context]
  group: [intent]                         # phrasings of one question

evaluate:
  repetitions: 2
  targets:
    agent: {type: python, function: "chat-agent/agent.py:answer"}
  criteria:
    correct: {type: golden_answer, model: judge, weight: 2}
    grounded: {type: faithfulness, model: judge}
    tools: {type: tool_calls, forbidden: [close_account]}
    found: {type: retrieval, metric: mrr, k: 2}
    rate: {type: numeric, where: {topic: rates}}
    quick: {type: latency, max_seconds: 2}
