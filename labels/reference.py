"""The reference page of a layout's fields."""

from itertools import groupby

from labels.features.declaration import Feature
from labels.layout import TRAILER, Layout

MAX_LISTED_VALUES = 40


def format_reference(layout: Layout) -> str:
    """Return a Markdown page with every field of `layout`, in the order of the label."""
    template = "".join(feature.prefix + feature.key for feature in layout.stock_features)
    template += f"/key:value/key:value...{TRAILER}j3" if layout.extra_features else ""
    lines = [
        "# Label fields",
        "",
        "`festoon fields` prints this page, with your own features if you give `--features`.",
        "",
        "```text",
        template.replace("/B:", "\n/B:").replace("/D:", "\n/D:").replace("/G:", "\n/G:"),
        "```",
        "",
        "A field that has no value, as most have none in a pause, is `x`. Counts can run past the",
        "values listed, which are those that the questions ask about.",
    ]
    for group, features in groupby(layout.features, lambda feature: feature.group):
        lines += ["", f"## Group `{group}`", "", "| Key | Name | Level | Values | Meaning |"]
        lines += ["|---|---|---|---|---|", *map(_format_row, features)]
    return "\n".join(lines) + "\n"


def _format_row(feature: Feature) -> str:
    description = feature.description.replace("|", "\\|")
    cells = (f"`{feature.key}`", feature.name, feature.level, _format_values(feature), description)
    return f"| {' | '.join(cells)} |"


def _format_values(feature: Feature) -> str:
    values = list(feature.values)
    if feature.kind == "phone":
        return "phones"
    if feature.kind == "emphatic phone":
        return "".join(f"`{value}`, " for value in values[:3]) + "..."
    first = int(values[0]) if feature.is_numeric else 0
    if feature.is_numeric and len(values) > 2 and values == [*range(first, first + len(values))]:
        return f"{values[0]} to {values[-1]}"
    ellipsis = " ..." if len(values) > MAX_LISTED_VALUES else ""
    return " ".join(f"`{value}`" for value in values[:MAX_LISTED_VALUES]) + ellipsis
