"""Festival .utt files. Where transcripts outnumber them, they are alignments instead."""

from pathlib import Path

from festoon.corpus.file_index import FileIndex
from festoon.corpus.formats.transcripts import read_utterance_files
from festoon.corpus.manifest import Corpus, CorpusEntry
from festoon_core.errors import SourceLocation


def find_sources(index: FileIndex) -> list[Path]:
    paths = index.find_by_suffix(".utt")
    return paths if paths and len(paths) >= len(index.find_transcripts()) else []


def read_sources(sources: list[Path], index: FileIndex) -> Corpus:
    return read_utterance_files(
        sources, index, lambda name, path: CorpusEntry(name, "", SourceLocation(path), utt=path)
    )
