"""The test files that exercise a source file."""

import posixpath

from fastcontext_plugin.index.candidates import Search
from fastcontext_plugin.index.kinds import is_test_case, language_of, shared_start, subject_of
from fastcontext_plugin.index.tables import best_of
from fastcontext_plugin.index.terms import whole_name

_KIN = {"TypeScript": "JavaScript", "C++": "C", "Kotlin": "Java"}


def tests_of(target: str, names: list[str], search: Search) -> list[str]:
    """Best first: those named after the file, then those that match the query and use its `names`."""
    family, subject = _family(target), whole_name(subject_of(target))
    tests = [path for path in search.sizes if is_test_case(path) and _family(path) == family]
    if target.endswith(".go"):  # only its own package's tests can reach all of it
        tests = [path for path in tests if posixpath.dirname(path) == posixpath.dirname(target)]
    if not tests:
        return []
    used = {whole_name(name): 1.0 for name in [*names, subject]}
    uses = best_of(search.index.narrowed(tests).files.bm25("body", used))
    most_uses = max(uses.values(), default=1.0)
    best_match = max((search.fused.get(path, 0.0) for path in tests), default=0.0) or 1.0

    def score(path: str) -> float:
        is_namesake = whole_name(subject_of(path)) == subject
        if not is_namesake and path not in uses:
            return 0.0
        evidence = uses.get(path, 0.0) / most_uses + search.fused.get(path, 0.0) / best_match
        return 1.2 * is_namesake + evidence + _nearness(path, target)

    return [path for worth, path in sorted((-score(path), path) for path in tests) if worth < 0]


def _family(path: str) -> str | None:
    language = language_of(path)
    return _KIN.get(language or "", language)


def _nearness(test: str, target: str) -> float:
    """Tests lie near their code, or in a tree that mirrors it."""
    ours, theirs = (path.split("/")[:-1] for path in (test, target))
    shared = shared_start(ours, theirs) + shared_start(ours[::-1], theirs[::-1])
    return min(1.0, shared / max(1, len(theirs)))
