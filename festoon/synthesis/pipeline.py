"""Labels to parameters, and parameters to speech."""

from collections.abc import Sequence

import numpy as np

from festoon.audio.samples import FULL_SCALE, PEAK_CEILING, limit_peaks
from festoon.synthesis.emphasis import parse_foci
from festoon.synthesis.generation import ProsodyOverrides, generate_parameters
from festoon.synthesis.parameters import DECIBEL, Parameters
from festoon.synthesis.speaker import Speaker
from festoon.synthesis.speech import Speech, Timing
from festoon.synthesis.threads import limit_blas_threads
from festoon.synthesis.vocoders import get_vocoder
from festoon.synthesis.vocoders.excitation import MAX_F0
from festoon_core.errors import FestoonError
from labels.label import TICKS_PER_SECOND, Label


def generate_from_labels(
    speaker: Speaker, labels: Sequence[Label | str], use_times: bool = False
) -> Parameters:
    """Generate the parameters of one utterance; `use_times` takes durations from `labels`."""
    return convert_and_generate(speaker, labels, use_times)[1]


def synthesize_from_labels(
    speaker: Speaker, labels: Sequence[Label | str], use_times: bool = False
) -> Speech:
    """Synthesize one utterance; `use_times` takes durations from `labels`."""
    converted, parameters = convert_and_generate(speaker, labels, use_times)
    return vocode_parameters(speaker, parameters, [label.phone for label in converted])


def convert_and_generate(
    speaker: Speaker, labels: Sequence[Label | str], use_times: bool
) -> tuple[list[Label], Parameters]:
    """Return `labels` converted to the voice's label spec, and their parameters."""
    spec = speaker.label_spec
    converted = spec.convert_labels(labels)
    contexts, end_seconds = [label.context for label in converted], None
    if use_times:
        if not any(label.end for label in converted):
            raise FestoonError("use_times is set, but the labels have no times")
        end_seconds = [None if x.end is None else x.end / TICKS_PER_SECOND for x in converted]
    overrides = ProsodyOverrides(parse_foci(contexts, spec.phone_set), end_seconds)
    return converted, generate_parameters(speaker, contexts, overrides)


def vocode_parameters(speaker: Speaker, parameters: Parameters, phones: Sequence[str]) -> Speech:
    """Run the speaker's vocoder on `parameters`; `phones` names the phone timings."""
    acoustic_format, controls = speaker.acoustic_format, speaker.controls
    sample_rate, vocoder = acoustic_format.sample_rate, get_vocoder(acoustic_format.vocoder)
    with limit_blas_threads():
        samples = vocoder.synthesize_waveform(parameters, acoustic_format, controls)
    samples *= np.float32(np.exp(controls.decibels * DECIBEL) / FULL_SCALE)
    peak = max(samples.max(initial=PEAK_CEILING), -samples.min(initial=0))
    edges = (parameters.phone_boundaries * acoustic_format.frame_period / sample_rate).tolist()
    centers = (np.arange(len(parameters.log_f0)) + 0.5) * acoustic_format.frame_seconds
    return Speech(
        samples=limit_peaks(samples, sample_rate),
        sample_rate=sample_rate,
        phones=list(map(Timing, phones, edges[:-1], edges[1:], strict=True)),
        pitch=np.column_stack([centers, np.exp(np.minimum(parameters.log_f0, np.log(MAX_F0)))]),
        parameters=parameters,
        limited_decibels=float(np.log(peak / PEAK_CEILING) / DECIBEL),
    )
