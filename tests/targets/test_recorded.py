def test_outputs_are_joined_on_the_id_and_a_missing_row_is_an_error(project):
    project.cases(3)
    project.write("out.jsonl", '{"id": "c2", "response": "question 2"}\n{"id": "c0", "response": "no"}\n')
    project.config({"app": {"type": "recorded", "path": "out.jsonl"}})
    assert "no row for 1 case, such as c1" in project.run(exit=3).json["warnings"][0]
    assert [(row["status"], row["score"]) for row in project.results()] == [
        ("scored", 0),
        ("error", None),
        ("scored", 1),
    ]


def test_a_column_tells_repetitions_apart(project):
    project.cases(1)
    project.write("out.csv", "id,trial,response\nc0,10,no\nc0,9,question 0\n")
    project.config({"app": {"type": "recorded", "path": "out.csv"}})
    assert 'rows 2 and 3 are both for case "c0"' in project.refused()
    trial = ("--set", "evaluate.targets.app.repetition=trial")
    assert "Set it to 2" in project.refused("run", "demo.yaml", *trial)
    project.run(*trial, "--set", "evaluate.repetitions=2")
    assert [(row["repetition"], row["score"]) for row in project.results()] == [(1, 1), (2, 0)]


def test_ids_that_match_no_case_are_refused(project):
    project.cases(2)
    project.write("out.csv", "id,response\n1,a\n")
    project.config({"app": {"type": "recorded", "path": "out.csv"}})
    assert "no id in out.csv is a case id" in project.refused()
