"""Plots of an utterance's dependencies, accents, contrasts, and metrical tree and grid."""

from itertools import accumulate, pairwise
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from festoon_core.atomic import open_atomic_path
from festoon_core.errors import FestoonError, UsageError
from festoon_core.overwrite import OutputKind, guard_overwrite
from frontend.metrical import MetricalNode, build_metrical_tree
from frontend.utterance import Utterance, Word

MAX_WORDS = 120
PLOT_SUFFIXES = (".png", ".svg", ".pdf")
BLACK, DARK_GRAY, LIGHT_GRAY, BLUE = "#222222", "#666666", "#b8bec6", "#3a7ca5"
EMPHASIS_COLORS = {"A": "#c8452d", "B": "#8a4fa3"}
_INCHES_PER_CHARACTER = 0.085


def plot_utterance(utterance: Utterance, path: Path | str, *, force: bool = False) -> None:
    """Plot an annotated utterance.

    Args:
        utterance: An utterance of at most 120 words from `FrontEnd`.
        path: The output file. Its suffix, .png, .svg or .pdf, selects the format.
        force: Whether to replace a file other than an earlier plot.

    Raises:
        FestoonError: The suffix is unsupported, the utterance is too long, or `path` needs `force`.
    """
    if Path(path).suffix.lower() not in PLOT_SUFFIXES:
        raise UsageError(f"a plot's suffix must be one of {', '.join(PLOT_SUFFIXES)}", path)
    words = utterance.words
    if len(words) > MAX_WORDS:
        raise FestoonError(f"a plot must have at most {MAX_WORDS} words, got {len(words)}")
    edges = [0.0, *accumulate(map(_compute_width, words))]
    word_xs = [(left + right) / 2 for left, right in pairwise(edges)]
    syllable_xs = [
        left + (right - left) * (index + 0.5) / len(word.syllables)
        for word, (left, right) in zip(words, pairwise(edges), strict=True)
        for index in range(len(word.syllables))
    ]
    with rc_context({"text.parse_math": False, "font.size": 9}):
        figure = Figure((edges[-1] + 1.2, 8), layout="constrained")
        rows = figure.subplots(5, sharex=True, height_ratios=(2.2, 1.2, 1.3, 1.3, 2.4))
        _draw_dependencies(rows[0], words, word_xs)
        _draw_words(rows[1], utterance, word_xs)
        _draw_accents(rows[2], words, word_xs)
        tree, grid = build_metrical_tree(utterance)
        _draw_grid(rows[3], words, grid, syllable_xs)
        rows[4].set_ylim(_draw_tree(rows[4], tree, syllable_xs)[1] + 0.3, -0.2)
        titles = ("dependencies", "words,\ncontrasts", "accent\nprobability", "grid", "tree")
        for axes, title in zip(rows, titles, strict=True):
            axes.set(xlim=(0, edges[-1]), xticks=[], yticks=[], frame_on=False)
            axes.set_ylabel(title, color=DARK_GRAY)
        with (
            guard_overwrite({OutputKind.PLOT: path}, force=force),
            open_atomic_path(path) as temporary_path,
        ):
            figure.savefig(temporary_path, dpi=130)


def _compute_width(word: Word) -> float:
    phone_characters = sum(len(" ".join(syllable.phones)) + 3 for syllable in word.syllables)
    return _INCHES_PER_CHARACTER * max(8, 1.4 * len(word.text) + 3, 0.9 * phone_characters)


def _get_color(word: Word, default: str = BLACK) -> str:
    return EMPHASIS_COLORS.get(word.emphasis, default)


def _draw_dependencies(axes: Axes, words: list[Word], word_xs: list[float]) -> None:
    """Draw each arc one level above the highest arc that it spans."""
    arcs = [(index, word.head) for index, word in enumerate(words) if word.head >= 0]
    heights = [0] * len(words)
    for dependent, head in sorted(arcs, key=lambda arc: abs(arc[0] - arc[1])):
        left, right = sorted((dependent, head))
        height = max(heights[left:right]) + 1
        heights[left:right] = [height] * (right - left)
        start = word_xs[head] + (0.12 if dependent > head else -0.12) / height**0.5
        end = word_xs[dependent]
        axes.plot([start, start, end], [0, height, height], color=BLACK, linewidth=0.7)
        _draw_arrow(axes, end, height, words[dependent].deprel, (start + end) / 2)
    root_height = max(heights) + 1
    for word, x in zip(words, word_xs, strict=True):
        if word.head < 0:
            _draw_arrow(axes, x, root_height, "root", x)
    axes.set_ylim(0, root_height + 0.6)


def _draw_arrow(axes: Axes, x: float, height: float, label: str, label_x: float) -> None:
    style = {"arrowstyle": "-|>", "color": BLACK, "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", (x, 0), (x, height), arrowprops=style)
    axes.text(label_x, height, label, ha="center", va="bottom", size=7.5, color=BLUE)


def _draw_words(axes: Axes, utterance: Utterance, word_xs: list[float]) -> None:
    for word, x in zip(utterance.words, word_xs, strict=True):
        weight = "bold" if word.accent else "normal"
        text = word.opening + word.text + word.punctuation
        axes.text(x, 0.8, text, ha="center", size=12, weight=weight, color=_get_color(word))
        tone = f"  {word.tone}" if word.boundary and word.tone != "NONE" else ""
        axes.text(x, 0.6, word.pos + tone, ha="center", size=7, color=DARK_GRAY)
    for pair_index, pair in enumerate(utterance.contrasts):
        left, right = (word_xs[index] for index in pair)
        y, color = 0.3 - 0.2 * (pair_index % 2), EMPHASIS_COLORS["A"]
        axes.plot([left, left, right, right], [0.5, y, y, 0.5], color=color, linewidth=1)
        axes.text((left + right) / 2, y + 0.03, "contrast", ha="center", size=7.5, color=color)
    axes.set_ylim(0, 1)


def _draw_accents(axes: Axes, words: list[Word], word_xs: list[float]) -> None:
    colors = [_get_color(word, BLUE if word.accent else LIGHT_GRAY) for word in words]
    bars = axes.bar(word_xs, [word.accent_probability for word in words], 0.35, color=colors)
    captions = [f"{w.accent_probability:.2f} {w.emphasis.strip('0')}".strip() for w in words]
    axes.bar_label(bars, captions, size=7.5, padding=1)
    axes.axhline(0.5, color=LIGHT_GRAY, linewidth=0.6, linestyle=":", zorder=0)
    axes.set_ylim(0, 1.2)


def _draw_grid(axes: Axes, words: list[Word], grid: list[int], syllable_xs: list[float]) -> None:
    syllables = [(word, syllable) for word in words for syllable in word.syllables]
    for (word, syllable), height, x in zip(syllables, grid, syllable_xs, strict=True):
        axes.plot([x] * height, range(1, height + 1), "x", color=_get_color(word), markersize=5)
        axes.text(x, 0, " ".join(syllable.phones), ha="center", va="top", size=7.5)
    axes.set_ylim(-1.2, max(grid) + 0.6)


def _draw_tree(axes: Axes, node: MetricalNode, syllable_xs: list[float]) -> tuple[float, float]:
    """Draw the subtree of `node` with its leaves at depth 0, and return the node's (x, depth)."""
    if not node.children:
        return syllable_xs[node.peak], 0
    points = [_draw_tree(axes, child, syllable_xs) for child in node.children]
    x, depth = (points[0][0] + points[1][0]) / 2, max(points[0][1], points[1][1]) + 1
    for child, (child_x, child_depth) in zip(node.children, points, strict=True):
        label, width = ("s", 1.5) if child.peak == node.peak else ("w", 0.6)
        axes.plot([x, child_x], [depth, child_depth], color=BLACK, linewidth=width)
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.text(child_x, child_depth, label, ha="center", va="center", bbox=box)
    return x, depth
