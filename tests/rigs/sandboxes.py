"""Real mini environments, each holding a copy of a repository."""

import asyncio
import os
import secrets
import subprocess
from contextlib import contextmanager

from minisweagent.environments.extra.bubblewrap import BubblewrapEnvironmentConfig
from minisweagent.environments.extra.swerex_docker import SwerexDockerEnvironment, SwerexDockerEnvironmentConfig
from swerex.deployment.remote import RemoteDeployment

from rigs import BIN, docker, free_port, is_listening, require, skip, wait_until

KINDS = ["local", "bubblewrap", "busybox", "gnu", "swerex"]


class RemoteRexEnvironment(SwerexDockerEnvironment):
    """mini's SWE-ReX environment, on a server that is already running."""

    def __init__(self, *, port, token, **config):
        self.config = SwerexDockerEnvironmentConfig(image="", **config)
        self.deployment = RemoteDeployment(host="http://127.0.0.1", port=port, auth_token=token)
        asyncio.run(self.deployment.start())


def bubblewrap_config(repo, *more_arguments):
    require("bwrap", "apt install bubblewrap")
    arguments = [word.replace("--ro-bind", "--ro-bind-try") for word in BubblewrapEnvironmentConfig().wrapper_args]
    if subprocess.run(["bwrap", *arguments, "true"], capture_output=True).returncode:
        skip("bubblewrap can't make a sandbox here: allow unprivileged user namespaces.")
    return {"environment_class": "bubblewrap", "cwd": str(repo), "wrapper_args": [*arguments, *more_arguments]}


@contextmanager
def sandbox_config(kind, repo):
    """The `environment` section of a mini config. The Docker kinds need a running engine."""
    if kind == "local":
        yield {"environment_class": "local", "cwd": str(repo)}
    elif kind == "bubblewrap":
        yield bubblewrap_config(repo)
    elif kind == "swerex":
        port, token = free_port(), secrets.token_hex(8)
        command = [BIN / "swerex-remote", "--host", "127.0.0.1", "--port", str(port), "--auth-token", token]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env={"PATH": os.defpath}, **quiet) as server:
            try:
                wait_until(lambda: is_listening(port))
                name = f"{__name__}.{RemoteRexEnvironment.__name__}"
                yield {"environment_class": name, "cwd": str(repo), "port": port, "token": token}
            finally:
                server.kill()
    else:
        with docker.image(kind, repo) as image:
            shell = "sh" if kind == "busybox" else "bash"
            arguments = {"run_args": ["--rm", "--network=none"], "interpreter": [shell, "-c"]}
            yield {"environment_class": "docker", "cwd": "/testbed", "image": image, **arguments}
