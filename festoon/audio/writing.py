"""Incremental encoding of mono audio to files and pipes."""

import io
import struct
from collections.abc import Buffer, Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from festoon.audio.samples import Samples, convert_to_pcm
from festoon_core.atomic import open_output
from festoon_core.errors import FestoonError, UsageError

AUDIO_FORMATS = ("wav", "flac", "ogg", "mp3", "raw")
MP3_COMPRESSION_LEVELS = {
    8000: 0.6, 11025: 0.3, 12000: 0.3, 16000: 0.75, 22050: 0.6, 24000: 0.6,
    32000: 0.8, 44100: 0.8, 48000: 0.8,
}  # fmt: skip
"""By sample rate: 32 to 96 kbit/s, at which a frame has room for the tag with the exact length."""
MP3_SAMPLE_RATES = tuple(MP3_COMPRESSION_LEVELS)
MAX_WAV_SAMPLES = (1 << 31) - 32
ENCODER_BLOCK_SIZE = 1 << 16  # larger blocks overflow the stack of libsndfile's Vorbis encoder

type SampleWriter = Callable[[Samples], None]


def resolve_audio_format(path: Path | str, format: str | None = None) -> str:
    """Return `format`, or else the suffix of `path`, or else "wav"."""
    format = (format or Path(path).suffix[1:] or "wav").lower()
    if format not in AUDIO_FORMATS:
        message = f"cannot write {format} audio; expected one of {', '.join(AUDIO_FORMATS)}"
        raise UsageError(message, path)
    return format


class _DeferredErrorFile(io.FileIO):
    """Records a write error, such as a full disk, which libsndfile's callback would discard."""

    error: OSError | None = None

    def write(self, data: Buffer) -> int:
        remaining = memoryview(data)
        try:
            while remaining:
                remaining = remaining[super().write(remaining) :]
        except OSError as error:
            self.error = error
        return memoryview(data).nbytes

    def raise_deferred_error(self) -> None:
        if self.error:
            raise self.error


@contextmanager
def open_audio(
    path: Path | str, sample_rate: int, format: str | None = None, length: int | None = None
) -> Iterator[SampleWriter]:
    """Open a mono audio file for incremental, atomic writing.

    Args:
        path: The output file, or "-" for standard output.
        sample_rate: The rate of the samples, in Hz.
        format: "wav", "flac", "ogg", "mp3" or "raw". The default is the suffix of `path`.
        length: The total sample count. Without it, WAV in a pipe declares the maximum size.

    Returns:
        A context manager for a function that appends samples in [-1, 1].

    Raises:
        UsageError: `format` is unknown, or does not support `sample_rate`.
        FestoonError: The encoder fails, or WAV exceeds 4 GB.
        OSError: `path` cannot be written.
    """
    format = resolve_audio_format(path, format)
    with open_output(path) as file, open_encoder(file, sample_rate, format, length) as write:
        yield write


def open_encoder(
    file: BinaryIO,
    sample_rate: int,
    format: str,
    length: int | None = None,
    tags: Mapping[str, str] | None = None,
) -> AbstractContextManager[SampleWriter]:
    """Encode into the open `file`, like `open_audio`. `tags` has libsndfile's string names."""
    if format in ("wav", "raw"):
        return _open_pcm_encoder(file, sample_rate, format == "wav", length)
    if format == "mp3" and sample_rate not in MP3_SAMPLE_RATES:
        raise UsageError(f"sample_rate of MP3 must be one of {MP3_SAMPLE_RATES}, got {sample_rate}")
    return _open_libsndfile_encoder(file, sample_rate, format, tags or {})


@contextmanager
def _open_pcm_encoder(
    file: BinaryIO, sample_rate: int, has_header: bool, length: int | None
) -> Iterator[SampleWriter]:
    """Write PCM directly: neither `wave` nor libsndfile pipes a WAV of unknown length."""
    sample_count = 0
    can_update_header = has_header and file.seekable()

    def write_samples(samples: Samples) -> None:
        nonlocal sample_count
        sample_count += len(samples)
        if can_update_header and sample_count > MAX_WAV_SAMPLES:
            raise FestoonError("the audio exceeds the 4 GB limit of WAV; write FLAC")
        file.write(convert_to_pcm(samples).data)
        file.flush()

    if has_header:
        file.write(pack_wav_header(sample_rate, MAX_WAV_SAMPLES if length is None else length))
    yield write_samples
    if can_update_header and sample_count != length:
        file.seek(0)
        file.write(pack_wav_header(sample_rate, sample_count))


def pack_wav_header(sample_rate: int, sample_count: int) -> bytes:
    riff_chunk = struct.pack("<4sI4s", b"RIFF", 36 + 2 * sample_count, b"WAVE")
    format_chunk = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 1, sample_rate, 2 * sample_rate, 2, 16)
    return riff_chunk + format_chunk + struct.pack("<4sI", b"data", 2 * sample_count)


@contextmanager
def _open_libsndfile_encoder(
    file: BinaryIO, sample_rate: int, format: str, tags: Mapping[str, str]
) -> Iterator[SampleWriter]:
    """Encode a stream through a temporary file: the encoders seek to complete their headers."""
    import shutil
    import tempfile

    import soundfile

    def write_samples(samples: Samples) -> None:
        for offset in range(0, len(samples), ENCODER_BLOCK_SIZE):
            encoder.write(convert_to_pcm(samples[offset : offset + ENCODER_BLOCK_SIZE]))
        encoded.raise_deferred_error()

    options: dict[str, object] = {"format": format}
    if format == "mp3":  # browsers seek by byte offset, which is exact only at a constant bitrate
        level = MP3_COMPRESSION_LEVELS[sample_rate]
        options |= {"bitrate_mode": "CONSTANT", "compression_level": level}
    has_path = isinstance(getattr(file, "name", None), str) and file.seekable()
    with nullcontext(file) if has_path else tempfile.TemporaryFile() as target:
        encoded = _DeferredErrorFile(target.fileno(), "r+", closefd=False)
        try:
            with soundfile.SoundFile(encoded, "w", sample_rate, 1, **options) as encoder:
                for name, text in tags.items():
                    setattr(encoder, name, text)
                yield write_samples
        except soundfile.SoundFileError as error:
            encoded.raise_deferred_error()
            raise FestoonError(f"cannot write {format} audio: {error}") from None
        encoded.raise_deferred_error()
        if not has_path:
            encoded.seek(0)
            shutil.copyfileobj(target, file)
