"""Prompt templates: those that are shipped, and users' own files."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from benchwright.config.document import parse
from benchwright.config.options import Options
from benchwright.errors import UserError, suggest
from benchwright.tables.encoding import decode

SHIPPED = Path(__file__).parent / "templates"


class PromptTemplate(Options):
    tool: Literal["generator", "modifier", "augmenter", "validator"] | None = None
    about: str = ""
    sources: dict[str, str] = Field(default_factory=dict)
    """Its own names for what it reads, each with a description. Without any, it works on any keys."""
    optional_sources: dict[str, str] = Field(default_factory=dict)
    """Names that a step may leave unbound."""
    per_case: bool = False
    needs_instruction: str | None = None
    instruction: str

    def sources_among(self, keys: Collection[str]) -> list[str]:
        """What a step reads that binds no name itself."""
        return [*self.sources, *(name for name in self.optional_sources if name in keys)]


def shipped() -> dict[str, Path]:
    return {file.stem: file for file in sorted(SHIPPED.glob("*.yaml"))}


def template_file(name: str, folder: Path) -> Path:
    if name in (names := shipped()):
        return names[name]
    if not (folder / name).is_file():
        raise UserError(f'"{name}" is neither a shipped template nor a file. {suggest(name, names, "templates")}')
    return folder / name


def load_template(name: str, folder: Path) -> PromptTemplate:
    """A file that is not YAML is all instruction."""
    file = template_file(name, folder)
    text = decode(file.read_bytes()).replace("\r\n", "\n")
    if file.suffix.lower() not in (".yaml", ".yml"):
        return PromptTemplate(instruction=text)
    try:
        return PromptTemplate.model_validate(parse(text, str(file)).data)
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise UserError(f"{file} is not a template ({faults}). `benchwright templates NAME` prints one.") from None


@cache
def frame(name: str) -> str:
    """The words that Benchwright puts around every instruction of one kind."""
    return (SHIPPED.with_name("frames") / f"{name}.txt").read_text(encoding="utf-8").strip()
