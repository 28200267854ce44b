"""Synthesis of a script's lines into the disk cache, in passages that run in parallel.

A line's accents depend on its neighbors, so its key is computed from its labels, after analysis.
A passage's key covers all of its input, and maps to the keys of its lines, so that an unchanged
passage needs no analysis.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from itertools import chain
from typing import NamedTuple

from festoon.audio.loudness import normalize_loudness
from festoon.audio.samples import convert_to_pcm
from festoon.story.books.draft import collapse_whitespace
from festoon.story.rendering.line_text import parse_line
from festoon.story.rendering.timeline import RenderedSentence, TimedWord
from festoon.story.script.manner import MANNERS, Manner
from festoon.story.script.model import NARRATOR, Line, Script
from festoon.synthesis.controls import compose_controls
from festoon.synthesis.emphasis import find_foci
from festoon.synthesis.speaker import Speaker
from festoon.synthesis.speech import Speech
from festoon.synthesis.utterances import speak_utterances
from festoon.voices.bundled import ModelName
from festoon.voices.resolver import resolve_speaker
from festoon_core.cache import DiskCache
from festoon_core.fingerprint import compute_fingerprint
from festoon_core.parallel import map_jobs
from frontend.pipeline import FrontEnd
from frontend.utterance import Utterance
from labels.table import tabulate

LINE_CACHE_NAME = "lines"
RENDERER_VERSION = 2
"""Part of the cache key: increment it whenever the audio of a line changes."""
PASSAGE_CHARACTERS = 6000
CONTEXT_LINE_COUNT = 6
PADDING_SECONDS = 0.03
"""The silence around a sentence, which holds the onset and decay of its outer phones."""
OUTPUT_SAMPLE_RATES = (16000, 22050, 24000, 32000, 44100, 48000)  # valid in every format
NEUTRAL_MANNER = Manner(0, {})


class LineTask(NamedTuple):
    line: Line
    voice: str
    delivery_key: str
    """Covers the voice, the manner and the speed."""


@dataclass
class Passage:
    context: list[Line]
    """The preceding lines, which are analyzed for givenness and not synthesized."""
    tasks: list[LineTask] = field(default_factory=list)
    key: str = ""
    line_keys: list[str] = field(default_factory=list)
    """Empty until every line is in the cache."""
    rendered_keys: set[str] = field(default_factory=set)

    @property
    def lines(self) -> list[Line]:
        return [*self.context, *(task.line for task in self.tasks)]


@dataclass(frozen=True)
class LineRenderer:
    cache: DiskCache
    front_end: FrontEnd
    speed: float
    model: ModelName | None = None

    def plan_passages(self, script: Script) -> list[Passage]:
        """Split `script` into passages, preferably at paragraphs, and look them up in the cache."""
        passages = [Passage([])]
        character_count = 0
        for task in self._iterate_tasks(script):
            if character_count > PASSAGE_CHARACTERS * (1 if task.line.starts_paragraph else 2):
                passages.append(Passage([t.line for t in passages[-1].tasks[-CONTEXT_LINE_COUNT:]]))
                character_count = 0
            passages[-1].tasks.append(task)
            character_count += len(task.line.text)
        front_end_key = compute_fingerprint(self.front_end)
        for passage in passages:
            texts = [
                (collapse_whitespace(line.text), line.heading, line.speaker == NARRATOR)
                for line in passage.lines
            ]
            delivery_keys = [task.delivery_key for task in passage.tasks]
            passage.key = compute_fingerprint(front_end_key, texts, delivery_keys)
            line_keys = self.cache.load_value(passage.key) or []
            if all(map(self.cache.has_entry, line_keys)):
                passage.line_keys = line_keys
        return passages

    def render_passages(
        self, passages: Sequence[Passage], jobs: int | None
    ) -> Iterator[tuple[Line, Iterator[RenderedSentence]]]:
        """Yield each line in order, with a lazy iterator of its sentences, once it is cached."""
        pending = [passage for passage in passages if not passage.line_keys]
        results = map_jobs(self._cache_passage, pending, jobs if len(pending) > 2 else 1)
        for passage in passages:
            if not passage.line_keys:
                passage.line_keys, passage.rendered_keys = next(results)
            for task, key in zip(passage.tasks, passage.line_keys, strict=True):
                yield task.line, map(RenderedSentence._make, self.cache.load_values(key))
        next(results, None)  # exhausting the iterator shuts down the worker pool
        self.cache.evict_entries()

    def _iterate_tasks(self, script: Script) -> Iterator[LineTask]:
        settings_key = compute_fingerprint(RENDERER_VERSION, version("festoon"), self.speed)
        voices = [script.resolve_role(line.speaker).voice or "" for line in script.lines]
        voice_keys = {
            voice: compute_fingerprint(resolve_speaker(voice, self.model)) for voice in set(voices)
        }
        for line, voice in zip(script.lines, voices, strict=True):
            key = compute_fingerprint(settings_key, voice_keys[voice], line.manner)
            yield LineTask(line, voice, key)

    def _cache_passage(self, passage: Passage) -> tuple[list[str], set[str]]:
        """Synthesize the uncached lines of `passage`. Return all line keys, and the new ones."""
        parsed_lines = [parse_line(line, self.front_end.language) for line in passage.lines]
        for sentence in list(self.front_end.annotate_document(chain.from_iterable(parsed_lines))):
            sentence.leading_pause_seconds = sentence.words[-1].pause_seconds = PADDING_SECONDS
        del parsed_lines[: len(passage.context)]
        line_keys = _compute_line_keys(passage.tasks, parsed_lines, self.model)
        batches: dict[tuple[str, str], dict[str, list[Utterance]]] = defaultdict(dict)
        for task, key, sentences in zip(passage.tasks, line_keys, parsed_lines, strict=True):
            if not self.cache.has_entry(key):
                batches[task.voice, task.line.manner or ""][key] = sentences
        for (voice, manner_name), batch in sorted(batches.items()):
            manner = MANNERS.get(manner_name, NEUTRAL_MANNER)
            utterances = chain.from_iterable(batch.values())
            speeches = speak_utterances(utterances, self._make_speaker(voice, manner))
            finalize = partial(_finalize_sentence, decibels=manner.decibels)
            for key, sentences in batch.items():  # `map` takes one speech for each sentence
                self.cache.store_values(key, map(finalize, sentences, speeches, strict=False))
        self.cache.store_value(passage.key, line_keys)
        return line_keys, set().union(*batches.values())

    def _make_speaker(self, voice: str, manner: Manner) -> Speaker:
        speaker = resolve_speaker(voice, self.model)
        changes = manner.controls, {"speed": self.speed}
        return Speaker(
            speaker.acoustic_model, compose_controls(speaker.controls, *changes, accumulate=True)
        )


def select_sample_rate(passages: Sequence[Passage], model: ModelName | None = None) -> int:
    """Return the lowest of `OUTPUT_SAMPLE_RATES` that keeps the bandwidth of every voice."""
    voices = {task.voice for passage in passages for task in passage.tasks}
    max_rate = max(resolve_speaker(voice, model).acoustic_format.sample_rate for voice in voices)
    return next((rate for rate in OUTPUT_SAMPLE_RATES if rate >= max_rate), OUTPUT_SAMPLE_RATES[-1])


def count_rendered_lines(passages: Sequence[Passage]) -> int:
    """Count the lines that were not in the cache before `render_passages`."""
    rendered_keys = set().union(*(passage.rendered_keys for passage in passages))
    return sum(key in rendered_keys for passage in passages for key in passage.line_keys)


def _compute_line_keys(
    tasks: list[LineTask], parsed_lines: list[list[Utterance]], model: ModelName | None
) -> list[str]:
    """Digest everything that synthesis and the word timings read from the annotated sentences."""
    layouts = {
        voice: resolve_speaker(voice, model).label_spec.make_layout(())
        for voice in {task.voice for task in tasks}
    }
    batches = defaultdict(list)
    for task, sentences in zip(tasks, parsed_lines, strict=True):
        for sentence in sentences:
            batches[layouts[task.voice]].append(sentence)
    digests = {}
    for layout, batch in batches.items():
        table = tabulate(batch, layout)
        for index, sentence in enumerate(batch):
            rows = table.get_rows(index)
            words = [(w.start, w.end, w.pause_seconds, *w.delivery) for w in sentence.words]
            prosody = repr((sentence.offset, words, find_foci(table, index)))
            labels = "\n".join(table.contexts[rows])
            digests[sentence] = compute_fingerprint(labels, table.word_indices[rows], prosody)
    return [
        compute_fingerprint(task.delivery_key, [digests[sentence] for sentence in sentences])
        for task, sentences in zip(tasks, parsed_lines, strict=True)
    ]


def _finalize_sentence(sentence: Utterance, speech: Speech, decibels: float) -> RenderedSentence:
    samples = normalize_loudness(speech.samples, speech.sample_rate, decibels)
    words = [
        TimedWord(sentence.offset + word.start, sentence.offset + word.end, time.start, time.end)
        for word, time in zip(sentence.words, speech.words, strict=True)
    ]
    return RenderedSentence(convert_to_pcm(samples), speech.sample_rate, words)
