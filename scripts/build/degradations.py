"""Seeded degradations of recordings at the aligner's sample rate."""

import numpy as np
import soxr
from scipy import signal

from festoon.alignment.features import SAMPLE_RATE
from festoon.audio.frames import FRAME_SECONDS
from festoon.audio.pitch import track_pitch
from festoon.audio.samples import Samples
from festoon.audio.signal_libraries import pyworld


def add_noise(samples: Samples, rng: np.random.Generator, snr_db: float) -> Samples:
    """Add white or pink noise, `snr_db` below the mean power of `samples`."""
    spectrum = np.fft.rfft(rng.standard_normal(len(samples)))
    frequencies = np.fft.rfftfreq(len(samples), 1 / SAMPLE_RATE).clip(50)
    noise = np.fft.irfft(spectrum / frequencies ** rng.choice([0, 0.5]), len(samples))
    return (samples + noise * samples.std() / noise.std() * 10 ** (-snr_db / 20)).astype(np.float32)


def add_reverberation(samples: Samples, rng: np.random.Generator, seconds: float) -> Samples:
    """Simulate a room with an RT60 of `seconds`, and a direct sound 6 dB below to 3 dB above it."""
    times = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    response = rng.standard_normal(len(times)) * 10 ** (-3 * times / seconds)
    response[0] = np.linalg.norm(response) * 10 ** (rng.uniform(-6, 3) / 20)
    reverberant = signal.fftconvolve(samples, response)[: len(samples)]
    return (0.9 * reverberant / np.abs(reverberant).max()).astype(np.float32)


def clip_peaks(samples: Samples, percent: float) -> Samples:
    limit = np.percentile(np.abs(samples), 100 - percent)
    return (0.9 * np.clip(samples / limit, -1, 1)).astype(np.float32)


def change_speed(samples: Samples, ratio: float) -> Samples:
    """Return what is heard if the header's sample rate is `ratio` times the true one."""
    return soxr.resample(samples, SAMPLE_RATE * ratio, SAMPLE_RATE)


def shift_voice(samples: Samples, semitones: float) -> Samples:
    """Shift the pitch and the formants, and keep the tempo."""
    ratio, waveform = 2 ** (semitones / 12), samples.astype(np.float64)
    pitch = track_pitch(samples, SAMPLE_RATE)
    times = FRAME_SECONDS * np.arange(len(pitch))
    spectra = pyworld.cheaptrick(waveform, pitch, times, SAMPLE_RATE)
    aperiodicity = pyworld.d4c(waveform, pitch, times, SAMPLE_RATE)
    bins = np.rint(np.arange(spectra.shape[1]) / ratio).astype(int)
    spectra = spectra.take(bins, axis=1, mode="clip")
    shifted = pyworld.synthesize(pitch * ratio, spectra, aperiodicity, SAMPLE_RATE)
    return (0.9 * shifted / np.abs(shifted).max()).astype(np.float32)


def simulate_cold(samples: Samples, rng: np.random.Generator) -> Samples:
    """Make a voice lower, hoarse and muffled, with a nasal antiresonance."""
    samples = shift_voice(samples, -2)
    envelope = signal.lfilter([0.01], [1, -0.99], np.abs(samples))
    hoarse = samples + 0.35 * envelope * rng.standard_normal(len(samples))
    hoarse = signal.lfilter(*signal.iirnotch(900, 2, SAMPLE_RATE), hoarse)
    return signal.lfilter(*signal.butter(2, 3000, fs=SAMPLE_RATE), hoarse).astype(np.float32)


def change_channel(samples: Samples, rng: np.random.Generator) -> Samples:
    """Simulate another session: a microphone's response, and maybe a low rate, a room or noise."""
    mels = np.log1p(np.linspace(0, SAMPLE_RATE / 2, 129) / 300)
    decibels = np.interp(mels, np.linspace(0, mels[-1], 7), rng.normal(0, 4, 7))
    taps = signal.firwin2(257, np.linspace(0, 1, 129), 10 ** (decibels / 20))
    samples = signal.fftconvolve(samples, taps, "same").astype(np.float32)
    if rng.random() < 0.2:
        samples = add_reverberation(samples, rng, rng.uniform(0.05, 0.25))
    if rng.random() < 0.4:
        samples = add_noise(samples, rng, rng.uniform(20, 40))
    rate = rng.choice([SAMPLE_RATE, 11025, 8000], p=[0.7, 0.1, 0.2])
    samples = soxr.resample(soxr.resample(samples, SAMPLE_RATE, rate), rate, SAMPLE_RATE)
    return 0.9 * samples / np.abs(samples).max()
