# yaml-language-server: $schema=benchwright.schema.json
#
# Two versions of a small agent answer questions about a bookshop's database.
# Is the second one better? Paths are relative to this file.
name: quickstart

ingest:
  - quickstart/questions.csv

map:
  id: id
  input: {query: question}                # what the agent is given
  reference:                              # what only the criteria see
    expected_sql: sql
    expected_response: answer

generate:                                 # adds each question again with a typo; this needs no model
  - {name: typos, tool: augmenter, template: typos, columns: [query], per_case: 1}

validate:
  expectations:                           # any Great Expectations expectation
    - {type: expect_column_values_to_not_be_null, column: expected_sql}
    - {type: expect_column_values_to_be_unique, column: query, on_fail: drop}

evaluate:
  targets:
    current: {type: python, function: "quickstart/agent.py:answer"}
    rewrite: {type: python, function: "quickstart/agent_rewrite.py:answer"}
  criteria:
    right_rows:                           # its SQL returns the same rows as the expected SQL
      type: sql_result
      database: quickstart/shop.sqlite
      mismatch: bad                       # without this, other rows would await a person's review
    states_answer: {type: contains}       # its reply contains the expected answer

compare:
  baseline: current
  gates:
    regression: false                     # true: exit with status 1 if any criterion is significantly worse
