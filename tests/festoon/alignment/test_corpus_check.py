import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from festoon.alignment.matching import convert_tag_phones
from festoon.alignment.results import AlignedUtterance, AlignmentInput
from festoon.audio.reading import read_audio
from festoon.corpus.non_speech import read_transcript
from festoon_core.cache import open_cache
from festoon_core.errors import FestoonError
from frontend.en.language import EN_US
from labels.phone_matching import StressedPhone
from scripts.build.degradations import add_noise, add_reverberation, change_speed, clip_peaks

DEGRADATIONS = {
    "noisy": lambda samples: add_noise(samples, np.random.default_rng(0), 10),
    "reverberant": lambda samples: add_reverberation(samples, np.random.default_rng(0), 0.7),
    "clipped": lambda samples: 0.3 * clip_peaks(samples, 5),
    "wrong sample rate": lambda samples: change_speed(samples, 16000 / 22050),
}


@pytest.fixture(scope="module")
def other_entries(entries, synthesize_entries):
    recorded = synthesize_entries([entry.text for entry in entries[:3]], "kathleen")
    return [entry._replace(id=f"k{entry.id}") for entry in recorded]


@pytest.fixture
def check(align, front_end):
    def align_with_ids(entries, **options):
        inputs = [AlignmentInput(front_end.utterance(e.text, e.id), e.recording) for e in entries]
        return align(inputs, prominence=False, **options)

    return align_with_ids


def list_causes(results):
    return [getattr(result, "cause", None) for result in results]


def test_check_measures_clean_recordings_without_defects(aligned):
    for result in aligned:
        snr, reverberation, clipped, *others = result.quality
        assert snr > 30 and reverberation < 0.3 and clipped < 0.5
        assert others == [1, 1, ""] and not result.has_defect


def test_check_rejects_degraded_minority(entries, check, edit_recording):
    degraded = [
        entry._replace(recording=edit_recording(entry.recording, transform))
        for entry, transform in zip(entries, DEGRADATIONS.values(), strict=False)
    ]
    results = check(degraded + entries[4:])
    assert list_causes(results) == [*DEGRADATIONS, *[None] * 6]
    measured = [result.quality[index] for index, result in enumerate(results[:4])]
    assert measured == pytest.approx([10, 0.7, 5, 0.73], rel=0.25)


@pytest.mark.parametrize("cause", DEGRADATIONS)
def test_check_names_defect_of_whole_corpus(entries, check, edit_recording, cause):
    transform = DEGRADATIONS[cause]
    corpus = [e._replace(recording=edit_recording(e.recording, transform)) for e in entries[:3]]
    for result in check(corpus):
        is_aligned = isinstance(result, AlignedUtterance)
        assert f"{cause}: " in (result.warning if is_aligned else result.message)


@pytest.mark.parametrize("ratio", [44100 / 48000, 22050 / 16000, 3])
def test_check_estimates_rate_of_wrong_header(entries, check, tmp_path, ratio):
    samples, rate, _ = read_audio(entries[0].recording)
    soundfile.write(tmp_path / "a.wav", samples, round(rate * ratio))
    result, *_ = check([entries[0]._replace(recording=tmp_path / "a.wav"), *entries[4:]])
    assert result.cause == "wrong sample rate"
    assert result.quality.speed_ratio == pytest.approx(ratio, rel=0.1 if ratio > 1 else 0)


def test_check_rejects_strays_of_same_sex(entries, other_entries, check):
    results = check(entries + other_entries, single_speaker=True)
    assert list_causes(results) == [None] * 10 + ["other speaker"] * 3


def test_check_requires_choice_between_two_speakers(entries, other_entries, check, tmp_path):
    corpus = entries[6:] + other_entries
    options = {"single_speaker": True, "cache": open_cache("training", tmp_path)}
    with pytest.raises(FestoonError, match=r"(?s)2 speakers.*--speaker.*3 recordings, such as k0"):
        check(corpus, **options)
    results = check(corpus, cache=options["cache"])
    assert [result.has_defect for result in results] == [False] * 4 + [True] * 3
    assert not any(list_causes(check(corpus, speaker_of="all", **options)))
    chosen = check(corpus, speaker_of="k2", **options)
    assert list_causes(chosen[:4]) == ["other speaker"] * 4
    expected = check(other_entries, **options)
    assert [r.score for r in chosen[4:]] == [r.score for r in expected]


def test_check_names_unspoken_word(entries, check):
    text = entries[1].text.replace("heavy", "very heavy")
    _, result, _ = check([entries[0], entries[1]._replace(text=text), entries[2]])
    assert result.quality.unspoken_words == "very"
    assert "unspoken word: 'very'" in (getattr(result, "warning", "") or result.message)


@pytest.mark.parametrize("word_index", [0, 5, 9])
def test_align_absorbs_tagged_sound_in_pause(
    entries, aligned, align, front_end, edit_recording, word_index
):
    original, words = aligned[1].utterance, entries[1].text.split()
    size = sum(len(s.phones) for word in original.words[:word_index] for s in word.syllables)
    size += sum(word.pauses for word in original.words[:word_index][:-1])
    start = original.phone_ends[size]
    sound = read_audio(entries[4].recording, 16000).samples[8000:24000][::-1]
    path = edit_recording(entries[1].recording, lambda s: np.insert(s, int(start * 16000), sound))
    words.insert(word_index, "[laughter]")
    front_end.annotate_utterances([utterance := read_transcript(" ".join(words), EN_US)])
    [result] = align([AlignmentInput(utterance, path)])
    assert not result.has_defect
    ends = np.array([0, *utterance.phone_ends])
    assert np.diff(ends)[size + bool(word_index)] > 0.9
    assert word_index == 0 or utterance.words[word_index - 1].pauses


def test_convert_tag_phones_keeps_spn_of_word(front_end):
    labels = "pau spn g ow spn hh ow m pau spn pau"
    phones = [StressedPhone(name) for name in labels.split()]
    words = front_end.utterance("go quickly home").words
    names = [phone.name for phone in convert_tag_phones(phones, words, EN_US.phone_set)]
    assert " ".join(names) == "pau pau g ow spn hh ow m pau pau pau"


def test_compile_kernel_works_without_writable_package_or_home(tmp_path):
    for name in ("__pycache__", "home"):  # files block these directories even for root
        (tmp_path / name).touch()
    (tmp_path / "kernel.py").write_text(
        "from festoon_core.compilation import compile_kernel\n"
        "@compile_kernel()\ndef add_one(x): return x + 1\nprint(add_one(1))\n"
    )
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "NUMBA_"))}
    variables |= {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path)}
    assert (
        subprocess.check_output([sys.executable, tmp_path / "kernel.py"], env=variables) == b"2\n"
    )
