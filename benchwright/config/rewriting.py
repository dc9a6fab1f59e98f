"""Changing a config's options in its file, comments kept."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import LiteralScalarString
from ruamel.yaml.util import load_yaml_guess_indent

from benchwright.errors import OptionPath, UserError
from benchwright.tables.encoding import decode
from benchwright.tables.files import replacing


def rewrite(path: Path, option: OptionPath, changes: dict[str, Any]) -> None:
    write_config(path, with_options(decode(path.read_bytes()), path, option, changes))


def write_config(path: Path, text: str) -> None:
    """With the line ends that the file has."""
    newline = "\r\n" if "\r\n" in decode(path.read_bytes()) else "\n"
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline=newline)


def with_options(text: str, path: Path, option: OptionPath, changes: dict[str, Any]) -> str:
    """Sets options in the mapping at `option`. None removes one."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 10_000
    try:
        document, indent, offset = load_yaml_guess_indent(text.replace("\r\n", "\n"), yaml=yaml)
    except YAMLError as error:
        raise UserError(f"{path} cannot be rewritten: {str(error).splitlines()[0]}") from None
    yaml.indent(mapping=2, sequence=indent or 4, offset=offset or 0)
    # A null would otherwise come back as an empty value.
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    holder = document
    for step in option:
        holder = holder[step]
    for name, value in changes.items():
        if value is None:
            _remove(holder, name)
        else:
            literal = isinstance(value, str) and "\n" in value and not holder.fa.flow_style()
            # What follows a mapping's last option is kept as that option's comment, so a new one goes before it.
            holder.insert(
                list(holder).index(name) if name in holder else len(holder) - 1,
                name,
                LiteralScalarString(value) if literal else value,
            )
    yaml.dump(document, written := io.StringIO())
    return written.getvalue()


def _remove(holder: Any, name: str) -> None:
    """The comments after an option hang on it, so they pass to the one before."""
    if name not in holder:
        return
    names, comments = list(holder), holder.ca.items.pop(name, [None] * 4)
    del holder[name]
    if comments[2] and (at := names.index(name)):
        before = holder.ca.items.setdefault(names[at - 1], [None] * 4)
        if before[2]:
            before[2].value += comments[2].value.removeprefix("\n")
        else:
            before[2] = comments[2]
