"""A real Docker engine, and images made from this machine's own programs, so that nothing is pulled."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from rigs import require, skip, wait_until, write

_GNU_PROGRAMS = """
    bash sh git awk base64 cat chmod cp cut date dirname env find grep gzip head ln ls mkdir mktemp mv rm sed seq setsid
    sleep sort stat tail tar timeout touch tr wc xargs
"""


def docker(*arguments, **keywords):
    return subprocess.run(["docker", *arguments], check=True, capture_output=True, text=True, **keywords).stdout


def _is_up():
    return subprocess.run(["docker", "version"], capture_output=True).returncode == 0


@contextmanager
def engine():
    """The user's engine if one runs, or else one of our own on a private socket."""
    require("docker", "apt install docker.io")
    if sys.platform != "linux":
        skip("The test images are made from a Linux machine's programs.")
    if _is_up():
        yield
        return
    if os.geteuid() != 0:
        skip("No Docker engine is running: start one, or run the tests as root.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCKER_HOST", f"unix://{folder}/docker.sock")
        command = [require("dockerd", "apt install docker.io"), "-H", os.environ["DOCKER_HOST"]]
        command += [f"--data-root={folder}/data", f"--exec-root={folder}/exec", f"--pidfile={folder}/pid"]
        command += ["--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false"]
        with open(f"{folder}/log", "wb") as log, subprocess.Popen(command, stdout=log, stderr=log) as daemon:
            try:
                wait_until(lambda: daemon.poll() is not None or _is_up())
                if daemon.poll() is not None:
                    skip(f"dockerd doesn't start here: {Path(log.name).read_text()[-300:]}")
                yield
            finally:
                daemon.terminate()


@contextmanager
def image(kind, repository=None, at="testbed", changes=()):
    """`kind` is "busybox", which has nothing else, or "gnu", which has bash and git."""
    name = f"fastcontext-test-{kind}-{secrets.token_hex(4)}"
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for part in ("bin", "tmp", "root", at):
            (root / part).mkdir()
        write(root, {"etc/passwd": "root:x:0:0::/root:/bin/sh\n"})
        if kind == "busybox":
            busybox = require("busybox", "apt install busybox-static")
            _install(busybox, root)
            for applet in set(subprocess.check_output([busybox, "--list"], text=True).split()) - {"busybox"}:
                (root / "bin" / applet).symlink_to("busybox")
        else:
            for program in _GNU_PROGRAMS.split():
                _install(shutil.which(program, path="/usr/bin:/bin"), root)
            (root / "bin/python").symlink_to("bash")  # the tests' stand-ins for Pro's parsers are shell scripts
        if repository:
            shutil.copytree(repository, root / at, symlinks=True, dirs_exist_ok=True)
        with subprocess.Popen(["tar", "--owner=0", "--group=0", "-C", root, "-c", "."], stdout=subprocess.PIPE) as tar:
            docker("import", "-", name, stdin=tar.stdout)
    # swebench waits 15 s for each of its containers to stop, and they ignore the usual signal.
    draft = docker("create", "--stop-signal=SIGKILL", name, "true").strip()
    docker("commit", *changes, draft, name)
    docker("rm", draft)
    try:
        yield name
    finally:
        for container in containers_of(name):
            subprocess.run(["docker", "rm", "-f", container], capture_output=True)
        subprocess.run(["docker", "rmi", "-f", name], capture_output=True)


def containers_of(name):
    return docker("ps", "-aq", "--filter", f"ancestor={name}").split()


def _install(program, root):
    shutil.copy(program, root / "bin")
    for library in re.findall(r"(/\S+) \(", subprocess.run(["ldd", program], capture_output=True, text=True).stdout):
        (root / library[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, root / library[1:])
