"""Cut a file to the parts that match a question."""

import re
from collections import Counter
from dataclasses import dataclass

from fastcontext_plugin.citations import Citation, one_line
from fastcontext_plugin.index.symbols import Symbol, find_symbols
from fastcontext_plugin.index.terms import make_analyzer, split, whole_names

_WINDOW_LINES = 30
_LONGEST_SPAN_LINES = 120
_SMALL_CLASS_LINES = 40
_TYPICAL_SPAN_TERMS = 150
_NAME_WEIGHT = 1.5
_SPELT_OUT_WEIGHT = 1.5
_UNNAMED_CODE_WEIGHT = 0.6
_IMPORT = re.compile(r"\s*(?:import |from \S+ import |use |using |require[ _(]|#include|package )")


@dataclass(frozen=True)
class _Part:
    start: int
    end: int
    symbol: Symbol | None


def best_spans(path: str, text: str, weights: dict[str, float], names: frozenset[str]) -> list[tuple[Citation, float]]:
    """Matching spans with their scores, best first. If only the path matches, the span is the file's first part."""
    lines = text.removesuffix("\n").split("\n")
    symbols = find_symbols(path, text)
    analyzer = make_analyzer()
    scored = []
    for part in _parts(symbols, lines):
        code = "\n".join(line for line in lines[part.start - 1 : part.end] if not (symbols and _IMPORT.match(line)))
        terms = Counter(analyzer.analyze(split(code)))
        score = _bm25(terms, weights)
        if part.symbol:
            reason = one_line(part.symbol.name, 12)
            if part.start == part.symbol.start:
                score += _name_score(reason, weights)
                score *= _SPELT_OUT_WEIGHT if names & set(whole_names(reason.rpartition(".")[2])) else 1
        else:
            score *= _UNNAMED_CODE_WEIGHT if symbols else 1
            reason = _matched_words(code, weights)
        scored.append((Citation(path, part.start, part.end, reason), score))
    scored.sort(key=lambda item: -item[1])
    return [item for item in scored if item[1] > 0] or scored[:1]


def _parts(symbols: list[Symbol], lines: list[str]) -> list[_Part]:
    """Each function whole, and what lies between functions in windows."""
    owners: list[Symbol | None] = [None] * len(lines)
    for symbol in symbols:
        first, last = symbol.start - 1, min(symbol.end, len(lines))
        owners[first:last] = [symbol] * (last - first)
    parts = []
    start = 0
    for index in range(1, len(lines) + 1):
        owner = owners[start]
        longest = _LONGEST_SPAN_LINES if owner else _WINDOW_LINES
        if index == len(lines) or owners[index] is not owner or _should_break(lines, start, index, longest):
            filled = [number for number in range(start + 1, index + 1) if lines[number - 1].strip()]
            if filled:
                parts.append(_widen(_Part(filled[0], filled[-1], owner), len(lines)))
            start = index
    return parts


def _should_break(lines: list[str], start: int, index: int, longest: int) -> bool:
    """A long run breaks at a blank line, or half as far again if there is none."""
    length = index - start
    return length >= longest * 1.5 or (length >= longest and not lines[index].strip())


def _widen(part: _Part, line_count: int) -> _Part:
    """The head of a small class stands for the whole class."""
    symbol = part.symbol
    if symbol and symbol.is_container and part.start == symbol.start and symbol.end - symbol.start < _SMALL_CLASS_LINES:
        return _Part(symbol.start, min(symbol.end, line_count), symbol)
    return part


def _bm25(terms: Counter[str], weights: dict[str, float]) -> float:
    damping = 1.2 * (0.5 + 0.5 * terms.total() / _TYPICAL_SPAN_TERMS)
    return sum(weights[term] * 2.2 * count / (count + damping) for term, count in terms.items() if term in weights)


def _name_score(qualified_name: str, weights: dict[str, float]) -> float:
    """A name counts for more when the question covers all of it."""
    terms = set(make_analyzer().analyze(split(qualified_name.rpartition(".")[2])))
    matched = sorted(terms & weights.keys())
    return _NAME_WEIGHT * sum(weights[term] for term in matched) * (0.5 + len(matched) / max(1, len(terms)))


def _matched_words(code: str, weights: dict[str, float]) -> str:
    """A reason for lines that no symbol names: the words in them that carry the most of the question."""
    analyzer = make_analyzer()
    words = set(re.findall(r"\w{2,60}", code))
    worth = {word: sum(weights.get(term, 0) for term in analyzer.analyze(split(word))) for word in words}
    best = sorted((word for word in words if worth[word]), key=lambda word: (-worth[word], word))
    return ", ".join(best[:2]) or "file name matches"
