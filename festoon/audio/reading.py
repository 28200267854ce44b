"""Decoding of recordings of any sample rate, bit depth and channel count to mono floats."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from festoon.audio.frames import count_frames
from festoon.audio.samples import Samples, resample
from festoon_core.errors import FestoonError

AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".mp3")
MAX_SECONDS = 120
MIN_SECONDS = 0.1
MAX_MISSING_SECONDS = 0.05
MIN_SAMPLE_RATE = 8000
MAX_DECODED_VALUES = MAX_SECONDS * 192_000 * 8
"""Samples times channels: bounds the allocation that a header can request."""
SILENCE_THRESHOLD = 1e-3  # -60 dBFS
MIN_PLACEHOLDER_SIZE = 0x7F000000
"""Programs that write WAV or AIFF to a pipe declare a size of 0, or of at least this many bytes."""
UNKNOWN_LENGTH = (1 << 63) - 1
BLOCK_SIZE = 1 << 16
ZERO_DATA_SIZE = re.compile(rb"(?s)RIFF.{4}WAVE.{16,4096}?data(\0{4})")
MP3_FRAME_HEADER = re.compile(rb"\xff[\xe2-\xe7\xf2-\xf7\xfa-\xff][\x00-\xef]")
MP3_LENGTH_TAG = re.compile(rb"(?s)(?:Xing|Info)\0{3}[\x03\x07\x0b\x0f].{4}(.{4})")
MAX_MP3_TRAILER_BYTES = 1024
MAX_MP3_TAG_BYTES = 16 << 20


class RecordingError(FestoonError):
    """A recording is unusable. `cause` is the category that reports show."""

    def __init__(self, path: Path | str, cause: str, detail: str) -> None:
        super().__init__(f"{cause}: {detail}", path)
        self.path, self.cause, self.detail = path, cause, detail

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.path, self.cause, self.detail)


class Audio(NamedTuple):
    samples: Samples
    sample_rate: int
    frame_count: int
    """The length in 5 ms frames, which does not depend on resampling."""


def read_audio(path: Path, sample_rate: int | None = None) -> Audio:
    """Read `path` as mono at `sample_rate` (default: the file's), or raise `RecordingError`."""
    channels, file_rate = _decode_channels(path)
    if not np.isfinite(channels).all():
        raise RecordingError(path, "unreadable", "contains NaN or infinite samples; re-export it")
    if len(channels) < MIN_SECONDS * file_rate:
        detail = f"duration must be at least {MIN_SECONDS} s, got {len(channels) / file_rate:.2f}"
        raise RecordingError(path, "cut off", detail)
    samples = _downmix_channels(channels)
    samples -= samples.mean()
    peak = np.abs(samples).max()
    if peak < SILENCE_THRESHOLD:
        raise RecordingError(path, "silent", "peak level is below -60 dB; record it again")
    if peak > 2:  # floats stored on an integer scale
        samples /= peak
    sample_rate = sample_rate or file_rate
    resampled = resample(samples, file_rate, sample_rate, limit=False)
    return Audio(resampled, sample_rate, count_frames(len(samples), file_rate))


class _SequentialFile(soundfile.SoundFile):
    """Skips the seek after each read, which fails at the end of a stream of unknown length."""

    def seekable(self) -> bool:
        return False


def _decode_channels(path: Path) -> tuple[np.ndarray, int]:
    """Return the samples, of shape (samples, channels), and their sample rate."""
    with open_recording(path) as file:
        max_samples = min(MAX_SECONDS * file.samplerate, MAX_DECODED_VALUES // file.channels)
        blocks, count = [np.zeros((0, file.channels), np.float32)], 0
        for block in read_blocks(file, path):
            blocks.append(block)
            if (count := count + len(block)) > max_samples:
                detail = f"exceeds {max_samples // file.samplerate} s; split it into sentences"
                raise RecordingError(path, "too long", detail)
        return np.concatenate(blocks), file.samplerate


def measure_duration(path: Path, max_seconds: float) -> float:
    """Return the length of `path` in seconds, at most `max_seconds`, or raise `RecordingError`."""
    with open_recording(path) as file:
        count = file.frames
        if file.format == "MP3" or count > MAX_DECODED_VALUES:  # the header has no true length
            count = 0
            for block in read_blocks(file, path):
                if (count := count + len(block)) >= max_seconds * file.samplerate:
                    break
        return float(min(count / file.samplerate, max_seconds))


@contextmanager
def open_recording(path: Path) -> Iterator[soundfile.SoundFile]:
    """Open `path` for `read_blocks`, or raise `RecordingError`."""
    if not path.is_file():
        raise RecordingError(path, "unreadable", "no such file")
    if path.suffix.lower() == ".raw":
        raise RecordingError(path, "unreadable", "it has no header; save it as WAV or FLAC")
    try:
        with _open_to_end(path) as file:
            if file.samplerate < MIN_SAMPLE_RATE:
                detail = f"sample rate must be at least {MIN_SAMPLE_RATE} Hz, got {file.samplerate}"
                raise RecordingError(path, "unreadable", detail)
            yield file
    except soundfile.LibsndfileError as error:
        detail = f"{error.error_string.rstrip('.')}; save it as WAV, FLAC, Ogg or MP3"
        raise RecordingError(path, "unreadable", detail) from error


def read_blocks(file: soundfile.SoundFile, path: Path) -> Iterator[np.ndarray]:
    """Yield arrays of shape (samples, channels). Raise `RecordingError` if `file` is truncated."""
    is_piped_wav = str(file.name) != str(path) and file.format != "MP3"
    has_length = file.frames != UNKNOWN_LENGTH and not is_piped_wav
    missing_count = file.frames if has_length else 0
    try:
        while len(block := file.read(BLOCK_SIZE, dtype="float32", always_2d=True)):
            missing_count -= len(block)
            yield block
    except soundfile.LibsndfileError as error:
        raise RecordingError(path, "cut off", "the data is truncated or corrupt") from error
    if missing_count > MAX_MISSING_SECONDS * file.samplerate or _has_missing_data(file.extra_info):
        raise RecordingError(path, "cut off", "shorter than its header declares; copy it again")


@contextmanager
def _open_to_end(path: Path) -> Iterator[soundfile.SoundFile]:
    """Open `path` so that libsndfile reads to its end, even if the header has no length."""
    with _SequentialFile(path) as file:
        is_mp3 = file.format == "MP3"
        if is_mp3 or not file.frames:
            with path.open("rb") as stream:
                empty_wav = ZERO_DATA_SIZE.match(stream.read(BLOCK_SIZE))
        if not is_mp3 and (file.frames or not empty_wav):
            yield file
            return
    # libsndfile stops at a length that it estimates from an MP3's first frame, except in a pipe.
    if empty_wav:
        blocks = _read_range(path, empty_wav[0][:-4] + b"\xff" * 4, empty_wav.end(), UNKNOWN_LENGTH)
    else:
        blocks = _extract_mp3_frames(path)
    with _open_pipe(blocks) as pipe, _SequentialFile(pipe) as file:
        yield file


def _extract_mp3_frames(path: Path) -> Iterator[bytes]:
    """Remove the tags that the decoder cannot skip in a pipe, and a length that is too short."""
    with path.open("rb") as file:
        start = 0
        while (head := file.read(BLOCK_SIZE)).startswith(b"ID3"):
            size = sum((byte & 0x7F) << 7 * index for index, byte in enumerate(head[9:5:-1]))
            start = file.seek(start + 10 + size)
        while head and not MP3_FRAME_HEADER.search(head):  # padding after a tag
            start, head = start + len(head), file.read(BLOCK_SIZE)
        start += first_frame.start() if (first_frame := MP3_FRAME_HEADER.search(head)) else 0
        tail_start = file.seek(max(start, file.seek(0, os.SEEK_END) - MAX_MP3_TAG_BYTES))
        tail = file.read().partition(b"APETAGEX")[0]
        file.seek(start)
        head = file.read(64)
    size, tag = tail_start + len(tail.rstrip(b"\0")) - start, MP3_LENGTH_TAG.search(head)
    if tag and size > int.from_bytes(tag[1]) + MAX_MP3_TRAILER_BYTES:  # files were concatenated
        head = head[: tag.start()] + bytes(4) + head[tag.start() + 4 :]
    return _read_range(path, head, start + len(head), tail_start + len(tail))


def _read_range(path: Path, prefix: bytes, start: int, stop: int) -> Iterator[bytes]:
    """Yield `prefix`, then the bytes of `path` from `start` to `stop`."""
    yield prefix
    with path.open("rb") as file:
        file.seek(start)
        while block := file.read(min(BLOCK_SIZE, max(stop - file.tell(), 0))):
            yield block


@contextmanager
def _open_pipe(blocks: Iterator[bytes]) -> Iterator[str]:
    """Yield the path of a pipe that delivers `blocks`."""

    def write_blocks() -> None:
        with suppress(BrokenPipeError), os.fdopen(write_descriptor, "wb") as pipe:
            pipe.writelines(blocks)

    read_descriptor, write_descriptor = os.pipe()
    threading.Thread(target=write_blocks, daemon=True).start()
    try:
        yield f"/dev/fd/{read_descriptor}"
    finally:
        os.close(read_descriptor)


def _has_missing_data(log: str) -> bool:
    """Inspect libsndfile's `log`, the only location where it reports missing data."""
    if sizes := re.search(r"(?:data|SSND|Data Size) +: (\d+) \(should be (\d+)\)", log):
        return int(sizes[2]) < int(sizes[1]) < MIN_PLACEHOLDER_SIZE
    lacks_last_page = "Junk after the last page" in log and "ended unexpectedly" in log
    return lacks_last_page or "lacks an end-of-stream bit" in log


def _downmix_channels(channels: np.ndarray) -> Samples:
    """Average `channels`, or select the loudest if one is silent or they cancel."""
    if channels.shape[1] == 1:
        return channels[:, 0]
    mean, powers = channels.mean(axis=1), channels.var(axis=0)
    return mean if mean.var() > powers.max() / 2 else channels[:, powers.argmax()].copy()
