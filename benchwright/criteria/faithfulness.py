import builtins
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PrivateAttr, create_model

from benchwright.benchmark.case import Case
from benchwright.conversation import calls_in, read_calls
from benchwright.criteria.base import Subject
from benchwright.criteria.judged import PROMPTS, Judged, read_prompt, to_judge
from benchwright.criteria.matching.sources import Sources
from benchwright.criteria.textual import quoted
from benchwright.errors import CaseFailed
from benchwright.results import Result, scored, skipped
from benchwright.setting import PlannedCall, Setting
from benchwright.text import count

_VERDICTS = PROMPTS / "verdicts.txt"
_NAMED_CLAIMS = 3
_FAULTS = {"contradicted": "Contradicted", "unsupported": "Unsupported", "quote_not_found": "Its quote is in no source"}


class Claims(BaseModel):
    claims: list[str]


class Verdict(BaseModel):
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})

    claim: int
    quote: str
    verdict: Literal["supported", "contradicted", "unsupported"]


class Verdicts(BaseModel):
    verdicts: list[Verdict]


class Faithfulness(Judged):
    """The share of the response's claims that the retrieved context or the tools' results support."""

    revision: ClassVar[int] = 1
    reads_outputs: ClassVar[tuple[str, ...]] = ("response", "retrieved_context", "tool_calls", "messages")
    reads_keys: ClassVar[tuple[str, ...]] = ("query", "history")
    prompt_file: ClassVar[Path] = PROMPTS / "claims.txt"

    _context_is_a_key: bool = PrivateAttr(default=False)

    async def prepare(self, setting: Setting) -> None:
        self._context_is_a_key = self._named("retrieved_context") in setting.keys

    def required_keys(self) -> tuple[str, ...]:
        return ()

    def required_outputs(self) -> list[list[str]]:
        sources = [] if self._context_is_a_key else [list(map(self._named, self.reads_outputs[1:]))]
        return [[self._named("response")], *sources]

    def case_keys(self) -> list[str]:
        return [*super().case_keys(), self._named("retrieved_context")]

    def identity(self, setting: Setting) -> Any:
        return [super().identity(setting), read_prompt(_VERDICTS)]

    def plan(self, case: Case) -> list[PlannedCall]:
        return super().plan(case) * 2

    def material(self, case: Case, outputs: dict[str, Any]) -> dict[str, Any]:
        """Without the sources, which would lead the judge to list only the claims that they support."""
        return {
            "conversation": self.key(case, "history"),
            "question": self.key(case, "query"),
            "response": self.output(outputs, "response"),
        }

    async def score(self, subject: Subject) -> Result:
        sources = self._sources(subject)
        listed = (await self.ask(subject, Claims)).claims if self.output(subject.outputs, "response").strip() else []
        if not (claims := list(dict.fromkeys(filter(None, (" ".join(claim.split()) for claim in listed))))):
            return skipped("The response makes no claim that could be checked.")
        if not sources.shown:
            checked = [{"claim": claim, "verdict": "unsupported", "quote": ""} for claim in claims]
            return _result(checked, "Nothing was retrieved, and no tool returned anything. ")
        material = {f"source-{number}": text for number, text in enumerate(sources.shown, 1)}
        material["claims"] = "\n".join(f"{number}. {claim}" for number, claim in enumerate(claims, 1))
        found = await self.ask(subject, _verdicts_for(len(claims)), to_judge(read_prompt(_VERDICTS), material))
        checked = []
        for claim, one in zip(claims, found.verdicts, strict=True):
            made_up = one.verdict != "unsupported" and not sources.hold(one.quote)
            checked.append(
                {"claim": claim, "verdict": "quote_not_found" if made_up else one.verdict, "quote": one.quote}
            )
        return _result(checked, "")

    def _named(self, name: str) -> str:
        return self.keys.get(name, name)

    def _sources(self, subject: Subject) -> Sources:
        outputs, names = subject.outputs, list(map(self._named, self.reads_outputs[1:]))
        context, calls, messages = names
        if not self._context_is_a_key and outputs.keys().isdisjoint(names):
            raise CaseFailed(f"The target gave none of {', '.join(names)}, so there is nothing to check against.")
        made = calls_in(outputs.get(messages))
        if not any(call.result is not None for call in made):
            made = read_calls(outputs.get(calls)) or made
        sources = Sources(outputs[context] if context in outputs else subject.case.values.get(context), made)
        if made and not sources.shown and context not in outputs:
            raise CaseFailed(
                f"The target gave its tool calls without their results, and no {context}, so there is nothing to check "
                "against. Give each call a `result`, or give the tools' messages."
            )
        return sources


@cache
def _verdicts_for(claims: int) -> builtins.type[Verdicts]:
    def one_for_each(verdicts: list[Verdict]) -> list[Verdict]:
        verdicts = sorted(verdicts, key=lambda verdict: verdict.claim)
        if [verdict.claim for verdict in verdicts] != list(range(1, claims + 1)):
            raise ValueError(f"must hold one verdict for each of the claims 1 to {claims}")
        return verdicts

    listed = Annotated[list[Verdict], Field(min_length=claims, max_length=claims), AfterValidator(one_for_each)]
    return create_model("Verdicts", __base__=Verdicts, verdicts=(listed, ...))


def _result(checked: list[dict[str, str]], opening: str) -> Result:
    faulty = sorted((one for one in checked if one["verdict"] in _FAULTS), key=lambda one: one["verdict"])
    supported = len(checked) - len(faulty)
    named = [f"{_FAULTS[one['verdict']]}: {quoted(one['claim'])}." for one in faulty[:_NAMED_CLAIMS]]
    reason = " ".join([f"{opening}The sources support {supported} of {count(len(checked), 'claim')}.", *named])
    result = scored(supported / len(checked), reason)
    result.details = {"claims": checked}
    return result
