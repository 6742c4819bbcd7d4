"""The search index of one repository, brought up to date on every query."""

import json
import math
import os
import shutil
import time
import zlib
from collections.abc import Callable
from pathlib import Path

import tantivy

from fastcontext_plugin.index.documents import fields_of, read_text
from fastcontext_plugin.index.terms import make_analyzer
from fastcontext_plugin.listing import MAX_FILE_BYTES
from fastcontext_plugin.workspace import Workspace

Progress = Callable[[int, int], None]

_VERSION = f"1 {tantivy.tantivy.__version__}"  # raise it when terms or fields change
# An edit within one tick of the file system's clock leaves the times as they were, so a young stamp proves nothing.
_COARSEST_TICK_NS = 2_000_000_000


class Store:
    """The caller holds the folder's lock for as long as it uses the store."""

    def __init__(self, folder: Path, workspace: Workspace, progress: Progress | None = None):
        self._data = folder / "data"
        self._manifest = folder / "manifest.json"
        known = self._read_manifest()
        if known is None:
            shutil.rmtree(self._data, ignore_errors=True)
            self._data.mkdir()
        self._index = tantivy.Index(_schema(), str(self._data))
        self._index.register_tokenizer("words", make_analyzer())
        self._index.config_reader("manual")
        current = self._update(known or {}, workspace, progress)
        if current != known:
            self._write_manifest(current)
        self._index.reload()
        self._searcher = self._index.searcher()
        self._paths: dict[tuple[int, int], str] = {}

    def search(self, field: str, terms: dict[str, float], limit: int) -> dict[str, float]:
        """BM25 scores by path."""
        schema, query = self._index.schema, tantivy.Query
        clauses = [
            (tantivy.Occur.Should, query.boost_query(query.term_query(schema, field, term, "freq"), weight))
            for term, weight in terms.items()
        ]
        hits = self._searcher.search(query.boolean_query(clauses), limit, count=False).hits
        return {self._path_at(address): score for score, address in hits}

    def rarity(self, term: str) -> float:
        """BM25's inverse document frequency."""
        total = self._searcher.num_docs
        holding = min(total, self._searcher.doc_freq("body", term))  # it still counts deleted files
        return math.log(1 + (total - holding + 0.5) / (holding + 0.5))

    def _path_at(self, address: tantivy.DocAddress) -> str:
        key = (address.segment_ord, address.doc)
        if key not in self._paths:
            self._paths[key] = self._searcher.doc(address)["id"][0]
        return self._paths[key]

    def _update(
        self, known: dict[str, list[str]], workspace: Workspace, progress: Progress | None
    ) -> dict[str, list[str]]:
        """Index what changed, and return each file's stamp and content checksum."""
        settled_before = time.time_ns() - _COARSEST_TICK_NS
        current, suspects = {}, []
        for path, status in workspace.files.items():
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
            if path in known and known[path][0] == stamp:
                current[path] = known[path]
            elif status.st_size <= MAX_FILE_BYTES:
                suspects.append((path, stamp if status.st_ctime_ns < settled_before else ""))

        writer = None
        for done, (path, stamp) in enumerate(suspects, 1):
            text = read_text(workspace, path)
            checksum = f"{len(text)} {zlib.crc32(text.encode())}"
            current[path] = [stamp, checksum]
            if path not in known or known[path][1] != checksum:
                writer = writer or self._writer()
                if path in known:
                    writer.delete_documents_by_term("id", path)
                if text.strip():
                    writer.add_document(tantivy.Document(id=path, **fields_of(path, text)))
            if progress:
                progress(done, len(suspects))
        for path in known.keys() - current.keys():
            writer = writer or self._writer()
            writer.delete_documents_by_term("id", path)
        if writer:
            writer.commit()
            writer.wait_merging_threads()
        return current

    def _writer(self) -> tantivy.IndexWriter:
        return self._index.writer(heap_size=100_000_000, num_threads=1)

    # The manifest is written last and holds a checksum of the index's files. So a kill in the middle of a commit
    # and damage on disk look the same, and both lead to a rebuild.
    def _read_manifest(self) -> dict[str, list[str]] | None:
        try:
            seal, _, body = self._manifest.read_bytes().partition(b"\n")
            files: dict[str, list[str]] | None = json.loads(body) if seal == self._seal(body) else None
        except OSError:
            return None
        return files

    def _write_manifest(self, files: dict[str, list[str]]) -> None:
        body = json.dumps(files).encode()
        draft = self._manifest.with_suffix(".draft")
        draft.write_bytes(self._seal(body) + b"\n" + body)
        draft.replace(self._manifest)

    def _seal(self, body: bytes) -> bytes:
        checksum = zlib.crc32(body)
        for name in sorted(os.listdir(self._data)):
            with open(self._data / name, "rb") as file:
                while chunk := file.read(1 << 20):
                    checksum = zlib.crc32(chunk, checksum)
        return json.dumps([_VERSION, checksum]).encode()


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
    for field in ("path", "names", "body"):
        builder.add_text_field(field, tokenizer_name="words", index_option="freq")
    return builder.build()
