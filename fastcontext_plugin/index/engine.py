"""From a query to an answer, with no model."""

import tempfile
from pathlib import Path

from fastcontext_plugin.answer import Answer
from fastcontext_plugin.citations import MAX_SUMMARY_WORDS, Citation, merge, one_line
from fastcontext_plugin.index.cache import locked_entry
from fastcontext_plugin.index.documents import read_text
from fastcontext_plugin.index.question import Question, read_question
from fastcontext_plugin.index.ranking import rank_files
from fastcontext_plugin.index.spans import best_spans
from fastcontext_plugin.index.store import Progress, Store
from fastcontext_plugin.listing import MAX_FILE_BYTES
from fastcontext_plugin.workspace import Workspace

DEFAULT_MAX_CITATIONS = 6
_RANKED_FILES = 20
_SPANS_PER_FILE = 3
# A file or span is cited if it scores this share of the best one's score.
_FILE_SHARE = 0.75
_SPAN_SHARE = 0.7


def search(
    query: str, workspace: Workspace, cache: Path, max_citations: int | None = None, progress: Progress | None = None
) -> Answer:
    workspace.warn_oversized([path for path, status in workspace.files.items() if status.st_size > MAX_FILE_BYTES])
    if not workspace.files:
        return Answer(engine="embedded", warnings=[f"Nothing found: {workspace.shown_root} has no files to search."])
    question = read_question(query)
    try:
        ranked, weights = _consult_index(question, workspace, cache, progress)
    except (OSError, ValueError) as error:  # tantivy reports a full or read-only disk as ValueError
        workspace.warnings.append(f"Can't keep the index in {cache} ({error}). Set FASTCONTEXT_CACHE_DIR to keep it.")
        with tempfile.TemporaryDirectory(prefix="fastcontext-") as scratch:
            ranked, weights = _consult_index(question, workspace, Path(scratch), progress)

    citations = _cite(ranked, weights, question, workspace, max_citations or DEFAULT_MAX_CITATIONS)
    if not citations:
        advice = "Name an identifier, file or error message from the code, or configure a model (FASTCONTEXT_MODEL)."
        return Answer(engine="embedded", warnings=[f"Nothing in the repository matches the query. {advice}"])
    runner_up = ranked[1][1] if len(ranked) > 1 else 0.0
    return Answer(
        engine="embedded",
        citations=citations,
        ranked_files=[path for path, _ in ranked[:_RANKED_FILES]],
        confidence=round(1 - runner_up / ranked[0][1], 3),
        summary=one_line(f"Best match: {citations[0].reason} in {citations[0].path}.", MAX_SUMMARY_WORDS),
    )


def _consult_index(
    question: Question, workspace: Workspace, cache: Path, progress: Progress | None
) -> tuple[list[tuple[str, float]], dict[str, float]]:
    """The ranked files, and how much each of the question's terms tells."""
    with locked_entry(cache, workspace.root) as folder:
        store = Store(folder, workspace, progress)
        weights = {
            term: (weight + question.title_terms.get(term, 0)) * store.rarity(term)
            for term, weight in question.terms.items()
        }
        return rank_files(question, store), weights


def _cite(
    ranked: list[tuple[str, float]], weights: dict[str, float], question: Question, workspace: Workspace, limit: int
) -> list[Citation]:
    candidates: list[tuple[int, Citation]] = []
    for path, file_score in ranked[: max(1, limit * 2 // 3)]:
        if file_score < _FILE_SHARE * ranked[0][1]:
            break
        spans = best_spans(path, read_text(workspace, path), weights, question.names)[:_SPANS_PER_FILE]
        good = [citation for citation, score in spans if score >= _SPAN_SHARE * spans[0][1]]
        candidates += enumerate(merge(good))
    # Each file's best span comes before any file's second best.
    return [citation for _, citation in sorted(candidates, key=lambda item: item[0])][:limit]
