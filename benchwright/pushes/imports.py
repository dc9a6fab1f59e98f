"""What Python code depends on, read from its source without running it."""

import ast
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

_BY_NAME = {"import_module", "__import__", "spec_from_file_location", "iter_modules", "walk_packages"}


def module_files(name: str, roots: Sequence[Path]) -> Iterator[Path]:
    """All that importing it could run. They need not exist: a push may have deleted one."""
    for folder in roots:
        for part in filter(None, name.split(".")):
            yield folder / f"{part}.py"
            folder /= part
            yield folder / "__init__.py"


def reached_from(start: Sequence[Path], roots: Sequence[Path]) -> set[Path]:
    """The files, what they import and so on, and the files that they name in a string, such as a prompt."""
    roots = [*roots, *(_import_root(file) for file in start), *(file.parent for file in start)]
    roots = list(dict.fromkeys(roots))
    reached: set[Path] = set()
    waiting = list(start)
    while waiting:
        if (file := Path(os.path.normpath(waiting.pop()))) not in reached:
            reached.add(file)
            if os.path.islink(file):  # noqa: PTH114 (Path's raises for a name that is too long.)
                waiting.append(Path(os.path.realpath(file)))
            if file.suffix == ".py":
                waiting += _named_in(file, roots)
    return reached


def _import_root(file: Path) -> Path:
    return next((folder for folder in file.parents if not os.path.isfile(folder / "__init__.py")), file.parent)  # noqa: PTH113


def _named_in(file: Path, roots: Sequence[Path]) -> Iterator[Path]:
    try:
        tree = ast.parse(file.read_bytes())
    except OSError:
        return
    except (SyntaxError, ValueError, RecursionError):  # It may be written for a newer Python.
        yield from file.parent.rglob("*.py")
        return
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (found for name in names for found in module_files(name.name, roots))
            case ast.ImportFrom(module, names, level):
                above = file.parents[level - 1 : level] if level else roots
                yield from (found for name in names for found in module_files(f"{module or ''}.{name.name}", above))
            case ast.Name(used) | ast.Attribute(_, used) if used in _BY_NAME:
                yield from file.parent.rglob("*.py")
            case ast.Constant() | ast.BinOp() if (text := _path_in(node)) and "." in text[1:]:
                yield from (folder / text for folder in (*file.parents[:3], *roots))


def _path_in(node: ast.expr) -> str:
    """A string, or those that `/` joins."""
    match node:
        case ast.Constant(str(text)) if len(text) < 200 and text.isprintable() and not text.startswith("/"):
            return text
        case ast.BinOp(left, ast.Div(), right) if last := _path_in(right):
            return f"{_path_in(left)}/{last}".lstrip("/")
    return ""
