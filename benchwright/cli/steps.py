"""The commands for working out a step: templates, samples and drafts."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from benchwright.cli.common import config_argument, json_option, print_json, set_option
from benchwright.errors import Exit, UserError

if TYPE_CHECKING:
    from benchwright.analysis.outcome import Outcome
    from benchwright.session import Session

approve_option = click.option("--approve", is_flag=True, help="Approve the config's current draft, in the lock file.")


@click.command()
@click.argument("name", required=False)
@json_option
def templates(name: str | None, as_json: bool) -> None:
    """List the prompt templates, or print one. Saved to a file, it is a start for your own."""
    from benchwright.report.screen import Screen
    from benchwright.tools.prompts import load_template, shipped, template_file

    found = {one: load_template(one, Path()) for one in ([name] if name else shipped())}
    if as_json:
        print_json({"templates": [{"name": one, **template.model_dump()} for one, template in found.items()]})
    elif name:
        click.echo(template_file(name, Path()).read_bytes(), nl=False)
    else:
        rows = [
            {"Tool": str(template.tool), "Template": one, "Reads": ", ".join(template.sources), "Does": template.about}
            for one, template in found.items()
        ]
        Screen().table(sorted(rows, key=lambda row: row["Tool"]))


@click.command()
@config_argument
@click.argument("step")
@approve_option
@set_option
@json_option
def sample(config: Path, step: str, approve: bool, assignments: tuple[str, ...], as_json: bool) -> Exit:
    """Try a step on up to 15 rows, as a numbered draft. Changes no benchmark."""
    from benchwright.building.request import BuildRequest
    from benchwright.cli.launch import run_flow, with_session
    from benchwright.report.screen import Screen
    from benchwright.report.terminal import print_sample

    async def work(session: "Session") -> "Outcome":
        await session.prepare(BuildRequest(), step)
        await run_flow(session, "sample", step)
        if approve and session.outcome.exit is Exit.DONE:
            session.builder.approve(step)
        return session.outcome

    outcome = with_session(config, assignments, work)
    if as_json:
        found = outcome.model_dump(mode="json", include={"build", "draft", "usage", "warnings", "url", "exit"})
        print_json({"step": step, **found})
    else:
        print_sample(Screen(), step, outcome, approved=approve)
    return outcome.exit


@click.command()
@config_argument
@click.argument("step")
@click.argument("numbers", nargs=-1, type=int, metavar="[N [M]]")
@click.option("--restore", type=int, metavar="N", help="Write this draft's options back into the config.")
@approve_option
@set_option
@json_option
def drafts(
    config: Path,
    step: str,
    numbers: tuple[int, ...],
    restore: int | None,
    approve: bool,
    assignments: tuple[str, ...],
    as_json: bool,
) -> None:
    """List a step's drafts, show one with its sample, or two side by side."""
    from benchwright.building.drafts import MODEL
    from benchwright.cli.launch import with_session
    from benchwright.report import building
    from benchwright.report.screen import Screen

    if len(numbers) > 2 or (restore is not None and assignments):
        raise click.UsageError("Give at most two drafts, and no --set with --restore.")
    notes = []

    async def put_back(session: "Session") -> None:
        if session.loaded.problems:
            raise UserError(*session.loaded.problems)
        session.builder.drafts.restore(session.config.step(step)[1], restore or 0)

    async def work(session: "Session") -> None:
        if session.loaded.problems:
            raise UserError(*session.loaded.problems)
        builder, chosen = session.builder, session.config.step(step)[1]
        current = chosen.fingerprint(session.setting)
        if restore is not None:
            notes.append(f"Draft {restore} is back in {config}.")
            if (restored := builder.drafts.numbered(chosen, restore)).fingerprint != current:
                was = restored.options.get(MODEL)
                notes.append(f"Its template file or its model, which was {was}, has changed since. Put that back too.")
        if approve:
            lock = builder.approve(step)
            draft = builder.drafts.current(chosen, current, builder.lock)
            unseen = ", which has no sample in this workspace" * (draft.sample is None)
            build = f"benchwright build {shlex.quote(str(config))}"
            notes.append(f"Approved draft {draft.number}{unseen}. Commit {lock}, and run `{build}`.")
        approved = approval.fingerprint if (approval := builder.lock.get(step, "approval", "", current)) else None
        shown = [builder.drafts.numbered(chosen, number) for number in numbers] or builder.drafts.of(chosen)
        if as_json:
            marks = [
                {"current": draft.fingerprint == current, "approved": draft.fingerprint == approved} for draft in shown
            ]
            listed = [draft.model_dump(mode="json") | mark for draft, mark in zip(shown, marks, strict=True)]
            return print_json({"step": step, "drafts": listed})
        screen = Screen()
        screen.table(building.drafts(shown, current, approved), ruled=True)
        if numbers:
            screen.line()
            screen.table(building.side_by_side(shown), ruled=True)
        for note in notes if shown else [f"{step} has no drafts in this workspace. `benchwright sample` makes one."]:
            screen.line(note)
        return None

    if restore is not None:
        with_session(config, (), put_back)
    with_session(config, assignments, work)


COMMANDS = (templates, sample, drafts)
