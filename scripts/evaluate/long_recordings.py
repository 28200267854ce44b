"""Measure how a long recording is cut and aligned.

    python -m scripts.evaluate.long_recordings DATA SPEAKER DIRECTORY [options]

Joins a corpus into one recording after an announcement and music, with retakes. The transcript
lacks 3% of the sentences, and has 2% that are not read. SPEAKER is a directory of DATA/speech, or
a voice of Flite, such as rms, which the aligner's model has never heard. A clip is wrong unless it
has all the speech of its sentences, within 50 ms, and none of any other.
"""

import argparse
import csv
import os
import re
import subprocess
import sys
import time
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from festoon.audio.reading import read_audio
from festoon.audio.samples import Samples
from festoon.audio.writing import open_audio
from festoon.corpus.registry import read_corpus

SAMPLE_RATE = 16_000
MISSING_FRACTION, UNREAD_FRACTION, RETAKE_FRACTION = 0.03, 0.02, 0.01
TOLERANCE_SECONDS = 0.05
SPEECH_AMPLITUDE = 0.05  # of a sentence's peak


class SpokenText(NamedTuple):
    start: float
    end: float
    text: str


def read_sentences(args: argparse.Namespace) -> Iterator[tuple[str, Samples]]:
    is_corpus = (corpus := args.data / "speech" / args.speaker).is_dir()
    entries = read_corpus(corpus if is_corpus else args.data / "speech/arctic-slt").entries
    for entry in entries[-args.count :] * args.repeat:
        path = entry.recording if is_corpus else args.directory / "flite.wav"
        assert path is not None
        if not is_corpus:
            subprocess.run(["flite", "-voice", args.speaker, "-t", entry.text, path], check=True)
        yield entry.text, read_audio(path, SAMPLE_RATE).samples


def build_corpus(args: argparse.Namespace, directory: Path) -> list[SpokenText]:
    rng, lines, spoken, position = np.random.default_rng(args.seed), [], [], 0
    unread = iter(rng.permutation(read_unread_sentences(args.data) * args.repeat).tolist())
    with open_audio(directory / f"book.{args.format}", SAMPLE_RATE) as write:

        def append_audio(samples: Samples, text: str) -> None:
            nonlocal position
            loud = np.flatnonzero(np.abs(samples) > SPEECH_AMPLITUDE * np.abs(samples).max())
            start, end = (position + loud[[0, -1]]) / SAMPLE_RATE
            spoken.append(SpokenText(start, end, text))
            pause = 1e-4 * rng.standard_normal(round(SAMPLE_RATE * rng.uniform(0, args.pause)))
            write(np.concatenate([samples, pause], dtype=np.float32))
            position += len(samples) + len(pause)

        notes = np.repeat(220 * 2 ** (rng.integers(0, 24, 40) / 12), SAMPLE_RATE // 4)
        phase = 2 * np.pi * notes.cumsum() / SAMPLE_RATE
        append_audio(sum(0.1 / n * np.sin(n * phase) for n in range(1, 6)), "")  # type: ignore[arg-type]
        for number, (text, samples) in enumerate(read_sentences(args)):
            if rng.random() < UNREAD_FRACTION:
                lines.append(next(unread))
            if rng.random() < RETAKE_FRACTION:
                append_audio(samples[: len(samples) * 6 // 10], "")
            append_audio(samples, text)
            if number >= 3 and rng.random() >= MISSING_FRACTION:
                lines.append(text)
            else:
                spoken[-1] = spoken[-1]._replace(text=f"({text})")
    (directory / "book.txt").write_text(" ".join(lines))
    return spoken


def read_unread_sentences(data: Path) -> list[str]:
    paths = sorted((data / "text/harvard-sentences").iterdir())
    return re.findall(r"[A-Z][a-z ,']{20,}\.", " ".join(path.read_text() for path in paths))


def list_words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def report_accuracy(spoken: list[SpokenText], report: Path) -> None:
    with report.open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    clips, wrong, word_count = [row for row in rows if row["status"] != "failed"], [], 0
    ends = [item.end for item in spoken]
    for row in clips:
        start, end = float(row["start"]), float(row["end"])
        first = bisect_right(ends, start + TOLERANCE_SECONDS)
        items = [i for i in spoken[first : first + 50] if i.start < end - TOLERANCE_SECONDS]
        expected, actual = list_words(" ".join(i.text for i in items)), list_words(row["text"])
        # A clip may be one sentence of a prompt that has several; only its outer edge is known.
        has_start = bool(items) and start < items[0].start + TOLERANCE_SECONDS
        has_end = bool(items) and end > items[-1].end - TOLERANCE_SECONDS
        pattern = ("" if has_start else ".+ ") + " ".join(actual) + ("" if has_end else " .+")
        if re.fullmatch(pattern, " ".join(expected)) and all(item.text for item in items):
            word_count += len(actual)
        else:
            wrong.append(f"{row['id']} {start}-{end} {row['text']!r}: {items}")
    total = sum(len(list_words(item.text)) for item in spoken if not item.text.startswith("("))
    print(f"{ends[-1] / 60:.0f} minutes: {word_count / total:.1%} of {total:,} read words labelled")
    print(f"{len(wrong)} of {len(clips):,} clips wrong", *wrong[:10], sep="\n")


def parse_arguments(arguments: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in ("data", "speaker", "directory"):
        parser.add_argument(name, type=str if name == "speaker" else Path)
    parser.add_argument("--count", type=int, default=1100, help="use the last COUNT prompts")
    parser.add_argument("--repeat", type=int, default=1, help="read the corpus REPEAT times")
    parser.add_argument("--pause", type=float, default=0.5, help="the longest added pause")
    parser.add_argument("--format", default="flac")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", default="2")
    return parser.parse_args(arguments)


def make_benchmark_command(data: Path, directory: Path) -> list[str]:
    """Build an hour in one file. Exit status 1 is expected, because it differs from its text."""
    (corpus := directory / "hour").mkdir(exist_ok=True)
    build_corpus(parse_arguments([str(data), "arctic-slt", str(directory)]), corpus)
    return ["sh", "-c", 'make-labels "$0" -o out/labels; test -s out/labels/full.list', str(corpus)]


def main() -> None:
    args = parse_arguments()
    (corpus := args.directory / "corpus").mkdir(parents=True, exist_ok=True)
    spoken, output = build_corpus(args, corpus), args.directory / "labels"
    command = [
        sys.executable,
        "-m",
        "festoon",
        "make-labels",
        corpus,
        "-o",
        output,
        "-j",
        args.jobs,
    ]
    start = time.perf_counter()
    usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)[2]
    print(f"{time.perf_counter() - start:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} processor s")
    print(f"{usage.ru_maxrss >> 10} MB in the largest process")
    report_accuracy(spoken, output / "report.tsv")


if __name__ == "__main__":
    main()
