"""Lines whose writer did not double the quotes within a cell. Lenient csv readers drop some and keep others."""

import re


def split_loosely(line: str, delimiter: str) -> list[str] | None:
    """Reads `"Is it "in stock" now?"` and `"Yes" he said` as they were meant, provided that the quotes pair up."""
    mark = re.escape(delimiter)
    field = re.compile(rf' *"((?:[^"]|"[^"]*")*?)" *{mark}|([^{mark}]*){mark}')
    fields = []
    for match in field.finditer(line.rstrip("\r\n") + delimiter):
        quoted, bare = match.groups()
        if quoted is None and bare.count('"') % 2:
            return None
        fields.append(bare if quoted is None else quoted.replace('""', '"'))
    return fields
