import pytest
from repositories import ECHO, Repository, cases, config

from benchwright.pushes.affected import affected_configs
from benchwright.pushes.git import changed_files

FILES = {
    "evals/faq.yaml": config(
        "faq", {"type": "python", "function": "../bot/agent.py:answer"}, watch=["../docs/**/*.md"]
    ),
    "evals/cases.csv": cases(2),
    "evals/plain.yaml": config("plain", {"type": "command", "command": "python tool.py"}, ingest=["질문.csv"]),
    "evals/질문.csv": cases(2),
    "evals/tool.py": "print('x')",
    "bot/agent.py": "from helpers import search\nPROMPT = 'prompt.txt'\n" + ECHO,
    "bot/helpers/__init__.py": "",
    "bot/helpers/search.py": "from . import index",
    "bot/helpers/index.py": "",
    "bot/prompt.txt": "Be brief.",
    "bot/unused.py": "",
}


@pytest.fixture
def repository(tmp_path):
    repository = Repository(tmp_path)
    repository.commit(FILES)
    return repository


def affected(repository):
    return [file.stem for file in affected_configs(repository.path, changed_files(repository.path, "HEAD~", "HEAD"))]


@pytest.mark.parametrize(
    ("file", "configs"),
    [
        ("evals/faq.yaml", ["faq"]),
        ("evals/cases.csv", ["faq"]),
        ("evals/faq.edits.jsonl", ["faq"]),
        ("evals/faq.lock.jsonl", ["faq"]),
        ("bot/agent.py", ["faq"]),
        ("bot/helpers/index.py", ["faq"]),
        ("bot/prompt.txt", ["faq"]),
        ("docs/deep/page.md", ["faq"]),
        ("evals/질문.csv", ["plain"]),
        ("evals/tool.py", ["plain"]),
        ("bot/unused.py", []),
        ("docs/picture.png", []),
        ("README.md", []),
    ],
)
def test_a_change_affects_the_configs_that_depend_on_it(repository, file, configs):
    repository.commit({file: FILES.get(file, "") + "\n# Changed.\n"})
    assert affected(repository) == configs


def test_a_module_that_is_moved_away_affects_what_imported_it(repository):
    repository.git("mv", "bot/helpers/index.py", "bot/elsewhere.py")
    repository.git("commit", "--message", "Move")
    assert affected(repository) == ["faq"]


def test_a_config_that_a_push_breaks_is_run_so_that_it_fails(repository):
    repository.commit({"evals/plain.yaml": FILES["evals/plain.yaml"] + "map: ["})
    assert affected(repository) == ["plain"]
