"""Random access to a recording of any length, decoded once into a temporary file."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from festoon.audio.reading import RecordingError, open_recording, read_blocks
from festoon.audio.samples import FULL_SCALE, convert_to_pcm
from festoon.audio.writing import pack_wav_header

MAX_HOURS = 100
SAMPLE_BYTES = 2


class AudioSpool(NamedTuple):
    """Mono 16-bit samples on disk, which several threads may read."""

    file: IO[bytes]
    sample_rate: int
    sample_count: int
    first_sample: int = 0

    @property
    def duration(self) -> float:
        return self.sample_count / self.sample_rate

    def select_seconds(self, start: float, end: float) -> AudioSpool:
        """Return the part between two times, as far as the recording has it."""
        first, stop = (
            round(self.sample_rate * min(max(t, 0), self.duration)) for t in (start, end)
        )
        return self._replace(
            sample_count=max(stop - first, 0), first_sample=self.first_sample + first
        )

    def read_seconds(self, start: float, end: float) -> NDArray[np.int16]:
        part = self.select_seconds(start, end)
        size, offset = SAMPLE_BYTES * part.sample_count, SAMPLE_BYTES * part.first_sample
        return np.frombuffer(os.pread(self.file.fileno(), size, offset), "<i2")

    def encode_clip(self, start: float, end: float) -> bytes:
        """Return a WAV file of the samples between two times."""
        samples = self.read_seconds(start, end)
        return pack_wav_header(self.sample_rate, len(samples)) + samples.tobytes()


@contextmanager
def open_spool(path: Path, directory: Path, channel: int | None = None) -> Iterator[AudioSpool]:
    """Decode `channel` of `path`, or a mix, into an unnamed file in `directory`.

    Raise `RecordingError` if the recording is unusable.
    """
    with tempfile.TemporaryFile(dir=directory) as spool:
        with open_recording(path) as file:
            if channel is not None and channel >= file.channels:
                detail = f"channel {channel + 1} is requested, but it has {file.channels}"
                raise RecordingError(path, "unreadable", detail)
            covariance, scale = np.zeros((file.channels, file.channels)), 1.0
            for block in read_blocks(file, path):
                covariance += block.T @ block
                if not np.isfinite(covariance).all():
                    raise RecordingError(path, "unreadable", "contains NaN or infinite samples")
                samples = block @ _compute_channel_weights(covariance, channel)
                scale = 1 / FULL_SCALE if samples.max() > 8 else scale  # floats on an integer scale
                spool.write(convert_to_pcm(samples * scale).data)
                if spool.tell() > MAX_HOURS * 3600 * SAMPLE_BYTES * file.samplerate:
                    raise RecordingError(path, "too long", f"exceeds {MAX_HOURS} hours")
        spool.flush()
        yield AudioSpool(spool, file.samplerate, spool.tell() // SAMPLE_BYTES)


def _compute_channel_weights(covariance: np.ndarray, channel: int | None) -> NDArray[np.float32]:
    """Average the channels, or select the loudest if one is silent or they cancel."""
    count, powers = len(covariance), covariance.diagonal()
    if channel is None and covariance.mean() > powers.max() / 2:
        return np.full(count, 1 / count, np.float32)
    return np.eye(count, dtype=np.float32)[powers.argmax() if channel is None else channel]
