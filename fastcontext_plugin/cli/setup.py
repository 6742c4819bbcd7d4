import sys

import click

from fastcontext_plugin.cli.hosts import require_mcp

_AGENTS = ("claude", "claude-code", "codex", "cursor", "copilot", "copilot-cli")


@click.command()
@click.argument("agent", type=click.Choice(_AGENTS, case_sensitive=False))
@click.option(
    "--with",
    "parts",
    multiple=True,
    type=click.Choice(["skill", "instructions", "mcp"], case_sensitive=False),
    help="What to add. May be repeated. Default: skill and instructions.",
)
@click.option("--user", is_flag=True, help="For all of your projects, not just the one in this folder.")
@click.option("--undo", is_flag=True, help="Remove what setup added: everything, or what --with names.")
@click.option("--dry-run", is_flag=True, help="Show the changes and stop.")
@click.option("-y", "--yes", is_flag=True, help="Don't ask for confirmation on a terminal.")
def setup(agent: str, parts: tuple[str, ...], user: bool, undo: bool, dry_run: bool, yes: bool) -> None:
    """Teach another coding agent to use fastcontext."""
    from fastcontext_plugin.hosts.setup import available_parts, plan

    agent = agent.partition("-")[0]
    chosen = list(dict.fromkeys(parts)) or [part for part in available_parts(agent, user=user) if undo or part != "mcp"]
    if "mcp" in chosen and not undo:
        require_mcp()
    changes = plan(agent, chosen, user=user, undo=undo)
    for change in changes:
        click.echo(change.diff() + "\n")
    if not changes:
        click.echo("Nothing to change.")
    elif dry_run or not (yes or not sys.stdin.isatty() or click.confirm("Make these changes?", default=True)):
        click.echo("Nothing was changed.")
    else:
        for change in changes:
            change.apply()
        how_to_undo = "" if undo else f" To undo: fastcontext setup {agent}{' --user' * user} --undo"
        click.echo(f"Changed {len(changes)} file{'s' * (len(changes) > 1)}.{how_to_undo}")
