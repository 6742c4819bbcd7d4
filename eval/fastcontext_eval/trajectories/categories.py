"""What a command is for. docs/reports.md has the rules."""

import posixpath
import re
from functools import lru_cache
from itertools import pairwise

from fastcontext_eval.trajectories.shell import Invocation, invocations

CATEGORIES = ("read", "search", "edit", "test", "fastcontext", "other")
EXPLORING = ("read", "search", "fastcontext")
_PRECEDENCE = ("fastcontext", "edit", "test", "search", "read", "other")


def _table(**words: str) -> dict[str, str]:
    return {word: category for category, listed in words.items() for word in listed.split()}


_PROGRAMS = _table(
    fastcontext="fastcontext",
    read="cat head tail nl less more bat wc sed awk cut od xxd hexdump strings file stat diff cmp jq tac",
    search="grep egrep fgrep rg ag ack find fd ls tree locate",
    edit="patch apply_patch applypatch rm mv cp touch ed ex truncate ln rmdir",
    test="""pytest py.test tox nox nosetests coverage django-admin flake8 pylint mypy ruff pyflakes jest mocha vitest
        karma ava tsc eslint rspec rake rubocop phpunit pest phpstan mvn mvnw gradle gradlew ant javac java ctest
        make cmake ninja meson bazel gcc g++ cc clang clang++ rustc bats prove""",
    other=""". : [ apk apt apt-get basename brew bundle cd chmod chown clear column comm command conda curl date
        declare df dirname docker du echo eval exit export false free gem gzip hostname id kill man mamba mkdir
        mktemp paste pgrep pip pip3 pipx pkill poetry popd printenv printf ps pushd pwd read readlink realpath seq
        set sleep sort source submit tar tee test tr true type uname uniq unset unzip uv wait wget whereis which
        whoami yes yum""",
)
_SWE_AGENT_TOOLS = _table(
    read="open goto scroll_up scroll_down filemap set_cursors",
    search="find_file search_dir search_file",
    edit="create edit insert append",
)
_HELPER_CALL = re.compile(r"(\w+)\((?!\)\s*\{)")  # of an agent that acts in Python; not a shell function
_HELPER_VERBS = _table(
    read="print read view show", search="search find grep", edit="save write edit replace", test="test"
)
_SCRIPT_RUNNERS = _table(test="test t run run-script exec build check lint vet clippy nextest bench")
_SUBCOMMANDS = {
    "git": _table(
        read="log show blame cat-file",
        search="grep ls-files ls-tree",
        edit="apply am checkout restore reset revert cherry-pick mv rm clean",
    ),
    "str_replace_editor": _table(read="view", edit="create str_replace insert undo_edit"),
    **dict.fromkeys(("go", "cargo", "npm", "yarn", "pnpm", "bun", "composer", "dotnet", "deno"), _SCRIPT_RUNNERS),
}
_INTERPRETER = re.compile(r"(?:python|pypy|node|ts-node|tsx|ruby|perl|php|lua|bash|sh|zsh)[\d.]*")
_PREFIXES = frozenset(("sudo", "env", "time", "timeout", "nice", "nohup", "xargs", "xvfb-run", "npx", "exec", "stdbuf"))
_RUN_PREFIXES = (["bundle", "exec"], ["uv", "run"], ["poetry", "run"], ["pipenv", "run"], ["conda", "run"])
_PREFIX_ARGUMENT = re.compile(r"-.*|\w+=.*|[\d.]+[smh]?|\{\}", re.DOTALL)
_IN_PLACE = re.compile(r"-[a-zA-Z0-9]*i.*|--in-place.*")
_SUBMITS = "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT", "MINI_SWE_AGENT_FINAL_OUTPUT"

_CODE_READS = re.compile(r"\bopen\(|\.read_text\(|readFileSync|File\.read|file_get_contents|getsource|fileinput")
_CODE_WRITES = re.compile(
    r"""open\([^\n]*,\s*(?:mode=)?['"][wa]|\.write_text\(|writeFileSync|File\.write|file_put_contents|inplace=True"""
)
_CODE_MAKES_FIXTURES = re.compile(r"tempfile|TemporaryDirectory|mkdtemp")
_CODE_SEARCHES = re.compile(r"os\.walk|\br?glob\(|os\.listdir|re\.(?:search|finditer|findall)|['\"] in (?:line|l|ln)\b")
_CODE_IMPORTS = re.compile(r"^\s*(?:import|from)\s+(\w+)", re.MULTILINE)
_PLAIN_MODULES = frozenset(
    ("re", "os", "sys", "pathlib", "io", "json", "textwrap", "glob", "ast", "itertools", "fileinput")
)


@lru_cache(maxsize=256)
def categorize(line: str) -> str:
    """Of the categories of a line's parts, the first in order of precedence."""
    words = line.split(maxsplit=1)
    if words and words[0] in _SWE_AGENT_TOOLS:  # their arguments are not shell
        return _SWE_AGENT_TOOLS[words[0]]
    if helper := _HELPER_CALL.match(line):
        return next(filter(None, map(_HELPER_VERBS.get, helper[1].lower().split("_"))), "other")
    if any(sentinel in line for sentinel in _SUBMITS):
        return "other"
    found = {"other"}
    written: dict[str, str] = {}  # files that the line writes, with their content if it is at hand
    ran: set[str] = set()
    source = "other"
    for call in invocations(line):
        words = _without_prefixes(call.words)
        category = _category_of(words, call)
        if call.piped and category in ("read", "search") and call.words[0] != "xargs":  # just a filter
            category = "search" if category == "search" and source in ("read", "search") else "other"
        elif not call.piped or category != "other":
            source = category
        if category == "test":
            ran.update(posixpath.basename(word).partition("::")[0] for word in words)
        targets = [word for word in words[1:] if not word.startswith("-")] if words[:1] == ["tee"] else call.writes
        if (targets := [t for t in targets if not t.startswith("/dev/")]) and _makes_content(words, source):
            written |= dict.fromkeys(map(posixpath.basename, targets), call.heredoc)
        elif not (
            words[:1] == ["rm"] and all(w.startswith("-") or posixpath.basename(w) in written for w in words[1:])
        ):
            found.add(category)
    # Files written on the way to running one of them are a scratch test, unless that one rewrites the source.
    scratch = written.keys() & ran
    if written and (not scratch or any(_of_code(written[name]) == "edit" for name in scratch)):
        found.add("edit")
    return next(category for category in _PRECEDENCE if category in found)


def _makes_content(words: list[str], source: str) -> bool:
    """As opposed to saving a program's output, such as a log or a diff."""
    return source != "test" and words[:1] in (
        ["cat"],
        ["echo"],
        ["printf"],
        ["tee"],
        ["sed"],
        ["awk"],
        ["head"],
        ["tail"],
    )


def _without_prefixes(words: list[str]) -> list[str]:
    while words and (words[0] in _PREFIXES or words[:2] in _RUN_PREFIXES):
        words = words[1 if words[0] in _PREFIXES else 2 :]
        while words and _PREFIX_ARGUMENT.fullmatch(words[0]):
            words = words[2 if words[0] in ("-n", "-I") else 1 :]
    return words


def _category_of(words: list[str], call: Invocation) -> str:
    if not words or {"--version", "--help"} & set(words[1:2]):
        return "other"
    program, arguments = posixpath.basename(words[0]), words[1:]
    if program in ("sed", "perl", "ruby") and any(map(_IN_PLACE.fullmatch, arguments[:3])):
        return "edit"
    if program == "find" and (at := next((n for n, w in enumerate(words) if w in ("-exec", "-delete")), 0)):
        return "edit" if words[at] == "-delete" or _category_of(words[at + 1 :], call) == "edit" else "search"
    if program in _SUBCOMMANDS:
        subcommand = next(
            (w for before, w in pairwise(words) if w[:1] not in "-+" and before not in ("-C", "-c")),
            "",
        )
        is_script = program in ("yarn", "pnpm") and (subcommand.startswith("test") or subcommand in _PROGRAMS)
        return "test" if is_script else _SUBCOMMANDS[program].get(subcommand, "other")
    if program in _PROGRAMS:
        return _PROGRAMS[program]
    if _INTERPRETER.fullmatch(program):
        return _of_interpreter(program, arguments, call)
    return "test" if arguments or "/" in words[0] else "other"  # most likely the project's own program


def _of_interpreter(program: str, arguments: list[str], call: Invocation) -> str:
    if arguments[:2] in (["-m", "pip"], ["-m", "venv"]) or arguments[:2] in (
        ["setup.py", "install"],
        ["setup.py", "develop"],
    ):
        return "other"
    inline = (code for flag, code in pairwise(arguments) if flag in ("-c", "-lc", "-e", "-r"))
    code = next(inline, call.heredoc)
    if code and program in ("bash", "sh", "zsh"):
        return categorize(code)
    return _of_code(code)


def _of_code(code: str) -> str:
    """Inline code is a test, unless all that it does is handle files."""
    reads, plain = _CODE_READS.search(code), set(_CODE_IMPORTS.findall(code)) <= _PLAIN_MODULES
    if _CODE_WRITES.search(code) and not _CODE_MAKES_FIXTURES.search(code) and (plain or ".replace(" in code):
        return "edit"
    if plain and _CODE_SEARCHES.search(code) and (reads or "os." in code or "glob" in code):
        return "search"
    return "read" if reads and (plain or "getsource" in code) and "exec(" not in code else "test"
