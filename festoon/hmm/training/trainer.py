"""The HMM trainer: from `TrainingData` to a voice and its report."""

from dataclasses import replace
from functools import partial

import numpy as np

from festoon.alignment.training_data import TrainingData
from festoon.alignment.training_examples import (
    build_examples,
    collect_corpus_warnings,
    count_minutes,
    split_held_out,
)
from festoon.audio.analysis import AnalysisFormat
from festoon.audio.pitch import sample_evenly
from festoon.hmm.training import emphasis
from festoon.hmm.training.adaptation import adapt_trees
from festoon.hmm.training.enhancement import enhance_voice
from festoon.hmm.training.estimation import StreamTrees, estimate_trees
from festoon.hmm.training.evaluation import measure_errors
from festoon.hmm.training.filters import attenuate_rumble, build_low_pass_stream, calibrate_level
from festoon.hmm.training.options import CALIBRATION_UTTERANCE_COUNT, TrainingOptions
from festoon.hmm.training.question_bank import QuestionBank
from festoon.hmm.training.report import HmmTrainingReport, count_question_usage
from festoon.hmm.training.stability import make_stability_probes
from festoon.hmm.training.starting_voices import extend_bank, import_trees, select_candidates
from festoon.hmm.training.variance import match_pitch_variance, train_spectral_gv
from festoon.hmm.trees import Stream, TreeModel
from festoon.hmm.voice import Voice, VoiceMetadata
from festoon.synthesis.pipeline import generate_from_labels
from festoon.synthesis.speaker import Speaker
from festoon_core.cache import DiskCache
from festoon_core.errors import FestoonError
from hts_questions.generation import generate as generate_questions


def train_hmm_voice(
    data: TrainingData, options: TrainingOptions, cache: DiskCache, jobs: int | None = None
) -> tuple[Voice, HmmTrainingReport]:
    """Train a voice on `data`. Adapt one of `options.starting_voices` if that is better.

    Raises:
        FestoonError: No question splits the labels.
        UsageError: `options.must_adapt` is set, and the starting voice does not fit.
    """
    layout = options.layout
    examples, held_out = split_held_out(build_examples(data, layout), options.held_out)
    starting_voices, notes = select_candidates(
        options, data.analysis_format, count_minutes(examples)
    )
    questions = options.questions or generate_questions(layout)
    bank = extend_bank(QuestionBank(questions, layout), starting_voices.values(), layout)
    emphasis_source = options.resolve_emphasis_source(
        emphasis.has_emphasis_questions(bank), data.marked_word_count
    )
    answers = bank.compute_answers([context for e in examples for context in e.contexts])
    is_matched = answers.reduce_rows(np.bitwise_or)
    if not (is_matched & ~answers.reduce_rows(np.bitwise_and)).any():
        raise FestoonError("no question splits the labels; expected questions on English labels")
    warnings = collect_corpus_warnings(examples, layout.phone_set, bool(starting_voices)) + notes
    if options.questions and (unmatched_count := (~is_matched).sum()):
        warnings.append(f"{unmatched_count:,} of the questions match no label of the corpus")
    if emphasis_source != "recorded":  # a few marked words must not grow splits
        answers.clear_questions(bank.emphasis_indices)
    adapted_from = None
    if starting_voices:
        candidates = {name: import_trees(voice, bank) for name, voice in starting_voices.items()}
        adapted_from, trees, likelihoods = adapt_trees(candidates, examples, answers)
        options = replace(options, comment=options.comment or starting_voices[adapted_from].comment)
    else:
        trees, likelihoods = estimate_trees(examples, answers, options.mdl, cache, jobs)

    assemble_voice = partial(_assemble_voice, bank, data.analysis_format, options)
    calibration = sample_evenly(examples, CALIBRATION_UTTERANCE_COUNT)
    baseline = Speaker(assemble_voice(trees))
    generated = [generate_from_labels(baseline, example.contexts).log_f0 for example in calibration]
    natural = [example.features.log_f0 for example in calibration]
    trees["log_f0"] = match_pitch_variance(trees["log_f0"], natural, generated)
    if emphasis_source == "synthetic":
        if not emphasis.find_emphatic_leaves(trees["log_f0"][0].tree, bank, "A").any():
            subtrees = emphasis.train_subtrees(examples, layout, bank, options.mdl, cache)
            trees = emphasis.attach_subtrees(trees, subtrees, bank)
        trees["log_f0"] = emphasis.calibrate_pitch(
            trees["log_f0"], bank, assemble_voice(trees), calibration, layout
        )
    voice = enhance_voice(assemble_voice(trees, train_spectral_gv(examples, layout)), calibration)
    voice = attenuate_rumble(voice, data.analysis_format, data.pitch_range.floor)
    probes = make_stability_probes(calibration)  # they have the highest peaks
    voice = calibrate_level(voice, [example.contexts for example in calibration] + probes)

    feature_usage, question_usage = count_question_usage(trees, bank, layout)
    return voice, HmmTrainingReport(
        utterances=len(examples),
        minutes=count_minutes(examples),
        pitch_range=data.pitch_range,
        emphasis=emphasis_source,
        likelihoods=likelihoods,
        leaves={name: sum(len(fitted.tree.means) for fitted in trees[name]) for name in trees},
        held_out={example.utterance.id: measure_errors(baseline, example) for example in held_out},
        features=feature_usage,
        questions=question_usage,
        warnings=warnings,
        failures=data.failures,
        findings=data.findings,
        adapted_from=adapted_from,
    )


def _assemble_voice(
    bank: QuestionBank,
    analysis_format: AnalysisFormat,
    options: TrainingOptions,
    trees: StreamTrees,
    gv: TreeModel | None = None,
) -> Voice:
    layout, (sample_rate, _, alpha) = options.layout, analysis_format
    models = {name: TreeModel(bank.questions, tuple(f.tree for f in trees[name])) for name in trees}
    streams = (
        Stream("MCP", models["spectrum"], gv=gv, options={"ALPHA": f"{alpha:g}"}),
        Stream("LF0", models["log_f0"]),
        build_low_pass_stream(models["aperiodicity"], sample_rate),
    )
    gv_off = tuple(f"*-{silence}+*" for silence in layout.phone_set.silences)
    metadata = VoiceMetadata(
        layout.dialect, tuple(f.key for f in layout.extra_features), layout.phone_set.phones
    )
    hop_length = analysis_format.hop_length
    return Voice(
        sample_rate, hop_length, models["duration"], streams, gv_off, metadata, options.comment
    )
