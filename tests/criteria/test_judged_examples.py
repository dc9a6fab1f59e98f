import shutil
from pathlib import Path

import pytest


def judge(seen):
    """Agrees, picks the highest level but for the poor example, and finds one claim, with the quote "visits"."""
    fields = seen.body["response_format"]["json_schema"]["schema"]["properties"]
    if "level" in fields:
        return {
            "reason": "Fine.",
            "missing": "",
            "level": fields["level"]["enum"][0 if "Visits to tea" in seen.prompt else -1],
        }
    if "claims" in fields:
        return {"claims": ["One."]}
    return {"verdicts": [{"claim": 1, "quote": "visits", "verdict": "supported"}]} if "verdicts" in fields else None


@pytest.fixture
def run(project, server):
    server.script = judge
    shutil.copytree(Path(__file__).parents[2] / "configs", "configs")
    project.setenv(JUDGE_URL=server.url, JUDGE_MODEL="judge")

    def run(name):
        ended = project.cli("run", f"configs/{name}.yaml", "--json")
        assert ended.exit == 0, ended.err + ended.out
        return {name: summary["mean"] for name, summary in ended.run["criteria"].items()}

    return run


def test_the_chat_agent_example_finds_the_question_that_its_agent_misses(run):
    means = run("chat-agent")
    assert (means["tools"], means["found"], means["rate"], means["correct"]) == (0.9, 0.8, 1, 1)


def test_the_research_report_example_scores_each_quality_apart(run):
    names = ["attribution", "completeness", "reasoning", "caveats", "concision", "advice", "grounded"]
    assert run("research-report") == dict.fromkeys(names, 1)
