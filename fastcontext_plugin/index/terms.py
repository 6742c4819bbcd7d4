"""Text to search terms. Files and queries go through the same two steps: `split`, then the analyzer."""

import re
from functools import lru_cache

import tantivy

# Thai, Japanese, Chinese and Korean text runs straight into identifiers, so it counts as a separator.
_UNSPACED_SCRIPTS = "\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_IDENTIFIER = re.compile(rf"[^\W{_UNSPACED_SCRIPTS}]+")
_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\WA-Z\d_])|[A-Z]?[^\WA-Z\d_]+|\d+")
_MAX_IDENTIFIER_CHARS = 100

_STOP_WORDS = """
    a about after also am an and any are as at be because been being but by can could did do does doing done for from
    had has have how i if in into is it its just me my no not of on or our please should so some such than that the
    their them then there these they this those to us was we were what when where which while who why will with would
    you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def make_analyzer() -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    return builder.filter(tantivy.Filter.ascii_fold()).filter(tantivy.Filter.stemmer("english")).build()


def split(text: str) -> str:
    """`retryDelay` and `RETRY_DELAY` both become `retry delay retrydelay`: their words, and the name as a whole."""
    return " ".join(map(_split_identifier, _IDENTIFIER.findall(text)))


def whole_names(text: str) -> list[str]:
    """The terms of just those identifiers that have several words, each as a whole."""
    splits = map(_split_identifier, _IDENTIFIER.findall(text))
    return make_analyzer().analyze(" ".join(words.rpartition(" ")[2] for words in splits if " " in words))


@lru_cache(maxsize=200_000)
def _split_identifier(identifier: str) -> str:
    if len(identifier) > _MAX_IDENTIFIER_CHARS:
        return ""
    words = _WORD.findall(identifier)
    if len(words) > 1:
        words.append("".join(words))
    return " ".join(word for word in words if len(word) > 1).lower()
