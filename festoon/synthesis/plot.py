"""A plot of the spectrogram, pitch and words of speech."""

import math
from typing import TYPE_CHECKING

import numpy as np

from festoon.synthesis.speech import Speech

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PLOT_FORMATS = ("png", "svg", "pdf")
ROW_SECONDS = 6
MAX_PLOT_SECONDS = 30
MAX_HERTZ = 8000
WINDOW_SECONDS, HOP_SECONDS = 0.008, 0.002  # a short window resolves formants, not harmonics
DYNAMIC_RANGE_DECIBELS = 70
PITCH_COLOR = "#d1361f"


def draw(speech: Speech) -> Figure:
    """Plot the spectrogram, pitch and words of speech.

    Args:
        speech: The speech to plot. Only its first 30 seconds are shown.

    Returns:
        A matplotlib figure with a row for every few seconds.
    """
    from matplotlib.figure import Figure

    seconds = min(speech.seconds, MAX_PLOT_SECONDS)
    row_count = math.ceil(seconds / ROW_SECONDS)
    figure = Figure(figsize=(12, 0.3 + 3 * row_count), dpi=120, layout="constrained")
    levels = _compute_spectrogram(speech, seconds)
    for row, axes in enumerate(figure.subplots(row_count, squeeze=False)[:, 0]):
        start, end = seconds * row / row_count, seconds * (row + 1) / row_count
        _draw_spectrogram(axes, levels, seconds, speech.sample_rate)
        _draw_pitch(axes.twinx(), speech)
        _draw_words(axes, speech, start, end)
        axes.set_xlim(start, end)
    axes.set_xlabel("Time (s)")
    if seconds < speech.seconds:
        figure.suptitle(f"The first {MAX_PLOT_SECONDS} seconds")
    return figure


def _compute_spectrogram(speech: Speech, seconds: float) -> np.ndarray:
    """Return (bins, frames), in dB."""
    window = np.hanning(round(WINDOW_SECONDS * speech.sample_rate))
    samples = np.pad(speech.samples[: round(seconds * speech.sample_rate)], len(window) // 2)
    frames = np.lib.stride_tricks.sliding_window_view(samples, len(window))
    hop = round(HOP_SECONDS * speech.sample_rate)
    return 20 * np.log10(np.abs(np.fft.rfft(frames[::hop] * window, 2 * len(window))).T + 1e-9)


def _draw_spectrogram(axes: Axes, levels: np.ndarray, seconds: float, sample_rate: int) -> None:
    extent = (0, seconds, 0, sample_rate / 2000)
    floor = levels.max() - DYNAMIC_RANGE_DECIBELS
    axes.imshow(levels, "Greys", aspect="auto", origin="lower", extent=extent, vmin=floor)
    axes.set(ylim=(0, min(MAX_HERTZ, sample_rate / 2) / 1000), ylabel="Frequency (kHz)")


def _draw_pitch(axes: Axes, speech: Speech) -> None:
    times, hertz = speech.pitch.T
    axes.plot(times, hertz, color="white", linewidth=4)
    axes.plot(times, hertz, color=PITCH_COLOR, linewidth=2)
    axes.set_ylim(0, 1.1 * np.nanmax(hertz, initial=100))
    axes.set_ylabel("Pitch (Hz)", color=PITCH_COLOR)
    axes.tick_params(axis="y", colors=PITCH_COLOR)


def _draw_words(axes: Axes, speech: Speech, start: float, end: float) -> None:
    """Label the words, or the phones if `speech` was synthesized from labels."""
    timings = [t for t in speech.words or speech.phones if start <= (t.start + t.end) / 2 < end]
    for edge in {edge for timing in timings for edge in (timing.start, timing.end)}:
        axes.axvline(edge, color="#2b6cb0", linewidth=0.6)
    top_axis = axes.secondary_xaxis("top")
    centers = [(timing.start + timing.end) / 2 for timing in timings]
    top_axis.set_xticks(centers, [timing.name for timing in timings], fontsize=9, parse_math=False)
    top_axis.tick_params(length=0)
