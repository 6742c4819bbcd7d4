"""What kind of file a path names."""

import re
from enum import Enum, auto


class Kind(Enum):
    SOURCE = auto()
    TEST = auto()
    DOCS = auto()
    CONFIG = auto()
    EXTRA = auto()  # examples, benchmarks, vendored and generated code


_PATTERNS = {
    Kind.TEST: re.compile(
        r"(?i:(?:^|/)(?:tests?|specs?|__tests__|testdata|test[_-]data|fixtures|e2e)/"
        r"|(?:^|/)(?:test_[^/]*|conftest\.py|tests?\.\w+)$|[._-](?:tests?|spec)\.\w+$)|[a-z0-9]Tests?\.\w+$"
    ),
    Kind.DOCS: re.compile(
        r"(?:^|/)(?:docs?|documentation|man)/|\.(?:md|mdx|markdown|rst|adoc|rdoc|po|pot|[1-8])$"
        r"|(?<!cmakelists)(?<!requirements)\.txt$|(?:^|/)(?:readme|changelog|changes|news|license|copying|authors)$",
        re.IGNORECASE,
    ),
    Kind.EXTRA: re.compile(
        r"(?:^|/)(?:vendor|vendored|third[_-]?party|node_modules|dist|benchmarks?|benches)/"
        r"|^(?:[^/]+/){0,2}(?:examples?|samples?|demos?)/"  # deeper down it is a package name, as in com/example
        r"|\.(?:lock|sum|svg|csv|tsv|snap|log|pb\.go|d\.ts)$|(?:^|/)[^/]*-lock\.\w+$",
        re.IGNORECASE,
    ),
    Kind.CONFIG: re.compile(
        r"\.(?:ya?ml|toml|json|jsonc|ini|cfg|conf|properties|xml|gradle|cmake|mod|txt|gemspec)$|\.config\.\w+$"
        r"|(?:^|/)(?:\.[^/]+|dockerfile[^/]*|makefile|gemfile)$",
        re.IGNORECASE,
    ),
}


def kind_of(path: str) -> Kind:
    if path.startswith(".github/workflows/"):
        return Kind.CONFIG
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(path)), Kind.SOURCE)
