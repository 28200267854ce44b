"""Train the classifiers of characters' sex, age and traits on the training split.

python -m scripts.build.characters DATA
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from festoon.story.script.classifier import WEIGHTS_PATH
from festoon.story.script.features import compute_features
from scripts.build.characters.dataset import read_labelled_books
from scripts.build.characters.examples import collect_examples
from scripts.build.characters.training import PRIORS, FeatureRow, fit_weights


def write_weights(rows: Sequence[FeatureRow]) -> None:
    weights = {target: fit_weights(target, rows) for target in PRIORS}
    WEIGHTS_PATH.write_text(json.dumps({"version": 1, "weights": weights}) + "\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    books = read_labelled_books(parser.parse_args().data, "train")
    examples = (example for book in books for example in collect_examples(book))
    write_weights([FeatureRow(e.book, e.character, compute_features(e.evidence)) for e in examples])


if __name__ == "__main__":
    main()
