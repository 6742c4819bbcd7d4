"""Features from searches in the index."""

from collections import defaultdict
from collections.abc import Iterator

from fastcontext_plugin.index.candidates import Search
from fastcontext_plugin.index.question import Terms
from fastcontext_plugin.index.tables import Scores, best_of, shares
from fastcontext_plugin.index.terms import split, whole_name

_TELLING_TERMS = 16


def words(search: Search) -> Iterator[tuple[str, Scores]]:
    question, files = search.question, search.near.files
    rare = _by_rarity(question.terms, search)
    telling = {term: question.terms[term] for term in sorted(rare, key=lambda term: -rare[term])[:_TELLING_TERMS]}
    yield "fused", shares({path: search.fused[path] for path in search.candidates})
    for name, terms in {
        "all": question.terms,
        "title": question.title_terms,
        "prose": question.prose_terms,
        "marked": question.marked_terms,
        "telling": telling,
        "joined": question.joined_terms,
        "compound": _compounds(search),
        "early": question.early_terms,
    }.items():
        for field in ("body", "names", "path"):
            yield f"{name}_{field}", shares(best_of(files.bm25(field, terms)))
    title = _by_rarity(question.title_terms, search)
    yield "all_cover", shares(best_of(files.present("body", rare)))
    yield "title_cover", shares(best_of(files.present("body", title)))
    yield "title_names_cover", shares(best_of(files.present("names", title)))
    yield "own_compounds", _sole_holders("body", _compounds(search), search)
    yield "own_terms", _sole_holders("body", question.terms, search)


def parts(search: Search) -> Iterator[tuple[str, Scores]]:
    """A long file can match all over and nowhere well, so its best parts are scored too."""
    question, parts = search.question, search.near.parts
    for name, terms in {
        "all": question.terms,
        "title": question.title_terms,
        "prose": question.prose_terms,
        "marked": question.marked_terms,
        "early": question.early_terms,
    }.items():
        hits = parts.bm25("body", terms, 300)
        yield f"{name}_best", shares(best_of(hits))
        yield f"{name}_votes", shares(_totals([(path, 1 / rank) for rank, (path, _) in enumerate(hits[:100], 3)]))
        yield f"{name}_names", shares(best_of(parts.bm25("names", terms, 300)))
    yield "title_cover", shares(best_of(parts.present("body", _by_rarity(question.title_terms, search), 300)))


def phrases(search: Search) -> Iterator[tuple[str, Scores]]:
    question = search.question
    for name, runs, slop in (
        ("pairs", question.pairs, 1),
        ("title", question.title_pairs, 1),
        ("runs", question.runs, 0),
    ):
        hits = search.near.parts.phrases(runs, slop, 100)
        yield f"{name}_best", shares(best_of(hits))
        yield f"{name}_sum", shares(_totals(hits))


def definitions(search: Search) -> Iterator[tuple[str, Scores]]:
    question = search.question
    yield "joined", _sole_holders("names", question.joined_terms, search)
    for name, names in {"all": question.names, "marked": question.marked_names, "title": question.title_names}.items():
        for field in ("defines", "types"):
            yield f"{name}_{field}", _sole_holders(field, names, search)


def _compounds(search: Search) -> Terms:
    return {whole_name(name): weight for name, weight in search.question.names.items() if " " in split(name)}


def _by_rarity(terms: Terms, search: Search) -> Terms:
    files = search.index.files
    return {term: weight * files.rarity(term) for term, weight in terms.items() if files.holders("body", term)}


def _sole_holders(field: str, terms: Terms, search: Search) -> Scores:
    """Each term's weight is shared out among the files that have it."""
    files = search.near.files
    each = {term: weight / holders for term, weight in terms.items() if (holders := files.holders(field, term))}
    return shares(best_of(files.present(field, each)), at_least=1.0)


def _totals(hits: list[tuple[str, float]]) -> Scores:
    totals: Scores = defaultdict(float)
    for path, score in hits:
        totals[path] += score
    return totals
