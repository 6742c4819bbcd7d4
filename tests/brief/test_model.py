import json

import pytest

from fastcontext_plugin import explore

from rigs import RETRY, commit_all, fastcontext, git, write
from rigs.server import calls, error, say, submit_brief

TASK = "Cap the retry delay."
LOOK = calls(("list_dir", {"path": "src"}))
UNUSABLE = submit_brief(file_map=[{"path": "gone.py"}])


def results_of(explorer, repo, *pairs):
    server = explorer(calls(*pairs), submit_brief())
    explore(TASK, repo, brief=True)
    return server.tool_results()


def test_five_tools_and_then_a_checked_brief(explorer, repo):
    looks = [
        ("read_file", {"path": "src/retry.py", "offset": 8, "limit": 1}),
        ("grep", {"pattern": "jitter"}),
        ("list_dir", {"path": str(repo)}),
        ("symbol_search", {"name": "cart.TOTAL"}),
        ("git_log", {"path": "src/retry.py"}),
    ]
    server = explorer(calls(*looks), submit_brief(entry_points=["compute_retry_delay (line 3)"], symbols=["ghost"]))
    answer = explore(TASK, repo, brief=True)
    offered = [tool["function"]["name"] for tool in server.requests[0]["tools"]]
    assert offered == [*(name for name, _ in looks), "submit_brief"]
    read, grep, listed, symbols, log = server.tool_results()
    assert ("8|def compute_retry_delay" in read, "src/retry.py" in grep) == (True, True)
    assert listed.split("\n")[1:] == [".github/", ".gitignore", "docs/", "src/", "tests/"]
    assert symbols == f"{repo}/src/cart.py:2-3 Cart.total_price (line 2)"
    assert (" work\n" in log, "  src/cart.py" in log, ".env" in log) == (True, True, False)
    assert (answer.brief.entry_points, answer.brief.symbols) == (["compute_retry_delay (line 8)"], [])
    assert (answer.engine, answer.usage.input_tokens, "Dropped 1" in answer.warnings[0]) == ("model", 200, True)


def test_the_last_turn_is_bound_to_the_briefs_schema(explorer, repo):
    server = explorer(LOOK, submit_brief())
    explore(TASK, repo, brief=True, max_turns=1)
    assert server.requests[1]["tool_choice"] == {"type": "function", "function": {"name": "submit_brief"}}


@pytest.mark.parametrize("first", [UNUSABLE, say("I think it is in retry.py."), calls(("submit_brief", "{{{"))])
def test_an_unusable_brief_is_asked_for_again_and_then_replaced(explorer, repo, first):
    explorer(first, submit_brief())
    assert explore(TASK, repo, brief=True).engine == "model"
    server = explorer(first)
    answer = explore(TASK, repo, brief=True)
    assert (answer.engine, answer.brief.file_map[0].path, len(server.requests)) == ("embedded", "src/retry.py", 2)
    assert (answer.usage.input_tokens, "no usable brief" in answer.warnings[0]) == (200, True)


def test_a_brief_written_as_text_is_taken(explorer, repo):
    explorer(say(json.dumps({"file_map": ["src/cart.py"]})))
    assert explore(TASK, repo, brief=True).brief.file_map[0].path == "src/cart.py"


def test_a_server_that_is_down_is_an_error_unless_a_fallback_is_asked_for(explorer, repo):
    explorer(error(500, "down"), retries=0)
    failed, saved = (fastcontext("--brief", "-q", TASK, *more, cwd=repo) for more in ([], ["--fallback"]))
    assert (failed.returncode, failed.stdout, saved.returncode, "src/retry.py" in saved.stdout) == (3, "", 0, True)


@pytest.mark.parametrize("tool", ["list_dir", "git_log", "symbol_search"])
def test_the_new_tools_stay_inside_the_repository(explorer, repo, tool):
    paths = ["..", str(repo.parent), ".git", "--all", ":(top)"]
    more = {"name": "a"} if tool == "symbol_search" else {}
    for result in results_of(explorer, repo, *((tool, {"path": path, **more}) for path in paths)):
        assert result.startswith("Error:")


def test_git_log_shows_no_later_commit(explorer, repo):
    base = git(repo, "rev-parse", "HEAD").strip()
    commit_all(write(repo, {"src/retry.py": f"{RETRY}# fixed\n"}))
    git(repo, "commit", "--amend", "-qm", "THE FIX")
    future = git(repo, "rev-parse", "HEAD").strip()
    git(repo, "checkout", "-q", base)
    git(repo, "notes", "add", "-m", "THE FIX")
    git(repo, "replace", base, git(repo, "commit-tree", "-m", "THE FIX", f"{future}^{{tree}}").strip())
    write(repo, {".git/info/grafts": f"{base} {future}\n"})
    [log] = results_of(explorer, repo, ("git_log", {"path": "src"}))
    assert (" work\n" in log, "THE FIX" in log) == (True, False)


def test_the_repositorys_config_cannot_make_git_log_run_a_program(explorer, repo, tmp_path):
    program = write(tmp_path, {"program": f"#!/bin/sh\ntouch {tmp_path}/ran\n"}) / "program"
    program.chmod(0o755)
    commit_all(write(repo, {".gitattributes": "* diff=own filter=own\n", "src/retry.py": f"{RETRY}# more\n"}))
    headers, _, message = git(repo, "cat-file", "commit", "HEAD").partition("\n\n")
    signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----"
    write(tmp_path, {"commit": f"{headers}\n{signature}\n\n{message}"})
    git(repo, "update-ref", "HEAD", git(repo, "hash-object", "-wt", "commit", tmp_path / "commit").strip())
    for key in (
        "core.pager",
        "core.fsmonitor",
        "diff.external",
        "diff.own.textconv",
        "filter.own.clean",
        "gpg.program",
    ):
        git(repo, "config", key, program)
    git(repo, "config", "log.showSignature", "true")
    [log] = results_of(explorer, repo, ("git_log", {"path": "src/retry.py"}))
    assert (log.count(" work\n"), (tmp_path / "ran").exists()) == (2, False)
    git(repo, "log", "-1")
    assert (tmp_path / "ran").exists()  # plain git would have
