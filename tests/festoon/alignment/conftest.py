from functools import partial

import pytest
import soundfile

import festoon
from festoon.alignment.aligner import align_utterances
from festoon.alignment.results import AlignmentInput
from festoon.audio.reading import read_audio
from festoon.corpus.manifest import CorpusEntry
from frontend.en.language import EN_US

SENTENCES = [
    "The ferry left the harbour a little after dawn.",
    "She shook the heavy snow from her leather boots.",
    "A huge wave threw the fishing boat against the rocks.",
    "Please measure the room before you buy a rug.",
    "The orchard was full of noisy birds in June.",
    "Nobody thought that the judge would choose the winner.",
    "The narrow road runs along the edge of the river.",
    "We all knew the man who worked in the garden.",
    "A yellow moon rose over the southern valley.",
    "The children sang while their father cooked the supper.",
]


@pytest.fixture(scope="session")
def front_end():
    return festoon.FrontEnd(contrast=False)


@pytest.fixture(scope="session")
def synthesize_entries(front_end, tmp_path_factory):
    """A function that records each of `texts` with a bundled voice."""

    def synthesize(texts, voice, model=None):
        directory = tmp_path_factory.mktemp(voice)
        entries = [
            CorpusEntry(str(i), t, None, directory / f"{i}.wav") for i, t in enumerate(texts)
        ]
        for entry in entries:
            festoon.say(entry.text, voice, entry.recording, front_end=front_end, model=model)
        return entries

    return synthesize


@pytest.fixture(scope="session")
def entries(synthesize_entries):
    return synthesize_entries(SENTENCES, "slt")


@pytest.fixture(scope="session")
def align():
    return partial(align_utterances, language=EN_US)


@pytest.fixture(scope="session")
def make_input(front_end):
    """A function of a text, its recording and optionally its alignment file."""
    return lambda text, *paths: AlignmentInput(front_end.utterance(text), *paths)


@pytest.fixture(scope="session")
def align_entries(align, make_input):
    return lambda entries, **options: align(
        [make_input(entry.text, entry.recording) for entry in entries], **options
    )


@pytest.fixture(scope="session")
def aligned(align_entries, entries):
    return align_entries(entries)


@pytest.fixture
def edit_recording(tmp_path):
    """A function that saves `transform(samples)` of a recording at 16 kHz, and returns the path."""

    def edit(recording, transform):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.wav"
        soundfile.write(path, transform(read_audio(recording, 16000).samples), 16000, "FLOAT")
        return path

    return edit
