"""Emphasis values and nuclear accents, derived from emphatic spans and pitch accents."""

from frontend.utterance import Emphasis, Utterance, Word

EMPHATIC_PROMINENCE = 2


def settle_prominence(utterance: Utterance) -> None:
    """Set `emphasis` and `nuclear` on each word, and accent the words of emphatic spans.

    Args:
        utterance: A phrased utterance, modified in place. A sentence's spans alternate A and B.
    """
    emphasis_by_span: dict[int, Emphasis] = {}
    previous: Word | None = None  # the last emphatic word
    nucleus: Word | None = None
    for word in utterance.words:
        word.nuclear = False
        if word.span:
            follows_a = previous and previous.sentence == word.sentence and previous.emphasis == "A"
            word.emphasis = emphasis_by_span.setdefault(word.span, "B" if follows_a else "A")
            word.accent, word.prominence = True, EMPHATIC_PROMINENCE
            previous = nucleus = word
        else:
            word.emphasis = "0"
            if word.accent and not (nucleus and nucleus.span):
                nucleus = word
        if word.boundary and nucleus:
            nucleus.nuclear, nucleus = True, None
