"""Measure the Festival plugin: python -m scripts.evaluate.festival_plugin DATA

The labels are those that Festival's own hts_dump_feats derives from the plugin's utterances.
"""

import argparse
import ctypes
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import soundfile

from festoon.audio.pitch import FRAMES_PER_SECOND, track_pitch
from festoon.festival import quote_scheme_string, write_loader
from scripts.benchmark.cases import read_benchmark_sentences

PR_SET_CHILD_SUBREAPER = 36
VOICES = ("kal_diphone", "cmu_us_slt_arctic_hts")
EMPHASIS_SENTENCES = (
    "We saw *nine* lemons on the lawn.",
    "The *old* man rowed home alone.",
    "She never *mailed* the letter.",
    "They will arrive on *Monday*.",
    "*Mary* made the marmalade.",
    "Leave the lamp *in* the hall.",
    "I asked for a *yellow* envelope.",
    "Our *neighbour* owns a van.",
    "He really *is* a lawyer.",
    "Nobody warned *me* about the rain.",
)
SAVE_WORD_TIMES = """(define (save_word_times utt path)
  (let ((file (fopen path "w")))
    (mapcar (lambda (times) (format file "%f %f\\n" (car times) (cadr times)))
            (utt.features utt 'Word '(word_start word_end)))
    (fclose file)
    utt))"""


def run_festival(forms: Sequence[str], directory: Path) -> None:
    (directory / "job.scm").write_text("\n".join(forms))
    subprocess.run(["festival", "-b", write_loader([]), "job.scm"], cwd=directory, check=True)


def count_equal_labels(texts: Sequence[str], directory: Path) -> int:
    """Return how many of `texts` get the contexts of `make-labels --plain --dialect festival`."""
    prompts = (f"s{index}\t{text}\n" for index, text in enumerate(texts))
    (directory / "prompts.tsv").write_text("".join(prompts))
    command = [sys.executable, "-m", "festoon", "make-labels", "prompts.tsv", "-o", "labels"]
    options = ["--plain", "--dialect", "festival", "-j", "1"]
    subprocess.run([*command, *options], cwd=directory, check=True, capture_output=True)
    calls = (
        f'(hts_dump_feats (SynthText {quote_scheme_string(text)}) nil "s{index}.lab")'
        for index, text in enumerate(texts)
    )
    run_festival(["(voice_festoon)", "(Parameter.set 'Synth_Method 'None)", *calls], directory)
    return sum(
        (directory / path.name).read_text().split()[2::3] == path.read_text().split()
        for path in (directory / "labels/full").glob("*.lab")
    )


def measure_emphasis(voice: str, texts: Sequence[str], directory: Path) -> np.ndarray:
    """Return (texts, 2): the starred word's duration ratio and F0 peak rise, in semitones."""
    variants = [variant for text in texts for variant in (text.replace("*", ""), text)]
    calls = (
        f'(utt.save.wave (save_word_times (SynthText "{text}") "{index}.words") "{index}.wav")'
        for index, text in enumerate(variants)
    )
    run_festival([SAVE_WORD_TIMES, f'(voice_festoon "{voice}")', *calls], directory)
    measurements = []
    for index in range(len(variants)):
        word_index = texts[index // 2].partition("*")[0].count(" ")
        start, end = np.loadtxt(directory / f"{index}.words")[word_index]
        f0 = track_pitch(*soundfile.read(directory / f"{index}.wav", dtype="float32"))
        f0 = f0[round(start * FRAMES_PER_SECOND) : round(end * FRAMES_PER_SECOND)]
        measurements.append((end - start, np.percentile(f0[f0 > 0], 90)))
    ratios = np.array(measurements[1::2]) / measurements[::2]
    return np.column_stack([ratios[:, 0], 12 * np.log2(ratios[:, 1])])


def measure_cpu_seconds(command: str, directory: Path) -> float:
    """Include the plugin's server, which Festival never waits for, by adopting it. Linux only."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    start = os.times()
    subprocess.run(command, shell=True, cwd=directory, check=True)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    end = os.times()
    return end.children_user + end.children_system - start.children_user - start.children_system


def print_speed(voice: str, texts: Sequence[str], directory: Path) -> None:
    (directory / "text.txt").write_text("\n\n".join(texts))
    loader = f'"$({shlex.quote(sys.executable)} -m festoon festival-plugin)"'
    stock, plugin = (
        measure_cpu_seconds(f"text2wave {options} text.txt -o text.wav", directory)
        for options in (
            f"-eval '(voice_{voice})'",
            f"""-eval {loader} -eval '(voice_festoon "{voice}")'""",
        )
    )
    print(f"{voice}, {len(texts)} sentences: Festival {stock:.2f} s, plugin {plugin:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--speed", type=int, metavar="N", help="time N sentences instead")
    options = parser.parse_args()
    texts = read_benchmark_sentences(options.data)[: options.speed or 200]
    with tempfile.TemporaryDirectory() as name:
        if options.speed:
            for voice in VOICES:
                print_speed(voice, texts, Path(name))
            return
        print(f"equal labels: {count_equal_labels(texts, Path(name))} of {len(texts)} sentences")
        for voice in VOICES:
            results = measure_emphasis(voice, EMPHASIS_SENTENCES, Path(name))
            medians, minima = np.median(results, axis=0), results.min(axis=0)
            print(
                f"{voice}: duration x{medians[0]:.2f} (at least {minima[0]:.2f}), "
                f"F0 peak {medians[1]:+.1f} semitones (at least {minima[1]:+.1f})"
            )


if __name__ == "__main__":
    main()
