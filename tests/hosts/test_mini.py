"""The installed `mini` and `mini-extra` commands, against a scripted host model."""

import json

import pytest
import yaml

from rigs import CITED, QUESTION, write
from rigs.mini import FINISH, SUBMIT, overlay, run_mini
from rigs.sandboxes import bubblewrap_config, sandbox_config
from rigs.server import answer, bash, by_turn, calls, error, say

ASK_LINE = f"fastcontext -q '{QUESTION}' --citation"
ASK = bash(ASK_LINE)
EDIT = bash("sed 's/2\\*\\*attempt/min(60, &)/' src/retry.py >new && mv new src/retry.py")
EXPLORATION = by_turn(calls(("Read", {"path": "src/retry.py"})), answer(CITED))


@pytest.mark.parametrize("engine", ["embedded", "model"])
def test_the_host_delegates_edits_and_submits(serve, repo, engine, request):
    if engine == "model":
        request.getfixturevalue("explorer")(EXPLORATION, input_price=1000, output_price=0, api_key="sk-explorer-secret")
    host = serve(ASK, EDIT, FINISH)
    trajectory = run_mini(host, repo, "mini.yaml", overlay("mini-fc"))

    info = trajectory["info"]
    assert info["exit_status"] == "Submitted"
    assert "min(60, 2**attempt)" in (repo / "src/retry.py").read_text()
    assert "fastcontext -q" in host.requests[0]["messages"][0]["content"]
    assert f"{repo}/{CITED}" in host.tool_results()[0]
    assert "is_idempotent" not in json.dumps(host.requests)  # the explorer read it, and the host must not pay for that
    assert "sk-explorer-secret" not in json.dumps(trajectory)
    usage = info["fastcontext"]["usage"]
    assert (info["fastcontext"]["engine"], usage["input_tokens"]) == (engine, 200 if engine == "model" else 0)
    own_cost = sum(message.get("extra", {}).get("cost", 0) for message in trajectory["messages"])
    assert own_cost > 0
    assert info["model_stats"]["instance_cost"] == pytest.approx(own_cost + (0.2 if engine == "model" else 0))


def test_the_explorers_spending_trips_the_cost_limit(serve, explorer, repo):
    expensive = {"prompt_tokens": 1_000_000, "completion_tokens": 1}
    explorer(calls(("Read", {"path": "src/retry.py"}), usage=expensive), answer(CITED), model="gpt-4o")
    host = serve(ASK, FINISH)
    trajectory = run_mini(host, repo, "mini.yaml", overlay("mini-fc"), flags=["--cost-limit=1"])
    assert (trajectory["info"]["exit_status"], len(host.requests)) == ("LimitsExceeded", 1)


def test_the_task_goes_on_after_a_failed_exploration(serve, explorer, repo):
    explorer(error(500, "down"), retries=0)
    host = serve(ASK, FINISH)
    info = run_mini(host, repo, "mini.yaml", overlay("mini-fc"))["info"]
    assert (info["exit_status"], info["fastcontext"]["calls"][0]["status"]) == ("Submitted", 3)
    assert "Search the code yourself" in host.tool_results()[0]


def test_one_more_config_keeps_the_users_sandbox(serve, repo, tmp_path, docker_engine):
    host = serve(ASK, FINISH)
    with sandbox_config("busybox", repo) as config:
        write(tmp_path, {"own.yaml": yaml.safe_dump({"environment": config})})
        run_mini(host, repo, "mini.yaml", tmp_path / "own.yaml", overlay("mini-fc"))
    assert f"/testbed/{CITED}" in host.tool_results()[0]


def test_a_text_based_model_and_an_own_environment_class_through_base(serve, repo, tmp_path):
    host = serve(*(say(f"THOUGHT: go\n```mswea_bash_command\n{line}\n```") for line in (ASK_LINE, SUBMIT)))
    own = {"environment": bubblewrap_config(repo), "model": {"model_class": "litellm_textbased"}}
    write(tmp_path, {"own.yaml": yaml.safe_dump(own)})
    info = run_mini(host, repo, overlay("glm-kimi-qa-fc", "mini_textbased.yaml", tmp_path / "own.yaml"))["info"]
    system = host.requests[0]["messages"][0]["content"]
    assert system.index("mswea_bash_command") < system.index("fastcontext -q")
    assert f"{repo}/{CITED}" in host.requests[1]["messages"][-1]["content"]
    assert info["config"]["environment_type"].endswith("BubblewrapEnvironment")


def test_the_stock_batch_runner_with_several_workers(serve, batch):
    host = serve(by_turn(ASK, EDIT, bash(f"{SUBMIT} && git add -A && git diff --cached")))
    for trajectory in batch(host, "swebench.yaml", overlay("gpt-multi-fc")):
        patch = trajectory["info"]["submission"]
        assert (patch.count("diff --git"), "min(60" in patch) == (1, True)
        assert f"/testbed/{CITED}" in trajectory["messages"][3]["content"]
        assert len(trajectory["info"]["fastcontext"]["calls"]) == 1


def test_in_batch_an_own_start_up_command_runs_and_the_global_limit_sees_the_explorer(serve, explorer, batch, tmp_path):
    explorer(EXPLORATION, input_price=10_000, output_price=0)
    write(tmp_path, {"own.yaml": "run:\n  env_startup_command: echo {{ instance_id }} >/tmp/started\n"})
    host = serve(by_turn(bash(f"cat /tmp/started; {ASK_LINE}"), FINISH))
    config = overlay("gpt-pro-fc", "swebench.yaml", tmp_path / "own.yaml")
    first, second, _ = batch(host, config, workers=1, MSWEA_GLOBAL_COST_LIMIT=3)
    assert f"shop__shop-1\n<final_answer>\n/testbed/{CITED}" in first["messages"][3]["content"]
    assert "Global cost/call limit exceeded" in second["info"]["exception_str"]
