"""Converts a speaker to one voice whose models include the controls, for stock hts_engine."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from festoon.hmm.lookup import mix_gaussians
from festoon.hmm.transforms.merging import merge_voices
from festoon.hmm.trees import DEFAULT_WINDOWS, Stream, Tree, TreeModel
from festoon.hmm.voice import Voice, require_hmm
from festoon.synthesis.controls import Controls
from festoon.synthesis.parameters import DECIBEL, SEMITONE, FloatArray, Parameters
from festoon.synthesis.pipeline import generate_from_labels
from festoon.synthesis.speaker import Speaker
from festoon.synthesis.spectra import SpectrumCoding
from festoon.synthesis.vocoders.excitation import ExcitationMixer
from festoon_core.errors import FestoonError
from frontend.utterance import Utterance
from labels.table import tabulate

BREATHINESS_PER_ROUGHNESS = 0.4  # gives about the same harmonics-to-noise ratio
TAP_COUNT = 31
FFT_LENGTH = 512
FINITE_DIFFERENCE_STEP = 0.01  # as a fraction of a delta
BISECTION_STEPS = 30
MAX_RHO = 50.0


def list_conversion_losses(speaker: Speaker) -> list[str]:
    """Describe the properties of `speaker` that a .htsvoice file cannot represent."""
    conditions = {
        "tremor is left out": speaker.controls.tremor,
        "roughness becomes breath noise": speaker.controls.roughness,
        "the blend is approximate": len(require_hmm(speaker.voice).voices) > 1,
    }
    return [loss for loss, applies in conditions.items() if applies]


def convert_speaker_to_voice(
    speaker: Speaker, load_reference_utterances: Callable[[], Sequence[Utterance]]
) -> Voice:
    """Return the voice that best approximates `speaker` under default controls.

    Mean pitch, total duration and spectral variance are matched on the reference utterances.
    """
    voice, controls = merge_voices(require_hmm(speaker.voice)), speaker.controls
    if controls == Controls():
        return voice
    table = tabulate(load_reference_utterances(), voice.label_spec.make_layout())
    labels = map(table.labels, range(len(table.utterances)))
    references = [generate_from_labels(Speaker(voice), sentence) for sentence in labels]
    spectrum, pitch, *_ = voice.streams
    streams = (
        _transform_spectrum(spectrum, speaker, np.concatenate([p.spectrum for p in references])),
        _transform_pitch(pitch, controls, np.concatenate([p.log_f0 for p in references])),
        *_transform_excitation(voice, controls),
    )
    duration = _transform_durations(voice, controls.speed, table.contexts)
    return replace(voice, duration=duration, streams=streams)


def _map_means(model: TreeModel, compute_means: Callable[[Tree], np.ndarray]) -> TreeModel:
    trees = (replace(tree, means=compute_means(tree).astype(np.float32)) for tree in model.trees)
    return replace(model, trees=tuple(trees))


def _transform_durations(voice: Voice, speed: float, contexts: Sequence[str]) -> TreeModel:
    """Use `mean + rho * variance`; bisect `rho` until `contexts` are `speed` times as fast."""
    if speed == 1:
        return voice.duration
    leaves, _ = voice.forest.find_leaves(contexts)
    means, variances, _ = mix_gaussians([voice.duration], leaves, voice.weights)
    low, high = -MAX_RHO, MAX_RHO
    for _ in range(BISECTION_STEPS):
        rho = (low + high) / 2
        frame_count = np.rint(means + rho * variances).clip(1).sum()
        low, high = (rho, high) if frame_count < means.sum() / speed else (low, rho)
    return _map_means(voice.duration, lambda tree: (tree.means + rho * tree.variances).clip(1))


def _transform_pitch(stream: Stream, controls: Controls, log_f0: FloatArray) -> Stream:
    scale = controls.pitch_range
    shift = np.zeros(stream.model.width)
    shift[0] = (1 - scale) * np.nanmean(log_f0) + controls.semitones * SEMITONE
    model = _map_means(stream.model, lambda tree: scale * tree.means + shift)
    gv = _map_means(stream.gv, lambda tree: scale**2 * tree.means) if stream.gv and scale else None
    return replace(stream, model=model, gv=gv)


def _transform_spectrum(stream: Stream, speaker: Speaker, frames: FloatArray) -> Stream:
    """Apply the tract length, tilt and gain of `speaker`; `frames` are reference spectra."""
    controls, alpha = speaker.controls, speaker.acoustic_format.alpha
    coding = speaker.acoustic_format.spectrum_coding
    if controls.tilt and type(coding) is not SpectrumCoding:
        raise FestoonError("tilt can be exported only for a voice whose spectra are mel-cepstra")

    def filter_spectra(spectra: FloatArray) -> FloatArray:
        if controls.tilt:
            spectra = coding.make_tilted_cepstra(spectra, controls.tilt, alpha)
        return coding.apply_gain(spectra, np.full(len(spectra), controls.decibels * DECIBEL))

    def compute_means(tree: Tree) -> FloatArray:
        statics, *deltas = np.split(tree.means.astype(np.float64), len(stream.windows), axis=1)
        filtered, step = filter_spectra(statics), FINITE_DIFFERENCE_STEP
        derivatives = ((filter_spectra(statics + step * d) - filtered) / step for d in deltas)
        return np.hstack([filtered, *derivatives])

    # Tilt changes the level of vowels relative to fricatives, which global variance would undo.
    audible = frames[frames[:, 0] > np.percentile(frames[:, 0], 15)]
    variance_ratio = filter_spectra(audible).var(axis=0) / audible.var(axis=0)
    return replace(
        stream,
        model=_map_means(stream.model, compute_means),
        gv=stream.gv and _map_means(stream.gv, lambda tree: variance_ratio * tree.means),
        options={**stream.options, "ALPHA": f"{alpha:.6g}"},
    )


def _transform_excitation(voice: Voice, controls: Controls) -> tuple[Stream, ...]:
    """Return the low-pass stream, created or modified to include the breathiness in `controls`."""
    periodicity = (1 - controls.breathiness) * (1 - BREATHINESS_PER_ROUGHNESS * controls.roughness)
    if periodicity == 1:
        return voice.streams[2:]
    if voice.acoustic_format.aperiodicity_band_count:
        raise FestoonError("breathiness cannot be exported for a voice with band aperiodicity")
    stream = voice.streams[2] if voice.streams[2:] else _make_all_pass_stream(voice.state_count)
    tap_count = stream.vector_length
    acoustic_format = replace(voice.acoustic_format, low_pass_tap_count=tap_count)
    mixer = ExcitationMixer(acoustic_format, 1 - periodicity, FFT_LENGTH)

    def compute_means(tree: Tree) -> FloatArray:
        taps, leaf_count = tree.means[:, :tap_count].astype(np.float64), len(tree.means)
        frames = Parameters(np.ones((leaf_count, 1), int), taps, np.zeros(leaf_count), taps)
        pulses, noise = map(np.abs, mixer.compute_gains(frames, slice(None)))
        return np.hstack([_design_filters(pulses, noise, tap_count), tree.means[:, tap_count:]])

    return (replace(stream, model=_map_means(stream.model, compute_means)),)


def _make_all_pass_stream(state_count: int) -> Stream:
    impulse = np.eye(TAP_COUNT, dtype=np.float32)[[TAP_COUNT // 2]]
    tree = Tree(np.zeros((0, 3), np.int32), impulse, np.ones_like(impulse))
    return Stream("LPF", TreeModel((), (tree,) * state_count), DEFAULT_WINDOWS[:1])


def _design_filters(pulses: FloatArray, noise: FloatArray, tap_count: int) -> FloatArray:
    """Return (leaves, taps): filters with the gains `pulses` and `noise`, each (leaves, bins).

    hts_engine filters the pulses by H and the noise by 1 - H. A real H would lose power where it
    mixes the two, but a complex H can meet both gains.
    """
    real = ((1 + pulses**2 - noise**2) / 2).clip(-pulses, pulses)
    response = np.fft.irfft(real + 1j * np.sqrt((pulses**2 - real**2).clip(0)), FFT_LENGTH)
    return np.roll(response, tap_count // 2, axis=1)[:, :tap_count]
