"""What a query asks for: its weighted terms, and the kind of file that it wants."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from fastcontext_plugin.index.kinds import Kind
from fastcontext_plugin.index.terms import STOP_WORDS, make_analyzer, split, whole_names

Terms = dict[str, float]

_MAX_TERMS = 1000
_MAX_QUESTION_CHARS = 400
# These say that code is wanted, not which code.
_FILLER = frozenset(("code", "defined", "find", "implementation", "implemented", "locate", "located", "show"))
_ABOUT_USES = re.compile(r"\b(?:calls|called|callers?|used|uses|usages?)\b", re.IGNORECASE)
_REQUESTS = {
    Kind.TEST: r"\b(?:tests|tested|specs|(?:which|what|unit|regression|integration) test"
    r"|(?:test|spec) (?:for|of|that|which|cases?|files?|suite|cover\w*|check\w*|verif\w*))\b|テスト|测试|測試",
    Kind.DOCS: r"\b(?:docs?|documentation|documented|readme|changelog|tutorial|guide)\b|ドキュメント|文档|文檔",
    Kind.CONFIG: r"\b(?:config|configs|configuration|configured|settings|workflows?|ci|dependencies|pinned"
    r"|ya?ml|toml|dockerfile|makefile)\b|設定|配置",
    Kind.EXTRA: r"\b(?:examples|example (?:of|for|that)|vendored|benchmarks?)\b",
}


@dataclass(frozen=True)
class Question:
    terms: Terms
    title_terms: Terms
    names: frozenset[str]  # identifiers that a question spells out, if it is after their definitions
    wanted: frozenset[Kind]


def read_question(text: str) -> Question:
    text = unicodedata.normalize("NFKC", text).strip()
    title, _, body = text.partition("\n")
    # A pasted issue mentions tests and docs in passing, and still wants the source.
    is_request = title.rstrip().endswith("?") or (not body and len(title) <= _MAX_QUESTION_CHARS)
    wanted = [kind for kind, words in _REQUESTS.items() if is_request and re.search(words, title, re.I | re.ASCII)]
    wants_definition = is_request and not wanted and not _ABOUT_USES.search(title)
    names = whole_names(title) if wants_definition else []
    return Question(_weigh(text), _weigh(title), frozenset(names), frozenset(wanted))


def _weigh(text: str) -> Terms:
    words = split(text).split()
    words = [word for word in words if word not in STOP_WORDS]
    words = [word for word in words if word not in _FILLER] or words
    counts = Counter(make_analyzer().analyze(" ".join(words)))
    return {term: 1 + math.log(count) for term, count in counts.most_common(_MAX_TERMS)}
