# yaml-language-server: $schema=benchwright.schema.json
#
# A change makes an agent's reports draw on more sources, without naming the new ones. One criterion rises, another
# falls, and their average stays where it was. A team that watched the average could lose a week. This needs no model.
name: lost-week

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
    breadth: {type: python, function: "research-report/sources.py:breadth"}
    attribution: {type: python, function: "research-report/sources.py:attribution"}

compare:
  baseline: named
  gates:
    regression: false                     # true: exit with status 1
