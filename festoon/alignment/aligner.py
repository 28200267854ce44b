"""The aligner's entry point, which makes one speaker's utterances describe their recordings."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from itertools import batched, chain

from festoon.alignment.adaptation import adapt_to_speaker, find_other_voice
from festoon.alignment.corpus_check import OTHER_SPEAKER, CorpusCheck
from festoon.alignment.decoding import (
    DecodingResult,
    DecodingTask,
    RecordingAlignment,
    Transcript,
    decode_recordings,
    restore_result,
)
from festoon.alignment.existing import (
    ExistingAlignment,
    build_existing_alignment,
    read_existing_alignment,
)
from festoon.alignment.graph import Realization, build_slots
from festoon.alignment.model import AlignmentModel
from festoon.alignment.prominence import mark_prominence
from festoon.alignment.results import AlignedUtterance, AlignmentInput, AlignmentRejection
from festoon.alignment.unspoken import TranscriptWord
from festoon.alignment.validation import COLLAPSED, WRONG_TRANSCRIPT, is_collapsed
from festoon.audio.frames import convert_to_seconds
from festoon.audio.reading import RecordingError
from festoon_core.cache import DiskCache
from festoon_core.errors import FestoonError
from festoon_core.fingerprint import compute_file_digest, compute_fingerprint
from festoon_core.parallel import map_jobs, track_progress
from frontend.emphasis import settle_prominence
from frontend.language import Language
from frontend.phrasing import CONTINUATION_TONE
from frontend.utterance import Boundary, Utterance

CACHE_VERSION = 3
MAX_OTHER_VOICES = 3
MAX_OTHER_VOICE_SCORE = 0.85
"""A rejected recording that scores more has the right voice, and a local error in its text."""
RECORDING_BATCH_SIZE = 50
MIN_PARALLEL_RECORDINGS = 200  # fewer are aligned in the time that a worker takes to start


def align_utterances(
    inputs: Sequence[AlignmentInput],
    language: Language,
    *,
    prominence: bool = True,
    jobs: int | None = None,
    cache: DiskCache | None = None,
    model: AlignmentModel | None = None,
    speaker_of: str | None = None,
    single_speaker: bool = False,
) -> list[AlignedUtterance | AlignmentRejection]:
    """Align one speaker's `inputs`, starting from `model` (default: the bundled one).

    Each utterance that is not rejected gets its recording's pronunciations, pauses and times and,
    with `prominence`, its accents and emphasis. The results are in the order of `inputs`, and do
    not depend on `jobs`. `speaker_of` and `single_speaker` go to `CorpusCheck.select_speaker`.
    """
    transcripts = [_prepare_transcript(item, language) for item in inputs]
    tasks = {
        index: DecodingTask(
            item.recording,
            transcript,
            [TranscriptWord(w.text, w.pos) for w in item.utterance.words],
        )
        for index, (item, transcript) in enumerate(zip(inputs, transcripts, strict=True))
        if item.recording and not isinstance(transcript, AlignmentRejection)
    }
    model = model or AlignmentModel.load(language.phone_set)

    def decode_and_check(indices: list[int]) -> dict[int, DecodingResult]:
        selected = [tasks[index] for index in indices]
        results = _decode_tasks(selected, model, prominence, jobs, cache)
        check = CorpusCheck([inputs[i].utterance.id for i in indices], selected, results, model)
        check.measure_speakers_and_speeds()
        check.select_speaker(speaker_of, single_speaker)
        check.report_defects()
        return dict(zip(indices, check.results, strict=True))

    decoded = decode_and_check(list(tasks)) if tasks else {}
    kept = [i for i, result in decoded.items() if getattr(result, "cause", "") != OTHER_SPEAKER]
    if speaker_of and len(kept) < len(decoded):  # adapt to the selected speaker alone
        decoded |= decode_and_check(kept)
    results: list[AlignedUtterance | AlignmentRejection] = []
    measured = []
    for index, (item, transcript) in enumerate(zip(inputs, transcripts, strict=True)):
        if isinstance(transcript, AlignmentRejection):
            result: DecodingResult = transcript
        elif isinstance(transcript, ExistingAlignment) and item.recording is None:
            result = _segment_without_recording(item, transcript, language)
        else:
            result = decoded[index]
        if isinstance(result, AlignmentRejection):
            results.append(result)
            continue
        existing = transcript if isinstance(transcript, ExistingAlignment) else None
        results.append(_apply_alignment(item.utterance, result, existing))
        if result.prosody:
            measured.append((item.utterance, result.prosody))
    mark_prominence(measured, language.phone_set)
    for aligned in results:
        if isinstance(aligned, AlignedUtterance):
            settle_prominence(aligned.utterance)
    return results


def _prepare_transcript(
    item: AlignmentInput, language: Language
) -> Transcript | AlignmentRejection:
    utterance = item.utterance
    if item.alignment:
        try:
            return read_existing_alignment(
                item.alignment, utterance, language.phone_set, item.phones
            )
        except RecordingError as error:
            return AlignmentRejection(error.cause, str(error))
        except (FestoonError, OSError) as error:
            return AlignmentRejection("bad alignment file", str(error))
    if utterance.phone_ends is not None:
        ends = [[end] for end in utterance.phone_ends]
        return build_existing_alignment(Realization.from_utterance(utterance), ends)
    if item.recording is None:
        return AlignmentRejection("unreadable", f"{utterance.id}: there is no recording to align")
    return build_slots(utterance, language)


def _decode_tasks(
    tasks: list[DecodingTask],
    model: AlignmentModel,
    prominence: bool,
    jobs: int | None,
    cache: DiskCache | None,
) -> list[DecodingResult]:
    """Decode with one adapted model, then each other voice among the rejections with its own."""
    if cache:
        digests = [compute_file_digest(task.recording) for task in tasks]
        key = compute_fingerprint(
            "alignment", CACHE_VERSION, version("festoon"), model, tasks, digests, prominence
        )
        if (values := cache.load_value(key)) is not None:
            return list(map(restore_result, values))
    results = _adapt_and_decode(tasks, model, prominence, jobs)
    pending = [
        index
        for index, result in enumerate(results)
        if getattr(result, "cause", "") == WRONG_TRANSCRIPT and result.score < MAX_OTHER_VOICE_SCORE
    ]
    for _ in range(MAX_OTHER_VOICES if len(pending) < len(tasks) else 0):
        scores = [results[index].score for index in pending]
        group = [pending[i] for i in find_other_voice(model, [tasks[i] for i in pending], scores)]
        if not group:
            break
        retried = _adapt_and_decode([tasks[index] for index in group], model, prominence, jobs)
        for index, result in zip(group, retried, strict=True):
            results[index] = result
        pending = sorted({*pending} - {*group})
    if cache:
        cache.store_value(key, results)
    return results


def _adapt_and_decode(
    tasks: list[DecodingTask], model: AlignmentModel, prominence: bool, jobs: int | None
) -> list[DecodingResult]:
    decode_batch = partial(decode_recordings, adapt_to_speaker(model, tasks, prominence, jobs))
    batches = batched(tasks, RECORDING_BATCH_SIZE, strict=False)
    results = map_jobs(decode_batch, batches, jobs if len(tasks) >= MIN_PARALLEL_RECORDINGS else 1)
    return list(track_progress(chain.from_iterable(results), "Aligning", len(tasks)))


def _segment_without_recording(
    item: AlignmentInput, existing: ExistingAlignment, language: Language
) -> DecodingResult:
    if existing.frame_count >= existing.state_ends.size:
        segmentation = existing.segment_uniformly(existing.frame_count)
        if not is_collapsed(segmentation, language.phone_set):
            return RecordingAlignment(segmentation)
    return COLLAPSED.make_rejection(item.alignment or item.utterance.id)


def _apply_alignment(
    utterance: Utterance, alignment: RecordingAlignment, existing: ExistingAlignment | None
) -> AlignedUtterance:
    """Copy the phones, pauses and times to `utterance`. As in Festival, a pause ends a phrase."""
    (realization, state_ends, _), score, warning, _, quality, _ = alignment
    utterance.leading_pauses = realization.leading_pauses
    words = utterance.words
    for word, syllables, pauses in zip(
        words, realization.syllables, realization.pauses, strict=True
    ):
        if word is not words[-1] and bool(pauses) != bool(word.pauses):
            word.boundary = Boundary.MINOR if pauses else Boundary.NONE
            word.tone = CONTINUATION_TONE if pauses else "NONE"
        word.syllables, word.pauses = syllables, pauses
    phone_ends = existing.restore_phone_ends(state_ends) if existing else state_ends[:, -1]
    utterance.phone_ends = convert_to_seconds(phone_ends)
    return AlignedUtterance(utterance, state_ends, score, existing is not None, warning, quality)
