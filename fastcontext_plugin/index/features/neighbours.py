"""Features from how well the files around a candidate match: its tests, its docs, its folder and its users."""

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from fastcontext_plugin.index.candidates import Search
from fastcontext_plugin.index.kinds import Kind, kind_of, shared_start, subject_of
from fastcontext_plugin.index.tables import Scores, best_of, shares
from fastcontext_plugin.index.terms import whole_name

_TWINS = 30
_LEADERS = 3


def neighbours(search: Search) -> Iterator[tuple[str, Scores]]:
    subjects, files = search.subjects, search.index.files
    match = shares({path: search.fused[path] for path in subjects})
    tests, docs = (
        [*islice((p for p in search.fused if kind_of(p) is kind), _TWINS)] for kind in (Kind.TEST, Kind.DOCS)
    )
    for label, others in {"test": tests, "docs": docs}.items():
        twins = shares({whole_name(subject_of(path)): search.fused[path] for path in reversed(others)})
        yield label, {path: twins.get(subject, 0.0) for path, subject in subjects.items()}
    yield "sibling", _best_other(match, {path: posixpath.dirname(path) for path in subjects})
    yield "namesake", _best_other(match, subjects)
    namesakes = Counter(subjects.values())
    yield "namesakes", {path: math.log(namesakes[subject]) / 2 for path, subject in subjects.items()}
    leaders = search.candidates[: 2 * _LEADERS]
    yield "near", {path: sum(match[o] * _nearness(o, path) for o in leaders if o != path) / 5 for path in subjects}
    leading = {subjects[path]: match[path] * files.rarity(subjects[path]) for path in reversed(leaders[:_LEADERS])}
    yield "uses_leader", shares(best_of(search.near.files.present("body", leading)))
    yield "used_by_leader", _named_in(leaders[:_LEADERS], search)
    yield "used_by_test", _named_in(tests[:_LEADERS], search)


def _best_other(match: Scores, keys: dict[str, str]) -> Scores:
    """For each file, the best match among the others with its key. `match` has the best first."""
    groups = defaultdict(list)
    for path in match:
        groups[keys[path]].append(path)
    return {path: next((match[other] for other in groups[keys[path]] if other != path), 0.0) for path in match}


def _nearness(one: str, other: str) -> float:
    folders = [path.split("/")[:-1] for path in (one, other)]
    return shared_start(*folders) / max(1, *map(len, folders))


def _named_in(users: list[str], search: Search) -> Scores:
    files = search.index.narrowed(users).files
    scores = {}
    for path, subject in search.subjects.items():
        naming = [user for user, _ in files.present("body", {subject: 1.0}, _LEADERS) if user != path]
        scores[path] = files.rarity(subject) * sum(search.fused[user] for user in naming)
    return shares(scores)
