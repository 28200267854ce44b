"""Synthesis of annotated utterances, including the markup that labels cannot represent."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

import numpy as np

from festoon.synthesis.emphasis import find_foci
from festoon.synthesis.generation import ProsodyOverrides, generate_parameters
from festoon.synthesis.pipeline import vocode_parameters
from festoon.synthesis.speaker import Speaker
from festoon.synthesis.speech import Speech, Timing, accumulate_timings, concatenate_speech
from festoon_core.errors import FestoonError
from frontend.utterance import DEFAULT_DELIVERY, TYPICAL_HERTZ, Utterance
from labels.features.declaration import Feature
from labels.table import LabelTable, tabulate

MAX_BATCH_SIZE = 32

type SpeakerResolver = Callable[[str], Speaker | None]


def speak_utterance(utterance: Utterance, speaker: Speaker) -> Speech:
    """Synthesize an annotated `utterance`, with a timing for each word."""
    return next(speak_utterances([utterance], speaker))


def speak_utterances(
    utterances: Iterable[Utterance],
    speaker: Speaker,
    resolve: SpeakerResolver | None = None,
    features: Sequence[Feature] = (),
) -> Iterator[Speech]:
    """Synthesize `utterances` lazily, labelling them in batches of doubling size.

    `resolve` maps voice names in markup to speakers; a name without one becomes an omission.
    `features` are the custom features that the voice was trained with.
    """
    layout = speaker.label_spec.make_layout(features)
    utterances, batch_size = iter(utterances), 1
    while batch := list(islice(utterances, batch_size)):
        table = tabulate(batch, layout)
        for index, utterance in enumerate(batch):
            if any(word.delivery.voice for word in utterance.words):
                yield _speak_with_voice_changes(utterance, speaker, resolve, features)
            else:
                rows = _UtteranceRows(table, index)
                yield _speak_words(rows, speaker, range(len(utterance.words)))
        batch_size = min(2 * batch_size, MAX_BATCH_SIZE)


def merge_sentence_pauses(sentences: Iterable[Utterance]) -> Iterator[Utterance]:
    """Remove the leading pause after a timed break, so that the break has its exact length."""
    follows_break, is_empty = False, True
    for sentence in sentences:
        if follows_break and sentence.leading_pause_seconds is None:
            sentence = replace(sentence, leading_pause_seconds=0)
        yield sentence
        follows_break, is_empty = sentence.words[-1].pause_seconds is not None, False
    if is_empty:
        raise FestoonError("the text has no words to say")


class _UtteranceRows:
    """The rows of one utterance in a label table."""

    def __init__(self, table: LabelTable, index: int) -> None:
        rows = table.get_rows(index)
        self.utterance = table.utterances[index]
        self.contexts = table.contexts[rows]
        self.phones = table.phones[rows]
        self._foci = find_foci(table, index)
        self._word_indices = table.word_indices[rows]
        self._last_word_indices = np.maximum.accumulate(self._word_indices)  # -1 before any word

    def make_overrides(self, speaker: Speaker) -> ProsodyOverrides:
        deliveries = [word.delivery._replace(voice=None) for word in self.utterance.words]
        overrides = ProsodyOverrides(self._foci, pause_seconds=self._find_timed_pauses())
        if all(delivery == DEFAULT_DELIVERY for delivery in deliveries):
            return overrides
        hertz = TYPICAL_HERTZ
        if any(delivery.hertz for delivery in deliveries):
            log_f0 = generate_parameters(speaker, self.contexts, overrides).log_f0
            hertz = hertz if np.isnan(log_f0).all() else np.exp(np.nanmean(log_f0))
        by_word = np.array([(d.rate, d.compute_semitones(hertz), d.decibels) for d in deliveries])
        rates, semitones, decibels = by_word[self._last_word_indices.clip(0)].T
        return replace(overrides, rates=rates, semitones=semitones, decibels=decibels)

    def _find_timed_pauses(self) -> dict[int, float]:
        """Map rows to seconds. Of consecutive pauses, the first takes the whole duration."""
        words, pauses = self.utterance.words, {}
        for row in np.flatnonzero(self._word_indices < 0).tolist():
            index = self._last_word_indices[row]
            seconds = (
                words[index].pause_seconds if index >= 0 else self.utterance.leading_pause_seconds
            )
            if seconds is not None:
                pauses[row] = 0 if row - 1 in pauses else seconds
        return pauses

    def find_rows(self, words: range) -> range:
        """Return the rows of `words`, with trailing pauses and the utterance's leading one."""
        start, stop = np.searchsorted(self._last_word_indices, [words.start, words.stop]).tolist()
        return range(start if words.start else 0, stop)

    def iter_word_timings(self, words: range, phones: Sequence[Timing]) -> Iterator[Timing]:
        """Yield the timings of `words`; `phones` holds the timings of `find_rows(words)`."""
        starts = np.searchsorted(self._last_word_indices, words) - self.find_rows(words).start
        counts = np.bincount(self._word_indices + 1, minlength=words.stop + 1)[words.start + 1 :]
        edges = [phone.start for phone in phones] + [phones[-1].end]
        for index, start, count in zip(words, starts, counts, strict=False):
            yield Timing(self.utterance.words[index].text, edges[start], edges[start + count])


def _speak_words(rows: _UtteranceRows, speaker: Speaker, words: range) -> Speech:
    """Generate the whole utterance, and vocode only `words`."""
    span, utterance = rows.find_rows(words), rows.utterance
    parameters = generate_parameters(speaker, rows.contexts, rows.make_overrides(speaker))
    phones = rows.phones[span.start : span.stop]
    speech = vocode_parameters(speaker, parameters.slice_phones(span), phones)
    timings = list(rows.iter_word_timings(words, speech.phones))
    marks = [
        Timing(name, timing.start, timing.start)
        for index, timing in zip(words, timings, strict=True)
        for name in utterance.words[index].marks
    ]
    if words.stop == len(utterance.words):
        end = speech.seconds if utterance.words[-1].pause_seconds else timings[-1].end
        marks += [Timing(name, end, end) for name in utterance.final_marks]
    omissions = [] if words.start else [omission.text for omission in utterance.omissions]
    return replace(speech, words=timings, marks=marks, omissions=omissions)


def _speak_with_voice_changes(
    utterance: Utterance,
    default_speaker: Speaker,
    resolve: SpeakerResolver | None,
    features: Sequence[Feature],
) -> Speech:
    chunks, words = [], range(0)
    for name, run in groupby(word.delivery.voice for word in utterance.words):
        selected = resolve(name) if name and resolve else None
        speaker = selected or default_speaker
        table = tabulate([utterance], speaker.label_spec.make_layout(features))
        words = range(words.stop, words.stop + len(list(run)))
        speech = _speak_words(_UtteranceRows(table, 0), speaker, words)
        if name and not selected:
            speech = replace(speech, omissions=[*speech.omissions, f'<voice name="{name}">'])
        chunks.append(speech.resample(default_speaker.acoustic_format.sample_rate))
    return concatenate_speech(accumulate_timings(chunks))
