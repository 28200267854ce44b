"""Evaluation of a contrast detector on labelled passages."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from frontend.prominence.contrast.detector import ContrastDetector
from frontend.prominence.contrast.labelled import ContrastPassage


class ContrastScores(NamedTuple):
    """Counts, and ratios that are None where the denominator is 0."""

    passages: int
    pairs: int
    """The number of labelled pairs."""
    precision: float | None
    recall: float | None
    neutral: int
    """The number of passages with no labelled pair."""
    neutral_emphasised: float | None


def evaluate_contrast(
    passages: Sequence[ContrastPassage], detector: ContrastDetector
) -> ContrastScores:
    """Score a contrast detector.

    Args:
        passages: The reference, from `read_passages`.
        detector: The detector to score.

    Returns:
        The scores. A detected pair is correct if its words are in the two sides of a labelled one.
    """
    detections = detector.find_contrasts([passage.utterance for passage in passages])
    results = list(zip((passage.contrasts for passage in passages), detections, strict=True))
    correct_count = sum(
        any(left in left_side and right in right_side for left, right in detected)
        for reference, detected in results
        for left_side, right_side in reference
    )
    pair_count = sum(len(reference) for reference, _ in results)
    false_positives = [bool(detected) for reference, detected in results if not reference]
    return ContrastScores(
        passages=len(passages),
        pairs=pair_count,
        precision=_compute_ratio(correct_count, sum(map(len, detections))),
        recall=_compute_ratio(correct_count, pair_count),
        neutral=len(false_positives),
        neutral_emphasised=_compute_ratio(sum(false_positives), len(false_positives)),
    )


def format_contrast_scores(scores: Mapping[str, ContrastScores], title: str = "model") -> str:
    """Return a table with a row for each entry of `scores`; `title` heads the first column."""
    width = max(map(len, [title, *scores]))
    lines = [f"{title:{width}}  passages  pairs  precision  recall  neutral  emphasised"]
    for name, row in scores.items():
        ratios = row.precision, row.recall, row.neutral_emphasised
        precision, recall, emphasised = ("-" if r is None else f"{r:.1%}" for r in ratios)
        lines.append(
            f"{name:{width}} {row.passages:9} {row.pairs:6} {precision:>10} {recall:>7} "
            f"{row.neutral:8} {emphasised:>11}"
        )
    return "\n".join(lines)


def _compute_ratio(numerator: int, denominator: int) -> float | None:
    return numerator / denominator if denominator else None
