"""Rebuild the bundled contrast model. The result depends only on the data and the parser.

python -m scripts.build.contrast.train DATA [--export labelled.txt]
"""

import argparse
from pathlib import Path

from festoon_core.atomic import write_text
from frontend.prominence.contrast.fitting import fit_contrast
from frontend.prominence.contrast.labelled import parse_passages
from frontend.prominence.contrast.model import CONTRAST_MODEL_PATH
from scripts.build.contrast.books import read_books
from scripts.build.contrast.references import DATA_DIRECTORY, read_references

MODEL_WRITTEN_FILES = ["everyday-contrasts.txt", "everyday-neutral.txt", "literary.txt"]


def read_training_text(data: Path) -> str:
    books = read_books(data)
    lines = [
        reference.format_line(books) for reference in read_references() if not reference.is_test
    ]
    lines += [(DATA_DIRECTORY / name).read_text("utf-8") for name in MODEL_WRITTEN_FILES]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--export", type=Path, help="only write the training passages to this file")
    args = parser.parse_args()
    text = read_training_text(args.data)
    if args.export:
        write_text(args.export, text)
    else:
        fit_contrast(parse_passages(text)).save(CONTRAST_MODEL_PATH, force=True)


if __name__ == "__main__":
    main()
