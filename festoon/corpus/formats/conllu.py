"""A CoNLL-U file: sentences with another parser's tags and trees."""

import re
from pathlib import Path

from festoon.corpus.file_index import FileIndex
from festoon.corpus.manifest import Corpus, CorpusEntry, EntryFailure, build_corpus

# Comments, then a first token or multiword token with all ten columns.
_FIRST_TOKEN = re.compile(
    r"(?:\s*+#.*+)*+\s*+1(?:-\d+)?(?:\t[^\t\n]*+){5}\t(?:\d+|_)(?:\t[^\t\n]*+){3}\n"
)


def find_sources(index: FileIndex) -> list[Path]:
    if index.is_directory or index.find_by_suffix(".utt"):
        return []
    return index.files if _FIRST_TOKEN.match(index.root_text) else index.find_by_suffix(".conllu")


def read_sources(sources: list[Path], index: FileIndex) -> Corpus:
    from frontend.syntax.conllu import parse_conllu_utterances

    return build_corpus(
        EntryFailure(entry_id, location, str(result))
        if isinstance(result, Exception)
        else CorpusEntry(entry_id, result.text, location, parsed=result)
        for entry_id, location, result in parse_conllu_utterances(index.root_text, index.root)
    )
