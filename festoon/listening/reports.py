"""Plain-text tables of the statistics of listening tests."""

from collections.abc import Iterator

from festoon.listening.answers import CHOSEN, CONTROL
from festoon.listening.results import SIGN_TEST_KEYS, SIGNIFICANCE_LEVEL, Statistics
from festoon_core.formatting import align_columns

MAX_ITEM_LENGTH = 50
SIGN_TEST_HEADER = ("listeners better", "worse", "p", "scenes better", "worse", "p")


def format_results(results: Statistics) -> str:
    """Format the return value of `listening_results`."""
    formatters = {"prominence": _format_prominence, "cast": _format_cast}
    tables = []
    for test in results["tests"]:
        heading, *lines = formatters.get(test["test"], _format_preference)(test)
        if any(t["test"] == test["test"] and t["id"] != test["id"] for t in results["tests"]):
            heading += f" (test {test['id'] or 'without an id'})"
        tables.append("\n".join([heading, *lines]))
    return "\n\n".join(tables)


def _format_preference(test: Statistics) -> Iterator[str]:
    title = ", ".join(filter(None, [test["test"].capitalize(), test["voice"]]))
    yield _format_heading(title, test)
    listeners = ", ".join(f"{n} for {name}" for name, n in test["listeners_preferring"].items())
    yield f"By listener: {listeners}; p {_format_p_value(test['p'])}"
    yield "By answer, as in the paper:"
    header = [*test["preferred"], "no preference", "p without ties", "p with ties split"]
    counts = map(str, [*test["preferred"].values(), test["no_preference"]])
    p_values = map(_format_p_value, [test["p_excluding_ties"], test["p_splitting_ties"]])
    yield from align_columns([header, [*counts, *p_values]])


def _format_prominence(test: Statistics) -> Iterator[str]:
    yield _format_heading(f"Most prominent word, {test['voice']}", test)
    rows = [["word", "found", "chance", "p", "sentence"]]
    for sentence in test["sentences"]:
        item = sentence["item"]
        item = item if len(item) <= MAX_ITEM_LENGTH else f"{item[: MAX_ITEM_LENGTH - 3]}..."
        score, baseline = f"{sentence['right']} of {sentence['answers']}", sentence["chance"]
        p_value = _format_p_value(sentence["p"])
        rows.append([sentence["word"], score, f"{baseline:.0%}", p_value, item])
    yield from align_columns(rows)
    total = f"{test['identified']} of {len(test['sentences'])} sentences"
    yield f"Above chance at p < {SIGNIFICANCE_LEVEL}: {total}"


def _format_cast(test: Statistics) -> Iterator[str]:
    yield from _format_questions(f"The cast of {test['story']}", test)
    rows = [
        [role["name"], role["voice"], f"{role['fit']:.2f}", str(role["answers"])]
        for role in sorted(test["characters"], key=lambda role: -role["fit"])
    ]
    yield from ["", *align_columns([["character", "voice", "fit", "answers"], *rows])]
    for group, summary in test["groups"].items():
        yield from ["", *_format_questions(f"Group {group}", summary)]


def _format_questions(title: str, summary: Statistics) -> Iterator[str]:
    yield _format_heading(title, summary)
    rows = [["from 1 to 5", CHOSEN, CONTROL, *SIGN_TEST_HEADER]]
    for question, result in summary["questions"].items():
        means = [f"{m:.2f}" if (m := result["mean"].get(c)) else "-" for c in (CHOSEN, CONTROL)]
        cells = (
            _format_p_value(result.get(key)) if key.startswith("p") else str(result.get(key, "-"))
            for key in SIGN_TEST_KEYS
        )
        rows.append([question, *means, *cells])
    yield from align_columns(rows)


def _format_heading(title: str, statistics: Statistics) -> str:
    return f"{title}: {statistics['listeners']} listener{'s' * (statistics['listeners'] > 1)}"


def _format_p_value(p_value: float | None) -> str:
    if p_value is None:
        return "-"
    return f"{p_value:.3f}" if p_value >= 0.001 else "<0.001"
