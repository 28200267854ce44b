"""Fit the homograph classifiers: python -m scripts.build.pronunciation.homographs DATA

Rerun it whenever the tagger changes. With --evaluate it cross-validates and writes nothing.
"""

import argparse
import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from festoon_core.errors import FestoonError
from frontend.en.pronunciation.homograph_classifier import (
    WEIGHTS_PATH,
    HomographContext,
    choose_reading,
    extract_context,
    group_features,
)
from frontend.en.pronunciation.homographs import list_readings
from frontend.pronunciation.hash_table import write_hash_table
from frontend.syntax.stage import parse
from frontend.text.document import read_utterance
from scripts.build.pronunciation.homograph_examples import (
    HomographExample,
    compute_similarity,
    read_fiction_examples,
    read_synthetic_examples,
    read_wikipedia_examples,
)
from scripts.build.pronunciation.sources import parse_festival_phones, query_festival

FOLD_COUNT = 5
L2_PENALTY = 1.0
MIN_WEIGHT = 0.02
# A larger feature value is a weaker penalty on its weight.
STRONG_VALUE = 3.0
TAG_VALUE = 1.5
NEIGHBOR_VALUE = 0.5

FESTIVAL_WORDS = """
(define (answer text)
  (let ((utt (eval (list 'Utterance 'Text text))))
    (PostLex (Word (Phrasify (POS (Token (Token_POS (Text (Initialize utt))))))))
    (mapcar
      (lambda (word)
        (cons (item.name word)
          (mapcar
            (lambda (syllable)
              (list (mapcar (lambda (phone) (intern (item.name phone))) (item.daughters syllable))
                    (item.feat syllable 'stress)))
            (item.relation.daughters word 'SylStructure))))
      (utt.relation.items utt 'Word))))
"""

type AnalyzedExample = tuple[HomographExample, HomographContext | None]
"""The context is None if the tokenizer does not produce the homograph as a word."""
type WeightGroups = dict[str, dict[str, float]]


def analyze_examples(examples: Sequence[HomographExample]) -> list[AnalyzedExample]:
    utterances = {}
    for text in dict.fromkeys(example.text for example in examples):
        try:
            utterances[text] = read_utterance(text)
        except FestoonError as error:
            print(f"cannot read {text!r}: {error}")
    parse(list(utterances.values()))
    cases = []
    for example in examples:
        words = utterances[example.text].words if example.text in utterances else []
        contexts = (
            extract_context(words, index)
            for index, word in enumerate(words)
            if word.start <= example.start < word.end and word.text.lower() == example.spelling
        )
        cases.append((example, next(contexts, None)))
    return cases


def get_feature_value(group: str, feature: str) -> float:
    if group == "cues" or feature.startswith(("case=", "auxiliary=", "word=")):
        return STRONG_VALUE
    if feature.startswith(("pos=", "tag=")):
        return TAG_VALUE
    return 1.0 if "=" in feature else NEIGHBOR_VALUE


def compute_differences(
    example: HomographExample, context: HomographContext
) -> Iterator[dict[str, float]]:
    """Yield the correct reading's feature vector minus that of each incorrect reading."""
    rows = {
        reading.role: {
            f"{group}\t{feature}": get_feature_value(group, feature)
            for group, features in group_features(reading, context)
            for feature in features
        }
        for reading in list_readings(example.spelling)
    }
    correct = rows.pop(example.role)
    for incorrect in rows.values():
        yield correct | {name: correct.get(name, 0) - value for name, value in incorrect.items()}


def fit_weights(cases: Sequence[AnalyzedExample]) -> WeightGroups:
    """Fit a logistic regression that ranks the correct reading above each incorrect one."""
    vectorizer = DictVectorizer(sort=False)
    rows = vectorizer.fit_transform(
        row
        for example, context in cases
        if context
        for row in compute_differences(example, context)
    )
    signs = np.resize([1, -1], rows.shape[0])  # a classifier needs two classes
    classifier = LogisticRegression(
        alpha=L2_PENALTY,
        fit_intercept=False,
        solver="liblinear",
        dual=True,
        tol=0.01,
        random_state=0,
    )
    classifier.fit(rows.multiply(signs[:, None]).tocsr(), signs)
    model: WeightGroups = defaultdict(dict)
    coefficients = classifier.coef_[0].tolist()
    for name, coefficient in zip(vectorizer.feature_names_, coefficients, strict=True):
        group, feature = name.split("\t")
        weight = coefficient * get_feature_value(group, feature)
        if abs(weight) >= MIN_WEIGHT:
            model[group][feature] = round(weight, 2)
    return model


def cross_validate(
    cases: Sequence[AnalyzedExample],
) -> Iterator[tuple[HomographExample, str | None]]:
    """Yield each example with the role predicted by a model fitted without its group."""
    folds = [zlib.crc32(example.group.encode()) % FOLD_COUNT for example, _ in cases]
    for fold in range(FOLD_COUNT):
        model = fit_weights(
            [case for case, case_fold in zip(cases, folds, strict=True) if case_fold != fold]
        )
        for (example, context), case_fold in zip(cases, folds, strict=True):
            if case_fold == fold:
                reading = context and choose_reading(example.spelling, context, model.__getitem__)
                yield example, reading.role if reading else None


def predict_festival_roles(
    examples: Sequence[HomographExample],
) -> Iterator[tuple[HomographExample, str | None]]:
    """Yield each example with the role whose phones are most similar to Festival's."""
    # Festival spells out any word that touches a character beyond ASCII.
    texts = [re.sub(r"[^ -~]", " ", example.text.replace("’", "'")) for example in examples]
    predictions = query_festival(FESTIVAL_WORDS, texts)
    for example, answer in zip(examples, predictions, strict=True):
        prefix = f'{example.spelling}"'
        entries = [entry for entry in answer.lower().split('("') if entry.startswith(prefix)]
        earlier = re.findall(r"\w+", example.text[: example.start].lower()).count(example.spelling)
        phones = parse_festival_phones(entries[min(earlier, len(entries) - 1)]) if entries else ()
        nearest = max(
            list_readings(example.spelling),
            key=lambda reading: compute_similarity(reading.phones, phones),
        )
        yield example, nearest.role if phones else None


def print_accuracy(name: str, predictions: Iterator[tuple[HomographExample, str | None]]) -> None:
    counts = Counter((example.source, role == example.role) for example, role in predictions)
    for source in ("wikipedia", "fiction"):
        total = counts[source, True] + counts[source, False]
        print(f"{name}, {source}: {counts[source, True] / total:.1%} of {total}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--evaluate", action="store_true")
    arguments = parser.parse_args()
    wikipedia_examples, fiction_examples = (
        list(read_wikipedia_examples(arguments.data)),
        list(read_fiction_examples(arguments.data)),
    )
    cases = analyze_examples([*wikipedia_examples, *fiction_examples, *read_synthetic_examples()])
    if arguments.evaluate:
        print_accuracy("Festoon", cross_validate(cases))
        print_accuracy(
            "Festival", predict_festival_roles(wikipedia_examples[::10] + fiction_examples)
        )
    else:
        encode_json = json.JSONEncoder(separators=(",", ":")).encode
        write_hash_table(
            WEIGHTS_PATH,
            {group: encode_json(weights) for group, weights in fit_weights(cases).items()},
        )


if __name__ == "__main__":
    main()
