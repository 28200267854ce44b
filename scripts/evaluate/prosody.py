"""Score Festoon's and Festival's accents and phrase breaks on the Helsinki corpus's test set.

python -m scripts.evaluate.prosody DATA
"""

import argparse
from pathlib import Path

import numpy as np

from frontend.pipeline import FrontEnd
from frontend.prominence.accent import BAGGED_CART, NETWORK
from frontend.prominence.evaluation import score_accents
from frontend.prominence.labelled import (
    UNLABELLED,
    LabelledToken,
    build_labelled_text,
    parse_labelled_tokens,
)
from frontend.utterance import flatten_words
from scripts.evaluate.festival_prosody import predict_with_festival

STRONG_BOUNDARY = 2


def print_break_scores(
    name: str, boundaries: np.ndarray, breaks: np.ndarray, is_final: np.ndarray
) -> None:
    """Print precision, recall and F1 with and without the final words. Arrays are (words,)."""
    cells = []
    for mask in (boundaries != UNLABELLED, (boundaries != UNLABELLED) & ~is_final):
        reference, predicted = boundaries[mask] == STRONG_BOUNDARY, breaks[mask]
        denominators = predicted.sum(), reference.sum(), (predicted.sum() + reference.sum()) / 2
        cells += [np.sum(reference & predicted) / denominator for denominator in denominators]
    print(f"| {name} |", " | ".join(f"{cell:.1%}" for cell in cells), "|")


def find_punctuation_breaks(sentences: list[list[LabelledToken]]) -> tuple[np.ndarray, np.ndarray]:
    """Return masks of the tokens before punctuation or the end, and of those before no word."""
    is_punctuated, is_final = [], []
    for tokens in sentences:
        is_word = [any(map(str.isalnum, token.text)) for token in tokens]
        is_punctuated += [not flag for flag in is_word[1:]] + [True]
        is_final += [not any(is_word[index + 1 :]) for index in range(len(tokens))]
    return np.array(is_punctuated), np.array(is_final)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of public data")
    parser.add_argument("--without-festival", action="store_true", help="skip the slow baseline")
    args = parser.parse_args()
    path = args.data / "text" / "helsinki-prosody" / "test.txt"
    sentences = parse_labelled_tokens(path.read_text("utf-8"), path)
    tokens = [token for sentence in sentences for token in sentence]
    prominence, boundary = np.array([(token.prominence, token.boundary) for token in tokens]).T
    forms = [[token.text for token in sentence] for sentence in sentences]
    baseline = [] if args.without_festival else predict_with_festival(forms)

    print("| Accents | Words | Two-way | Three-way | Calibration error |\n|---|---|---|---|---|")
    for model in (BAGGED_CART, NETWORK):
        text = build_labelled_text(sentences)
        FrontEnd(accent_model=model).annotate_utterances(text.utterances)
        words = flatten_words(text.utterances)
        levels, probabilities = np.array([(w.prominence, w.accent_probability) for w in words]).T
        count, two_way, three_way, error = score_accents(text.prominence, levels, probabilities)
        print(f"| {model} | {count:,} | {two_way:.2%} | {three_way:.2%} | {error:.3f} |")
    if baseline:
        accents = np.array([prediction.has_accent for prediction in baseline], int)
        scores = score_accents(prominence, accents, accents)
        print(f"| Festival | {scores.words:,} | {scores.two_way:.2%} | | |")

    print("\n| Strong boundaries | Precision | Recall | F1 | Inside utterances: P | R | F1 |")
    print("|---|---|---|---|---|---|---|")
    is_final = np.array([word is u.words[-1] for u in text.utterances for word in u.words])
    print_break_scores("Festoon", text.boundary, np.array([w.pauses > 0 for w in words]), is_final)
    is_punctuated, is_final = find_punctuation_breaks(sentences)
    print_break_scores("Punctuation alone", boundary, is_punctuated, is_final)
    if baseline:
        breaks = np.array([prediction.has_break for prediction in baseline])
        print_break_scores("Festival", boundary, breaks | is_final, is_final)


if __name__ == "__main__":
    main()
