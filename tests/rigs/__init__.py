"""Real parts for tests, and the small repository that most of them ask about."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

BIN = Path(sys.executable).parent
CHECKOUT = Path(__file__).parents[2]

RETRY = '''\
"""Retrying of failed requests."""

import random

MAX_ATTEMPTS = 5


def compute_retry_delay(attempt):
    """Exponential backoff with jitter."""
    return 2**attempt + random.random()


def is_idempotent(method):
    return method in ("GET", "HEAD")
'''
SHOP = {
    "src/retry.py": RETRY,
    "src/cart.py": "class Cart:\n    def total_price(self):\n        return sum(item.price for item in self.items)\n",
    "tests/test_retry.py": "def test_retry_delay_grows():\n    assert compute_retry_delay(3) > 2\n",
    "docs/retrying.md": "# Retrying\n\nThe retry delay doubles after each attempt.\n",
    ".github/workflows/release.yml": "name: release\njobs:\n  publish:\n    runs-on: ubuntu-latest\n",
    ".gitignore": "build/\n",
    "build/retry.py": RETRY,
    ".env": "PAYMENT_TOKEN=hunter2hunter2\n",
}
QUESTION = "where is the retry delay computed?"
CITED = "src/retry.py:8-10"


def skip(reason):
    """CI installs everything, so there a skip is a failure."""
    (pytest.fail if os.environ.get("FC_TEST_NO_SKIPS") else pytest.skip)(reason)


def require(program, how):
    return shutil.which(program) or skip(f"{program} is not installed: {how}")


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def git(root, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]
    done = subprocess.run(
        ["git", *identity, *map(str, arguments)], cwd=root, capture_output=True, text=True, check=True
    )
    return done.stdout


def commit_all(root):
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "work")
    return root


def run(program, *arguments, stdin="", cwd=None, timeout=300, **variables):
    """Run one of the installed commands."""
    command = [BIN / program, *map(str, arguments)]
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(
        command, input=stdin, cwd=cwd, env=environment, capture_output=True, text=True, timeout=timeout
    )


def fastcontext(*arguments, **keywords):
    return run("fastcontext", *arguments, **keywords)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
