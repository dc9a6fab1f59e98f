"""Prints docs/commands.md."""

import click

from benchwright.cli.main import benchwright


def reference():
    parts = ["# Commands", "Generated from `--help`. [Runs](runs.md) explains the exit statuses and the JSON."]
    for name, command in benchwright.commands.items():
        context = click.Context(command, info_name=f"benchwright {name}", terminal_width=116, help_option_names=[])
        parts += [f"## {name}", f"```\n{command.get_help(context)}\n```"]
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(reference())
