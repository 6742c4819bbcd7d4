import json

import pytest

from rigs import docker, run, write
from rigs.mini import host_variables


@pytest.fixture
def batch(repo, tmp_path, docker_engine):
    """Runs `mini-extra swebench` on three tasks, and returns their trajectories."""
    with docker.image("gnu", repo) as image:
        rows = [
            {"instance_id": f"shop__shop-{n}", "problem_statement": "Cap the retry delay.", "image_name": image}
            for n in "123"
        ]
        write(tmp_path, {"rows/test.jsonl": "\n".join(map(json.dumps, rows))})

        def run_batch(host, *configs, workers=3, **variables):
            arguments = [f"--config={config}" for config in configs]
            arguments += [f"--subset={tmp_path}/rows", "--split=test", f"--workers={workers}", "--model=openai/gpt-4o"]
            variables |= {"HF_HOME": tmp_path / "hf", "HF_HUB_OFFLINE": 1, "TMPDIR": tmp_path / "rows"}
            result = run(
                "mini-extra", "swebench", *arguments, "-o", tmp_path / "out", **host_variables(host), **variables
            )
            assert not list(tmp_path.rglob("fastcontext-mirror-*"))
            trajectories = [json.loads(path.read_text()) for path in sorted(tmp_path.glob("out/*/*.traj.json"))]
            assert len(trajectories) == 3, result.stdout + result.stderr
            return trajectories

        yield run_batch
