"""A pipeline that uses every stage, and a server whose replies depend on nothing but the request."""

import hashlib
import json

from aiohttp import web
from writer import asks_for, material, rows, schema, words

CASES = 24
TASKS = ("ingest", "map", "generator", "augmenter", "expectations", "validator", "version", "evaluate", "summarise")


def chance(*of):
    """From 0 to 1, and the same for the same arguments."""
    return int.from_bytes(hashlib.sha256(repr(of).encode()).digest()[:4]) / 2**32


def answer(seen):
    if seen.path == "/ask":
        return web.json_response({"answer": f"new {seen.body['question']}"})
    if "response_format" not in seen.body:
        return f"old {seen.prompt}"
    fields, shown = schema(seen)["properties"], material(seen)
    if "winner" in fields:
        return {"reason": "It is clearer.", "winner": "AB"[chance(seen.prompt) < 0.5]}
    if "verdict" in fields:
        return {"reason": words(shown), "verdict": "correct" if chance(shown) < 0.7 else "incorrect"}
    if asks_for(seen) == "score":
        return {"reason": "Because.", "score": fields["score"]["enum"][0]}
    if asks_for(seen) == "value":
        return {"value": words(shown)}
    return rows(seen, [words(shown, n) for n in range(fields["rows"]["maxItems"])])


def write_project(project, server, model=None, **endpoint):
    model = model or (lambda name, **options: {"model": name, "base_url": f"{server.url}/v1"} | options)
    server.script = answer
    project.cases([{"query": f"질문 {words(n)}", "expected_response": ""} for n in range(CASES // 2)])
    new = {"type": "http", "url": f"{server.url}/ask", "body": {"question": "{{ query }}"}}
    project.config(
        {"old": {"type": "model", "model": "app"}, "new": new | {"outputs": {"response": "answer"}} | endpoint},
        {"correct": {"type": "golden_answer", "model": "judge"}, "says": {"type": "contains", "value": "질문"}},
        evaluate={"max_errors": 0},
        models={name: model(name, **endpoint) for name in ("app", "judge", "writer")},
        generate=[
            {"name": "answers", "tool": "generator", "template": "expected_response", "target": "expected_response"}
            | {"model": "writer"},
            {"name": "phrasings", "tool": "augmenter", "template": "paraphrase", "columns": ["query"], "per_case": 1}
            | {"model": "writer"},
        ],
        validate={
            "validators": [{"name": "natural", "template": "naturalness", "sources": ["query"], "model": "writer"}],
            "expectations": [{"type": "expect_column_values_to_not_be_null", "column": "expected_response"}],
        },
        compare={"baseline": "old", "pairwise": {"model": "judge", "question": "Which helps more?"}},
    )


def substance(project, printed):
    """All that a run found, less its ids, times and costs."""
    outcome = json.loads(printed)
    (comparison,) = outcome["comparisons"]
    kept = ("case_id", "repetition", "criterion", "status", "score", "label", "reason")
    return {
        "version": outcome["benchmark"]["version"],
        "lock": (project.path / "demo.lock.jsonl").read_text(),
        "summaries": {run["target"]: (run["status"], run["criteria"]) for run in outcome["runs"]},
        "results": {
            run["target"]: [[row[key] for key in kept] for row in project.results(run["id"])] for run in outcome["runs"]
        },
        "verdict": comparison["verdict"],
        "changes": {name: (one["difference"], one["p"]) for name, one in comparison["criteria"].items()},
        "pairwise": [comparison["pairwise"][count] for count in ("wins", "ties", "losses", "flips")],
    }
