"""Git repositories that the harness needs: the user's own clones, or ours in the cache."""

import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock

from fastcontext_plugin import settings
from fastcontext_plugin.errors import UsageError


def git(repository: Path, *arguments: str, **variables: str) -> str:
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0", **variables}
    done = subprocess.run(["git", "-C", repository, *arguments], env=environment, capture_output=True, text=True)
    if done.returncode:
        raise UsageError(f"git {' '.join(arguments)} failed: {done.stderr.strip()[-300:]}")
    return done.stdout.strip()


def tree_at(url: str, commit: str, clones: Path | None = None) -> Path:
    """A folder with the commit's files and no history. `clones` is searched before anything is downloaded."""
    name = url.rstrip("/").removesuffix(".git").rpartition("/")[2]
    cache = settings.cache_folder() / "repositories" / f"{name}-{hashlib.sha256(url.encode()).hexdigest()[:8]}"
    tree = cache / f"at-{commit}"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "lock"):
        if not tree.is_dir():
            _export(_own_clone(url, clones) or _download(url, cache), commit, tree)
    return tree


def _own_clone(url: str, clones: Path | None) -> Path | None:
    if clones is None:
        return None
    owner, name = url.rstrip("/").removesuffix(".git").split("/")[-2:]
    for folder in (clones / spelling for spelling in (f"{owner}/{name}", f"{owner}__{name}", name, f"{name}.git")):
        if (folder / ".git").exists() or (folder / "objects").is_dir():
            return folder
    return None


def _download(url: str, cache: Path) -> Path:
    clone = cache / "clone.git"
    if not clone.is_dir():
        with tempfile.TemporaryDirectory(dir=cache) as draft:
            git(cache, "clone", "--quiet", "--bare", "--", url, f"{draft}/clone.git")
            Path(draft, "clone.git").rename(clone)
    return clone


def _export(clone: Path, commit: str, tree: Path) -> None:
    # Through a private index: `git archive` would leave out the files marked export-ignore.
    with tempfile.TemporaryDirectory(dir=tree.parent) as draft:
        files = Path(draft, "files")
        files.mkdir()
        private = {"GIT_DIR": git(clone, "rev-parse", "--absolute-git-dir"), "GIT_INDEX_FILE": f"{draft}/index"}
        git(files, "read-tree", "--end-of-options", commit, GIT_WORK_TREE=str(files), **private)
        git(files, "checkout-index", "--all", GIT_WORK_TREE=str(files), **private)
        files.rename(tree)
