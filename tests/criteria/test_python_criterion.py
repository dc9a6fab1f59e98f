from scoring import criterion, outcome, results

RETURNS = {
    "True": 1,
    "False": 0,
    "0.25": 0.25,
    "None": "skipped",
    "{'score': 0.5, 'reason': 'Half.', 'label': 'fair'}": 0.5,
    "{'score': None, 'reason': 'Not mine.'}": "skipped",
    "2": "error",
    "float('nan')": "error",
    "'0.5'": "error",
    "(1, 'Fine.')": "error",
    "{'reason': 'No score.'}": "error",
    "{'score': 1, 'comment': 'Fine.'}": "error",
    "1 / 0": "error",
    "os._exit(1)": "error",
    "time.sleep(60)": "error",
    "1": 1,
}


def test_what_the_function_may_return_and_that_a_crash_or_a_hang_costs_one_case(tmp_path):
    branches = "".join(f"    if case['outputs']['n'] == {n}: return {code}\n" for n, code in enumerate(RETURNS))
    (tmp_path / "checks.py").write_text(f"import os, time\ndef check(case):\n{branches}")
    it = criterion("python", function="checks.py:check", timeout=1)
    found = results(it, [({"n": n}, {}) for n in range(len(RETURNS))], tmp_path)
    assert dict(zip(RETURNS, map(outcome, found), strict=True)) == RETURNS
    assert (found[4].reason, found[4].label) == ("Half.", "fair")


def test_the_code_is_in_the_fingerprint_and_how_it_is_run_is_not(tmp_path):
    def fingerprint(code, **options):
        (tmp_path / "checks.py").write_text(f"def check(case): return {code}")
        results(it := criterion("python", function="checks.py:check", **options), [], tmp_path)
        return it.fingerprint(None)

    assert fingerprint("True") == fingerprint("True", timeout=5, concurrency=1) != fingerprint("False")


def test_the_function_gets_the_case_its_outputs_and_params(project):
    project.cases(2)
    project.write(
        "checks.py",
        """
async def check(case):
    print("seen", case["id"], case["inputs"]["query"])
    return case["outputs"]["response"] == case["references"]["expected_response"] * case["params"]["times"]
""",
    )
    it = {"type": "python", "function": "checks.py:check", "params": {"times": 1}}
    project.config({"app": project.recorded("app", ["question 0", "no"])}, {"it": it})
    project.run()
    assert [row["score"] for row in project.results()] == [1, 0]
    assert project.case("c0")["trace"][0]["printed"] == "seen c0 question 0\n"
    assert "cannot be loaded" in project.refused(
        "run", "demo.yaml", "--set", "evaluate.criteria.it.function=checks.py:x"
    )
