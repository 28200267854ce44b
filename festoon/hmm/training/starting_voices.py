"""Decides which voices a corpus may adapt, and converts their trees to the trainer's questions."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from festoon.audio.analysis import AnalysisFormat
from festoon.hmm.training.options import TrainingOptions
from festoon.hmm.training.question_bank import QuestionBank
from festoon.hmm.trees import DEFAULT_WINDOWS, Tree, TreeModel
from festoon.hmm.voice import Blend, Voice
from festoon.synthesis.model import AcousticModel
from festoon.synthesis.spectra import MEL_CEPSTRAL_CODING
from festoon_core.errors import UsageError
from labels.layout import Layout
from labels.states import STATES_PER_PHONE

MAX_ADAPTATION_MINUTES = 20
"""With this much speech, new trees and adapted ones have about equal held-out errors."""

type StartingTrees = dict[str, tuple[Tree, ...]]
"""By the names in `SEGMENTATION_STREAMS`."""


def check_starting_voice(options: TrainingOptions, analysis_format: AnalysisFormat) -> None:
    """Raise `UsageError` if `options.must_adapt` is set, and the starting voice does not fit."""
    for name, model in options.starting_voices.items() if options.must_adapt else ():
        if mismatch := _describe_mismatch(model, options, analysis_format):
            raise UsageError(f"cannot adapt {name}: {mismatch}")


def select_candidates(
    options: TrainingOptions, analysis_format: AnalysisFormat, minutes: float
) -> tuple[dict[str, Voice], list[str]]:
    """Return the voices that `minutes` of speech should adapt, and a warning if none fits."""
    check_starting_voice(options, analysis_format)
    if minutes > MAX_ADAPTATION_MINUTES and not options.must_adapt:
        return {}, []
    candidates, warnings = {}, []
    for name, model in options.starting_voices.items():
        if mismatch := _describe_mismatch(model, options, analysis_format):
            warnings = [f"trained from scratch, as no bundled voice can be adapted: {mismatch}"]
        else:
            candidates[name] = _merge_blend(model)
    return candidates, [] if candidates else warnings


def _describe_mismatch(
    model: AcousticModel, options: TrainingOptions, analysis_format: AnalysisFormat
) -> str | None:
    layout = options.layout
    if options.questions or options.mdl != 1:
        return "adaptation keeps the starting voice's trees, so questions and mdl would be ignored"
    if not isinstance(model, Voice | Blend):
        return "a .htsvoice output requires an HMM starting voice"
    for voice in model.voices:
        if voice.sample_rate != (rate := analysis_format.sample_rate):
            return f"the starting voice has the rate {voice.sample_rate}, not {rate}"
        if not (voice.metadata and _has_trainer_streams(voice, analysis_format)):
            return "the starting voice must have the streams that `festoon train` writes"
        if voice.metadata.dialect != layout.dialect:
            return (
                f"the starting voice has the dialect {voice.metadata.dialect}, not {layout.dialect}"
            )
        if phones := set(voice.metadata.phones) ^ set(layout.phone_set.phones):
            return f"the labels and the starting voice differ in the phones {_format_names(phones)}"
        if keys := set(voice.metadata.features) ^ {f.key for f in layout.extra_features}:
            return f"the labels and the starting voice differ in the fields {_format_names(keys)}"
    return None


def _has_trainer_streams(voice: Voice, analysis_format: AnalysisFormat) -> bool:
    spectrum, pitch, *_ = voice.streams
    return (
        voice.state_count == STATES_PER_PHONE
        and voice.frame_period == analysis_format.hop_length
        and voice.acoustic_format.spectrum_coding is MEL_CEPSTRAL_CODING
        and spectrum.vector_length == analysis_format.order + 1
        and spectrum.windows == pitch.windows == DEFAULT_WINDOWS
        and pitch.is_msd
    )


def _format_names(names: set[str], limit: int = 8) -> str:
    return ", ".join(sorted(names)[:limit]) + (", ..." if len(names) > limit else "")


def _merge_blend(model: AcousticModel) -> Voice:
    if isinstance(model, Voice):
        return model
    from festoon.hmm.transforms.merging import merge_voices

    assert isinstance(model, Blend)
    return merge_voices(model)


def _get_models(voice: Voice) -> dict[str, TreeModel]:
    spectrum, pitch, *_ = voice.streams
    return {"spectrum": spectrum.model, "log_f0": pitch.model, "duration": voice.duration}


def extend_bank(bank: QuestionBank, voices: Iterable[Voice], layout: Layout) -> QuestionBank:
    """Return a bank that also has every question of `voices`."""
    known = {question.patterns for question in bank.questions}
    models = (model for voice in voices for model in _get_models(voice).values())
    missing = {
        q.patterns: q for model in models for q in model.questions if q.patterns not in known
    }
    if not missing:
        return bank
    return QuestionBank(
        [*(q for q in bank.questions if q.group != "guard"), *missing.values()], layout
    )


def import_trees(voice: Voice, bank: QuestionBank) -> StartingTrees:
    """Return the trees of `voice`, with nodes that index the questions of `bank`."""
    indices = {question.patterns: index for index, question in enumerate(bank.questions)}
    trees: StartingTrees = {}
    for name, model in _get_models(voice).items():
        mapping = np.array([indices[question.patterns] for question in model.questions], np.int32)
        trees[name] = tuple(
            replace(tree, nodes=np.column_stack([mapping[tree.nodes[:, 0]], tree.nodes[:, 1:]]))
            for tree in model.trees
        )
    return trees
