import pytest
from scoring import criterion, outcome, result, results


@pytest.mark.parametrize(
    ("value", "options", "score"),
    [
        ("4", {"range": [1, 5]}, 0.75),
        (4, {"range": [5, 1]}, 0.25),
        (True, {}, 1),
        ("FAIL", {}, 0),
        ("보통", {"labels": {"보통": 0.5}}, 0.5),
        (" ", {}, "skipped"),
        (None, {}, "skipped"),
        ("0", {"range": [1, 5]}, "error"),
        ("NaN", {}, "error"),
        ("great", {}, "error"),
    ],
)
def test_a_recorded_score_is_scaled(value, options, score):
    assert outcome(result(criterion("recorded", output="rating", **options), {"rating": value})) == score


@pytest.mark.parametrize(
    ("value", "options", "score"),
    [
        ("2", {}, 1),
        (2.5, {}, 0),
        (2.5, {"zero_at": 4}, 0.75),
        ("1500", {"unit": "ms"}, 1),
        ("", {}, "skipped"),
        ("-1", {}, "error"),
    ],
)
def test_a_recorded_latency(value, options, score):
    assert outcome(result(criterion("latency", max_seconds=2, output="took", **options), {"took": value})) == score


def test_latency_leaves_out_failed_tries_and_judges_and_is_its_own_evidence():
    def timed(*trace):
        return results(criterion("latency", max_seconds=2), [({"response": "a"}, {})], trace=trace)[0]

    failed, judge = {"step": "target", "seconds": 9, "error": "HTTP 500"}, {"step": "judge", "seconds": 9}
    quick, slow = (timed(failed, {"step": "target", "seconds": seconds}, judge) for seconds in (1, 3))
    assert (quick.score, slow.score, timed(judge).status) == (1, 0, "error")
    assert quick.evidence != slow.evidence


def test_latency_leaves_out_the_wait_for_a_worker(project):
    project.cases(10)
    project.write("app.py", "import time\ndef answer(inputs):\n    time.sleep(0.15)\n    return 'a'")
    target = {"type": "python", "function": "app.py:answer", "concurrency": 1}
    limits = {name: {"type": "latency", "max_seconds": most} for name, most in (("loose", 1), ("tight", 0.1))}
    project.config({"app": target}, limits)
    assert [summary["mean"] for summary in project.run().run["criteria"].values()] == [1, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"type": "recorded", "output": "ratings"}, 'Did you mean "rating"?'),
        ({"type": "recorded", "output": "rating", "range": [1, 1]}, "two different values"),
        ({"type": "latency", "max_seconds": 1, "output": "took"}, 'reads the output "took"'),
        ({"type": "latency", "max_seconds": 1}, "the target app is not timed"),
        ({"type": "tool_calls"}, 'needs the key "expected_tools"'),
        ({"type": "tool_calls", "required": "a", "forbidden": "a"}, "both required and forbidden"),
    ],
)
def test_mistakes_are_found_before_the_run(project, options, message):
    project.cases(1)
    project.config({"app": project.recorded("app", ["3"], "rating")}, {"it": options})
    assert message in project.refused("check", "demo.yaml")
