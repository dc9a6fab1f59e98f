"""The end of what a user's code printed, which goes to the trace."""

PRINTED_BYTES = 4000


def whole_lines(tail: bytes, size: int) -> str:
    """`tail` is the last of `size` bytes. A cut line could hold half a secret, which would not be recognised."""
    return (tail.partition(b"\n")[2] if size > len(tail) else tail).decode(errors="replace")
