import pickle
import subprocess

import numpy as np
import pytest
import soundfile

from festoon.audio.reading import RecordingError, read_audio


def make_tone(sample_rate, seconds=1.0):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(round(sample_rate * seconds)) / sample_rate)


def get_error_cause(path):
    with pytest.raises(RecordingError) as exception_info:
        read_audio(path)
    error = pickle.loads(pickle.dumps(exception_info.value))
    assert str(error).startswith(f"{path}: {error.cause}: ")
    return error.cause


@pytest.mark.parametrize(
    ("name", "subtype", "sample_rate", "gains"),
    [
        ("a.wav", "PCM_16", 8000, [1]),
        ("a.wav", "PCM_24", 48000, [1, 1]),
        ("a.wav", "PCM_U8", 22050, [1]),
        ("a.wav", "FLOAT", 44100, [1]),
        ("silent channel.wav", "PCM_16", 16000, [0, 1]),
        ("antiphase.wav", "PCM_16", 16000, [1, -1]),
        ("a.flac", "PCM_24", 96000, [1, 1]),
        ("a.ogg", "VORBIS", 22050, [1]),
        ("a.mp3", None, 44100, [1, 1]),
    ],
)
def test_read_audio_decodes_every_format_alike(tmp_path, name, subtype, sample_rate, gains):
    soundfile.write(tmp_path / name, np.outer(make_tone(sample_rate), gains), sample_rate, subtype)
    audio = read_audio(tmp_path / name, 16000)
    assert (audio.sample_rate, audio.frame_count, audio.samples.shape) == (16000, 200, (16000,))
    assert np.abs(audio.samples - make_tone(16000))[800:-800].max() < 0.03


def test_read_audio_rescales_integer_scale_floats(tmp_path):
    soundfile.write(tmp_path / "a.wav", 32768 * make_tone(16000), 16000, "FLOAT")
    assert np.abs(read_audio(tmp_path / "a.wav").samples).max() == pytest.approx(1)


@pytest.mark.parametrize("suffix", ["wav", "aiff", "au", "flac", "ogg", "mp3"])
def test_read_audio_rejects_truncated_file(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    soundfile.write(path, np.random.default_rng(0).uniform(-0.5, 0.5, 64000), 16000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert get_error_cause(path) == "cut off"


@pytest.mark.parametrize("size", [b"\xff" * 4, b"\0\xf0\xff\x7f", bytes(4)])
def test_read_audio_accepts_placeholder_wav_size(tmp_path, size):
    path = tmp_path / "a.wav"
    soundfile.write(path, make_tone(16000), 16000)
    data = bytearray(path.read_bytes())
    data[4:8] = data[40:44] = size
    path.write_bytes(data)
    assert read_audio(path).frame_count == 200


@pytest.fixture
def encode_to_pipe(tmp_path, program):
    def encode_samples(samples, format):
        soundfile.write(tmp_path / "source.wav", samples, 32000)
        command = [program("ffmpeg"), "-i", tmp_path / "source.wav", "-q:a", "2", "-f", format, "-"]
        path = tmp_path / f"piped.{format}"
        path.write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
        return path

    return encode_samples


@pytest.mark.parametrize("format", ["mp3", "flac", "wav", "aiff"])
@pytest.mark.parametrize("order", [1, -1], ids=["noise first", "silence first"])
def test_read_audio_reads_whole_file_without_declared_length(encode_to_pipe, format, order):
    samples = np.r_[np.random.default_rng(0).uniform(-0.5, 0.5, 32000), np.zeros(64000)]
    path = encode_to_pipe(samples[::order], format)
    assert read_audio(path).frame_count == pytest.approx(600, abs=15 * (format == "mp3"))
    if format in ("mp3", "flac"):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        assert get_error_cause(path) == "cut off"


def test_read_audio_rejects_long_file_without_declared_length(encode_to_pipe):
    assert get_error_cause(encode_to_pipe(np.zeros(121 * 32000), "flac")) == "too long"


def test_read_audio_reads_concatenated_mp3_between_large_tags(tmp_path):
    path = tmp_path / "a.mp3"
    soundfile.write(path, make_tone(32000), 32000)
    id3_tag, ape_tag = b"ID3\3\0\0\0\x20\0\0" + bytes(1 << 19), b"APETAGEX" + b"x" * 5000
    path.write_bytes(id3_tag + 2 * path.read_bytes() + ape_tag)
    assert 400 <= read_audio(path).frame_count < 450


@pytest.mark.parametrize(
    ("samples", "sample_rate", "cause"),
    [
        (np.zeros(8000), 8000, "silent"),
        (np.full(8000, 0.3), 8000, "silent"),
        (np.zeros(0), 8000, "cut off"),
        (np.full(8000, np.nan), 8000, "unreadable"),
        (make_tone(100), 100, "unreadable"),
        (make_tone(8000, 121), 8000, "too long"),
    ],
)
def test_read_audio_reports_cause_of_invalid_samples(tmp_path, samples, sample_rate, cause):
    soundfile.write(tmp_path / "a.wav", samples, sample_rate, "FLOAT")
    assert get_error_cause(tmp_path / "a.wav") == cause


def test_read_audio_rejects_missing_and_non_audio_files(tmp_path):
    (tmp_path / "text.wav").write_text("Not audio at all.")
    assert (
        get_error_cause(tmp_path / "text.wav")
        == get_error_cause(tmp_path / "absent.wav")
        == "unreadable"
    )
