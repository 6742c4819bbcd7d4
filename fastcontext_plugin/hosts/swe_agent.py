"""The SWE-agent launcher. Its hooks can be added from Python only, so we start the run ourselves."""

import asyncio
import json
import re
from pathlib import Path
from typing import Any

import yaml
from jinja2 import StrictUndefined, Template
from sweagent.run.common import BasicCLI
from sweagent.run.hooks.abstract import RunHook
from sweagent.run.run_batch import RunBatch, RunBatchConfig
from sweagent.run.run_single import RunSingle, RunSingleConfig
from swerex.exceptions import CommandTimeoutError
from swerex.runtime.abstract import Command

from fastcontext_plugin.hosts.litellm_fix import repair_litellm
from fastcontext_plugin.hosts.mailbox import Mailbox, mentions_explorer
from fastcontext_plugin.hosts.overlays import FOLDER, prompt_variables
from fastcontext_plugin.hosts.service import ExplorerOptions, ExplorerService
from fastcontext_plugin.hosts.shell import SandboxError, Shell

_OVERLAY = FOLDER / "swe_agent" / "overlay.yaml"
_ANSI_ESCAPE = re.compile(r"\x1b[@-_][0-?]*[ -/]*[@-~]")


def launch(command: str, arguments: list[str]) -> None:
    ExplorerService(ExplorerOptions())  # wrong settings stop the run before anything is paid for
    repair_litellm()
    config = BasicCLI(RunSingleConfig if command == "run" else RunBatchConfig).get_config(arguments)
    for agent in getattr(config.agent, "agent_configs", [config.agent]):  # a retry agent holds several
        _add_overlay(agent)
    run = (RunSingle if command == "run" else RunBatch).from_config(config)
    run.add_hook(_ExplorerHook(run.output_dir))
    (run.run if command == "run" else run.main)()


def _add_overlay(agent: Any) -> None:
    overlay = yaml.safe_load(_OVERLAY.read_bytes())["agent"]
    addition = Template(overlay["templates"]["system_template"], undefined=StrictUndefined)
    agent.templates.system_template += "\n\n" + addition.render(fastcontext=prompt_variables(delegating=True))
    # Built anew, since the config works out its list of commands once.
    tools = {name: getattr(agent.tools, name) for name in agent.tools.model_fields_set}
    ours = [{"path": _OVERLAY.parent / bundle["path"]} for bundle in overlay["tools"]["bundles"]]
    theirs = [bundle for bundle in agent.tools.bundles if bundle.path.name != "fastcontext"]
    agent.tools = type(agent.tools)(**tools | {"bundles": theirs + ours})


class _ExplorerHook(RunHook):  # type: ignore[misc]
    def __init__(self, output_folder: Path):
        self._output_folder = output_folder

    def on_instance_start(self, *, index: int, env: Any, problem_statement: Any) -> None:
        name = problem_statement.id
        attachment = _Attachment(env, self._output_folder / name / f"{name}.fastcontext.json")
        env.communicate, env.close = attachment.communicate, attachment.close


class _Attachment:
    """Takes over one environment's `communicate`."""

    def __init__(self, env: Any, record_path: Path):
        self._env = env
        self._communicate, self._close = env.communicate, env.close
        self._record_path = record_path
        self._service = ExplorerService(ExplorerOptions())
        self._shell = Shell(self._execute)
        self._mailbox: Mailbox | None = None

    def communicate(self, input: str, timeout: float = 25, **keywords: Any) -> str:
        # SWE-agent's own set-up commands ask for a check of the exit status, and the agent's don't.
        if keywords.get("check", "ignore") != "ignore" or not mentions_explorer(input):
            return str(self._communicate(input, timeout, **keywords))
        try:
            self._mailbox = self._mailbox or Mailbox(self._shell, lambda asked: self._service.serve(asked, self._shell))
        except SandboxError as error:
            self._service.note_failure(str(error))
            self._save_record()
            return f"fastcontext: error: {error}\n{self._communicate(input, timeout, **keywords)}"
        try:
            result = self._mailbox.run(input, timeout, session=self._communicate)
        except SandboxError as error:
            return f"fastcontext: error: {error}"
        finally:
            self._save_record()
        output = _ANSI_ESCAPE.sub("", result.output)
        if result.timed_out:
            return f"{output}\n[The command was killed after {timeout:g} seconds.]"
        return output

    def close(self) -> None:
        self._service.close()
        self._close()

    def _execute(self, command: str, timeout: int) -> str:
        request = Command(command=command, shell=True, timeout=timeout, merge_output_streams=True)
        try:
            return str(asyncio.run(self._env.deployment.runtime.execute(request)).stdout)
        except CommandTimeoutError:
            return "timed out"

    def _save_record(self) -> None:
        self._record_path.parent.mkdir(parents=True, exist_ok=True)
        self._record_path.write_text(json.dumps(self._service.record(), indent=2))
