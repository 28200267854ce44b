"""Score text normalization against Festival's: python -m scripts.evaluate.normalization DATA

Every third NeMo case was held out from rule development and scored 49 of 54. The rules have since
been fitted to those errors, so the current score does not estimate accuracy on unseen cases.
"""

import argparse
import json
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError
from frontend.text.document import read_utterance

# Runs only the text modules, up to the Word relation.
FESTIVAL_PROGRAM = """
(voice_cmu_us_slt_arctic_hts)
(define (show text)
  (let ((utt (eval (list 'Utterance 'Text text))))
    (Initialize utt) (Text utt) (Token_POS utt) (Token utt)
    (mapcar (lambda (word) (format t "%s " (item.name word))) (utt.relation.items utt 'Word))
    (format t "\\n")))
"""


class NormalizationCase(NamedTuple):
    written: str
    spoken: str
    is_held_out: bool


def read_cases(data_directory: Path) -> list[NormalizationCase]:
    cases = []
    for path in sorted((data_directory / "text" / "nemo-normalization").glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            written, _, spoken = line.rpartition("~")
            cases.append(NormalizationCase(written, spoken, is_held_out=number % 3 == 0))
    return cases


def normalize_with_festoon(written: str) -> str:
    try:
        return " ".join(word.text for word in read_utterance(written).words)
    except FestoonError:
        return ""


def normalize_with_festival(texts: list[str]) -> list[str]:
    calls = "".join(f"(show {json.dumps(text, ensure_ascii=False)})\n" for text in texts)
    program = (FESTIVAL_PROGRAM + calls).encode()
    result = subprocess.run(["festival", "--pipe"], input=program, capture_output=True, check=True)
    return result.stdout.decode(errors="replace").splitlines()


def fold_exact(spoken: str) -> str:
    """Remove case, punctuation and spacing, so that "PM" equals "P M"."""
    return re.sub(r"[\W_]", "", spoken.lower())


def fold_tolerant(spoken: str) -> str:
    """Also ignore the words on which speakers differ: "and", "the", and "oh" for "zero"."""
    spoken = re.sub(r"\b(and|the)\b", "", spoken.lower())
    return fold_exact(re.sub(r"\b(oh|zero)\b", "o", spoken))


METRICS = {"exact": fold_exact, "tolerant": fold_tolerant}


def format_accuracy(
    cases: list[NormalizationCase],
    readings: dict[NormalizationCase, str],
    fold_text: Callable[[str], str],
) -> str:
    correct_count = sum(fold_text(readings[case]) == fold_text(case.spoken) for case in cases)
    return f"{correct_count}/{len(cases)} {correct_count / len(cases):6.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true", help="list Festoon's differences")
    options = parser.parse_args()
    cases = read_cases(options.data)
    systems = {"Festoon": {case: normalize_with_festoon(case.written) for case in cases}}
    if shutil.which("festival"):
        readings = normalize_with_festival([case.written for case in cases])
        systems["Festival"] = dict(zip(cases, readings, strict=True))
    for split_name, is_held_out in (("development", False), ("every third", True)):
        subset = [case for case in cases if case.is_held_out == is_held_out]
        for name, outputs in systems.items():
            scores = (
                f"{metric} {format_accuracy(subset, outputs, fold_text)}"
                for metric, fold_text in METRICS.items()
            )
            print(f"{split_name:12} {name:9}", *scores, sep="   ")
    if options.errors:
        for case, reading in systems["Festoon"].items():
            if fold_exact(reading) != fold_exact(case.spoken):
                print(f"{case.written}\n  actual:   {reading}\n  expected: {case.spoken}")


if __name__ == "__main__":
    main()
