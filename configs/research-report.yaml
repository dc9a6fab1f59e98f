# yaml-language-server: $schema=benchwright.schema.json
#
# Long reports have no one right answer, so each quality has a rubric of its own, and claims are checked against sources.
# Set JUDGE_URL and JUDGE_MODEL for an OpenAI-compatible server, or name a hosted model as in `model: openai/gpt-5-mini`.
name: research-report

models:
  judge:
    model: ${JUDGE_MODEL:-local}
    base_url: ${JUDGE_URL:-http://127.0.0.1:8080/v1}
    params: {temperature: 0, max_tokens: 1500}

ingest:
  - research-report/requests.csv

map:
  id: id
  input: [query, market]

evaluate:
  targets:
    named: {type: python, function: "research-report/agent.py:named"}
    broad: {type: python, function: "research-report/agent.py:broad"}
  criteria:
    attribution: {type: rubric, model: judge, template: source_attribution}
    completeness: {type: rubric, model: judge, template: completeness, weight: 2}
    reasoning: {type: rubric, model: judge, template: reasoning}
    caveats: {type: rubric, model: judge, template: caveats}
    concision: {type: rubric, model: judge, template: concision, weight: 0.5}
    advice:                               # a rubric of your own
      type: rubric
      model: judge
      question: Could the reader act on the report?
      levels:
        0: It gives no advice.
        0.5: It gives advice that would fit any market.
        1: It gives advice that follows from this market's figures.
      examples:                           # judged first: if one gets another level, the run does not start
        - {response: Visits to tea shops grew 7% last year., level: 0}
        - {response: Search brings 36% of tea shops' visits and is growing. Move ad money there., level: 1}
    grounded: {type: faithfulness, model: judge, weight: 2}

compare:
  baseline: named
