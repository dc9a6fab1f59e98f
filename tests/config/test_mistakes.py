"""A wrong config ends with status 2, names every cause, and stores and spends nothing."""

import pytest

GOOD = """\
name: demo
ingest: [cases.csv]
map: {id: id, input: [query], reference: [expected_response]}
evaluate:
  targets:
    app: {type: recorded, path: cases.csv, outputs: {response: query}}
  criteria:
    exact: {type: exact_match}
"""


@pytest.fixture(autouse=True)
def cases(project):
    project.cases(3)


def test_every_problem_is_reported_at_once_with_its_line(project, server):
    project.write(
        "demo.yaml",
        f"""\
name: demo
models:
  judge:
    model: judge
    base_url: {server.url}
    concurency: 4
    api_key: ${{NO_SUCH_KEY}}
ingest: [cases.csv]
map:
  input: {{query: qeury}}
  reference: [expected_response]
evaluate:
  repetitions: many
  targets:
    app: {{type: model, model: judge, prompt: "{{{{ expected_response }}}}"}}
  criteria:
    correct: {{type: golden_answer, model: jugde}}
    shape: {{type: regexp, pattern: x}}
    fine: {{type: exact_match}}
compare:
  gates: {{min_score: {{corect: 0.8}}}}
""",
    )
    lines = project.refused().splitlines()
    expected = [
        ("demo.yaml:6  models.judge.concurency:", 'Did you mean "concurrency"?'),
        ("demo.yaml:7  models.judge.api_key:", "NO_SUCH_KEY is not set"),
        ("demo.yaml:10  map.input.query:", '"qeury"'),
        ("demo.yaml:13  evaluate.repetitions:", 'a whole number, not "many"'),
        ("demo.yaml:15  evaluate.targets.app.prompt:", "reference key"),
        ("demo.yaml:17  evaluate.criteria.correct.model:", 'Did you mean "judge"?'),
        ("demo.yaml:18  evaluate.criteria.shape:", 'Did you mean "regex"?'),
        ("demo.yaml:21  compare.gates.min_score.corect:", 'Did you mean "correct"?'),
    ]
    for place, cause in expected:
        assert any(line.startswith(place) and cause in line for line in lines), (place, lines)
    assert not project.workspace.exists()
    assert not server.seen


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("name: demo\n", "", "name: is required"),
        ("name: demo", "name: a/b", "cannot be a name"),
        ("name: demo", "name: demo\nname: again", "demo.yaml:2  name: written twice, first on line 1"),
        ("id: id,", "id: id, group: [qeury],", 'map.group.0: no key is named "qeury". Did you mean "query"?'),
        ("evaluate:", "evalute:", 'Did you mean "evaluate"?'),
        ("[cases.csv]", "[case.csv]", 'Did you mean "cases.csv"?'),
        ("[cases.csv]", "[{path: cases.csv, shet: A}]", 'ingest.0.shet: unknown option. Did you mean "sheet"?'),
        ("  targets:", "\ttargets:", "Use spaces, not tabs"),
        ("path: cases.csv", "path: ${FILE}", "a variable needs quotes"),
        ("{type: exact_match}", "{type: contains, value: {{ query }}}", "needs quotes"),
        ("{type: exact_match}", "exact_match", "needs a type"),
        ("{type: exact_match}", "{type: regex, pattern: '('}", "not a regular expression"),
        ("{type: exact_match}", "{type: contains, value: ''}", "must not be empty"),
        ("{type: exact_match}", "{type: exact_match, keys: {expected_response: gold}}", 'needs the key "gold"'),
        ("{type: exact_match}", "{type: exact_match, keys: {expected: query}}", 'reads no "expected"'),
        ("{type: exact_match}", "{type: exact_match, where: {query: other}}", "matches no case"),
        ("{type: exact_match}", "{type: exact_match, where: {qury: x}}", 'Did you mean "query"?'),
        ("{type: exact_match}", "{type: exact_match, weight: -1}", "greater than or equal to 0"),
        ("{response: query}", "{answer: query}", 'reads the output "response"'),
        ("{response: query}", "{response: reply}", "outputs.response:"),
        ("name: demo", "name: demo\ncompare: {baseline: aproved}", 'Did you mean "approved"?'),
        ("name: demo", "name: demo\nloop: &a [*a]", "alias"),
        (GOOD, "", "not a config"),
        (GOOD, "- a list", "not a config"),
    ],
)
def test_a_mistake_is_named(project, old, new, cause):
    project.write("demo.yaml", GOOD.replace(old, new))
    assert cause in project.refused()
    assert not project.workspace.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "other.yaml"], "other.yaml  cannot read the config"),
        (["run", "demo.yaml", "--target", "ap"], 'Did you mean "app"?'),
        (["run", "demo.yaml", "--set", "evaluate.repetition=2"], "--set  evaluate.repetition: unknown option"),
        (["run", "demo.yaml", "--set", "name"], "path.to.option=value"),
        (["run", "demo.yaml", "--set", "ingest.3.sheet=A"], "is a list of 1"),
        (["run", "demo.yaml", "--resume"], "no unfinished run"),
        (["run", "demo.yaml", "--baseline", "0123abcd"], "is no target, stored run, file or folder"),
        (["run", "demo.yaml", "--limit", "0"], "--limit"),
        (["build", "demo.yaml", "--to", "set.docx"], "xlsx"),
        (["build", "demo.yaml", "--to", "cases.csv"], "would be lost"),
        (["show", "0123abcd"], "no run"),
        (["show", "cases.csv"], "is not a run file"),
    ],
)
def test_a_wrong_call_is_named(project, arguments, cause):
    project.write("demo.yaml", GOOD)
    assert cause in project.refused(*arguments)
    assert not project.workspace.exists()


def test_with_json_the_problems_are_one_document(project):
    project.write("demo.yaml", GOOD.replace("exact_match", "exact"))
    (problem,) = project.run(exit=2).json["problems"]
    assert (problem["file"], problem["line"], problem["option"]) == ("demo.yaml", 8, "evaluate.criteria.exact")


def test_a_provider_without_its_key_is_found_before_any_call(project, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    models = {"known": {"model": "openai/gpt-4o-mini"}, "unknown": {"model": "my-model"}}
    project.config({name: {"type": "model", "model": name} for name in models}, models=models)
    message = project.refused("check", "demo.yaml")
    assert "OPENAI_API_KEY is not set" in message
    assert 'no provider for "my-model"' in message
