import pytest
from writer import write


@pytest.fixture
def steps(project, server, quick_retries):
    """Writes a config with these steps, all on the scripted writer."""
    server.script = write

    def steps(*generate, validators=(), **sections):
        def on_writer(step):
            return step if step.get("template") == "typos" else {"model": "writer"} | step

        validate = {"validators": list(map(on_writer, validators))} | sections.pop("validate", {})
        models = {"writer": {"model": "writer", "base_url": server.url}}
        project.benchmark(models=models, generate=list(map(on_writer, generate)), validate=validate, **sections)

    return steps
