"""Rankings and evaluations as text for the terminal."""

from collections.abc import Mapping, Sequence

import numpy as np

from festoon.voices.attributes import AttributeQuery
from festoon.voices.ranking.covariance import AttributeCovariance
from festoon.voices.ranking.evaluation import TOP_N, RankerEvaluation
from festoon.voices.ranking.ranker import Ranker, VoiceMatch
from festoon_core.formatting import align_columns

MIN_RATIO_SHOWN = 1.15
MAX_RATIOS_SHOWN = 3
MAX_PAIRS_SHOWN = 5


def format_query(query: AttributeQuery) -> str:
    return " ".join(f"{name}={value}" for name, value in query.items())


def format_ranking(ranker: Ranker, query: AttributeQuery, matches: Sequence[VoiceMatch]) -> str:
    """Format `matches` with their likelihood ratios, and the ratios of the first to the second."""
    rows = [["voice", "score", "for", "against"]]
    for name, score in matches:
        ratios = ranker.explain(query, name)
        inverses = {attribute: 1 / ratio for attribute, ratio in reversed(ratios.items())}
        rows.append([name, f"{score:.3f}", _format_ratios(ratios), _format_ratios(inverses, "÷")])
    lines = [f"query: {format_query(query) or 'anything'}", *align_columns(rows)]
    if len(matches) > 1:
        first, second = matches[0].name, matches[1].name
        if comparison := _format_ratios(ranker.explain(query, first, second)):
            lines.append(f"{first} comes before {second} on {comparison}")
    return "\n".join(lines)


def _format_ratios(ratios: Mapping[str, float], operator: str = "×") -> str:
    names = [name for name in ratios if ratios[name] >= MIN_RATIO_SHOWN][:MAX_RATIOS_SHOWN]
    return ", ".join(f"{name} {operator}{min(ratios[name], 999):.1f}" for name in names)


def format_evaluation(result: RankerEvaluation) -> str:
    """Format the curves, the gain shares of sex and age, and the strongest correlations."""
    folds = f"raters held out in {result.fold_count} turns"
    folds = "ten 80/20 splits" if result.hold_out == "split" else folds
    sample = f"{result.rating_count:,} ratings of {result.voice_count:,} voices"
    lines = [f"{sample} by {result.rater_count:,} raters; {folds}"]
    curves = {"accuracy": result.top, "chance": result.chance, **result.subset_curves}
    if (set_size := result.candidate_count) < result.voice_count:
        lines.append(f"Each ranking is of {set_size:,} voices: the right one and a random set.")
        curves[f"among all {result.voice_count:,}"] = result.top_of_all_voices
    rows = [[str(n), *(f"{curve[n - 1]:6.1%}" for curve in curves.values())] for n in TOP_N]
    lines += ["", *align_columns([["top", *curves], *rows]), ""]
    shares = {subset: result.compute_gain_share(subset) for subset in result.subset_curves}
    if cells := [f"{subset} {share:.0%}" for subset, share in shares.items() if share is not None]:
        lines.append(f"Share of the gain over chance: {', '.join(cells)}")
    for subset in ("sex", "age"):
        if (columns := result.subset_columns.get(subset, [subset])) != [subset]:
            lines.append(f"Counted as {subset}: {', '.join(columns)}")
    return "\n".join([*lines, *_format_correlations(result.covariance)]).rstrip()


def _format_correlations(covariance: AttributeCovariance) -> list[str]:
    (names, matrix), correlation = covariance, covariance.correlation
    first, second = np.triu_indices(len(names), 1)
    order = np.argsort(-np.abs(correlation[first, second]), kind="stable")[:MAX_PAIRS_SHOWN]
    rows = [
        [f"{names[a]}, {names[b]}", f"{matrix[a, b]:+.2f}", f"{correlation[a, b]:+.2f}"]
        for a, b in zip(first[order], second[order], strict=True)
    ]
    header = ["closest attributes", "covariance", "correlation"]
    return ["", *align_columns([header, *rows])] if rows else []
