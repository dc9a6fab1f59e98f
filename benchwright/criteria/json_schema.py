import json
import math
import re
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field, PositiveFloat, PrivateAttr, WithJsonSchema, field_validator

from benchwright.config.options import Json
from benchwright.criteria.base import Criterion, Subject
from benchwright.criteria.textual import after_thinking, composed, excerpt, listed
from benchwright.errors import CaseFailed, Problem, UserError
from benchwright.results import Result, passed
from benchwright.setting import Setting
from benchwright.text import to_json
from benchwright.workers.pool import WorkerPool

_FENCE = re.compile(r"^[ \t]*+```[\w-]*+|```[ \t\r]*+$", re.MULTILINE)


class JsonSchema(Criterion):
    """The response is JSON that fits a schema."""

    revision: ClassVar[int] = 1
    waits: ClassVar[bool] = True
    operational: ClassVar[frozenset[str]] = Criterion.operational | {"source", "timeout"}  # See `identity`.

    source: Annotated[Json, WithJsonSchema({"type": ["object", "string"]})] = Field(default=None, alias="schema")
    """The schema, or the path of a JSON or YAML file with it. Without it, any JSON fits."""
    check_formats: bool = False
    """Whether `format` is checked. The standard makes it a mere note."""
    code_fence: bool = True
    """Whether the JSON may stand in a code fence, or after the model's thinking."""
    timeout: PositiveFloat = 5
    """Seconds that checking one response may take."""

    _schema: Any = PrivateAttr(None)
    _text: str = PrivateAttr("")
    _pool: WorkerPool | None = PrivateAttr(None)

    @field_validator("source")
    @classmethod
    def _is_a_schema_or_a_path(cls, source: Any) -> Any:
        if not isinstance(source, dict | str | None) or source == "":
            raise ValueError("must be a JSON Schema, or the path of a file with one.")
        return source

    async def prepare(self, setting: Setting) -> None:
        if self.source is None:
            return
        from benchwright.criteria.matching import schema_check

        try:
            self._schema = composed(_load(self.source, setting.folder))
            schema_check.check_schema(self._schema)
        except (ValueError, RecursionError) as error:
            raise UserError(Problem(f"not a usable JSON Schema: {error}.", ("schema",))) from None
        self._text = to_json(self._schema)
        home = Path(__file__).parents[2]  # Not the user's folder, whose modules could hide those that it imports.
        self._pool = WorkerPool(f"{schema_check.__name__}:faults", None, home, home, 2)
        setting.cleanup.push_async_callback(self._pool.close)

    def identity(self, setting: Setting) -> Any:
        return self._schema

    async def score(self, subject: Subject) -> Result:
        try:
            text = to_json(composed(self._read(self.output(subject.outputs, "response"))))
        except RecursionError:
            return passed(False, "The response is nested too deeply to be read as JSON.")
        except ValueError as error:
            return passed(False, f"The response is not JSON: {error}.")
        if self._pool is None:
            return passed(True, "The response is JSON.")
        call = await self._pool.call({"schema": self._text, "formats": self.check_formats, "json": text}, self.timeout)
        if call.error:
            advice = " Simplify the schema's patterns, or raise `timeout`." if call.seconds >= self.timeout else ""
            raise CaseFailed(f"The response could not be checked against the schema. {call.error}{advice}")
        if not call.value:
            return passed(True, "The response fits the schema.")
        faults = [f"at {excerpt(place)}, {excerpt(message, 200)}" for place, message in call.value]
        result = passed(False, f"The response does not fit the schema: {listed(faults, '; ', 3)}.")
        result.details = {"faults": faults}
        return result

    def _read(self, response: str) -> Any:
        """It never hunts for braces in prose, nor chooses between two fences."""
        try:
            return _parse(response)
        except ValueError:
            if not self.code_fence:
                raise
        parts = _FENCE.split(after_thinking(response))
        if len(parts) > 3:
            raise ValueError("it holds several code fences")
        return _parse(parts[1] if len(parts) == 3 else after_thinking(response))


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{excerpt(text)} is not a number that JSON can hold")
    return number


def _parse(text: str) -> Any:
    if not text.strip():
        raise ValueError("it is empty")
    return json.loads(text.strip(), parse_constant=_finite, parse_float=_finite)


def _load(source: Any, folder: Path) -> Any:
    if isinstance(source, dict):
        return source
    if source.lstrip().startswith("{"):
        return _parse(source)
    if "://" in source:
        raise ValueError("nothing is fetched. Save it to a file, and give that file's path")
    try:
        text = (folder / source).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ValueError(f"cannot read {folder / source}: {error.strerror}") from None
    if not source.endswith((".yaml", ".yml")):
        return _parse(text)
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:  # YAML 1.2, in which `no` is a text. A date becomes one again.
        return json.loads(json.dumps(YAML(typ="safe", pure=True).load(text), default=str))
    except (YAMLError, TypeError) as error:
        raise ValueError(" ".join(str(error).split())) from None
