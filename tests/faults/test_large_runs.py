import tracemalloc

import pyarrow as pa
from aiohttp import web

OUTPUT = "long " * 2000


def test_memory_does_not_grow_with_the_outputs_in_a_run_a_comparison_or_an_export(project, server):
    server.script = lambda seen: web.json_response({"answer": OUTPUT})
    app = {"type": "http", "url": server.url, "outputs": {"response": "answer"}, "concurrency": 16}
    project.config({"app": app}, {"says": {"type": "contains", "value": "long"}})

    def peak(cases):
        project.cases(cases)
        tracemalloc.start()
        try:
            run = project.run().run["id"]
            for command in (
                ("compare", run, run),
                *(("export", run, "--to", f"out.{to}") for to in ("csv", "parquet")),
            ):
                assert project.cli(*command).exit == 0
            return tracemalloc.get_traced_memory()[1] + pa.total_allocated_bytes()
        finally:
            tracemalloc.stop()

    peak(1)  # The imports.
    assert peak(2000) - peak(1000) < 1000 * len(OUTPUT) / 2
