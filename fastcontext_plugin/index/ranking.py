"""Rank files by a fusion of BM25 scores."""

from collections import defaultdict

from fastcontext_plugin.index.kinds import Kind, kind_of
from fastcontext_plugin.index.question import Question
from fastcontext_plugin.index.store import Store

_CANDIDATES_PER_SCORE = 1000
_PRIOR = {Kind.SOURCE: 1.0, Kind.TEST: 0.3, Kind.DOCS: 0.5, Kind.CONFIG: 0.6, Kind.EXTRA: 0.6}
# Docs and config files define no names, so they need more than the source's 1.0 just to draw level.
_PRIOR_WHEN_WANTED = {Kind.TEST: 2.0, Kind.DOCS: 2.0, Kind.CONFIG: 1.3, Kind.EXTRA: 1.5}


def rank_files(question: Question, store: Store) -> list[tuple[str, float]]:
    """Paths with their scores, best first."""
    fused: dict[str, float] = defaultdict(float)
    for terms, field, weight in (
        (question.terms, "body", 1.0),
        (question.title_terms, "body", 1.0),
        (question.terms, "path", 0.5),
        (question.terms, "names", 0.5),
        (question.title_terms, "path", 0.5),
        (dict.fromkeys(question.names, 1.0), "names", 2.5),
    ):
        scores = store.search(field, terms, _CANDIDATES_PER_SCORE)
        best = max(scores.values(), default=0.0)
        for path, score in scores.items():
            fused[path] += weight * score / best
    ranked = [(path, score * _prior(kind_of(path), question)) for path, score in fused.items()]
    return sorted(ranked, key=lambda item: (-item[1], item[0]))


def _prior(kind: Kind, question: Question) -> float:
    return _PRIOR_WHEN_WANTED[kind] if kind in question.wanted else _PRIOR[kind]
