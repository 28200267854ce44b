"""The benchmark cases. Each group writes its inputs into the work directory."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile

from festoon.corpus.registry import read_corpus
from festoon.festival import quote_scheme_string
from festoon_core.text import read_text
from frontend.prominence.labelled import parse_labelled_tokens
from scripts.benchmark.measure import BenchmarkCase, CommandLine
from scripts.evaluate.long_recordings import make_benchmark_command
from scripts.evaluate.piper import make_piper_command

STOCK_VOICE = (
    "/usr/share/festival/voices/us/cmu_us_slt_arctic_hts/hts/cmu_us_slt_arctic_hts.htsvoice"
)
EXAMPLES = Path(__file__).parents[2] / "examples"
SENTENCE = "The ferry left the harbour a little after dawn, with every one of the goats on board."
LONG_SENTENCE = f"{SENTENCE[:-1]}, and nobody saw it go."
FESTIVAL_LABELLER = """(voice_cmu_us_slt_arctic_hts)
(define (label text file)
  (let ((utt (eval (list 'Utterance 'Text text))))
    (mapcar (lambda (module) (module utt))
            (list Initialize Text Token_POS Token POS Phrasify Word Pauses Intonation PostLex
                  Duration))
    (hts_dump_feats utt hts_feats_list file)))
"""


def read_benchmark_sentences(data: Path, *names: str) -> list[str]:
    """Return the Helsinki corpus's sentences, with punctuation attached as in print."""
    paths = [data / "text/helsinki-prosody" / name for name in names or ["test.txt"]]
    sentences = (
        tokens for path in paths for tokens in parse_labelled_tokens(read_text(path), path)
    )
    texts = (" ".join(token.text for token in tokens) for tokens in sentences)
    return [re.sub(r" (?=[,.;:!?])", "", text) for text in texts if any(map(str.isalnum, text))]


def _write_prompts(directory: Path, texts: Sequence[str]) -> str:
    name = f"prompts{len(texts)}.txt"
    (directory / name).write_text("\n".join(texts) + "\n")
    return name


def _write_festival_job(directory: Path, texts: Sequence[str]) -> list[CommandLine]:
    calls = (f'(label {quote_scheme_string(text)} "out/{n}.lab")\n' for n, text in enumerate(texts))
    (directory / f"festival{len(texts)}.scm").write_text(FESTIVAL_LABELLER + "".join(calls))
    return [["festival", "-b", f"festival{len(texts)}.scm"]]


def _make_label_files(directory: Path, texts: Sequence[str]) -> list[Path]:
    output = directory / f"labels{len(texts)}"
    command = [sys.executable, "-m", "festoon", "make-labels", _write_prompts(directory, texts)]
    subprocess.run(
        [*command, "-o", output, "--no-contrast"], cwd=directory, check=True, capture_output=True
    )
    return sorted((output / "full").iterdir())


def get_alice_path(data: Path) -> Path:
    return data / "text/gutenberg/Alice-s-Adventures-in-Wonderland_11/11-0.txt"


def get_novel_path(data: Path) -> Path:
    return data / "text/pdnc/data/PrideAndPrejudice/novel_text.txt"


def make_labels_cases(data: Path, directory: Path) -> Iterator[BenchmarkCase]:
    command = ["make-labels", "--text", SENTENCE]
    yield BenchmarkCase(
        "`make-labels`, one sentence",
        command,
        "Festival",
        _write_festival_job(directory, [SENTENCE]),
    )
    for texts in (read_benchmark_sentences(data)[:1000], read_benchmark_sentences(data)):
        command = ["make-labels", _write_prompts(directory, texts), "-o", "out/labels"]
        name = f"`make-labels`, {len(texts):,} sentences"
        yield BenchmarkCase(name, command, "Festival", _write_festival_job(directory, texts))
    yield BenchmarkCase(
        f"`analyze --json`, {len(texts):,} sentences", ["festoon", "analyze", command[1], "--json"]
    )
    yield BenchmarkCase("`make-questions`", ["make-questions", "-o", "out"])


def make_toolkit_cases(data: Path, directory: Path) -> Iterator[BenchmarkCase]:
    label_directory = _make_label_files(directory, read_benchmark_sentences(data)[:1000])[0].parent
    hts, merlin = (
        label_directory.parent / "questions" / name for name in ("hts.hed", "merlin.hed")
    )
    yield BenchmarkCase(
        "`questions check`, 1,000 files", ["festoon", "questions", "check", hts, label_directory]
    )
    yield BenchmarkCase(
        "`labels check`, 1,000 files", ["festoon", "labels", "check", label_directory]
    )
    vectorise = ["festoon", "labels", "vectorise", label_directory, "-q", merlin, "-o", "out"]
    yield BenchmarkCase("`labels vectorise`, 1,000 files", vectorise)


def make_plugin_cases(data: Path, directory: Path) -> Iterator[BenchmarkCase]:
    for texts in ([SENTENCE], read_benchmark_sentences(data)[:200]):
        stock_command = f"text2wave {_write_prompts(directory, texts)} -o out/a.wav"
        stock_command += " -eval '(voice_cmu_us_slt_arctic_hts)'"
        with_plugin = (
            f"""{stock_command} -eval "$(festoon festival-plugin)" -eval '(voice_festoon)'"""
        )
        name = f"`text2wave` with the plugin, {len(texts)} sentence{'s' * (len(texts) > 1)}"
        yield BenchmarkCase(
            name, ["sh", "-c", with_plugin], "Festival", [["sh", "-c", stock_command]]
        )


def make_synthesis_cases(data: Path, directory: Path) -> Iterator[BenchmarkCase]:
    for texts in ([LONG_SENTENCE], read_benchmark_sentences(data)[:200]):
        files = _make_label_files(directory, texts)
        yield BenchmarkCase(
            f"`synth`, {len(files)} label file{'s' * (len(files) > 1)}",
            ["festoon", "synth", *files, "-m", STOCK_VOICE, "-o", "out"],
            "hts_engine",
            [
                ["hts_engine", "-m", STOCK_VOICE, "-ow", f"out/{file.stem}.wav", file]
                for file in files
            ],
        )
    yield BenchmarkCase("`say`, one sentence", ["festoon", "say", SENTENCE, "-o", "out/a.wav"])


def make_speech_cases(data: Path, directory: Path) -> Iterator[BenchmarkCase]:
    prompts = _write_prompts(directory, read_benchmark_sentences(data)[:200])
    command = ["festoon", "say", "--file", prompts, "-o", "out/a.wav"]
    piper = [make_piper_command("-i", prompts, "-f", "out/a.wav")] if shutil.which("piper") else []
    yield BenchmarkCase("`say --file`, 200 sentences", command, "Piper" if piper else "", piper)
    yield BenchmarkCase("The same with `--model hmm`", [*command, "--model", "hmm"])


def make_training_cases(data: Path, directory: Path) -> Iterator[BenchmarkCase]:
    corpus = data / "speech/arctic-slt"
    yield BenchmarkCase(
        "`make-labels`, aligning 55 minutes", ["make-labels", corpus, "-o", "out/labels"]
    )
    export = ["festoon", "export", corpus, "--to", "hts-demo", "-o", "out/data"]
    yield BenchmarkCase("`export --to hts-demo`, 55 minutes", export)
    yield BenchmarkCase(
        "`make-labels`, an hour in one file", make_benchmark_command(data, directory)
    )
    small = ["festoon", "train", EXAMPLES / "corpus", "-o", "out/small.htsvoice"]
    yield BenchmarkCase("`train`, the example corpus", small)
    yield BenchmarkCase(
        "`train`, 55 minutes", ["festoon", "train", corpus, "-o", "out/slt.htsvoice"]
    )


def make_stories_cases(data: Path, directory: Path) -> Iterator[BenchmarkCase]:
    yield BenchmarkCase("`voices rank`", ["festoon", "voices", "rank", "sex=male", "age=old"])
    yield BenchmarkCase(
        "`voices export`", ["festoon", "voices", "export", "wolf", "-o", "out/w.htsvoice"]
    )
    yield BenchmarkCase(
        "`script`, Pride and Prejudice", ["festoon", "script", get_novel_path(data), "--json"]
    )
    for name, book in {
        "a page": EXAMPLES / "the-lighthouse-goose.txt",
        "Alice": get_alice_path(data),
    }.items():
        yield BenchmarkCase(
            f"`tell`, {name} to FLAC", ["festoon", "tell", book, "-o", "out/book.flac"]
        )
    audition = ["festoon", "tell", get_alice_path(data), "--audition", "out/cast.mp3"]
    yield BenchmarkCase("`tell --audition`, Alice", audition)


def make_scale_cases(data: Path, directory: Path) -> Iterator[BenchmarkCase]:
    """Yield each job at its usual size, and at ten times that."""
    texts = read_benchmark_sentences(data, "test.txt", "dev.txt")
    for count in (5000, 50_000):
        # A number makes each prompt unique, as in a real corpus.
        prompts = _write_prompts(directory, [f"{texts[n % len(texts)]} {n}." for n in range(count)])
        yield BenchmarkCase(
            f"`make-labels`, {count:,} prompts", ["make-labels", prompts, "-o", "out/labels"]
        )
    words = re.findall(r"[A-Za-z']+,?", " ".join(texts))
    for count in (200, 2000):
        command = ["make-labels", "--text", " ".join(words[:count])]
        yield BenchmarkCase(f"`make-labels`, one sentence of {count:,} words", command)
    label_directory = _make_label_files(directory, texts[:200])[0].parent
    for count in (1000, 10_000):
        lines = (f'QS "q{n}" {{*/J:{n // 100}+{n % 100}-*}}\n' for n in range(count))
        (directory / f"q{count}.hed").write_text("".join(lines))
        command = [
            "festoon",
            "labels",
            "vectorise",
            label_directory,
            "-q",
            f"q{count}.hed",
            "-o",
            "out",
        ]
        yield BenchmarkCase(f"`labels vectorise`, 200 files, {count:,} questions", command)
    novels = "\n\n".join(map(read_text, sorted((data / "text/pdnc/data").glob("*/novel_text.txt"))))
    for count in (100_000, 1_000_000):
        (directory / f"book{count}.txt").write_text("".join(re.findall(r"\S+\s*", novels)[:count]))
        yield BenchmarkCase(
            f"`script`, {count:,} words", ["festoon", "script", f"book{count}.txt", "--json"]
        )


def make_long_training_cases(data: Path, directory: Path) -> Iterator[BenchmarkCase]:
    """Train on ten copies of one corpus, with low-level noise to avoid cache hits."""
    rng = np.random.default_rng(0)
    (directory / "corpus").mkdir()
    for entry in read_corpus(data / "speech/arctic-slt").entries:
        samples, rate = soundfile.read(entry.recording)
        for copy in range(10):
            stem = directory / f"corpus/{entry.id}_{copy}"
            soundfile.write(f"{stem}.wav", samples + rng.normal(0, 1e-4, len(samples)), rate)
            stem.with_suffix(".txt").write_text(entry.text)
    yield BenchmarkCase(
        "`train`, 9 hours", ["festoon", "train", "corpus", "-o", "out/long.htsvoice"]
    )


GROUPS = {
    "labels": make_labels_cases,
    "toolkit": make_toolkit_cases,
    "plugin": make_plugin_cases,
    "synthesis": make_synthesis_cases,
    "speech": make_speech_cases,
    "training": make_training_cases,
    "stories": make_stories_cases,
    "scale": make_scale_cases,
    "long_training": make_long_training_cases,
}
