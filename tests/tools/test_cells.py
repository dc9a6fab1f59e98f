"""The generator, the modifier and the validator."""

import json
import unicodedata

import pytest
from scripted_server import refusal
from writer import material, write

from benchwright.tools.prompts import shipped

ANSWERS = {"name": "answers", "tool": "generator", "template": "expected_response", "target": "expected_response"}
PROOFREAD = {"name": "proofread", "tool": "modifier", "template": "proofreading", "target": "query"}
NATURAL = {"name": "natural", "template": "naturalness", "sources": ["query"]}


@pytest.fixture(autouse=True)
def cases(project):
    pairs = [("good", ""), ("poor", "given"), ("", ""), ("{{7*7}}", "")]
    project.cases([{"query": query, "expected_response": answer} for query, answer in pairs])


def made(ended, key):
    return [value and value.split(" #")[0] for value in ended.column(key)]


@pytest.mark.parametrize(
    ("fill", "answers"),
    [
        ("empty", ["good", "given", None, "{{7*7}}"]),
        ("all", ["good", "poor", None, "{{7*7}}"]),
        (["c1"], [None, "poor", None, None]),
    ],
)
def test_the_generator_fills_what_is_chosen_and_never_changes_a_source(project, steps, fill, answers):
    steps(ANSWERS | {"fill": fill})
    built = project.build()
    assert made(built, "expected_response") == answers
    assert built.column("query") == ["good", "poor", None, "{{7*7}}"]


def test_usable_rows_are_counted_before_any_call_and_progress_is_an_artifact(project, steps, prefect_api):
    steps(ANSWERS)
    built = project.build()
    assert "answers: 2 usable rows, 1 passed over for an empty source, 2 to make." in built.err
    assert prefect_api.artifacts(built.json["url"])["demo-progress-answers"] == 100
    assert "answers, calls 1 to 2" in [task["name"] for task in prefect_api.settled_task_runs(built.json["url"], 4)]


def test_a_new_key_gets_its_role_and_a_templates_names_are_bound_to_keys(project, steps, server):
    question = {"template": "question_from_document", "sources": {"source_document": "query"}, "target": "다른 질문"}
    steps(ANSWERS | question | {"role": "reference", "fill": ["c0"]})
    assert made(project.build(), "다른 질문") == ["good", None, None, None]
    assert material(server.seen[0]) == {"source_document": "good"}
    origin = project.cli("origin", "demo.yaml", "c0", "다른 질문", "--json").json["cells"]["다른 질문"]["origin"]
    assert origin == {"kind": "step", "step": "answers", "draft": 1, "model": "writer"}


def test_the_modifier_rewrites_chosen_cases(project, steps):
    steps(PROOFREAD | {"fill": ["c0"]})
    assert project.build().column("query") == ["good #1", "poor", None, "{{7*7}}"]


@pytest.mark.parametrize(
    ("prompt", "said"),
    [
        ({"relation": "It answers {{ query }}.", "instruction": "Be brief."}, "It answers good.\n\nBe brief."),
        ({"template": "mine.yaml", "instruction": "Be brief."}, "My own words.\n\nFurther instruction:\n\nBe brief."),
        ({"template": "mine.txt"}, "Plain words."),
        ({"system_prompt": "Only this."}, "Only this."),
    ],
)
def test_a_prompt_is_a_template_or_guided_or_whole(project, steps, server, prompt, said):
    project.write("mine.yaml", "tool: generator\nsources: {query: A question.}\ninstruction: My own words.")
    project.write("mine.txt", "Plain words.\n")
    steps({"name": "a", "tool": "generator", "sources": ["query"], "target": "hint", "fill": ["c0"]} | prompt)
    project.build()
    system = server.seen[0].body["messages"][0]["content"]
    assert system == said if "system_prompt" in prompt else system.endswith(said)


@pytest.mark.parametrize(
    ("scale", "scores"),
    [
        ("1-5", ["5", "1"]),
        ("pass/fail", ["pass", "fail"]),
        ("high/medium/low", ["high", "low"]),
        ({"상": "좋다", "하": "나쁘다"}, ["상", "하"]),
    ],
)
def test_the_validator_adds_a_score_and_a_reason(project, steps, scale, scores):
    steps(validators=[NATURAL | {"scale": scale}])
    built = project.build()
    assert (built.column("natural_score")[:3], built.column("natural_reason")[0]) == ([*scores, None], "Because.")


def test_keep_leaves_cases_out_and_a_mended_one_is_judged_again(project, steps):
    steps(validators=[NATURAL | {"keep": [4, 5]}])
    left_out = project.build().json["build"]["left_out"]
    assert [(case["case_id"], case["why"]) for case in left_out] == [
        ("c1", "natural: scored 1. Because."),
        ("c2", "natural: a source is empty."),
    ]
    project.edit("--set", "c1", "query", "mended")
    assert list(project.build().rows) == ["c0", "c1", "c3"]


def test_expectations_run_before_validators_unless_they_read_a_verdict(project, steps, server):
    not_null = {"type": "expect_column_values_to_not_be_null", "column": "expected_response", "on_fail": "drop"}
    high = {"type": "expect_column_values_to_be_between", "column": "natural_score", "min_value": 4, "on_fail": "warn"}
    steps(validators=[NATURAL], validate={"expectations": [high, not_null]})
    assert project.build().json["build"]["expectations"][1]["cases"] == ["c1"]
    assert len(server.seen) == 1


def test_a_cell_that_fails_stays_as_it_was_and_only_it_is_tried_again(project, steps, server):
    server.script = lambda seen: refusal(500) if "poor" in seen.prompt else write(seen)
    steps(
        PROOFREAD,
        evaluate={"targets": {"app": {"type": "model", "model": "writer"}}, "criteria": {"c": {"type": "contains"}}},
    )
    built = project.build(exit=3)
    assert built.rows["c1"]["query"] == "poor"
    assert [failure["case_id"] for failure in built.steps["proofread"]["failed"]] == ["c1"]
    assert project.run(exit=3).json["runs"] == []
    server.script = lambda seen: write(seen) if "response_format" in seen.body else None
    ended = project.run("--resume")
    assert (ended.steps["proofread"]["made"], ended.json["usage"]["calls"], ended.run["status"]) == (
        1,
        1 + 4,
        "completed",
    )


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (ANSWERS | {"template": "expected_respons"}, 'Did you mean "expected_response"?'),
        (ANSWERS | {"template": "proofreading"}, "is for the modifier"),
        (ANSWERS | {"sources": {"question": "query"}}, "also reads query"),
        (ANSWERS | {"sources": {"query": "qeury"}}, 'Did you mean "query"?'),
        (ANSWERS | {"sources": ["query"], "target": "query"}, "use the modifier"),
        (ANSWERS | {"target": "query"}, "use the modifier"),
        (ANSWERS | {"fill": ["c9"]}, 'no case "c9"'),
        (ANSWERS | {"fill": "some"}, "must be empty, all, or a list"),
        (ANSWERS | {"system_prompt": "x"}, "or else a whole system_prompt"),
        (ANSWERS | {"instruction": "{{ other }}"}, "may have: query"),
        (ANSWERS | {"model": None}, "model: is required"),
        (ANSWERS | {"tool": "generate"}, 'Did you mean "generator"?'),
        (PROOFREAD | {"target": "qeury"}, 'Did you mean "query"?'),
        (PROOFREAD | {"template": "translate"}, "instruction: is required by this template"),
    ],
)
def test_a_wrong_step_is_found_before_any_call(project, steps, server, step, cause):
    steps(step)
    assert cause in project.build(exit=2).err
    assert (server.seen, project.workspace.exists()) == ([], False)


def test_on_an_empty_benchmark_they_say_so(project, steps):
    steps(ANSWERS, ingest=[])
    assert "Only an augmenter" in project.build(exit=2).err


def test_templates_lists_all_that_ship_and_a_printed_one_is_a_template_file(project, steps):
    listed = project.cli("templates", "--json").json["templates"]
    assert {template["tool"] for template in listed} == {"generator", "modifier", "augmenter", "validator"}
    assert len(listed) == len(shipped()) == 16
    project.write("mine.yaml", project.cli("templates", "expected_response").out)
    steps(ANSWERS | {"template": "mine.yaml"})
    assert project.build().steps["answers"]["made"] == 2
    project.write("mine.yaml", (project.path / "mine.yaml").read_text() + "  One more rule.\n")
    assert project.build().steps["answers"]["made"] == 2


def test_a_templates_optional_source_is_read_if_a_key_has_its_name(project, steps, server):
    project.cases([{"query": "q", "expected_response": "", "context": context} for context in ("the facts", "")])
    steps(ANSWERS)
    assert project.build().steps["answers"]["unusable"] == 1
    assert [material(seen) for seen in server.seen] == [{"query": "q", "context": "the facts"}]


def test_a_list_that_cannot_be_read_is_asked_for_again_and_never_cached(project, steps, server):
    server.script = lambda seen: {"value": '["search",'}
    steps(ANSWERS | {"target": "expected_tools", "fill": ["c0"]})
    project.build(exit=3)
    server.script = lambda seen: {"value": ["search"]}
    assert project.build().rows["c0"]["expected_tools"] == ["search"]


def test_a_nested_value_stays_nested_when_it_is_rewritten(project, steps, server):
    project.write("cases.jsonl", json.dumps({"id": "c0", "query": {"text": "helo"}, "expected_response": "a"}))
    server.script = lambda seen: {"value": '{"text": "hello"}'}
    steps(PROOFREAD, ingest=["cases.jsonl"])
    assert project.build().column("query") == [{"text": "hello"}]


def test_a_validator_never_overwrites_a_column(project, steps):
    project.cases([{"query": "q", "expected_response": "a", "natural_score": "2"}])
    steps(validators=[NATURAL])
    assert 'would overwrite the key "natural_score"' in project.build(exit=2).err


@pytest.mark.parametrize(("scale", "given", "score"), [("pass/fail", "PASS", "pass"), ("1-5", 4.0, "4")])
def test_a_score_is_read_however_it_is_spelt(project, steps, server, scale, given, score):
    server.script = lambda seen: {"reason": "Because.", "score": given}
    steps(validators=[NATURAL | {"scale": scale}])
    assert project.build().rows["c0"]["natural_score"] == score


def test_a_steps_name_in_decomposed_hangul_gives_keys_that_can_be_typed(project, steps):
    steps(validators=[NATURAL | {"name": unicodedata.normalize("NFD", "자연")}])
    project.build()
    project.edit("--set", "c0", "자연_score", "3")


def test_check_survives_a_prompt_that_a_case_cannot_fill(project, steps):
    steps(ANSWERS | {"instruction": "{{ query.topic }}"})
    assert project.cli("check", "demo.yaml").exit == 0
