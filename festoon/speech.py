"""Speech from text or labels, with any voice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from festoon.hmm import htsvoice
from festoon.hmm.htsvoice import read_voice
from festoon.hmm.voice import Blend, Voice, require_hmm
from festoon.synthesis.controls import ControlOptions, Controls, has_hmm_controls
from festoon.synthesis.model import AcousticModel
from festoon.synthesis.parameters import Parameters
from festoon.synthesis.pipeline import generate_from_labels, synthesize_from_labels
from festoon.synthesis.plot import draw
from festoon.synthesis.speaker import Speaker
from festoon.synthesis.speech import Speech, Timing, accumulate_timings, concatenate_speech
from festoon.synthesis.streaming import record
from festoon.voices.bundled import DEFAULT_VOICE, ModelName, build_bundled_speaker, select_model
from festoon.voices.resolver import is_bundled_name, resolve_speaker, resolve_untrusted_voice
from festoon.voices.sources import list_voice_files
from festoon_core.errors import FestoonError, UsageError
from festoon_core.overwrite import OutputKind, guard_overwrite
from labels.features.declaration import Feature
from labels.label import Label, read_labels

if TYPE_CHECKING:
    from frontend.pipeline import FrontEnd

__all__ = [
    "AcousticModel", "Blend", "Controls", "Parameters", "Speaker", "Speech", "Timing", "Voice",
    "draw", "generate", "interpolate", "load_speaker", "read_voice", "record", "say", "stream",
    "synthesize", "write_voice",
]  # fmt: skip

type VoiceLike = str | Path | AcousticModel | Speaker
type LabelsLike = str | Path | Sequence[Label | str]


def load_speaker(
    voice: VoiceLike = DEFAULT_VOICE,
    *,
    model: ModelName | None = None,
    **controls: Unpack[ControlOptions],
) -> Speaker:
    """Resolve a voice, and apply controls on top of its own.

    Args:
        voice: A .htsvoice or .nnvoice file, a name from the bank, an acoustic model or a speaker.
        model: "hmm" or "neural", for a voice of the bank. The default is "neural", unless
            `controls` has a setting of HMM voices, such as `spectrum_gv` or `vocoder="world"`.
        **controls: Fields of `Controls`.

    Returns:
        A speaker, which can be passed as `voice` to avoid loading a file again.

    Raises:
        FestoonError: `voice` is unknown or malformed, or `model` or a control is invalid.
    """
    model = select_model(model or ("hmm" if has_hmm_controls(controls) else None))
    if model == "neural" and (unused := {"spectrum_gv", "pitch_gv"} & controls.keys()):
        raise UsageError(f"{min(unused)} applies only to model hmm, got model neural")
    if isinstance(voice, str | Path):
        voice = resolve_speaker(voice, model)
    elif not isinstance(voice, Speaker):
        voice = Speaker(voice)
    elif model == "hmm":
        voice = Speaker(voice.voice, voice.controls)
    return voice.compose_controls(**controls)


def interpolate(
    voices: Sequence[VoiceLike],
    weights: Sequence[float] | None = None,
    *,
    model: ModelName | None = None,
) -> Blend | Speaker:
    """Interpolate trained voices.

    Args:
        voices: Bundled voices, or HMM voices with the same rate, states and streams.
        weights: One for each voice; by default they are equal. A negative one extrapolates HMM
            voices. As in hts_engine, their excitation streams are always averaged.
        model: "hmm" or "neural". The default is "neural" if `voices` are all names of bundled
            voices, and no weight is negative.

    Returns:
        A value that can be passed as `voice`.

    Raises:
        FestoonError: A voice has controls or differs in structure, or `weights` are invalid.
    """
    weights = [1.0] * len(voices) if weights is None else weights
    is_convex = len(weights) == len(voices) and 0 < sum(weights) < inf and min(weights) >= 0
    if select_model(model) == "neural" and is_convex and all(map(is_bundled_name, voices)):
        totals = defaultdict[str, float](float)
        for name, weight in zip(voices, weights, strict=True):
            totals[str(name)] += weight
        return build_bundled_speaker(totals, "neural")
    models = []
    for name in voices:
        speaker = load_speaker(name, model="hmm")
        if speaker.controls != Controls() or isinstance(speaker.voice, Blend):
            raise UsageError(f"{name!s:.60} is a recipe; export it as a file to interpolate it")
        models.append(require_hmm(speaker.voice).voices[0])
    blend = Blend(models, weights, average_excitation=True)
    if model == "neural":
        raise UsageError("model neural interpolates only bundled voices, with no negative weight")
    return blend


def write_voice(path: Path | str, voice: Voice, *, force: bool = False) -> None:
    """Write a .htsvoice file atomically.

    Args:
        path: The file. An unedited voice that Festoon wrote is replaced.
        voice: The voice to write.
        force: Whether to replace any other file too.

    Raises:
        FestoonError: `path` is not writable or needs `force`, or hts_engine could not read `voice`.
    """
    with suppress(FestoonError), guard_overwrite({OutputKind.EXPORTED_VOICE: path}):
        force = True  # `path` is new, or is an export, which `voice` may be an edit of
    with guard_overwrite({OutputKind.VOICE: Path(path)}, force=force):
        htsvoice.write_voice(path, voice)


def stream(
    text: str,
    voice: VoiceLike = DEFAULT_VOICE,
    *,
    model: ModelName | None = None,
    front_end: FrontEnd | None = None,
    features: Sequence[Feature] = (),
    document_directory: Path | None = None,
    **controls: Unpack[ControlOptions],
) -> Iterator[Speech]:
    """Synthesize text lazily, a sentence at a time.

    Args:
        text: Plain text with *emphasis*, SSML or SABLE.
        voice, model: See `load_speaker`. `model` also applies to voices that markup selects.
        front_end: The text analyzer; by default `FrontEnd()`.
        features: The custom features that `voice` was trained with.
        document_directory: Where markup may name voice files, besides the working directory.
        **controls: Fields of `Controls`. They also apply to voices that markup selects.

    Returns:
        The speech of each sentence, timed from the start of `text`.

    Raises:
        FestoonError: `text` is malformed or has no words, or `voice` cannot speak it.
    """
    from festoon.synthesis.utterances import merge_sentence_pauses, speak_utterances
    from frontend.pipeline import FrontEnd

    speaker = load_speaker(voice, model=model, **controls)
    front_end = front_end or FrontEnd()
    input_paths = [*list_voice_files(voice), *front_end.input_paths]

    @cache
    def load_markup_voice(names: str) -> Speaker | None:
        if (selected := select_markup_voice(names, document_directory)) is None:
            return None
        input_paths.extend(list_voice_files(selected))
        return load_speaker(selected, model=model, **controls)

    sentences = merge_sentence_pauses(front_end.document(text))
    chunks = accumulate_timings(speak_utterances(sentences, speaker, load_markup_voice, features))
    return (replace(chunk, input_paths=tuple(input_paths)) for chunk in chunks)


def select_markup_voice(names: str, document_directory: Path | None = None) -> str | Path | None:
    """Return the first available voice of `names`, a space-separated list.

    If there is none, return None for another vendor's voices, which have capital letters.
    """
    errors = []
    # A path may have spaces, and be followed by the voices for a gender or an age.
    for name in (*(names.rsplit(" ", count)[0] for count in range(4)), *names.split()):
        try:
            return resolve_untrusted_voice(name, document_directory)
        except FestoonError as error:
            errors.append(error)
    if isinstance(errors[0], UsageError) and not names.islower():
        return None
    raise FestoonError(f"in the markup: {errors[0]}")


def say(
    text: str,
    voice: VoiceLike = DEFAULT_VOICE,
    output: Path | str | None = None,
    *,
    model: ModelName | None = None,
    front_end: FrontEnd | None = None,
    features: Sequence[Feature] = (),
    force: bool = False,
    **controls: Unpack[ControlOptions],
) -> Speech:
    """Synthesize a whole text in memory.

    Args:
        text, voice, model, front_end, features, **controls: As for `stream`.
        output, force: The `path` and `force` of `Speech.save`.

    Returns:
        The concatenation of the sentences.

    Raises:
        FestoonError: As for `stream` and `Speech.save`.
    """
    sentences = stream(text, voice, model=model, front_end=front_end, features=features, **controls)
    speech = concatenate_speech(sentences)
    if output is not None:
        speech.save(output, force=force)
    return speech


def synthesize(
    labels: LabelsLike,
    voice: VoiceLike = DEFAULT_VOICE,
    *,
    model: ModelName | None = None,
    use_times: bool = False,
    **controls: Unpack[ControlOptions],
) -> Speech:
    """Synthesize one utterance from full-context labels.

    Args:
        labels: A label file, or a list of labels or contexts.
        voice, model, **controls: As for `load_speaker`.
        use_times: Whether to take the durations from the end times of `labels`.

    Returns:
        The speech, with phone timings.

    Raises:
        FestoonError: `labels` are malformed, or incompatible with `voice`.
    """
    speaker = load_speaker(voice, model=model, **controls)
    speech = synthesize_from_labels(speaker, _load_labels(labels), use_times)
    label_paths = [Path(labels).absolute()] if isinstance(labels, str | Path) else []
    return replace(speech, input_paths=[*label_paths, *list_voice_files(voice)])


def generate(
    labels: LabelsLike,
    voice: VoiceLike = DEFAULT_VOICE,
    *,
    model: ModelName | None = None,
    use_times: bool = False,
    **controls: Unpack[ControlOptions],
) -> Parameters:
    """Run `synthesize` up to the vocoder.

    Args:
        labels, voice, model, use_times, **controls: As for `synthesize`.

    Returns:
        The durations, spectrum and log F0.

    Raises:
        FestoonError: As for `synthesize`.
    """
    return generate_from_labels(
        load_speaker(voice, model=model, **controls), _load_labels(labels), use_times
    )


def _load_labels(labels: LabelsLike) -> Sequence[Label | str]:
    return read_labels(labels) if isinstance(labels, str | Path) else labels
