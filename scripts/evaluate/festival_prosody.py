"""Festival's tags, accents and breaks for pre-tokenized sentences, as a baseline."""

import re
from typing import NamedTuple

from frontend.syntax.token_encoding import convert_to_ascii
from scripts.build.pronunciation.sources import query_festival

PROGRAM = r"""
(define (count-accents word)
  (apply + (mapcar (lambda (syllable) (parse-number (item.feat syllable "accented")))
                   (item.relation.daughters word 'SylStructure))))
(define (format-token token)
  (let ((accents 0) (breaks 0) (tag nil))
    (mapcar (lambda (word)
              (if (item.relation word 'Word)
                  (begin (set! accents (+ accents (count-accents word)))
                         (set! tag (or tag (item.feat word "pos")))
                         (set! breaks (if (string-matches (item.feat word "pbreak") "BB?") 1 0)))))
            (item.daughters token))
    (format nil "%s %d %d" tag accents breaks)))
(define (answer text)
  (let ((utt (eval (list 'Utterance 'Text text))) (token nil) (rows nil))
    (mapcar (lambda (stage) (stage utt))
            (list Initialize Text Token_POS Token POS Phrasify Word Pauses Intonation))
    (set! token (utt.relation.first utt 'Token))
    (while token
      (set! rows (cons (format-token token) rows))
      (set! token (item.next token)))
    (reverse rows)))
"""
TRAILING_PUNCTUATION = frozenset(",.;:!?")


class FestivalPrediction(NamedTuple):
    tag: str
    has_accent: bool
    has_break: bool


def _attach_punctuation(tokens: list[str]) -> tuple[list[str], list[int]]:
    """Return `tokens` with trailing punctuation attached, and each token's new index."""
    merged_tokens: list[str] = []
    indices = []
    for token in tokens:
        if merged_tokens and TRAILING_PUNCTUATION.issuperset(token):
            merged_tokens[-1] += token
        else:
            text = "".join(convert_to_ascii(token).split())
            merged_tokens.append(text if any(map(str.isalnum, text)) else "-")
        indices.append(len(merged_tokens) - 1)
    return merged_tokens, indices


def predict_with_festival(sentences: list[list[str]]) -> list[FestivalPrediction]:
    """Return a prediction for every token of `sentences`, from Festival with its slt voice."""
    inputs = [_attach_punctuation(tokens) for tokens in sentences]
    lines = query_festival(PROGRAM, [" ".join(tokens) for tokens, _ in inputs])
    predictions = []
    for (tokens, indices), line in zip(inputs, lines, strict=True):
        rows = re.findall(r'"(\S+) (\d+) ([01])"', line)
        if len(rows) != len(tokens):
            raise RuntimeError(f"Festival returned {len(rows)} tokens for {tokens}")
        for tag, accent_count, break_flag in (rows[index] for index in indices):
            predictions.append(FestivalPrediction(tag, accent_count != "0", break_flag == "1"))
    return predictions
