"""Which files belong to a repository."""

import os
import stat
import subprocess
from collections.abc import Iterator
from pathlib import Path

import rignore

from fastcontext_plugin.errors import UsageError
from fastcontext_plugin.privacy import is_private

MAX_FILES = 250_000
MAX_FILE_BYTES = 10_000_000  # for indexing and mirroring

# Left out even where no ignore file says so, unless git tracks them.
JUNK_FOLDERS = (".git", ".hg", ".svn", ".venv", ".tox", ".mypy_cache", "__pycache__", "node_modules")


def list_files(root: Path, *, use_ignores: bool = True) -> dict[str, os.stat_result]:
    """Regular files by relative path, sorted. Links are not followed and private files are left out."""
    in_git = any((folder / ".git").exists() for folder in (root, *root.parents))
    paths = set()
    for path in _walk(root, in_git, use_ignores):
        paths.add(path)
        if len(paths) > 2 * MAX_FILES:  # folders count here too
            raise too_many_files(root)
    if in_git and use_ignores:
        ignored_but_tracked = _tracked(root) - paths
        paths |= {path for path in ignored_but_tracked if os.path.realpath(root / path) == f"{root}/{path}"}
    files = {}
    for path in sorted(paths):
        try:
            status = os.lstat(f"{root}/{path}")
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode) and not is_private(path):
            files[path] = status
    if len(files) > MAX_FILES:
        raise too_many_files(root)
    return files


def too_many_files(root: object) -> UsageError:
    return UsageError(f"{root} holds more than {MAX_FILES:,} files. Ask about one of its subfolders.")


def _walk(root: Path, in_git: bool, use_ignores: bool) -> Iterator[str]:
    prefix = len(str(root).rstrip("/")) + 1
    walker = rignore.walk(
        root,
        ignore_hidden=False,
        follow_links=False,
        read_ignore_files=use_ignores,
        read_git_ignore=use_ignores,
        read_git_exclude=use_ignores,
        read_global_git_ignore=use_ignores and in_git,
        read_parents_ignores=use_ignores and in_git,
        require_git=in_git,  # stops at the repository's top, yet reads the .gitignore of an unpacked archive
        overrides=[f"!{name}" for name in JUNK_FOLDERS] if use_ignores else None,
    )
    while True:
        try:
            if path := str(next(walker))[prefix:]:
                yield path
        except StopIteration:
            return
        except (OSError, ValueError):  # an unreadable folder; the walk goes on
            continue


def _tracked(root: Path) -> set[str]:
    # core.fsmonitor would let the repository's own config run a program.
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        listed = subprocess.run(
            command, cwd=root, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=30
        )
    except (OSError, subprocess.TimeoutExpired):
        return set()
    return set(os.fsdecode(listed.stdout).split("\0")) - {""}
