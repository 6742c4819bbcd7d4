"""Add or remove our entry in someone else's file, leaving every other character as it is. None removes it."""

import json
import re
from dataclasses import dataclass

import tomlkit

_NAME = "fastcontext"
_SERVERS = "mcpServers"
_GAP = re.compile(r"[\s,:]*")


def edit_markdown(text: str, body: str | None) -> str:
    begin, end = "<!-- fastcontext: begin -->", "<!-- fastcontext: end -->"
    if text.count(begin) != text.count(end):
        raise ValueError(f"one of the lines {begin} and {end} is missing")
    found = re.search(rf"(?:\r?\n)?{begin}.*?{end}(?:\r?\n)?", text, re.DOTALL)
    return _replace_or_append(text, found, body and f"{begin}\n{body}\n{end}")


def edit_toml_server(text: str, server: dict[str, object] | None) -> str:
    config = tomlkit.parse(text)
    servers = config.get("mcp_servers", {})
    if not isinstance(servers, dict) or not isinstance(servers.get(_NAME, {}), dict):
        raise ValueError(f"mcp_servers and mcp_servers.{_NAME} must be tables")
    if server is not None and _NAME in servers:  # the user may have added `env`
        servers[_NAME].update({key: value for key, value in server.items() if servers[_NAME].get(key) != value})
        return tomlkit.dumps(config)
    if server is not None:
        edited = _replace_or_append(text, None, _toml_table(server))
        tomlkit.parse(edited)  # an inline mcp_servers can't take a table
        return edited
    if _NAME not in servers:
        return text
    as_written = re.escape(_toml_table(servers[_NAME].unwrap())).replace("\\\n", r"\r?\n")
    if found := re.search(rf"(?:\r?\n)?^{as_written}(?:\r?\n)?", text, re.MULTILINE):
        return _replace_or_append(text, found, None)
    del servers[_NAME]
    return tomlkit.dumps(config)


def _toml_table(server: dict[str, object]) -> str:
    return tomlkit.dumps({"mcp_servers": {_NAME: server}}).strip()


def _replace_or_append(text: str, found: re.Match[str] | None, block: str | None) -> str:
    before, after = (text[: found.start()], text[found.end() :]) if found else (text, "")
    newline = "\r\n" if "\r\n" in text else "\n"
    if block is None:
        return before + newline * bool(before and after and not before.endswith("\n")) + after
    return before + newline * bool(before) + f"{block}\n".replace("\n", newline) + after


@dataclass(frozen=True)
class _Member:
    start: int
    value_start: int
    end: int


def edit_json_server(text: str, server: dict[str, object] | None) -> str:
    if not text.strip():
        return text if server is None else json.dumps({_SERVERS: {_NAME: server}}, indent=2) + "\n"
    config = json.loads(text)
    if not isinstance(config, dict) or not isinstance(servers := config.get(_SERVERS, {}), dict):
        raise ValueError(f"it must be a JSON object in which {_SERVERS} is an object")
    existing = servers.get(_NAME)
    top = text.index("{")
    if server is None:
        if existing is None:
            return text
        if text == edit_json_server("", existing):
            return ""
        inner = _members(text, top)[_SERVERS].value_start
        # Only a section that we added has its entry right behind the brace.
        added_by_us = len(servers) == 1 and text.startswith(f'{{"{_NAME}"', inner)
        return _remove(text, top, _SERVERS) if added_by_us else _remove(text, inner, _NAME)
    if _SERVERS not in config:
        return _insert(text, top, _SERVERS, {_NAME: server}, "  ")
    inner = _members(text, top)[_SERVERS].value_start
    if _NAME not in servers:
        return _insert(text, inner, _NAME, server, "    ")
    wanted = existing | server if isinstance(existing, dict) else server  # the user may have added `env`
    entry = _members(text, inner)[_NAME]
    return text if wanted == existing else text[: entry.value_start] + json.dumps(wanted) + text[entry.end :]


def _members(text: str, brace: int) -> dict[str, _Member]:
    """Where the members of a valid JSON object stand."""
    decoder, members = json.JSONDecoder(), {}

    def skip(at: int) -> int:
        return gap.end() if (gap := _GAP.match(text, at)) else at

    at = skip(brace + 1)
    while text[at] != "}":
        key, key_end = decoder.raw_decode(text, at)
        members[key] = _Member(at, skip(key_end), decoder.raw_decode(text, skip(key_end))[1])
        at = skip(members[key].end)
    return members


def _insert(text: str, brace: int, key: str, value: object, indent: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    member = f'{newline}{indent}"{key}": {json.dumps(value)}' + "," * bool(_members(text, brace))
    return text[: brace + 1] + member + text[brace + 1 :]


def _remove(text: str, brace: int, key: str) -> str:
    members = _members(text, brace)
    member = members.pop(key)
    start = len(text[: member.start].rstrip())
    if any(other.start > member.start for other in members.values()):
        return text[:start] + text[text.index(",", member.end) + 1 :]
    return text[:start].removesuffix(",") + text[member.end :]
