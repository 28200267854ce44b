"""Score the bundled contrast model on text that it was neither fitted to nor tuned on.

python -m scripts.evaluate.contrast DATA
"""

import argparse
import re
from pathlib import Path

from frontend.prominence.contrast.detector import ContrastDetector
from frontend.prominence.contrast.evaluation import evaluate_contrast, format_contrast_scores
from frontend.prominence.contrast.labelled import parse_passages
from scripts.build.contrast.books import read_books
from scripts.build.contrast.references import DATA_DIRECTORY, read_references


def read_test_sets(data: Path) -> dict[str, str]:
    """Return each set's labelled passages. All Harvard and ARCTIC sentences count as neutral."""
    books, references = read_books(data), [r for r in read_references() if r.is_test]
    texts = {"everyday": (DATA_DIRECTORY / "everyday-test.txt").read_text("utf-8")}
    for sample in ("cued", "uniform"):
        lines = (r.format_line(books) for r in references if r.sample == sample)
        texts[f"books, {sample}"] = "\n".join(lines)
    prompts = (data / "speech/arctic-slt/etc/txt.done.data").read_text("utf-8")
    return texts | {
        "Harvard": (data / "text/harvard-sentences/harvard-sentences.txt").read_text("utf-8"),
        "ARCTIC": "\n".join(re.findall(r'"(.*)"', prompts)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    texts, detector = read_test_sets(parser.parse_args().data), ContrastDetector()
    scores = {name: evaluate_contrast(parse_passages(texts[name]), detector) for name in texts}
    print(format_contrast_scores(scores, "set"))


if __name__ == "__main__":
    main()
