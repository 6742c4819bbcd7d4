"""The harness's own time and memory against `mini-extra swebench`, on one scripted three-step task in real Docker.

python benchmarks/harness.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
os.environ |= {"MSWEA_SILENT_STARTUP": "1", "LITELLM_LOCAL_MODEL_COST_MAP": "True", "HF_HUB_OFFLINE": "1"}

from rigs import BIN, docker
from rigs.harness import FIX, HAND_IN, agent, repository_with_a_future, swebench_rows, write_rows
from rigs.mini import host_variables
from rigs.server import ScriptedServer

# Stock mini needs this import to work with litellm 1.114.
MINI = "import litellm.cost_calculator; from minisweagent.run.benchmarks.swebench import app; app()"


def measure(name, image, count, scratch):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    rows = [row | {"image_name": image} for row in swebench_rows(image, *"a" * count)]
    path = write_rows(folder / "rows/test.jsonl", rows)
    command = {
        "ours": [BIN / "fastcontext-eval", "run", f"--bench={path}"],
        "mini": [sys.executable, "-c", MINI, f"--subset={path.parent}", "--split=test", "--output=logs"],
    }[name]
    host = ScriptedServer(agent(a=["cat src/retry.py", FIX, HAND_IN]))
    environment = os.environ | {key: str(value) for key, value in host_variables(host).items()} | {"HF_HOME": scratch}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started = time.monotonic()
    process = subprocess.Popen([*command, "--model=openai/gpt-4o", "-w2"], cwd=folder, env=environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    whole = time.monotonic() - started
    assert (status, len(host.requests)) == (0, 3 * count)
    each = (host.arrivals[-1] - host.arrivals[0]) / count
    print(f"{name}, {count} tasks: {whole:.1f} s in all, {each:.2f} s a task, {usage.ru_maxrss / 1024:.0f} MB at peak")
    while docker.containers_of(image):  # mini stops its containers in the background
        time.sleep(1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, docker.engine():
        repository_with_a_future(Path(temporary, "shop"))
        with docker.image("gnu", Path(temporary, "shop")) as built:
            for runner, tasks in (("mini", 30), ("ours", 30), ("mini", 30), ("ours", 30), ("ours", 300)):
                measure(runner, built, tasks, temporary)
