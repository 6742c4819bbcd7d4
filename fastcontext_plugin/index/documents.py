"""What the index holds of a file."""

import re

from fastcontext_plugin.index.kinds import Kind, kind_of
from fastcontext_plugin.index.terms import split
from fastcontext_plugin.listing import MAX_FILE_BYTES
from fastcontext_plugin.privacy import hide_keys
from fastcontext_plugin.workspace import PathError, Workspace

_MINIFIED_NAME = re.compile(r"[.-]min\.(?:js|css|mjs)$|\.(?:js|css|mjs|ts)\.map$")
_OFTEN_MINIFIED = (".js", ".mjs", ".cjs", ".css", ".json", ".html", ".svg", ".xml")
_MINIFIED_BYTES_PER_LINE = 2000

# Parsing every file would make the first query several times slower, so names are found by shape here
# and only the files that get cited are parsed.
_DEFINITION = re.compile(
    r"""\n[ \t]*+(?:
        (?:[a-z]++(?:\(\w++\))?[ ]){0,3}?
        (?:def|defp|defmodule|class|func|fn|fun|function|struct|enum|trait|interface|module|type|object|record|\#define)
        [ ]++(?:\([^()\n]{0,80}\)[ ]|self\.)?(\w++)
      | (?:export[ ])?(?:const[ ]|let[ ]|var[ ]|(?:\w++\.)++)(\w++)[ ]=[ ](?:async\b|function\b|\()
      | (?!(?:return|if|else|for|while|switch|catch|new|throw|await|defer|go|match)\b)
        (?:[\w<>\[\],:]++[ *&]++){0,6}(?:\w++::)*+(\w++)\([^;\n]{0,200}?(?:\{|\)\r?\n[ \t]*+\{)(?=\r?\n)
      | ([A-Z][A-Z0-9_]++)[ ]=
    )""",
    re.VERBOSE,
)


def read_text(workspace: Workspace, path: str) -> str:
    """The file's text without private keys. It is empty for what nobody wants cited: binary and minified files."""
    if _MINIFIED_NAME.search(path):
        return ""
    try:
        with workspace.open(path) as file:
            content = file.read(MAX_FILE_BYTES)
    except PathError:
        return ""
    if len(content) > _MINIFIED_BYTES_PER_LINE * (content.count(b"\n") + 1):
        if path.endswith(_OFTEN_MINIFIED):
            return ""
        content = b"\n".join(line[:_MINIFIED_BYTES_PER_LINE] for line in content.split(b"\n"))  # code around a blob
    text = content.decode("utf-8-sig", errors="replace")
    return "\n".join(hide_keys(text.split("\n"))) if "PRIVATE KEY" in text else text


def fields_of(path: str, text: str) -> dict[str, str]:
    is_code = kind_of(path) not in (Kind.DOCS, Kind.CONFIG)
    names = map("".join, _DEFINITION.findall("\n" + text)) if is_code else ()
    return {"path": split(path), "names": split(" ".join(names)), "body": split(text)}
