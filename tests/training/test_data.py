import json

import pytest

from rigs import CITED, fastcontext, run
from rigs.harness import load, shop_tasks, write_rows
from rigs.mini import host_variables
from rigs.server import answer, by_turn, calls, error, say

LOOK = calls(("Read", {"path": "/shop/src/retry.py"}), ("Grep", {"pattern": "jitter", "-A": 1}))
GOOD = by_turn(LOOK, answer(f"/shop/{CITED}"))


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch, ripgrep):
    monkeypatch.chdir(tmp_path)
    tasks = shop_tasks(tmp_path / "clones")
    write_rows(tmp_path / "rows.jsonl", tasks)
    return tasks


def data(*more, **variables):
    arguments = ["--bench=rows.jsonl", "--repos=clones", "--no-clone", "-o", "data", *more]
    result = run("fastcontext-train", "data", *arguments, **variables)
    assert "Traceback" not in result.stderr, result.stderr
    return result


def lines(tmp_path, name):
    return [json.loads(line) for line in (tmp_path / f"data/{name}.jsonl").read_text().splitlines()]


def test_a_teachers_exploration_gives_three_kinds_of_example(explorer, tmp_path):
    server = explorer(GOOD)
    assert "1  too little overlap with the patch" in data().stdout
    examples = {example["kind"]: example for example in lines(tmp_path, "sft/train")}
    assert {kind: [message["role"] for message in example["messages"]] for kind, example in examples.items()} == {
        "parallel_toolcalls": ["system", "user", "assistant"],
        "multiturn_traj": ["system", "user", "assistant", "tool", "tool", "assistant"],
        "linerange": ["system", "user", "assistant"],
    }
    whole, (_, shown, cited) = examples["multiturn_traj"], examples["linerange"]["messages"]
    assert (whole["tools"], whole["messages"][0]) == (server.requests[0]["tools"], server.requests[0]["messages"][0])
    assert whole["messages"][2]["tool_calls"][1]["function"]["arguments"] == {"pattern": "jitter", "-A": 1}
    assert "8|def compute_retry_delay" in shown["content"]
    assert cited["content"] == f"<final_answer>\n/shop/{CITED}\n</final_answer>"


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ([say("No idea.")], "no final answer"),
        ([calls(("Read", {"file_path": "src/retry.py"})), answer(CITED)], "a call that breaks its tool's schema"),
        ([calls(("Read", {"path": "gone.py"})), LOOK, answer(CITED)], "a call that failed or was repeated"),
        ([LOOK, answer("gone.py:1-2"), answer(CITED)], "citations that failed their check"),
        ([calls(*(("Grep", {"pattern": "a" * n}) for n in range(1, 8))), LOOK, answer(CITED)], "too many calls"),
    ],
)
def test_what_is_dropped_is_counted_by_its_reason(explorer, tmp_path, script, reason):
    explorer(*script)
    data("--filter=.*-1")
    [(given, count)] = load(tmp_path / "data/data.json")["dropped_explorations"].items()
    assert (reason in given, count, lines(tmp_path, "sft/train")) == (True, 1, [])


def test_queries_are_written_by_a_model_and_nothing_is_paid_for_twice(explorer, serve, rows, tmp_path):
    writer = serve(say("Find the backoff."))
    explorer(GOOD, GOOD, error(500, "down"), retries=0)
    assert data("--query-model=openai/gpt-4o", **host_variables(writer)).returncode == 3
    teacher = explorer(GOOD)
    assert data("--query-model=openai/gpt-4o", **host_variables(writer)).returncode == 0
    assert (len(writer.requests), len(teacher.requests), "min(60" in str(writer.requests)) == (2, 2, False)
    assert teacher.requests[0]["messages"][1]["content"] == "<query>Find the backoff.</query>"
    assert lines(tmp_path, "tasks/train")[0] == rows[0] | {"problem_statement": "Find the backoff."}


def test_saved_transcripts_stand_in_for_a_teacher(explorer, rows, tmp_path):
    explorer(by_turn(calls(("Read", {"path": "src/retry.py"})), answer(CITED)))
    for name, query in {"shop__shop-1": "backoff?", "a": rows[0]["problem_statement"], "b": "other"}.items():
        fastcontext("--repo=clones/shop/shop", "-q", query, "-t", f"saved/{name}.jsonl").check_returncode()
    data("--traj=saved")
    counts = load(tmp_path / "data/data.json")
    assert counts["examples"] == {"train multiturn_traj": 2, "train linerange": 2}
    assert counts["dropped_explorations"] == {"belongs to none of the tasks": 1}
    assert "not a transcript" in data("--traj=rows.jsonl").stderr


def test_splits_are_by_repository_and_benchmarks_stay_out(rows, tmp_path):
    more = [row for repo in ("a/one", "Pallets/Flask") for row in shop_tasks(tmp_path / "clones", repo)]
    write_rows(tmp_path / "rows.jsonl", rows + more)

    def repositories(*flags):
        assert data("--teacher=patch", *flags).returncode == 0
        train, held = ({row["repo"] for row in lines(tmp_path, f"sft/{split}")} for split in ("train", "validation"))
        assert len(held) == 1 and train.isdisjoint(held)
        return train | held

    assert repositories() == {"shop/shop", "a/one"}
    assert repositories("--include-benchmark-repos") == {"shop/shop", "a/one", "Pallets/Flask"}
