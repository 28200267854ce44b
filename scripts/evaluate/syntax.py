"""Score the tagger and parser, and Festival's tagger, on the treebank's development set.

python -m scripts.evaluate.syntax DATA
"""

import argparse
from pathlib import Path

import numpy as np

from frontend.syntax.conllu import complete_conllu
from scripts.build.treebank import TreebankToken, parse_treebank, read_treebank
from scripts.evaluate.festival_prosody import predict_with_festival


def format_bare_conllu(sentences: list[list[TreebankToken]]) -> str:
    """Return CoNLL-U with only the ID and FORM columns."""
    return "".join(
        "".join(f"{number}\t{token.form}\n" for number, token in enumerate(sentence, 1)) + "\n"
        for sentence in sentences
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of public data")
    sentences = read_treebank(parser.parse_args().data, "dev")
    parsed = parse_treebank(complete_conllu(format_bare_conllu(sentences), "dev"))
    tokens, predictions = ([t for s in treebank for t in s] for treebank in (sentences, parsed))
    matches = np.array(tokens, object) == np.array(predictions, object)
    is_correct = dict(zip(TreebankToken._fields, matches.T, strict=True))
    print(f"{len(tokens):,} tokens")
    for name, column in [("UPOS", "pos"), ("Penn tag", "tag"), ("lemma", "lemma"), ("UAS", "head")]:
        print(f"{name}: {is_correct[column].mean():.1%}")
    print(f"LAS, subtypes included: {(is_correct['head'] & is_correct['deprel']).mean():.1%}")

    # Festival has no parser, and uses non-Penn tags for punctuation, "to" and "of".
    baseline = predict_with_festival([[token.form for token in sentence] for sentence in sentences])
    baseline_matches = np.array(
        [b.tag == t.tag.lower() for b, t in zip(baseline, tokens, strict=True)]
    )
    mask = np.array([token.form.isalpha() and "$" not in token.tag for token in tokens])
    mask &= [token.form.lower() not in ("to", "of") for token in tokens]
    print(
        f"Penn tag on the {mask.sum():,} plain words that both tag sets treat alike: "
        f"Festoon {is_correct['tag'][mask].mean():.1%}, "
        f"Festival {baseline_matches[mask].mean():.1%}"
    )


if __name__ == "__main__":
    main()
