"""Measure the ranker on LibriTTS-P's ratings, one rater held out, in random sets of 31 voices.

python -m scripts.evaluate.voice_ranker DATA [--half tuning] [--write RATINGS.csv] [--timings]

The speakers are split in two. The constants of festoon/voices/ranking/pooling.py were chosen on the
tuning half, so figures are quoted from the test half.
"""

import argparse
import csv
import tempfile
import timeit
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from festoon.voices.attributes import ATTRIBUTES
from festoon.voices.casting.costs import cast
from festoon.voices.ranking.evaluation import PAPER_VOICE_COUNT, evaluate
from festoon.voices.ranking.likelihoods import LikelihoodOptions
from festoon.voices.ranking.ranker import Ranker, load_ranker
from festoon.voices.ranking.ratings import read_ratings

ADVERB_LEVELS = {"slightly": 2, "": 3, "very": 4}
ABSENT_LEVEL = 1
CONFIGURATIONS = {
    "default": LikelihoodOptions(),
    "--plain --smoothing 1": LikelihoodOptions.plain(smoothing=1),
    "--plain --smoothing 1 --ordinal 0.2": LikelihoodOptions(smoothing=1, pooling=False),
    "--plain": LikelihoodOptions.plain(),
}

type Impressions = dict[str, dict[str, int]]
"""One rater's words for each speaker, with their levels."""


def read_raters(data: Path) -> list[Impressions]:
    raters = []
    for path in sorted((data / "text" / "libritts-p").glob("df?_en.csv")):
        rater: Impressions = {}
        for line in path.read_text("utf-8").splitlines():
            speaker, _, phrases = line.partition("|")
            entries = (phrase.strip().rpartition(" ") for phrase in phrases.split(",") if phrase)
            rater[speaker] = {word: ADVERB_LEVELS[adverb] for adverb, _, word in entries}
        raters.append(rater)
    return raters


def select_speakers(raters: Sequence[Impressions], half: str) -> list[str]:
    speakers = sorted(set.intersection(*map(set, raters)), key=int)
    shuffled = [speakers[index] for index in np.random.default_rng(0).permutation(len(speakers))]
    midpoint = len(speakers) // 2
    return {"tuning": shuffled[:midpoint], "test": shuffled[midpoint:], "both": speakers}[half]


def write_ratings(path: Path, raters: Sequence[Impressions], speakers: Sequence[str]) -> Path:
    words = sorted(
        {word for rater in raters for impressions in rater.values() for word in impressions}
    )
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["voice", "rater", *words])
        for speaker in speakers:
            for rater_id, rater in enumerate(raters, 1):
                writer.writerow(
                    [speaker, rater_id, *(rater[speaker].get(w, ABSENT_LEVEL) for w in words)]
                )
    return path


def print_timings(raters: Sequence[Impressions]) -> None:
    """Print the median of 21 calls, excluding the time to load the ranker."""
    with tempfile.TemporaryDirectory() as directory:
        path = write_ratings(Path(directory) / "all.csv", raters, select_speakers(raters, "both"))
        ranker, bank_ranker = Ranker(ratings=read_ratings(path)), load_ranker()
    query = {name: attribute.values[0] for name, attribute in ranker.attributes.items()}
    rng, names = np.random.default_rng(0), [f"character {n}" for n in range(100)]
    characters = {
        name: {a: ATTRIBUTES[a].parse_value(rng.choice(ATTRIBUTES[a].values)) for a in ATTRIBUTES}
        for name in names
    }
    words = {name: 5000 // rank for rank, name in enumerate(names, 1)}
    conversations = dict.fromkeys(map(tuple, rng.choice(names, (300, 2))), 3)
    calls = {
        f"ranking {len(ranker.voices):,} voices": lambda: ranker.rank(query),
        "casting 100 characters": lambda: cast(
            characters, words, conversations, ranker=bank_ranker
        ),
    }
    for label, call in calls.items():
        print(f"{label}: {1000 * np.median(timeit.repeat(call, number=1, repeat=21)):.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["tuning", "test", "both"], default="test")
    parser.add_argument("--sets", type=int, default=200)
    parser.add_argument("--write", type=Path, help="only write the half as a ratings file")
    parser.add_argument("--timings", action="store_true", help="only time ranking and casting")
    arguments = parser.parse_args()
    raters = read_raters(arguments.data)
    if arguments.timings:
        print_timings(raters)
        return
    speakers = select_speakers(raters, arguments.half)
    if arguments.write:
        write_ratings(arguments.write, raters, speakers)
        return
    rng = np.random.default_rng(1)
    samples = [
        rng.choice(speakers, PAPER_VOICE_COUNT, replace=False) for _ in range(arguments.sets)
    ]
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "ratings.csv"
        subsets = [read_ratings(write_ratings(path, raters, list(sample))) for sample in samples]
        all_ratings = read_ratings(write_ratings(path, raters, speakers))
    print("top-1, top-5 and top-10 in %, with the standard deviation between files")
    for name, options in CONFIGURATIONS.items():
        for label, files in (
            ("31 voices a file", subsets),
            (f"{len(speakers)} in one file", [all_ratings]),
        ):
            curves = 100 * np.array([evaluate(file, "rater", options).top for file in files])
            cells = (
                f"{curves[:, n - 1].mean():5.1f} ±{curves[:, n - 1].std():.1f}" for n in (1, 5, 10)
            )
            print(f"{name:36} {label:18}", *cells)


if __name__ == "__main__":
    main()
