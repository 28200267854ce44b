"""Measure speaker attribution on the raw text of PDNC novels, or of children's books.

    python -m scripts.evaluate.speaker_attribution DATA [--with-list]
    python -m scripts.evaluate.speaker_attribution DATA --childrens-books [--development]

"Named" figures need the annotation to list the predicted name for the speaker. "Paired" figures
ignore names, and match predicted and annotated characters one to one. "Mapped" figures map each
predicted character to the annotated speaker of most of its lines, so a split character is correct.
An undetected quotation is an error. Those of a crowd or an unknown speaker are excluded.
A main character has at least MIN_MAIN_QUOTATIONS quotations. It is split if two of the predicted
characters that map to it have a tenth of those each, and at least two.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from festoon.story.dialogue import attribution
from festoon.story.dialogue.analysis import Story, analyze_story
from festoon.story.dialogue.character_list import normalize_name, read_character_list
from festoon.story.dialogue.speech_filter import normalize_punctuation
from festoon.story.dialogue.turns import Turn
from scripts.evaluate import dialogue_corpora as corpora
from scripts.evaluate.childrens_quotations import read_childrens_books

type Outcomes = dict[str, list[bool]]
"""For each metric, whether each item is counted."""
type Confusions = dict[str, Counter[int | None]]
"""For each annotated speaker, the number of quotations of each predicted character."""

MIN_MAIN_QUOTATIONS = 5
METRICS = (
    "found", "named", "paired", "mapped", "explicit named", "explicit paired", "explicit mapped",
    "split", "narrator kept", "marked", "doubtful", "sure",
)  # fmt: skip


def match_speakers(confusions: Confusions, count: int) -> tuple[dict[int, str], dict[int, str]]:
    """Return the paired and the mapped annotated speaker of `count` predicted characters."""
    speakers = list(confusions)
    matrix = [[counts[index] for index in range(count)] for counts in confusions.values()]
    rows, columns = linear_sum_assignment(matrix, maximize=True)
    paired = {column: speakers[row] for row, column in zip(rows, columns, strict=True)}
    return paired, dict(enumerate(speakers[row] for row in np.argmax(matrix, axis=0)))


def score_story(reference: corpora.AnnotatedBook, story: Story) -> Outcomes:
    outcomes: Outcomes = defaultdict(list)
    first_spans: dict[int, tuple[corpora.AnnotatedQuotation, Turn | None]] = {}
    confusions: Confusions = defaultdict(Counter)
    for quotation, turn in corpora.align_quotations(reference, story):
        if quotation.speaker == corpora.NARRATOR_LABEL:
            outcomes["narrator kept"].append(turn is None)
        elif id(quotation) not in first_spans and not quotation.speaker.startswith("_"):
            first_spans[id(quotation)] = quotation, turn
            confusions[quotation.speaker].update([turn.speaker] if turn else [])
    named = dict(enumerate(reference.aliases.get(normalize_name(c.name)) for c in story.characters))
    paired, mapped = match_speakers(confusions, len(named))
    for quotation, turn in first_spans.values():
        outcomes["found"].append(turn is not None)
        for metric, speakers in {"named": named, "paired": paired, "mapped": mapped}.items():
            is_correct = turn is not None and speakers.get(turn.speaker) == quotation.speaker
            for prefix in ("", "explicit ") if quotation.is_explicit else ("",):
                outcomes[prefix + metric].append(is_correct)
        if turn:
            is_doubtful = turn.confidence < attribution.DOUBT_THRESHOLD
            outcomes["doubtful" if is_doubtful else "sure"].append(outcomes["paired"][-1])
            outcomes["marked"].append(is_doubtful)
    for speaker, counts in confusions.items():
        if counts.total() >= MIN_MAIN_QUOTATIONS:
            voices = [n for n, count in counts.items() if count >= max(2, counts.total() / 10)]
            outcomes["split"].append(sum(mapped[n] == speaker for n in voices) > 1)
    return outcomes


def print_outcomes(name: str, outcomes: Outcomes) -> None:
    rates = (f"{key} {np.mean(outcomes[key]):6.1%}" for key in METRICS if outcomes[key])
    counts = f"{len(outcomes['found']):5} quotations {len(outcomes['split']):3} main "
    print(f"{name:24.24}", counts, *rates)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--childrens-books", action="store_true")
    parser.add_argument("--development", action="store_true", help="use the development books")
    parser.add_argument("--with-list", action="store_true", help="use PDNC's character lists")
    options = parser.parse_args()
    novels = options.data / "text" / "pdnc" / "data"
    if options.childrens_books:
        split = "development" if options.development else "test"
        references = read_childrens_books(options.data, split)
    else:
        names = corpora.DEVELOPMENT_NOVELS if options.development else corpora.TEST_NOVELS
        references = (corpora.read_pdnc(novels / name) for name in names)
    totals: dict[str, Outcomes] = defaultdict(lambda: defaultdict(list))
    for reference in references:
        list_path = novels / reference.name / "character_info.csv"
        entries = read_character_list(list_path) if options.with_list else []
        story = analyze_story(reference.book, normalize_punctuation(reference.book.text), entries)
        attribution.attribute_speakers(story)
        for key, values in score_story(reference, story).items():
            totals[reference.genre if options.childrens_books else reference.name][key] += values
            totals["all"][key] += values
    for name in sorted(totals, key="all".__eq__):
        print_outcomes(name, totals[name])


if __name__ == "__main__":
    main()
