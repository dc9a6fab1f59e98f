import pytest

LEVELS = {0: "None used.", 0.3: "Vague mentions.", 0.8: "Named and dated.", 1: "Tied to each claim."}
SOURCES = {"type": "rubric", "model": "judge", "question": "How well are sources named?", "levels": LEVELS}


@pytest.fixture
def write(project, server):
    def write(outputs, criteria, **sections):
        project.cases([{"query": f"질문 {n}", "expected_response": "gold words"} for n in range(len(outputs))])
        models = {"judge": {"model": "judge", "base_url": f"{server.url}/v1"}}
        project.config({"app": project.recorded("app", outputs)}, criteria, models=models, **sections)

    return write


def level_in_response(seen):
    level = seen.prompt.split("level ")[1].split()[0]
    return {"reason": "So it is.", "missing": "" if level == "1" else "Dates.", "level": level, "score": 0.99}


def test_the_judge_picks_a_level_and_code_gives_its_score(project, server, write):
    server.script = level_in_response
    write(["level 0.3", "level 1", "level 0.80", "level 0.5", " "], {"sources": SOURCES})
    project.run(exit=3)
    assert [(row["status"], row["score"], row["reason"][:25]) for row in project.results()] == [
        ("scored", 0.3, "So it is. Missing: Dates."),
        ("scored", 1, "So it is."),
        ("scored", 0.8, "So it is. Missing: Dates."),
        ("error", None, "The model's reply could n"),
        ("scored", 0, "The response is empty."),
    ]
    body = server.seen[0].body
    rules = body["messages"][0]["content"]
    assert rules.index("Rules:") < rules.index("How well are sources named?") < rules.index("- 0.8: Named and dated.")
    assert body["response_format"]["json_schema"]["schema"]["properties"]["level"]["enum"] == ["0", "0.3", "0.8", "1"]
    assert "gold words" not in server.seen[0].prompt


def test_levels_from_one_to_five_are_scaled_and_the_judge_can_be_shown_a_key(project, server, write):
    server.script = level_in_response
    levels = {1: "Poor.", 2: "Weak.", 5: "Fine."}
    write(["level 1", "level 2", "level 5"], {"sources": SOURCES | {"levels": levels, "show": "expected_response"}})
    project.run()
    assert [row["score"] for row in project.results()] == [0, 0.25, 1]
    assert "gold words" in server.seen[0].prompt


def test_after_one_rubric_is_edited_only_its_judge_is_called_even_with_no_cache(project, server, write):
    server.script = level_in_response
    names = ("source_attribution", "completeness", "reasoning", "caveats", "concision")
    criteria = {name: {"type": "rubric", "model": "judge", "template": name} for name in names}
    write(["level 1", "level 0.3"], criteria)
    project.run()
    assert len(server.seen) == 10
    project.cli("export", "latest", "--to", "run.parquet")
    project.setenv(BENCHWRIGHT_WORKSPACE=str(project.path / "fresh"))
    write(["level 0", "level 0"], criteria | {"caveats": criteria["caveats"] | {"question": "Are limits named?"}})
    assert {summary["mean"] for summary in project.run("--outputs-from", "run.parquet").run["criteria"].values()} == {
        0.65
    }
    assert ["Are limits named?" in seen.body["messages"][0]["content"] for seen in server.seen[10:]] == [True, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"levels": {1: "Only one."}}, "at least two levels"),
        ({"template": "concission"}, 'Did you mean "concision"'),
        ({"show": ["expected"]}, 'no key is named "expected"'),
        ({"levels": {"high": "Good.", 0: "Bad."}}, "levels"),
    ],
)
def test_a_wrong_rubric_is_refused(project, write, options, message):
    write(["a"], {"sources": SOURCES | options})
    assert message in project.refused()
