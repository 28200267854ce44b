"""Synthesized samples, with the timings of their phones, words and marks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from festoon.audio.samples import Samples, resample
from festoon.audio.writing import open_audio
from festoon.synthesis.parameters import FloatArray, Parameters
from festoon_core.overwrite import OutputKind, guard_overwrite


class Timing(NamedTuple):
    """An interval in seconds from the start of the speech. A mark has `start == end`."""

    name: str
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Speech:
    """One utterance, or several concatenated."""

    samples: Samples = field(repr=False)
    """(samples,), in [-1, 1]."""
    sample_rate: int
    phones: Sequence[Timing] = field(repr=False)
    """Contiguous, pauses included, so that the last ends with the audio."""
    pitch: FloatArray = field(repr=False)
    """(frames, 2): each frame's time, and its F0 in Hz; NaN where unvoiced."""
    words: Sequence[Timing] = ()
    marks: Sequence[Timing] = ()
    omissions: Sequence[str] = ()
    """The substrings of the text that could not be read aloud."""
    parameters: Parameters | None = field(default=None, repr=False)
    """The vocoder's input; None after concatenation."""
    limited_decibels: float = 0.0
    """The limiter's largest attenuation; 0 if no peak would have clipped."""
    input_paths: Sequence[Path] = field(default=(), repr=False)
    """The voice, lexicon and label files that were read for it, which saving never replaces."""

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.sample_rate

    def save(self, path: Path | str, format: str | None = None, *, force: bool = False) -> None:
        """Write an audio file.

        Args:
            path: The file. Unedited audio that Festoon wrote is replaced.
            format: wav, flac, ogg, mp3 or raw; by default, the suffix of `path`.
            force: Whether to replace any other file too.

        Raises:
            FestoonError: `format` is unsupported, or `path` is not writable or needs `force`.
        """
        with (
            guard_overwrite({OutputKind.AUDIO: Path(path)}, inputs=self.input_paths, force=force),
            open_audio(path, self.sample_rate, format, len(self.samples)) as write,
        ):
            write(self.samples)

    def resample(self, sample_rate: int) -> Speech:
        samples = resample(self.samples, self.sample_rate, sample_rate)
        return replace(self, samples=samples, sample_rate=sample_rate)

    def shift_timings(self, sample_offset: int) -> Speech:
        """Return a copy whose timings are later by `sample_offset` samples."""
        rate = self.sample_rate

        def shift_time(seconds: float) -> float:
            return (sample_offset + min(round(seconds * rate), len(self.samples))) / rate

        phones, words, marks = (
            [Timing(name, shift_time(start), shift_time(end)) for name, start, end in timings]
            for timings in (self.phones, self.words, self.marks)
        )
        pitch = self.pitch + np.array([sample_offset / rate, 0])
        return replace(self, phones=phones, words=words, marks=marks, pitch=pitch)


def accumulate_timings(chunks: Iterable[Speech]) -> Iterator[Speech]:
    """Yield each of `chunks` with its timings relative to the start of the first."""
    sample_offset = 0
    for chunk in chunks:
        yield chunk.shift_timings(sample_offset)
        sample_offset += len(chunk.samples)


def concatenate_speech(chunks: Iterable[Speech]) -> Speech:
    """Concatenate `chunks` of one sample rate, as yielded by `accumulate_timings`."""
    first, *others = chunks = list(chunks)
    if not others:
        return first
    return Speech(
        samples=np.concatenate([chunk.samples for chunk in chunks]),
        sample_rate=first.sample_rate,
        phones=[timing for chunk in chunks for timing in chunk.phones],
        pitch=np.concatenate([chunk.pitch for chunk in chunks]),
        words=[timing for chunk in chunks for timing in chunk.words],
        marks=[timing for chunk in chunks for timing in chunk.marks],
        omissions=[text for chunk in chunks for text in chunk.omissions],
        limited_decibels=max(chunk.limited_decibels for chunk in chunks),
        input_paths=list(dict.fromkeys(path for chunk in chunks for path in chunk.input_paths)),
    )
