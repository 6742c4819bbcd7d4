"""Everything that we say to the explorer model."""

import platform
from importlib.resources import files

from jinja2 import StrictUndefined, Template

from fastcontext_plugin.workspace import Workspace

_MAX_LISTED = 200

ANSWER_NOW = "No more tool calls are possible. Give your <final_answer> block now, citing lines that you have seen."
NO_BLOCK = (
    "Your reply has no citations. End with a <final_answer> block that has one /absolute/path:start-end on each line."
    " Leave the block empty only if nothing in the workspace fits the query."
)
REPEATED_CALL = "This call was already answered above. Use that result, try something else, or give your answer."
FORGOTTEN_OUTPUT = "[output removed to fit the context window]"


def correction(problems: list[str]) -> str:
    listed = "\n".join(f"- {problem}" for problem in problems[:20])
    return f"These citations can't be used:\n{listed}\nGive the whole <final_answer> block again, with lines you saw."


def opening_messages(query: str, workspace: Workspace) -> list[dict[str, str]]:
    names = sorted({path.partition("/")[0] for path in workspace.files if not path.startswith(".")})
    if len(names) > _MAX_LISTED:
        names[_MAX_LISTED:] = [f"... and {len(names) - _MAX_LISTED} more"]
    template = Template(files(__name__).joinpath("system.md").read_text(encoding="utf-8"), undefined=StrictUndefined)
    system = template.render(root=workspace.shown_root, os=platform.system(), listing="\n".join(names))
    return [{"role": "system", "content": system}, {"role": "user", "content": f"<query>{query}</query>"}]
