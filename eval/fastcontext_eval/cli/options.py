"""Options that several subcommands share."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from fastcontext_eval.grading import Grader

FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
PATH = click.Path(path_type=Path)
POSITIVE = click.IntRange(min=1)

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _shard(_context: click.Context, _parameter: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"(\d+)/([1-9]\d*)", text)) or int(found[1]) > int(found[2]):
        raise click.BadParameter("write it as I/N, as in 2/8.")
    return int(found[1]), int(found[2])


common = together(
    click.option("--config", "env_file", type=PATH, metavar="FILE", help="A .env file with models and keys."),
    click.option("-w", "--workers", type=POSITIVE, metavar="N", help="Tasks at once. Default: 1."),
)
running = together(
    click.option("--budget", type=click.FloatRange(min=0), metavar="DOLLARS", help="Start no task once this is spent."),
    click.option("--dry-run", is_flag=True, help="Print the plan and the checks, and stop."),
    click.option("--repos", type=FOLDER, help="A folder of existing clones, for SWE-QA."),
    click.option("--remove-images", is_flag=True, help="Remove an image that was pulled once it has been used."),
    click.option("--min-free-gb", type=float, default=2.0, show_default=True, help="Stop below this much free disk."),
    click.option("--ray", metavar="ADDRESS", help="Run the tasks on this Ray cluster."),
    click.option("--shard", metavar="I/N", callback=_shard, help="Run only every Nth task."),
)
grading = together(
    click.option("--judge-model", metavar="NAME", help="The litellm model that marks SWE-QA. Default: JUDGE_MODEL."),
    click.option("--pro-checkout", type=FOLDER, help="A checkout of SWE-bench_Pro-os. Default: clone it."),
    click.option("--test-timeout", type=POSITIVE, default=1800, show_default=True, metavar="SECONDS"),
)


def load_variables(flags: dict[str, Any]) -> list[str]:
    from fastcontext_eval.env_file import load_env_file

    return list(load_env_file(flags["env_file"])) if flags["env_file"] else []


def make_grader(flags: dict[str, Any], default_judge: str | None = None) -> "Grader":
    from fastcontext_eval.grading import Grader

    judge = flags["judge_model"] or default_judge or os.environ.get("JUDGE_MODEL")
    return Grader(judge, flags["pro_checkout"], flags["test_timeout"])
