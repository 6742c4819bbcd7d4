"""Runs a sweep on a Ray cluster of two nodes, and kills one of them while both are busy."""

import itertools
import os
import sys
import tempfile
import threading
from contextlib import suppress

import psutil
from ray.cluster_utils import Cluster

from rigs.harness import FIX, HAND_IN, WRONG_FIX, agent, evaluate
from rigs.server import ScriptedServer


def lose(cluster, node):
    """Its workers too: Ray leaves them to notice by themselves, and until then they could finish their task."""
    [raylet] = node.all_processes["raylet"]
    workers = psutil.Process(raylet.process.pid).children(recursive=True)
    cluster.remove_node(node, allow_graceful=False)
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            worker.kill()


if __name__ == "__main__":
    size = {"num_cpus": 1, "object_store_memory": 100_000_000, "node_ip_address": "127.0.0.1"}
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as scratch:
        os.environ |= {"RAY_TMPDIR": scratch, "HOME": scratch}
        cluster = Cluster(initialize_head=True, head_node_args={**size, "include_dashboard": False})
        doomed = cluster.add_node(**size)
        both_busy = threading.Barrier(2, action=lambda: lose(cluster, doomed))
        arrivals = itertools.count()

        def fix(request):
            if next(arrivals) < 2:
                both_busy.wait(120)
            return FIX

        host = ScriptedServer(agent(right=[fix, HAND_IN], wrong=[WRONG_FIX, HAND_IN]))
        result = evaluate(host, "sweep", sys.argv[1], f"--ray={cluster.address}")
        print(
            result.stdout, result.stderr, "attempts:", sum(len(request["messages"]) == 2 for request in host.requests)
        )
        cluster.shutdown()
    sys.exit(result.returncode)
