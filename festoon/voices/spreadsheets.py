"""Users' tables of ratings, characters and responses, with normalized cells."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from festoon_core.tables import Row, parse_table

BLANKS = frozenset(["", "-", "na", "n/a", "#n/a", "nan", "null"])
"""The lower-case cell values that denote a missing value."""
SUMMARY_LABEL = re.compile(r"((grand |sub-?)?totals?\b.*|sum|overall|average|mean):?", re.I)
"""The label of a spreadsheet's totals row."""
_DOWNLOAD_NAME = re.compile(r"(.*?)(?: ?\((\d{1,9})\))?", re.DOTALL)


def parse_spreadsheet(text: str, column: str, source: Path | str) -> list[Row]:
    """Return the header that contains `column` and the rows below it; [] if there is none."""
    text = unicodedata.normalize("NFC", text).replace("\ufeff", "")  # of concatenated files
    rows = parse_table(text, [column], source) or []
    return [
        Row(line, [" ".join(cell.split()) for cell in cells])
        for line, cells in rows
        if not cells[0].startswith("```")
    ]


def sort_downloads[P: Path | str](paths: Iterable[P]) -> list[P]:
    """Return `paths` in their order, but a browser's "a (1).csv" after "a.csv", unlike a shell."""
    ranks: dict[Path, int] = {}

    def compute_sort_key(path: P) -> tuple[int, int]:
        match = _DOWNLOAD_NAME.fullmatch(Path(path).stem)
        assert match
        original = Path(path).parent / f"{match[1]}{Path(path).suffix}"
        return ranks.setdefault(original, len(ranks)), int(match[2] or 0)

    return sorted(paths, key=compute_sort_key)
