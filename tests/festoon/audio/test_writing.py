import numpy as np
import pytest
import soundfile

from festoon.audio.writing import MP3_SAMPLE_RATES, open_audio

TONE = (0.5 * np.sin(np.arange(48_000) / 10)).astype(np.float32)


@pytest.mark.parametrize("format", ["wav", "flac", "ogg", "mp3"])
def test_open_audio_round_trips_incremental_writes(tmp_path, format):
    paths = [tmp_path / f"{name}.{format}" for name in "ab"]
    for path in paths:
        with open_audio(path, 16_000) as write:
            write(TONE[:1000])
            write(TONE[1000:])
    samples, sample_rate = soundfile.read(paths[0])
    assert (len(samples), sample_rate) == (len(TONE), 16_000)
    assert np.std(samples - TONE) < (0.0001 if format in ("wav", "flac") else 0.02)
    assert np.array_equal(soundfile.read(paths[1])[0], samples)
    if format != "ogg":  # libsndfile gives each Ogg stream a random serial number
        assert paths[0].read_bytes() == paths[1].read_bytes()


@pytest.mark.parametrize("format", ["wav", "flac"])
def test_open_audio_leaves_no_file_after_interrupt(tmp_path, format):
    with pytest.raises(KeyboardInterrupt), open_audio(tmp_path / f"a.{format}", 16_000) as write:
        write(TONE)
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("sample_rate", MP3_SAMPLE_RATES)
def test_open_audio_writes_constant_bitrate_mp3_of_exact_length(tmp_path, sample_rate):
    sizes = set()
    for samples in (TONE, np.zeros_like(TONE)):
        with open_audio(tmp_path / "a.mp3", sample_rate) as write:
            write(samples)
        sizes.add((tmp_path / "a.mp3").stat().st_size)
        assert len(soundfile.read(tmp_path / "a.mp3")[0]) == len(samples)
    assert len(sizes) == 1
