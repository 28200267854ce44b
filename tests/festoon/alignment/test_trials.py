"""Bracketed phrases and directory names, as the recordings decide them."""

import numpy as np
import pytest
import soundfile

from festoon.alignment.trials import annotate_transcripts, merge_tentative_speakers
from festoon.corpus.manifest import Corpus
from festoon.corpus.registry import read_corpus


def test_annotate_transcripts_reads_only_spoken_brackets(examples, front_end, tmp_path):
    entries = read_corpus(examples / "corpus").entries
    spoken, noisy = entries[1], entries[4]
    samples, rate = soundfile.read(noisy.recording)
    tone = samples.std() * np.sin(2 * np.pi * 800 * np.arange(rate // 2) / rate)
    soundfile.write(tmp_path / "a.wav", np.concatenate([samples, tone, samples[:800]]), rate)
    trials = [
        spoken._replace(text="Did you [remember] to [horn] feed the goats?"),
        noisy._replace(text=f"{noisy.text} [bell]", recording=tmp_path / "a.wav"),
    ]
    results = annotate_transcripts(trials, front_end, 1, None)
    assert [[o.text for o in item.utterance.omissions] for item in results] == [
        ["[horn]"],
        ["[bell]"],
    ]


@pytest.mark.parametrize(("other", "expected"), [("arctic-slt", 1), ("kathleen", 2)])
def test_merge_tentative_speakers_compares_voices(data, front_end, other, expected):
    groups = {
        "emma": read_corpus(data / "speech/arctic-slt").entries[:6],
        "kim": read_corpus(data / "speech" / other).entries[-6:],
    }
    entries = [entry._replace(speaker=name) for name in groups for entry in groups[name]]
    merged = merge_tentative_speakers(
        Corpus(entries, has_tentative_speakers=True), front_end, 1, None
    )
    assert len(merged.group_by_speaker()) == expected
