"""From folders to arms: finding trajectories and grades, whoever wrote them and however they are nested."""

import json
import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from fastcontext_eval.files import Json, read_json
from fastcontext_eval.report.accounting import ORIGINS, account
from fastcontext_eval.report.prices import Prices
from fastcontext_eval.running.folder import RunFolder
from fastcontext_eval.trajectories.mini import read_mini
from fastcontext_eval.trajectories.record import Trajectory
from fastcontext_eval.trajectories.swe_agent import read_swe_agent
from fastcontext_plugin.errors import UsageError

_TRAJECTORY_SUFFIX = re.compile(r"\.traj(\.json)?$")
_MAX_FILE_BYTES = 1_000_000_000
_STATUS_LISTS = {"submitted_ids": "error", "error_ids": "error", "empty_patch_ids": "empty"}
_STATUS_LISTS |= {"unresolved_ids": "unresolved", "resolved_ids": "resolved"}
# A file that lacks a key or has another type where one is expected.
_MALFORMED = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError, re.error)


@dataclass
class Arm:
    name: str
    group: str = ""  # arms of one group are compared with its first
    labels: Json = field(default_factory=dict)
    attempts: list[Json] = field(default_factory=list)  # one for each trajectory; a repeated task has several
    broken: list[Json] = field(default_factory=list)
    unfinished: int = 0
    context_sums: list[list[float]] = field(default_factory=list)  # by turn and origin
    context_counts: list[int] = field(default_factory=list)


class Reader:
    """Holds one trajectory at a time. The commands wait in a temporary file until the page is written."""

    def __init__(self, prices: Prices):
        self._prices = prices
        self._commands = tempfile.TemporaryFile()  # noqa: SIM115

    def commands_of(self, attempt: Json) -> list[Json]:
        self._commands.seek(attempt["_commands_at"])
        commands: list[Json] = json.loads(self._commands.readline())
        return commands

    def read(self, paths: list[Path]) -> list[Arm]:
        arms: list[Arm] = []
        for path in paths:
            folders = RunFolder.all_under(path) if path.is_dir() else []
            found = self._read_ours(folders) if folders else [self._read_foreign(path)]
            if not any(arm.attempts for arm in found):
                broken = "".join(
                    f" {each['file']} is broken: {each['why']}" for arm in found for each in arm.broken[:3]
                )
                raise UsageError(f"{path} holds no finished trajectory of mini-swe-agent or SWE-agent.{broken}")
            arms += [arm for arm in found if arm.attempts or arm.broken]
        seen: Counter[str] = Counter()
        for arm in arms:
            seen[arm.name] += 1
            arm.name += f" ({seen[arm.name]})" * (seen[arm.name] > 1)
        return arms

    def _read_ours(self, folders: list[RunFolder]) -> list[Arm]:
        runs = [(folder.manifest(), folder) for folder in folders]
        runs.sort(key=lambda run: (run[0]["labels"]["order"] or 0, run[0]["config"]["explorer"]["engine"] != "none"))
        conditions = ("benchmark", "model", "limit")
        varying = [key for key in conditions if len({manifest["labels"][key] for manifest, _ in runs}) > 1]
        is_sweep = (
            len({manifest["labels"]["arm"] for manifest, _ in runs if manifest["labels"]["order"] is not None}) > 1
        )
        arms: dict[object, Arm] = {}
        for manifest, folder in runs:
            labels = manifest["labels"]
            setting = ", ".join(labels[key] for key in varying)
            key = folder.path if labels["order"] is None else (setting, labels["arm"])
            group = ", ".join(labels[key] for key in conditions) if is_sweep else ""
            shown = {key: labels[key] for key in (*conditions, "arm")} | {
                "engine": manifest["config"]["explorer"]["engine"]
            }
            arm = arms.setdefault(key, Arm(f"{labels['arm']} ({setting})" if setting else labels["arm"], group, shown))
            results = {task_id: result for task_id in folder.task_ids() if (result := folder.finished(task_id))}
            arm.unfinished += len(set(manifest["tasks"]) - results.keys())
            for task_id, result in results.items():
                path = folder.path / task_id / f"{task_id}.traj.json"
                if attempt := self._add(arm, path, {}, patch=result["patch"]):
                    grade = read_json(path.with_name("grade.json")) or {}
                    attempt |= {
                        "seconds": result["seconds"],
                        "status": grade.get("status"),
                        "score": grade.get("score"),
                    }
        return sorted(arms.values(), key=lambda arm: _naturally(arm.group))

    def _read_foreign(self, root: Path) -> Arm:
        arm = Arm(_TRAJECTORY_SUFFIX.sub("", root.name))
        grades: dict[str, list[tuple[Path, str]]] = defaultdict(list)
        for path in _candidates(root):
            self._add(arm, path, grades)
        for attempt in arm.attempts:
            # Where a task was run and graded more than once, each trajectory gets the grade that lies nearest to it.
            nearness = {
                (len(os.path.commonpath([where, attempt["file"]])), status) for where, status in grades[attempt["id"]]
            }
            statuses = {status for near, status in nearness if near == max(nearness)[0]}
            if "resolved" in statuses and len(statuses) > 1:
                arm.broken.append({"file": attempt["file"], "why": "its grades contradict each other, so it has none"})
            elif statuses:
                attempt |= {"status": max(statuses), "score": 100.0 * (statuses == {"resolved"})}
        return arm

    def _add(self, arm: Arm, path: Path, grades: dict[str, list[tuple[Path, str]]], patch: str = "") -> Json | None:
        """Account for a trajectory, or note a file's grades."""
        try:
            if path.stat().st_size > _MAX_FILE_BYTES:
                raise ValueError("it is over the limit of 1 GB")
            data = json.loads(path.read_bytes())
            if (trajectory := _as_trajectory(data, path)) is None:
                for task_id, status in _statuses(data).items():
                    grades[task_id].append((path.parent, status))
                return None
            trajectory.patch = patch or trajectory.patch
            accounted = account(trajectory, self._prices)
        except _MALFORMED as error:
            arm.broken.append({"file": str(path), "why": f"{type(error).__name__}: {error}"[:200]})
            return None
        position = self._commands.seek(0, os.SEEK_END)
        self._commands.write(json.dumps(accounted.commands).encode() + b"\n")
        for turn, context in enumerate(accounted.contexts):
            if turn == len(arm.context_sums):
                arm.context_sums.append([0.0] * len(ORIGINS))
                arm.context_counts.append(0)
            arm.context_sums[turn] = [a + b for a, b in zip(arm.context_sums[turn], context, strict=True)]
            arm.context_counts[turn] += 1
        attempt = accounted.totals | {"file": str(path), "status": None, "score": None, "_commands_at": position}
        arm.attempts.append(attempt)
        return attempt


def _candidates(root: Path) -> Iterator[Path]:
    if root.is_file():
        yield root
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            if name.endswith((".json", ".traj")) and name != "preds.json" and not name.startswith("._"):
                yield Path(folder, name)


def _as_trajectory(data: object, path: Path) -> Trajectory | None:
    name = _TRAJECTORY_SUFFIX.sub("", path.name)
    if isinstance(data, list) and name != path.name:  # the first releases of mini saved just the messages
        data = {"messages": data}
    if isinstance(data, dict) and "messages" in data and (name != path.name or "trajectory_format" in data):
        return read_mini(data, name)
    if isinstance(data, dict) and "trajectory" in data:
        return read_swe_agent(data, name, read_json(path.with_name(f"{name}.fastcontext.json")))
    if name != path.name:
        raise ValueError("it has neither messages nor a trajectory")
    return None


def _statuses(data: object) -> dict[str, str]:
    """From swebench's summary, or from its report on one task."""
    if not isinstance(data, dict):
        return {}
    if "resolved_ids" in data:
        return {task_id: status for key, status in _STATUS_LISTS.items() for task_id in data.get(key, [])}
    reports = {name: report for name, report in data.items() if isinstance(report, dict) and "resolved" in report}
    return {name: "resolved" if report["resolved"] else "unresolved" for name, report in reports.items()}


def _naturally(text: str) -> list[tuple[int, str]]:
    """So that step-20 comes before step-100."""
    return [(len(part) if part.isdecimal() else 0, part) for part in re.split(r"(\d+)", text)]
