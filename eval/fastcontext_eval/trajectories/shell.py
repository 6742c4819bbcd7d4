"""A shell line as a flat list of the programs that it runs."""

from dataclasses import dataclass, field
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_MAX_PARSED_BYTES = 200_000
_MAX_DEPTH = 200
_LEAVES = frozenset(("word", "raw_string", "comment", "heredoc_body", "number", "function_definition"))


@dataclass(slots=True)
class Invocation:
    words: list[str]
    piped: bool  # it reads the output of the one before it
    writes: list[str] = field(default_factory=list)  # files that its standard output goes to
    heredoc: str = ""


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def invocations(line: str) -> list[Invocation]:
    found: list[Invocation] = []
    _visit(_parser().parse(line.encode(errors="replace")[:_MAX_PARSED_BYTES] + b"\n").root_node, False, found, 0)
    return found


def _visit(node: Node, piped: bool, found: list[Invocation], depth: int) -> None:
    kind = node.type
    if kind in _LEAVES or depth > _MAX_DEPTH:
        return
    if kind == "command":
        parts = [child for child in node.named_children if child.type not in ("variable_assignment", "file_redirect")]
        words = [_unquoted(part) for part in parts]
        for part, word in zip(parts, words, strict=True):
            if "$(" in word or "<(" in word or "`" in word:
                _visit(part, False, found, depth + 1)
        found.append(Invocation(words, piped))
        return
    # A redirection hangs off a whole list in the tree, and belongs to its last command.
    if kind == "file_redirect" and found:
        operator = _text(node).partition(">")
        target = node.child_by_field_name("destination")
        if operator[1] and operator[0] in ("", "1", "&") and not operator[2].startswith("&") and target:
            found[-1].writes.append(_unquoted(target))
        return
    if kind == "heredoc_redirect" and found:
        found[-1].heredoc = "".join(_text(child) for child in node.children if child.type == "heredoc_body")
    for child in node.children:
        if child.is_named:
            _visit(child, piped, found, depth + 1)
            piped = False
        elif child.type in ("|", "|&"):
            piped = True


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _unquoted(node: Node) -> str:
    text = _text(node)
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text
