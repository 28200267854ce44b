"""`festoon train`: from a corpus to a voice and a report."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from festoon.alignment.training_data import prepare_labelled_data, prepare_training_data
from festoon.audio.analysis import ANALYSIS_FORMATS
from festoon.corpus.manifest import EntryFailure
from festoon.corpus.registry import read_corpus
from festoon.hmm.htsvoice import write_voice
from festoon.hmm.training.options import EmphasisSource, TrainingOptions
from festoon.hmm.training.report import TrainingReport
from festoon.hmm.training.starting_voices import check_starting_voice
from festoon.hmm.training.trainer import train_hmm_voice
from festoon.voices.sources import list_voice_files
from festoon.voices.voice_files import NEURAL_SUFFIX
from festoon.workflows.clips import cut_recordings
from festoon.workflows.starting_voices import select_starting_voices
from festoon.workflows.train_labels import (
    OPEN_JTALK_FORMAT,
    configure_for_labels,
    convert_raw_recordings,
    has_open_jtalk_labels,
    read_labels_and_recordings,
)
from festoon_core.atomic import is_stream, write_text
from festoon_core.cache import open_cache
from festoon_core.errors import FestoonError, UsageError
from festoon_core.overwrite import OptionalPath, OutputKind, guard_overwrite
from frontend.pipeline import FrontEnd
from hts_questions.files import convert_to_tree_questions
from hts_questions.hed import read_questions
from hts_questions.question import AnyQuestion
from labels import layout_factory
from labels.layout import Layout

UNDETERMINED_LANGUAGE = "und"  # BCP 47


def train(
    corpus: Path | str | None,
    output: Path | str,
    *,
    speaker: str | None = None,
    labels: Path | str | None = None,
    adapt_from: Path | str | None = None,
    from_scratch: bool = False,
    layout: Layout | None = None,
    front_end: FrontEnd | None = None,
    questions: Path | str | Sequence[AnyQuestion] | None = None,
    rate: int = 16000,
    mdl: float = 1.0,
    steps: int | None = None,
    held_out: int | None = None,
    prominence_from_audio: bool = True,
    emphasis: EmphasisSource = "auto",
    comment: str = "",
    report: Path | str | None = None,
    cache: Path | str | None = None,
    jobs: int | None = None,
    force: bool = False,
    on_failure: Callable[[EntryFailure], object] = lambda failure: None,
    on_findings: Callable[[list[str]], object] = lambda findings: None,
) -> TrainingReport:
    """Train a voice on one speaker's recordings.

    Args:
        corpus: A corpus directory. With `labels` only its recordings are read, and None selects
            those with or beside the labels.
        output: The file to write: a neural voice if it ends in .nnvoice, else an HMM voice.
        speaker: Among several, a name from the prompt list, an id of that speaker, or "all".
        labels: A directory of timed full-context labels, or an MLF, to train on instead of text.
            Unless they are English HTS labels, they need `questions`.
        adapt_from: The voice to adapt: a name in the bank, or a file of the output's kind. By
            default a bundled voice is adapted where that beats training from scratch.
        from_scratch: Whether to adapt no voice.
        layout: The fields of the labels; by default `festoon.labels.layout()`.
        front_end: The text analysis; by default `FrontEnd()`.
        questions: A question file or questions; by default generated for `layout`.
        rate: The voice's sample rate: 16000, 24000, 32000 or 48000.
        mdl: Scales the cost of a split, in [0.05, 100]. A larger value gives smaller trees.
        steps: The training steps of a neural voice; by default 400 a minute, at most 3,600.
        held_out: The number of utterances to measure errors on; by default 5%, at most 30.
        prominence_from_audio: Whether the labels take accents and emphasis from the audio.
        emphasis: Whether emphasis is trained on reshaped sentences or on marked recordings.
        comment: A line to store in the voice, such as a credit.
        report: The report's path, JSON if it ends in .json; by default NAME.report.md.
        cache: The directory of completed steps; by default in the user's cache directory.
        jobs: The number of worker processes; by default one per core.
        force: Whether to replace files that Festoon did not write, or that were edited since.
        on_failure: Called with each unusable utterance, before training starts.
        on_findings: Called then with the defects of the usable recordings, such as noise.

    Returns:
        The report, whose `failures` are the utterances that were left out.

    Raises:
        FestoonError: Too little speech is usable, there are several speakers, or an output
            needs `force`.
        UsageError: A setting is out of range, or an output is an input.
    """
    if rate not in ANALYSIS_FORMATS:
        raise UsageError(f"rate must be one of {', '.join(map(str, ANALYSIS_FORMATS))}, got {rate}")
    output, layout = Path(output), layout or layout_factory.layout()
    front_end, analysis_format = front_end or FrontEnd(), ANALYSIS_FORMATS[rate]
    inputs: list[OptionalPath] = [*front_end.input_paths, *layout.input_paths]
    if isinstance(questions, Path | str):
        inputs, questions = [*inputs, questions], read_questions(questions)
    is_neural = output.suffix.lower() == NEURAL_SUFFIX
    starting_voices = select_starting_voices(adapt_from, from_scratch, is_neural)
    inputs += list_voice_files(adapt_from)
    options = TrainingOptions(
        layout, None, mdl, held_out, emphasis, comment, steps, starting_voices, bool(adapt_from)
    )
    if mdl != 1 if is_neural else steps is not None:
        raise UsageError("mdl is for a .htsvoice output only, and steps for a .nnvoice output only")
    if is_neural and not (find_spec("torch") and find_spec("onnx")):
        raise FestoonError('training a .nnvoice needs PyTorch: pip install ".[neural]"')
    if labels is not None:
        root = None if corpus is None else Path(corpus)
        labelled = read_labels_and_recordings(Path(labels), root, speaker, layout)
        manifest, options = labelled.corpus, configure_for_labels(options, labelled, questions)
        inputs += labelled.label_files
    elif corpus is not None:
        manifest = read_corpus(corpus)
        if questions is not None:
            options = replace(options, questions=list(convert_to_tree_questions(questions, layout)))
    else:
        raise UsageError("give a corpus, or labels (--labels)")
    if not is_neural:
        check_starting_voice(options, analysis_format)
    disk_cache = open_cache("training", cache)
    if not (report or is_stream(output) or output.is_dir()):
        report = output.with_suffix(".report.md")
    outputs = {OutputKind.VOICE: output, OutputKind.REPORT: report}

    def report_check(failures: list[EntryFailure], findings: list[str]) -> None:
        for failure in failures:
            on_failure(failure)
        on_findings(findings)

    with guard_overwrite(outputs, inputs=[*inputs, *manifest.list_input_files()], force=force):
        disk_cache.evict_entries()  # a run that fails or is interrupted does not reach the end
        if labels is None:
            clips = cut_recordings(manifest, front_end, disk_cache, speaker=speaker, jobs=jobs)
            data = prepare_training_data(
                clips,
                front_end,
                analysis_format,
                prominence_from_audio,
                disk_cache,
                jobs,
                speaker,
                report_check,
            )
        else:
            labelled = convert_raw_recordings(labelled, disk_cache)
            pauses = options.layout.phone_set.silences
            data = prepare_labelled_data(
                labelled, pauses, analysis_format, disk_cache, jobs, report_check
            )
        result: TrainingReport
        if is_neural:
            from festoon.neural.nnvoice import write_neural_model
            from festoon.neural.training.trainer import train_neural_voice

            language = front_end.language.name if options.layout.dialect else UNDETERMINED_LANGUAGE
            model, result = train_neural_voice(data, options, language, disk_cache, jobs)
            write_neural_model(output, model)
        else:
            voice, result = train_hmm_voice(data, options, disk_cache, jobs)
            if labels is not None and has_open_jtalk_labels(labelled):
                voice = replace(voice, label_format=OPEN_JTALK_FORMAT)
            write_voice(output, voice)
        if manifest.unlisted:
            count, first = len(manifest.unlisted), manifest.unlisted[0]
            result.warnings.append(f"recordings without a prompt: {count:,}, such as {first}")
        if report:
            is_json = Path(report).suffix.lower() == ".json"
            write_text(report, result.format_json() if is_json else result.format_markdown())
    disk_cache.evict_entries()
    return result
