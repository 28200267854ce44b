"""Measure the figures of docs/alignment.md.

    python -m scripts.evaluate.measure_alignment DATA MEASURE [--model FILE.npz]

corpora    boundaries, rejections and the rate of emphasis
faults     detection of wrong transcripts, in corpora of ten
unusual    the same, for a voice that is shifted or has a simulated cold
emphasis   detection of words that are resynthesized with emphasis
unseen     boundaries on slt, with a --model trained without slt
"""

import argparse
import tempfile
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import batched
from pathlib import Path

import numpy as np
import soundfile

from festoon.alignment.aligner import align_utterances
from festoon.alignment.features import SAMPLE_RATE
from festoon.alignment.graph import Realization, flatten_syllables
from festoon.alignment.model import BUNDLED_MODEL_PATH, AlignmentModel
from festoon.alignment.results import AlignedUtterance, AlignmentInput, AlignmentRejection
from festoon.audio.frames import FRAME_SECONDS, convert_to_frames
from festoon.audio.pitch import track_pitch
from festoon.audio.reading import read_audio
from festoon.audio.samples import Samples
from festoon.audio.signal_libraries import pyworld
from festoon.corpus.manifest import CorpusEntry
from festoon.corpus.registry import read_corpus
from frontend.en.language import EN_US
from frontend.pipeline import FrontEnd
from frontend.utterance import Utterance
from labels.label import TICKS_PER_SECOND, read_labels
from scripts.build.degradations import shift_voice, simulate_cold
from scripts.build.train_aligner import HELD_OUT_COUNT, SPEAKERS

TOLERANCE_SECONDS = 0.025
EMPHASIS_SEMITONES, EMPHASIS_DECIBELS, EMPHASIS_DURATION_SCALE = 5, 5, 1.4
UNUSUAL_VOICES: dict[str, Callable[[Samples], Samples]] = {
    "arctic-slt": partial(shift_voice, semitones=7),
    "arctic-bdl": partial(simulate_cold, rng=np.random.default_rng(0)),
    "kathleen": partial(shift_voice, semitones=5),
}

type PhoneEnds = list[tuple[str, float]]
type AlignmentResults = list[AlignedUtterance | AlignmentRejection]


def list_phone_ends(utterance: Utterance) -> PhoneEnds:
    phones = Realization.from_utterance(utterance).list_phones(EN_US.phone_set)
    return list(zip(phones, utterance.phone_ends or [], strict=True))


def read_reference_ends(data: Path, utterance_id: str) -> PhoneEnds:
    """Read the HTS demo's alignment, merging consecutive pauses."""
    ends: PhoneEnds = []
    for label in read_labels(data / "hts/slt-alignments" / f"{utterance_id}.lab"):
        if ends and label.phone == ends[-1][0] == EN_US.phone_set.pause:
            ends.pop()
        ends.append((label.phone, (label.end or 0) / TICKS_PER_SECOND))
    return ends


def compute_boundary_errors(actual: PhoneEnds, expected: PhoneEnds) -> list[float]:
    """Return the delay of each common phone's end, except the last, which ends with the file."""
    first, second = ([phone for phone, _ in ends[:-1]] for ends in (actual, expected))
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    return [actual[a + n][1] - expected[b + n][1] for a, b, size in blocks for n in range(size)]


def select_target_word(utterance: Utterance) -> int:
    """Return the index of the content word nearest to the middle."""
    is_function = [word.pos not in ("NOUN", "PROPN", "VERB", "ADJ") for word in utterance.words]
    count = len(is_function)
    return min(range(count), key=lambda index: (is_function[index], abs(2 * index - count)))


def emphasize_word(samples: np.ndarray, utterance: Utterance, index: int) -> np.ndarray:
    """Resynthesize an aligned recording with WORLD, with word `index` higher, louder and longer."""
    sizes = [len(flatten_syllables(word.syllables)) + word.pauses for word in utterance.words]
    first = utterance.leading_pauses + sum(sizes[:index])
    boundaries = convert_to_frames([0, *(utterance.phone_ends or [])])
    start, end = boundaries[[first, first + sizes[index] - utterance.words[index].pauses]]
    samples = samples.astype(np.float64)
    pitch = track_pitch(samples, SAMPLE_RATE)
    times = FRAME_SECONDS * np.arange(len(pitch))
    spectra = pyworld.cheaptrick(samples, pitch, times, SAMPLE_RATE)
    aperiodicity = pyworld.d4c(samples, pitch, times, SAMPLE_RATE)
    pitch[start:end] *= 2 ** (EMPHASIS_SEMITONES / 12)
    spectra[start:end] *= 10 ** (EMPHASIS_DECIBELS / 10)
    word_frames = np.arange(start, end, 1 / EMPHASIS_DURATION_SCALE).astype(int)
    frames = np.r_[:start, word_frames, end : len(pitch)]
    return pyworld.synthesize(pitch[frames], spectra[frames], aperiodicity[frames], SAMPLE_RATE) / 2


def align_batches(
    entries: Sequence[CorpusEntry],
    model: AlignmentModel | None = None,
    size: int = 0,
    prominence: bool = True,
) -> AlignmentResults:
    """Align `entries` as separate corpora of `size` (default: as one)."""
    front_end = FrontEnd(contrast=False)
    inputs = [AlignmentInput(front_end.utterance(e.text, e.id), e.recording) for e in entries]
    batches = batched(inputs, size or len(inputs), strict=False)
    return [
        r
        for batch in batches
        for r in align_utterances(batch, EN_US, prominence=prominence, jobs=1, model=model)
    ]


def format_agreement(data: Path, results: AlignmentResults) -> str:
    utterances = [result.utterance for result in results if isinstance(result, AlignedUtterance)]
    pairs = ((list_phone_ends(u), read_reference_ends(data, u.id)) for u in utterances)
    errors = [error for pair in pairs for error in compute_boundary_errors(*pair)]
    fraction = np.mean(np.abs(errors) <= TOLERANCE_SECONDS + 1e-9)
    return f"{fraction:.1%} of {len(errors)} boundaries within 25 ms, {len(utterances)} aligned"


def report_corpus(data: Path, speaker: str, results: AlignmentResults) -> None:
    aligned = [result for result in results if isinstance(result, AlignedUtterance)]
    rate = np.mean([word.span > 0 for result in aligned for word in result.utterance.words])
    scores = np.percentile([result.score for result in aligned], [0, 50]).round(2)
    print(f"{len(aligned)} aligned, lowest and median score {scores}, {rate:.2%} emphatic")
    for result in results:
        if isinstance(result, AlignmentRejection):
            print(result.message)
    if speaker == "arctic-slt":
        print(f"all: {format_agreement(data, results)}")
        print(f"held out: {format_agreement(data, results[-HELD_OUT_COUNT:])}")


def report_wrong_transcripts(entries: list[CorpusEntry], model: AlignmentModel) -> None:
    """In each ten entries, replace one text, delete two words of one and insert two in one."""
    for start in range(0, len(entries), 10):
        shorter, longer = entries[start + 1].text.split(), entries[start + 2].text.split()
        del shorter[len(shorter) // 2 - 1 : len(shorter) // 2 + 1]
        longer.insert(len(longer) // 2, "morning paper")
        texts = [entries[start + 9].text, " ".join(shorter), " ".join(longer)]
        for index, text in enumerate(texts, start):
            entries[index] = entries[index]._replace(text=text)
    is_rejected = [isinstance(r, AlignmentRejection) for r in align_batches(entries, model, 10)]
    replaced, deleted, inserted, *unchanged = np.reshape(is_rejected, (-1, 10)).sum(axis=0)
    print(f"of {len(entries) // 10} each, rejected {replaced} replaced, {deleted} with deletions,")
    print(f"{inserted} with insertions; {sum(unchanged)} false alarms")


def report_unusual_voice(
    entries: list[CorpusEntry], model: AlignmentModel, transform: Callable[[Samples], Samples]
) -> None:
    with tempfile.TemporaryDirectory() as directory:
        for index, entry in enumerate(entries):
            assert entry.recording is not None
            samples = transform(read_audio(entry.recording, SAMPLE_RATE).samples)
            soundfile.write(path := Path(directory, f"{entry.id}.wav"), samples, SAMPLE_RATE)
            entries[index] = entry._replace(recording=path)
        results = align_batches(entries[:10], model, 1, prominence=False)
        print(f"{sum(isinstance(r, AlignedUtterance) for r in results)} of 10 aligned one by one")
        report_wrong_transcripts(entries, model)


def report_emphasis(entries: list[CorpusEntry], model: AlignmentModel) -> None:
    modified, targets = [], []
    with tempfile.TemporaryDirectory() as directory:
        for entry, result in zip(entries, align_batches(entries, model), strict=True):
            if isinstance(result, AlignedUtterance) and entry.recording:
                targets.append(select_target_word(result.utterance))
                samples = read_audio(entry.recording, SAMPLE_RATE).samples
                samples = emphasize_word(samples, result.utterance, targets[-1])
                soundfile.write(path := Path(directory, f"{entry.id}.wav"), samples, SAMPLE_RATE)
                modified.append(entry._replace(recording=path))
        pairs = zip(align_batches(modified, model), targets, strict=True)
    count = sum(isinstance(r, AlignedUtterance) and r.utterance.words[i].span > 0 for r, i in pairs)
    print(f"detected {count} of {len(targets)} emphasized words")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measure", choices=["corpora", "faults", "unusual", "emphasis", "unseen"])
    parser.add_argument("--model", type=Path, default=BUNDLED_MODEL_PATH, help="the initial model")
    args = parser.parse_args()
    model = AlignmentModel.load(EN_US.phone_set, args.model)
    for speaker in SPEAKERS[:1] if args.measure == "unseen" else SPEAKERS:
        print(f"== {speaker}")
        entries = read_corpus(args.data / "speech" / speaker).entries
        if args.measure == "corpora":
            report_corpus(args.data, speaker, align_batches(entries, model))
        elif args.measure == "faults":
            report_wrong_transcripts(entries[-HELD_OUT_COUNT:], model)
        elif args.measure == "unusual":
            report_unusual_voice(entries[-50:-20], model, UNUSUAL_VOICES[speaker])
        elif args.measure == "emphasis":
            report_emphasis(entries[-50:], model)
        else:
            for size in (1, 5, 50):
                results = align_batches(entries[-50:], model, size)
                print(f"corpora of {size}: {format_agreement(args.data, results)}")


if __name__ == "__main__":
    main()
