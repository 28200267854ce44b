"""The `CorpusFormat` interface, its registry, and `read_corpus`."""

from collections.abc import Collection
from pathlib import Path
from typing import Protocol

from festoon.corpus.directories import infer_speakers
from festoon.corpus.file_index import UNSUPPORTED_AUDIO_SUFFIXES, FileIndex
from festoon.corpus.formats import conllu, json_manifest, kaldi, prompt_list, transcripts, utt
from festoon.corpus.manifest import Corpus
from festoon_core.errors import FestoonError


class CorpusFormat(Protocol):
    """A corpus layout. A module with these two functions implements it."""

    def find_sources(self, index: FileIndex) -> list[Path]:
        """Return the files that define the utterances; none if `index` has another layout."""

    def read_sources(self, sources: list[Path], index: FileIndex) -> Corpus:
        """Read the utterances in `sources`, with their recordings and alignments in `index`."""


CORPUS_FORMATS: list[CorpusFormat] = [kaldi, json_manifest, conllu, prompt_list, utt, transcripts]
"""In order of precedence."""


def read_corpus(path: Path | str, output_directories: Collection[Path] = ()) -> Corpus:
    """Read a corpus directory, a file or "-" in the first format that has sources there.

    `output_directories` is as for `FileIndex`.
    """
    index = FileIndex(Path(path), output_directories)
    corpus = _read_first_format(index)
    if corpus is None and index.has_outputs:  # `festoon export` wrote the corpus
        corpus = _read_first_format(FileIndex(Path(path), output_directories, include_outputs=True))
    if index.is_directory and not (corpus and corpus.has_recordings):
        corpus = _attach_unsupported_audio(corpus, index)
    if corpus is None or not (corpus.entries or corpus.failures):
        raise FestoonError(
            "no utterances; expected etc/txt.done.data, metadata.csv, a transcript or TextGrid for"
            " each recording, Kaldi's text and wav.scp, a JSONL manifest, .utt files, or a prompt"
            " list",
            index.root,
        )
    return infer_speakers(corpus) if index.is_directory or corpus.has_recordings else corpus


def _attach_unsupported_audio(corpus: Corpus | None, index: FileIndex) -> Corpus | None:
    """Make audio that cannot be decoded an error, instead of labelling its text without times."""
    paths = {path.stem: path for path in index.find_by_suffix(*UNSUPPORTED_AUDIO_SUFFIXES)}
    if corpus is None and paths:
        message = "unsupported audio format; save it as WAV, FLAC, Ogg or MP3"
        raise FestoonError(message, min(paths.values()))
    if corpus and paths:
        corpus.entries = [entry._replace(recording=paths.get(entry.id)) for entry in corpus.entries]
    return corpus


def _read_first_format(index: FileIndex) -> Corpus | None:
    for corpus_format in CORPUS_FORMATS:
        if sources := corpus_format.find_sources(index):
            return corpus_format.read_sources(sources, index)
    return None
