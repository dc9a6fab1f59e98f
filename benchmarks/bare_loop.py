"""The floor: the same calls from a bare aiohttp loop, which stores nothing. Arguments: URL, cases, in flight, work."""

import asyncio
import sys

import aiohttp


async def main(url: str, cases: int, in_flight: int, judged: bool) -> None:
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=in_flight)) as session:

        async def ask(model: str, prompt: str) -> str:
            body = {"model": model, "messages": [{"role": "user", "content": prompt}]}
            async with session.post(f"{url}/chat/completions", json=body) as response:
                return str((await response.json())["choices"][0]["message"]["content"])

        async def work() -> None:
            for number in waiting:
                answer = await ask("app", f"Question {number}: what is the capital of France?")
                if judged:
                    answer = await ask("judge", f"Question {number}. Expected: Paris. Given: {answer}")
                replies.append(answer)

        waiting = iter(range(cases))
        replies: list[object] = []
        await asyncio.gather(*(work() for _ in range(in_flight)))
    assert len(replies) == cases


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4] == "evaluate"))
