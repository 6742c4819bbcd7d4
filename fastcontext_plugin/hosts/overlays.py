"""The shipped overlays, their shared prompt text, and laying one over a user's own config."""

import difflib
import hashlib
import os
import re
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from fastcontext_plugin import settings
from fastcontext_plugin.errors import UsageError

Config = dict[str, Any]

_PACKAGE = Path(__file__).parent.parent
# A wheel has the folder inside the package, and a checkout has it beside.
FOLDER = next(folder for folder in (_PACKAGE / "agent_configs", _PACKAGE.parent / "agent_configs") if folder.is_dir())
TASK_MARK = "#fastcontext-task "
_STOCK_PROMPT = re.compile(r"\{\{ fastcontext\.stock_prompt\(.*?\) \}\}")


def overlay_paths() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.yaml"))}


def overlay_path(name: str) -> Path:
    known = overlay_paths()
    if path := known.get(name.lower().removesuffix(".yaml")):
        return path
    near = "".join(f" Did you mean {match}?" for match in difflib.get_close_matches(name, known, n=1))
    raise UsageError(f"There is no overlay named {name}.{near} The overlays are: {', '.join(known)}.")


@cache
def prompt_part(name: str) -> str:
    return (FOLDER / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()


def prompt_variables(*, delegating: bool) -> Config:
    """What an overlay's template sees as `fastcontext`. Without delegation, the reading rules alone are left."""

    def explorer(*parts: str) -> str:
        return "".join(f"{prompt_part(part)}\n\n" for part in parts) if delegating else ""

    return {"explorer": explorer, "reading": prompt_part("reading"), "stock_prompt": _stock_prompt}


@cache
def _stock_prompt(name: str) -> str:
    return str(load_stock_config(name)["agent"]["system_template"]).rstrip("\n")


def load_stock_config(name: str) -> Config:
    settings.quieten_imports()
    from minisweagent.config import builtin_config_dir

    # By its full path, since mini would prefer a file of that name in the current folder.
    return load_config(str(builtin_config_dir / name))


def load_config(spec: str) -> Config:
    """A file, the name of one of mini's stock configs, or key=value: whatever mini's -c takes."""
    settings.quieten_imports()
    from minisweagent.config import get_config_from_spec

    try:
        config = yaml.safe_load(Path(spec).read_bytes()) if os.path.isfile(spec) else get_config_from_spec(spec)
    except FileNotFoundError:
        raise UsageError(f"{spec} is neither a file nor one of mini's stock configs.") from None
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise UsageError(f"Can't read the config {spec}: {error}") from error
    if not isinstance(config, dict):
        raise UsageError(f"The config {spec} must be a YAML mapping, with sections such as agent and environment.")
    for section in ("agent", "environment", "model", "run"):
        if not isinstance(config.get(section) or {}, dict):
            raise UsageError(f"In the config {spec}, `{section}` must be a mapping.")
    return {name: section for name, section in config.items() if section is not None}


def extend(bases: list[Config], overlay: Config) -> Config:
    """Merge as mini does, but keep the bases' prompt, classes and start-up command, which mini would replace."""
    from minisweagent.utils.serialize import recursive_merge

    base = recursive_merge(*bases)
    merged = recursive_merge(base, overlay)

    def in_both(section: str, key: str) -> bool:
        return bool(base.get(section, {}).get(key) and overlay.get(section, {}).get(key))

    if in_both("agent", "system_template"):
        own_prompt = str(base["agent"]["system_template"]).rstrip("\n")
        merged["agent"]["system_template"] = _STOCK_PROMPT.sub(
            lambda _: own_prompt, overlay["agent"]["system_template"]
        )
    if in_both("run", "env_startup_command") and TASK_MARK in overlay["run"]["env_startup_command"]:
        merged["run"]["env_startup_command"] += f"\n{base['run']['env_startup_command']}"
    for section in ("agent", "environment"):
        key = f"{section}_class"
        if not str(overlay.get(section, {}).get(key)).startswith("fastcontext_plugin."):
            continue
        own_class = base.get(section, {}).get(key)
        if str(own_class).startswith("fastcontext_plugin."):
            raise UsageError("The base config already delegates to fastcontext. Name the config that it was made from.")
        merged[section].pop("wrapped_class", None)
        merged[section] |= {"wrapped_class": own_class} if own_class else {}
    return merged


def write_extended(name: str, base_specs: list[str]) -> Path:
    path = overlay_path(name)
    config = extend([load_config(spec) for spec in base_specs], load_config(str(path)))
    text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True).encode()
    target = settings.cache_folder() / "configs" / f"{path.stem}-{hashlib.sha256(text).hexdigest()[:12]}.yaml"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=target.parent, delete=False) as draft:  # private: a base may hold a key
            draft.write(text)
        os.replace(draft.name, target)
    except OSError as error:
        raise UsageError(f"Can't write to {target.parent}: {error.strerror}. Set FASTCONTEXT_CACHE_DIR.") from error
    return target
