import asyncio
from collections import Counter

from aiohttp import web
from every_stage import answer, chance, substance, write_project
from scripted_server import CutOff, completion, refusal

SEED = 7
ON_THE_WIRE = {
    "429": lambda: refusal(429, retry_after=0.05),
    "500": lambda: refusal(500),
    "reset": lambda: ConnectionResetError,
    "hang": lambda: asyncio.sleep(600),
    "cut off": lambda: CutOff(b'{"choices": [{"message": {"content": "The begi'),
    "garbage": lambda: web.Response(body=b"<html>Bad gateway</html>"),
}
FROM_THE_MODEL = {
    "out of tokens": lambda: completion('{"reason": "They', finish_reason="length"),
    "nonsense": lambda: "%%%",
}


def test_a_mix_of_every_fault_ends_with_the_results_of_a_clean_run(project, server, model, afresh):
    write_project(project, server, model, timeout=2, retries=4, concurrency=24)
    clean, met = afresh(project.run()), Counter()

    def flaky(seen):
        first, again, _ = seen.body.get("messages", [{"content": ""}])[-1]["content"].partition("\n\nYour last reply")
        if again:
            seen.body["messages"][-1]["content"] = first
        if seen.tries > 2 or chance(SEED, seen.raw, seen.tries) > 0.25:
            return answer(seen)
        faults = ON_THE_WIRE | (FROM_THE_MODEL if "response_format" in seen.body and not again else {})
        met[fault := list(faults)[int(chance(seen.raw, seen.tries, SEED) * len(faults))]] += 1
        return faults[fault]()

    server.script = flaky
    ended = project.process("run", "demo.yaml", "--json")
    assert (ended.exit, "Traceback" in ended.err) == (0, False), ended.err + ended.out
    assert substance(project, ended.out) == clean
    assert set(met) == {*ON_THE_WIRE, *FROM_THE_MODEL}
    assert ended.json["usage"]["calls"] + ended.json["usage"]["throttled"] == len(server.seen)
