"""Measure the false alarms and the detection rates of the corpus check, for docs/alignment.md.

    python -m scripts.evaluate.measure_corpus_check DATA MEASURE

clean      what is named in the unmodified corpora
single     degraded recordings and unspoken words among clean recordings
whole      corpora in which every recording is degraded
speakers   stray recordings, and two speakers in equal parts

The limits were chosen on the utterances with even indices; degradations use the odd ones.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import permutations
from pathlib import Path

import numpy as np
import soundfile

from festoon.alignment.features import SAMPLE_RATE
from festoon.alignment.results import AlignmentRejection
from festoon.audio.reading import read_audio
from festoon.audio.samples import Samples
from festoon.corpus.manifest import CorpusEntry
from festoon.corpus.registry import read_corpus
from scripts.build.degradations import add_noise, add_reverberation, change_speed, clip_peaks
from scripts.build.train_aligner import SPEAKERS
from scripts.evaluate.measure_alignment import align_batches

SAMPLE_SIZE = 10
UNSPOKEN_WORDS = ("very", "really", "just", "quite", "old", "then", "never")

rng = np.random.default_rng(0)
DEGRADATIONS: dict[str, Callable[[Samples], Samples]] = {
    "noisy: 10 dB": lambda samples: add_noise(samples, rng, 10),
    "reverberant: 0.7 s": lambda samples: add_reverberation(samples, rng, 0.7),
    "clipped: 5%": lambda samples: clip_peaks(samples, 5),
} | {
    f"wrong sample rate: x {ratio:.2f}": lambda samples, ratio=ratio: change_speed(samples, ratio)
    for ratio in (0.5, 16000 / 22050, 44100 / 48000, 48000 / 44100, 22050 / 16000, 2)
}


def list_findings(entries: list[CorpusEntry]) -> list[str]:
    """Align `entries` as one corpus, and return each one's rejection or warning."""
    return [
        result.message if isinstance(result, AlignmentRejection) else result.warning
        for result in align_batches(entries, prominence=False)
    ]


def degrade_entry(entry: CorpusEntry, name: str, directory: Path) -> CorpusEntry:
    assert entry.recording
    samples = DEGRADATIONS[name](read_audio(entry.recording, SAMPLE_RATE).samples)
    soundfile.write(path := directory / f"{entry.id}.wav", samples, SAMPLE_RATE, "FLOAT")
    return entry._replace(recording=path)


def insert_word(entry: CorpusEntry) -> tuple[CorpusEntry, str]:
    words, word = entry.text.split(), str(rng.choice(UNSPOKEN_WORDS))
    words.insert(rng.integers(len(words)), word)
    return entry._replace(text=" ".join(words)), word


def check_single(entries: list[CorpusEntry], directory: Path) -> Iterator[tuple[str, bool]]:
    names = list(DEGRADATIONS) * SAMPLE_SIZE
    corpus = [degrade_entry(*pair, directory) for pair in zip(entries, names, strict=False)]
    expected = [name.split(":")[0] + ":" for name in names]
    for entry, word in map(insert_word, entries[len(names) :][: 4 * SAMPLE_SIZE]):
        corpus.append(entry)
        names.append("unspoken word")
        expected.append(f"unspoken word: {word!r}")
    findings = list_findings(entries[: 3 * len(corpus)][len(corpus) :] + corpus)
    for name, text, finding in zip(names, expected, findings[-len(corpus) :], strict=True):
        yield name, text in finding
    yield from (("false alarm", ": " in finding) for finding in findings[: -len(corpus)])


def check_whole(entries: list[CorpusEntry], directory: Path) -> Iterator[tuple[str, bool]]:
    for name in DEGRADATIONS:
        corpus = [degrade_entry(entry, name, directory) for entry in entries[:SAMPLE_SIZE]]
        yield from ((name, name.split(":")[0] + ":" in text) for text in list_findings(corpus))


def check_speakers(corpora: list[list[CorpusEntry]]) -> Iterator[tuple[str, bool]]:
    for first, second in permutations(corpora, 2):
        for count in (1, 3, 2 * SAMPLE_SIZE):
            start, size = rng.integers(len(first) - 4 * SAMPLE_SIZE), 2 * SAMPLE_SIZE
            findings = list_findings(first[start:][:size] + second[start + size :][:count])
            is_named = ["other speaker:" in finding for finding in findings]
            yield from (("false alarm", named) for named in is_named[:size])
            yield from ((f"{count} of another speaker", named) for named in is_named[size:])


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measure", choices=["clean", "single", "whole", "speakers"])
    args = parser.parse_args()
    corpora = [read_corpus(args.data / "speech" / speaker).entries for speaker in SPEAKERS]
    outcomes: list[tuple[str, bool]] = []
    if args.measure == "speakers":
        outcomes += check_speakers([entries[1::2] for entries in corpora])
    elif args.measure == "clean":
        for speaker, entries in zip(SPEAKERS, corpora, strict=True):
            for index, finding in enumerate(list_findings(entries)):
                outcomes.append((f"{speaker}, {'odd' if index % 2 else 'even'}", ": " in finding))
                if ": " in finding:
                    print(entries[index].id, finding)
    else:
        check = check_single if args.measure == "single" else check_whole
        with tempfile.TemporaryDirectory() as directory:
            outcomes += (o for entries in corpora for o in check(entries[1::2], Path(directory)))
    counts = Counter(outcomes)
    for name, total in Counter(name for name, _ in outcomes).items():
        print(f"{name}: {counts[name, True]} of {total}")


if __name__ == "__main__":
    main()
