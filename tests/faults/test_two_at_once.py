import json

from every_stage import substance, write_project


def test_two_runs_in_one_workspace_each_end_with_the_results_of_one_alone(project, server, afresh):
    write_project(project, server)
    clean = afresh(project.run())
    server.delay = 0.05
    printed = [
        process.communicate(timeout=180) for process in [project.start("run", "demo.yaml", "--json") for _ in "ab"]
    ]
    assert [process.returncode for process in project.started] == [0, 0], printed
    assert [substance(project, out) for out, _ in printed] == [clean, clean]
    assert len({run["id"] for out, _ in printed for run in json.loads(out)["runs"]}) == 4
