"""From a query to an answer, with the configured model."""

from collections.abc import Mapping
from dataclasses import replace

from fastcontext_plugin.answer import Answer
from fastcontext_plugin.errors import ModelError
from fastcontext_plugin.explorer.client import ServerClient
from fastcontext_plugin.explorer.config import ModelConfig
from fastcontext_plugin.explorer.conversation import Conversation
from fastcontext_plugin.explorer.loop import run_explorer
from fastcontext_plugin.explorer.toolbox import Toolbox
from fastcontext_plugin.explorer.tools.ripgrep import find_ripgrep
from fastcontext_plugin.transcript import Recorder
from fastcontext_plugin.workspace import Workspace

DEFAULT_MAX_CITATIONS = 20


def explore_with_model(
    query: str,
    workspace: Workspace,
    settings: Mapping[str, str],
    max_turns: int,
    max_citations: int | None,
    record: Recorder,
) -> Answer:
    config = ModelConfig.from_settings(settings)
    find_ripgrep()
    record({"type": "model", **config.model_dump(exclude={"api_key"}), "max_turns": max_turns})
    client = ServerClient(config)
    conversation = Conversation(client, record, config.context_window)
    toolbox = Toolbox(workspace, config.tool_timeout)
    try:
        checked = run_explorer(query, conversation, toolbox, max_turns)
    except ModelError as error:
        error.usage = replace(client.spent, tool_calls=toolbox.calls)
        error.args = (" ".join([str(error), *conversation.warnings]),)
        raise

    warnings = conversation.warnings
    if dropped := len(checked.problems):  # not named, because a host agent reads the warnings too
        warnings.append(f"Dropped {dropped} citation{'s' * (dropped > 1)} that could not be verified.")
    if not checked.citations:
        warnings.append("The explorer found nothing. Ask more specifically, or name an identifier.")
    return Answer(
        engine="model",
        citations=checked.citations[: max_citations or DEFAULT_MAX_CITATIONS],
        ranked_files=list(dict.fromkeys(citation.path for citation in checked.citations)),
        summary=checked.summary,
        usage=replace(client.spent, tool_calls=toolbox.calls),
        warnings=warnings,
    )
