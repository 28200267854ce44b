"""The corpus check, which compares the decoded recordings with limits and with each other."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from festoon.alignment.decoding import DecodingResult, DecodingTask, RecordingAlignment
from festoon.alignment.embedding import estimate_log_speeds
from festoon.alignment.model import AlignmentModel
from festoon.alignment.results import AlignmentRejection
from festoon.alignment.speakers import cluster_speakers
from festoon.alignment.speed import estimate_speed
from festoon.alignment.validation import AlignmentDefect
from festoon.audio.quality import RecordingQuality
from festoon.corpus.manifest import ALL_SPEAKERS
from festoon_core.errors import FestoonError

OTHER_SPEAKER = "other speaker"
MIN_SNR_DB = 16.0
MAX_REVERBERATION_SECONDS = 0.48
MAX_CLIPPED_PERCENT = 1.0
MEDIAN_PHONE_FRAMES = 16
SUSPECT_LOG_SPEED = 0.06
SUSPECT_LOG_TEMPO = 0.12
"""Beyond these, a recording or a corpus is aligned again at other speeds."""
MAX_REJECTIONS_TRIED = 50
MAX_STRAY_COUNT = 5
MAX_STRAY_FRACTION = 0.05
"""A group within either limit, and at most a third of the main speaker's, is stray recordings."""
_POOR_FIT_CAUSES = ("wrong transcript", "collapsed alignment", "cut off")


def list_defects(quality: RecordingQuality) -> list[AlignmentDefect]:
    snr, reverberation, clipped, speed = quality[:4]
    defects = []
    if snr < MIN_SNR_DB:
        defects.append(("noisy", f"the SNR is {snr:.1f} dB, under {MIN_SNR_DB:.0f}"))
    elif reverberation > MAX_REVERBERATION_SECONDS:  # noise also fills the decays
        detail = f"RT60 is about {reverberation:.2f} s, over {MAX_REVERBERATION_SECONDS}"
        defects.append(("reverberant", detail))
    if clipped > MAX_CLIPPED_PERCENT:
        defects.append(("clipped", f"{clipped:.1f}% of the samples are at the peak level"))
    if abs(math.log(speed)) > SUSPECT_LOG_SPEED:
        detail = f"the header's rate is about {speed:.2f} times the true rate"
        defects.append(("wrong sample rate", detail))
    return [AlignmentDefect(*defect) for defect in defects]


@dataclass
class CorpusCheck:
    """The checks, in the order to call them. Each updates `results`, which parallels `tasks`."""

    ids: Sequence[str]
    tasks: Sequence[DecodingTask]
    results: list[DecodingResult]
    model: AlignmentModel

    def measure_speakers_and_speeds(self) -> None:
        """Set `speaker_group` and `speed_ratio`, which the same differences in formants reveal."""
        aligned = {i: r for i, r in enumerate(self.results) if isinstance(r, RecordingAlignment)}
        causes = {i: tuple(d.cause for d in list_defects(r.quality)) for i, r in aligned.items()}
        # A degradation moves an embedding, so only recordings in the same condition are compared.
        usual = Counter(causes.values()).most_common(1)
        indices = np.array([i for i in aligned if causes[i] == usual[0][0]], np.int64)
        poor_fits = [
            index
            for index, result in enumerate(self.results)
            if isinstance(result, AlignmentRejection) and result.cause in _POOR_FIT_CAUSES
        ]
        with threadpool_limits(1):
            speed = self._compare_recordings(indices, aligned) if aligned else 1.0
            if speed == 1 and len(poor_fits) > max(len(aligned), MAX_REJECTIONS_TRIED):
                speed = self._estimate_speed(poor_fits)
            for rank, index in enumerate(poor_fits):
                ratio = self._estimate_speed([index]) if rank < MAX_REJECTIONS_TRIED else speed
                self._update_quality([index], speed_ratio=ratio)

    def _compare_recordings(
        self, indices: np.ndarray, aligned: dict[int, RecordingAlignment]
    ) -> float:
        """Measure the recordings at `indices`, and return the speed ratio of the largest group."""
        embeddings = [embedding for i in indices if (embedding := aligned[i].embedding)]
        groups, vectors = cluster_speakers(embeddings), np.array([e.vector for e in embeddings])
        log_speeds = estimate_log_speeds(vectors)
        log_speeds -= np.quantile(log_speeds[groups == 0], 0.5, method="lower")
        is_typical = (groups == 0) & (np.abs(log_speeds) < SUSPECT_LOG_SPEED)
        centroid, main = vectors[is_typical].mean(axis=0), indices[is_typical]
        phone_frames = np.median([aligned[i].segmentation.median_phone_frames for i in main])
        is_suspect = abs(math.log(phone_frames / MEDIAN_PHONE_FRAMES)) > SUSPECT_LOG_TEMPO
        speed = self._estimate_speed(main) if is_suspect else 1.0
        self._update_quality(main, speed_ratio=speed, speaker_group=1)
        for index in indices[(groups == 0) & ~is_typical]:
            ratio = speed * self._estimate_speed([index], centroid)
            self._update_quality([index], speed_ratio=ratio, speaker_group=1)
        speaker_count = 1
        for members in (indices[groups == group] for group in range(1, groups.max() + 1)):
            if (ratio := self._estimate_speed(members, centroid)) != 1:
                self._update_quality(members, speed_ratio=speed * ratio, speaker_group=1)
            else:
                speaker_count += 1
                self._update_quality(members, speed_ratio=speed, speaker_group=speaker_count)
        return speed

    def select_speaker(self, speaker_of: str | None, single_speaker: bool) -> None:
        """Reject strays, or all but the speaker of the utterance `speaker_of`.

        Several speakers raise `FestoonError` with `single_speaker`, and are a warning without.
        """
        groups = np.array([result.quality.speaker_group for result in self.results])
        if speaker_of == ALL_SPEAKERS or not groups.any():
            return
        sizes, selected = np.bincount(groups), 1
        if speaker_of is not None:
            selected = dict(zip(self.ids, groups, strict=True)).get(speaker_of, 0)
            if not selected:
                raise FestoonError(f"speaker must be a usable recording's id, got {speaker_of!r}")
        max_strays = min(max(MAX_STRAY_COUNT, MAX_STRAY_FRACTION * sizes[1]), sizes[1] / 3)
        speakers = [g for g in range(1, len(sizes)) if sizes[g] > max_strays and not speaker_of]
        if single_speaker and len(speakers) > 1:
            raise self._make_speaker_error([np.flatnonzero(groups == g) for g in speakers])
        example = speaker_of or self.ids[int(np.argmax(groups == selected))]
        detail = f"the voice or the microphone differs from that of {example}"
        for index in np.flatnonzero((groups != selected) & (groups > 0)).tolist():
            if groups[index] in speakers:
                hint = "; choose one speaker with --speaker ID"
                self._add_warning(index, AlignmentDefect(OTHER_SPEAKER, detail + hint))
            else:
                self._reject(index, AlignmentDefect(OTHER_SPEAKER, detail))

    def report_defects(self) -> None:
        """Reject a defect that a minority has. One that the corpus shares becomes a warning."""
        defects = [list_defects(result.quality) for result in self.results]
        counts = Counter(defect.cause for found in defects for defect in found)
        total = sum(not math.isnan(result.quality.clipped_percent) for result in self.results)
        for index, result in enumerate(self.results):
            for defect in defects[index]:
                is_rare = 2 * counts[defect.cause] < total
                if isinstance(result, AlignmentRejection):  # the defect may explain the poor fit
                    if result.cause in _POOR_FIT_CAUSES:
                        is_cause = is_rare or defect.cause == "wrong sample rate"
                        self._explain_rejection(index, result, defect, is_cause)
                elif is_rare:
                    self._reject(index, defect)
                else:
                    self._add_warning(index, defect)

    def _explain_rejection(
        self, index: int, result: AlignmentRejection, defect: AlignmentDefect, is_cause: bool
    ) -> None:
        if is_cause:
            self._reject(index, defect)
        else:
            self.results[index] = result._replace(message=defect.append_to(result.message))

    def _estimate_speed(
        self, indices: Sequence[int] | np.ndarray, centroid: np.ndarray | None = None
    ) -> float:
        return estimate_speed([self.tasks[index] for index in indices], self.model, centroid)

    def _update_quality(self, indices: Sequence[int] | np.ndarray, **fields: float) -> None:
        for index in indices:
            result = self.results[index]
            self.results[index] = result._replace(quality=result.quality._replace(**fields))  # type: ignore[arg-type]

    def _add_warning(self, index: int, defect: AlignmentDefect) -> None:
        if isinstance(result := self.results[index], RecordingAlignment):
            self.results[index] = result._replace(warning=defect.append_to(result.warning))

    def _reject(self, index: int, defect: AlignmentDefect) -> None:
        result = self.results[index]
        self.results[index] = defect.make_rejection(
            self.tasks[index].recording, result.score, result.quality
        )

    def _make_speaker_error(self, speakers: list[np.ndarray]) -> FestoonError:
        lines = [
            f"the recordings have {len(speakers)} speakers; choose one with --speaker ID, where ID"
            f" is any of that speaker's utterances, or keep them with --speaker {ALL_SPEAKERS}"
        ]
        for members in speakers:
            examples = ", ".join(self.ids[index] for index in members[:3])
            lines.append(f"  {len(members):,} recordings, such as {examples}")
        return FestoonError("\n".join(lines))
