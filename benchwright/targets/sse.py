"""Server-sent events, read as the HTML standard defines them."""

import codecs
from collections.abc import AsyncGenerator, AsyncIterable
from io import IncrementalNewlineDecoder
from typing import NamedTuple

from benchwright.models.failures import Blame, RequestFailed

UNNAMED = "message"


class Event(NamedTuple):
    name: str
    data: str
    whole: bool = True
    """False if the stream ended before the blank line that closes it."""


async def read_events(chunks: AsyncIterable[bytes]) -> AsyncGenerator[Event]:
    """Unlike a browser, it also gives an event that has only a name, such as `done`, and one that was cut off."""
    # It turns CR and CRLF into LF. str.splitlines would also split at characters that may stand in the data.
    decoder = IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")(), translate=True)
    lines: list[str] = []
    begun: list[str] = []

    async def texts() -> AsyncGenerator[str]:
        try:
            async for chunk in chunks:
                yield decoder.decode(chunk)
            yield decoder.decode(b"", final=True)
        except UnicodeError as error:
            raise RequestFailed(f"The stream is not whole UTF-8: {error}", Blame.UNCLEAR, passing=True) from None

    async for text in texts():
        *ends, rest = text.split("\n")
        for end in ends:
            line, begun = "".join([*begun, end]), []
            if line:
                lines.append(line)
                continue
            if event := _event(lines):
                yield event
            lines = []
        begun.append(rest)
    last = "".join(begun)
    if event := _event([*lines, last]):
        yield event._replace(whole=False)
    elif last and "data".startswith(last):
        yield Event(UNNAMED, "", whole=False)


def _event(lines: list[str]) -> Event | None:
    fields = [(field, value.removeprefix(" ")) for field, _, value in (line.partition(":") for line in lines)]
    data, name = [value for field, value in fields if field == "data"], dict(fields).get("event")
    return Event(name or UNNAMED, "\n".join(data)) if data or name else None
