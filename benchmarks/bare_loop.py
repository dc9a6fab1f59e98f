"""The floor: the calls from a bare loop. Arguments: aiohttp or litellm, URL, cases, in flight, work."""

import asyncio
import sys

import aiohttp


async def main(client: str, url: str, cases: int, in_flight: int, judged: bool) -> None:
    if client == "litellm":
        import litellm

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=in_flight)) as session:

        async def ask(model: str, prompt: str) -> str:
            messages = [{"role": "user", "content": prompt}]
            if client == "litellm":
                return str((await litellm.acompletion(f"openai/{model}", messages)).choices[0].message.content)
            async with session.post(f"{url}/chat/completions", json={"model": model, "messages": messages}) as response:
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
    asyncio.run(main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]), sys.argv[5] == "evaluate"))
