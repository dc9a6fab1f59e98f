"""Writing a step into its config."""

from functools import reduce
from pathlib import Path
from typing import Any

from benchwright.authoring.opening import amend, build_with, changing, text_of
from benchwright.config.entries import with_entry, without_entry
from benchwright.config.load import load_config
from benchwright.config.plugins import registered
from benchwright.config.rewriting import with_options
from benchwright.config.variables import Expansion, literal
from benchwright.errors import UserError
from benchwright.session import Session
from benchwright.text import digest, map_texts, nfc
from benchwright.tools.base import Step
from benchwright.tools.prompts import shipped
from benchwright.tools.validator import Validator


def tools() -> dict[str, type[Step]]:
    found: dict[str, type[Step]] = {name: entry.load() for name, entry in registered("benchwright.tools").items()}
    first = [name for name in ("generator", "modifier", "augmenter") if name in found]
    return {name: found[name] for name in (*first, *found)} | {"validator": Validator}


def written(config: Path, name: str) -> dict[str, Any]:
    """A step's options as the config has them. A variable is left as it is written."""
    loaded = load_config(config)
    options: dict[str, Any] = reduce(lambda holder, at: holder[at], loaded.config.step(name)[0], loaded.written)  # type: ignore[index]
    return dict(Expansion({}).expand(options))


def put_step(config: Path, tool: str, options: dict[str, Any], seen: str | None) -> None:
    """Adds a step, or changes the one whose options had the hash `seen`. An option that is None is removed.

    A step that changes awaits approval, so that no schedule makes it in full while it is being tried.
    """
    name = nfc(str(options.get("name") or ""))
    with changing(config):
        text, steps = text_of(config), {step.name: option for option, step in load_config(config).config.steps}
        present = {} if seen is None else _unchanged(config, name, seen)
        # A path would let a page read any of the server's files.
        if (template := options.get("template")) not in (None, present.get("template"), *shipped()):
            raise UserError(f'no template is named "{template}". One of your own files is named in the config itself.')
        if seen is None:
            if name in steps:
                raise UserError(f'another step is named "{name}". Give this one its own name.')
            kind = {} if tool == "validator" else {"tool": tool}
            entry = {"name": name} | kind | {key: value for key, value in options.items() if value is not None}
            option = ("validate", "validators") if tool == "validator" else ("generate",)
            amend(config, with_entry(text, option, map_texts(entry, literal) | {"approval": True}))
        elif changes := {key: value for key, value in options.items() if not _same(key, value, present.get(key))}:
            amend(config, with_options(text, config, steps[name], map_texts(changes, literal) | {"approval": True}))


def remove_step(config: Path, name: str, seen: str) -> None:
    with changing(config):
        _unchanged(config, name, seen)
        amend(config, without_entry(text_of(config), load_config(config).config.step(name)[0]))


def restore_draft(config: Path, name: str, number: int, seen: str) -> None:
    with changing(config):
        _unchanged(config, name, seen)
        build_with(config, lambda session: session.builder.drafts.restore(session.config.step(name)[1], number))


def approve_step(config: Path, name: str, seen: str, user: str) -> None:
    def approve(session: Session) -> None:
        if session.config.step(name)[1].approval:
            session.builder.approve(name, user)

    _unchanged(config, name, seen)
    build_with(config, approve)


def _unchanged(config: Path, name: str, seen: str) -> dict[str, Any]:
    if digest(present := written(config, name)) != seen:
        raise UserError(
            f"someone has changed the step {name} since this page was opened. Nothing was written. "
            "Open the step in another tab to see their version: yours is still in this form."
        )
    return present


def _same(option: str, given: Any, present: Any) -> bool:
    """As the config reads them: a number is a text there, and one name may stand for a list or a mapping."""

    def plain(value: Any) -> Any:
        value = str(value) if isinstance(value, int) else value
        value = [value] if option in ("sources", "columns", "keep") and isinstance(value, str) else value
        return {key: key for key in value} if option == "sources" and isinstance(value, list) else value

    return bool(plain(given) == plain(present))
