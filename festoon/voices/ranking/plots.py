"""Figures 3 and 4 of Greene et al. (2012), plotted from an evaluation."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from festoon.voices.ranking.evaluation import TOP_N, RankerEvaluation
from festoon_core.atomic import open_output
from festoon_core.errors import UsageError
from festoon_core.overwrite import OutputKind, guard_overwrite

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
INCHES_PER_LABEL = 0.14
MAX_LABEL_LENGTH = 28


def plot_evaluation(evaluation: RankerEvaluation, path: Path | str, force: bool = False) -> None:
    """Write the n-best curves and the covariance matrix to the image file `path`."""
    if Path(path).suffix.lower() not in PLOT_SUFFIXES:
        raise UsageError(f"the suffix must be {', '.join(PLOT_SUFFIXES)}", path)
    height = min(max(7, 2 + INCHES_PER_LABEL * len(evaluation.covariance.names)), 30)
    subsets = evaluation.subset_curves
    with rc_context({"text.parse_math": False}):  # attribute names are user input
        figure = Figure((5.5 + 1.1 * height, height), layout="constrained")
        panels = figure.subplot_mosaic(
            [["curve", "covariance"], ["subsets" if subsets else "curve", "covariance"]],
            width_ratios=[5, height],
        )
        _draw_curves(panels["curve"], evaluation, {})
        title = "Each rater held out" if evaluation.hold_out == "rater" else "Ten 80/20 splits"
        panels["curve"].set_title(f"{title}, ranking {evaluation.candidate_count:,} voices")
        if subsets:
            _draw_curves(panels["subsets"], evaluation, subsets)
            panels["subsets"].set_title("Sex and age, with their share of the gain over chance")
        _draw_covariance(panels["covariance"], evaluation)
        with guard_overwrite({OutputKind.PLOT: path}, force=force), open_output(path) as file:
            figure.savefig(file, format=Path(path).suffix[1:], dpi=110)


def _draw_curves(axes: Axes, evaluation: RankerEvaluation, subsets: dict[str, list[float]]) -> None:
    axes.plot(TOP_N, evaluation.top, "o-", color="black", markersize=4, label="all attributes")
    for name, curve in subsets.items():
        share = evaluation.compute_gain_share(name)
        axes.plot(TOP_N, curve, ".-", label=name if share is None else f"{name} ({share:.0%})")
    axes.plot(TOP_N, evaluation.chance, "--", color="grey", label="chance")
    axes.set(xticks=TOP_N, ylim=(0, 1.02), xlabel="n", ylabel="right voice among the best n")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")


def _draw_covariance(axes: Axes, evaluation: RankerEvaluation) -> None:
    names, matrix = evaluation.covariance
    # The colour scale covers the off-diagonal entries; the variances would dominate it.
    limit = np.abs(matrix - np.diag(matrix.diagonal())).max() or 1
    image = axes.imshow(matrix, cmap="RdBu_r", vmin=-limit, vmax=limit)
    labels = [name[:MAX_LABEL_LENGTH] for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=90, fontsize="small")
    axes.set_yticks(range(len(names)), labels, fontsize="small")
    axes.set_title("Covariance of the attributes")
    axes.figure.colorbar(image, ax=axes, shrink=0.6, extend="max")
