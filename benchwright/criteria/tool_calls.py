from typing import Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from benchwright.benchmark.case import Case
from benchwright.config.options import Texts
from benchwright.conversation import ToolCall, calls_in, read_calls
from benchwright.criteria.base import Criterion, Subject
from benchwright.criteria.matching.call_matching import Arguments, Pairs, candidates, frozen, in_any_order, in_order
from benchwright.criteria.textual import excerpt, listed
from benchwright.errors import CaseFailed
from benchwright.results import Result, passed, scored
from benchwright.text import as_data, as_text, count, nfc, to_json


class ToolCalls(Criterion):
    """The target calls the required tools, none of the forbidden ones, and those that the case expects."""

    revision: ClassVar[int] = 1
    reads_outputs: ClassVar[tuple[str, ...]] = ("tool_calls", "messages")
    reads_keys: ClassVar[tuple[str, ...]] = ("expected_tools", "history")

    required: Texts = Field(default=[])
    """Tools that every case must call."""
    forbidden: Texts = Field(default=[])
    """Tools that no case may call."""
    match: Literal["any_order", "in_order", "exact", "subset"] = "any_order"
    """How the calls must meet `expected_tools`. With `subset`, calls may be left out, and no other may be made."""
    arguments: Arguments = "exact"
    """With `subset`, a call may have arguments besides the expected ones."""
    allow_extra: bool = True
    """Whether, with `any_order` and `in_order`, calls besides the expected ones cost nothing."""
    ignore: Texts = Field(default=[])
    """Tools that are left out on both sides before `expected_tools` is matched."""
    partial_credit: bool = True
    """Without it, anything short of a full match scores 0."""

    @field_validator("required", "forbidden", "ignore")
    @classmethod
    def _are_names(cls, names: list[str]) -> list[str]:
        if not all(name.strip() and "," not in name for name in names):
            raise ValueError("must be a tool's name or a list of them, as in [search, lookup].")
        return [nfc(name).strip() for name in names]

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if both := [name for name in self.required if name in self.forbidden]:
            raise ValueError(f"{both[0]} cannot be both required and forbidden.")
        return self

    def required_keys(self) -> tuple[str, ...]:
        return () if self.required or self.forbidden else ("expected_tools",)

    def required_outputs(self) -> list[list[str]]:
        return [self.output_names("tool_calls")]

    def output_names(self, name: str) -> list[str]:
        rebound = [self.keys[output] for output in self.reads_outputs if output in self.keys]
        return (rebound or list(self.reads_outputs)) if name == "tool_calls" else super().output_names(name)

    def evidence(self, subject: Subject) -> Any:
        return subject.outputs.get(self._source(subject.outputs))

    async def score(self, subject: Subject) -> Result:
        expected = self._expected(subject.case)
        self.output_data(subject.outputs, "tool_calls")  # An absent output is an error, and an unreadable one is not.
        try:
            made = self._made(subject)
        except CaseFailed as error:
            return passed(False, f"The target's tool calls cannot be read. {error}")
        names = list(dict.fromkeys(call.name for call in made))
        called = f"It made {count(len(made), 'call')}: {listed(names, most=10)}." if made else "It made no call."
        faults = [f"It called the forbidden {name}." for name in self.forbidden if name in names]
        faults += [f"It did not call the required {name}." for name in self.required if name not in names]
        if faults or expected is None:
            result = passed(not faults, " ".join([*(faults or [self._rules_held()]), called]))
        else:
            result = self._matched(*([c for c in calls if c.name not in self.ignore] for calls in (expected, made)))
        result.details = {"calls": len(made)} | (result.details or {})
        return result

    def _source(self, outputs: dict[str, Any]) -> str:
        """A blank or empty `tool_calls` does not hide the calls in `messages`."""
        given = [name for name in self.output_names("tool_calls") if name in outputs]
        return next((name for name in given if as_data(outputs[name]) not in (None, "", [])), given[0] if given else "")

    def _made(self, subject: Subject) -> list[ToolCall]:
        source = self._source(subject.outputs)
        if source == self.keys.get("messages", "messages"):
            return _named(calls_in(subject.outputs[source], self.key(subject.case, "history")))
        return _named(read_calls(subject.outputs[source]))

    def _expected(self, case: Case) -> list[ToolCall] | None:
        value = self.key(case, "expected_tools")
        if not as_text(value).strip():
            return None
        try:
            calls = _named(read_calls(value))
        except CaseFailed as error:
            raise CaseFailed(f"The case's expected tools cannot be read. {error}") from None
        for call in calls:
            if isinstance(call.arguments, str) and call.arguments.lstrip().startswith("{"):
                raise CaseFailed(f"The arguments that the case expects for {call.name} are not valid JSON.")
            if call.name in self.forbidden and self.match != "subset":
                raise CaseFailed(f"The case expects {call.name}, which is forbidden.")
        return calls

    def _rules_held(self) -> str:
        held = [f"called {', '.join(self.required)}"] * bool(self.required)
        return f"It {' and '.join(held + ['kept away from the forbidden tools'] * bool(self.forbidden))}."

    def _matched(self, expected: list[ToolCall], made: list[ToolCall]) -> Result:
        if not expected:
            calls = f"it called {listed(list(map(_shown, made)), most=3)}" if made else "none was made"
            return passed(not made, f"No call is expected, and {calls}.")
        fitting = candidates(expected, made, self.arguments)
        unordered = in_any_order(fitting)
        pairs = in_order(fitting) if self.match in ("in_order", "exact") else unordered
        strict = self.match in ("exact", "subset") or not self.allow_extra
        out_of = len(made) if self.match == "subset" else max(len(expected), len(made) * strict)
        sentences = [f"It made {len(pairs):,} of {count(len(expected), 'expected call')}."]
        if len(pairs) < len(unordered):
            sentences.append(f"Another {len(unordered) - len(pairs):,} came out of order.")
        sentences += self._differences(expected, made, unordered)
        if len(pairs) == out_of or not pairs or self.match == "exact" or not self.partial_credit:
            result = passed(len(pairs) == out_of, " ".join(sentences))
        else:
            result = scored(len(pairs) / out_of, " ".join(sentences))
        result.details = {"expected": len(expected), "matched": len(pairs)}
        return result

    def _differences(self, expected: list[ToolCall], made: list[ToolCall], pairs: Pairs) -> list[str]:
        used = set(pairs.values())
        extra = [call for at, call in enumerate(made) if at not in used]
        missing = [call for at, call in enumerate(expected) if at not in pairs]
        sentences = []
        for call in missing[:3]:
            near = [(self._differing(call, other), at) for at, other in enumerate(extra) if other.name == call.name]
            if near:
                differing, at = min(near, key=lambda pair: len(pair[0]))
                sentences.append(f"In {call.name}, {listed(differing, '; ', 3)}.")
                del extra[at]
            else:
                sentences.append(f"Missing: {_shown(call)}.")
        if missing[3:]:
            sentences.append(f"{len(missing) - 3:,} more are not met.")
        return sentences + [f"Besides, it called {listed([call.name for call in extra])}."] * bool(extra)

    def _differing(self, expected: ToolCall, made: ToolCall) -> list[str]:
        wanted, given = expected.arguments, {} if made.arguments is None else made.arguments
        if not (isinstance(wanted, dict) and isinstance(given, dict)):
            return [f"the arguments are {_value(given)}, not {_value(wanted)}"]
        given = {nfc(name): value for name, value in given.items()}
        faults = [
            f"{name} is {_value(given[name])}, not {_value(value)}" if name in given else f"{name} is missing"
            for name, value in wanted.items()
            if name not in given or frozen(given[name]) != frozen(value)
        ]
        return faults + [
            f"{name} is not expected" for name in given if name not in wanted and self.arguments == "exact"
        ]


def _named(calls: list[ToolCall]) -> list[ToolCall]:
    return [ToolCall(nfc(call.name).strip(), call.arguments) for call in calls]


def _value(value: Any) -> str:
    return excerpt(to_json(value))


def _shown(call: ToolCall) -> str:
    return f"{call.name} with {_value(call.arguments)}" if call.arguments else call.name
