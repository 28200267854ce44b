"""The process that festoon.scm starts. Data passes through files in a private directory."""

import os
import shutil
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from festoon.festival import PLUGIN_PATH, quote_scheme_string
from festoon.festival.addenda import AddendaImporter
from festoon.festival.prosody import compute_gains, shape_prosody
from festoon.festival.relations import UtteranceStore
from festoon.synthesis.utterances import merge_sentence_pauses
from festoon.voices.bundled import DEFAULT_VOICE, ModelName, get_bundled_path
from festoon_core.errors import FestoonError
from festoon_core.text import read_text
from frontend.language import Language
from frontend.pipeline import FrontEnd
from frontend.text.document import read_sentences, read_utterance
from frontend.utterance import Utterance
from labels.layout import Layout
from labels.table import tabulate

if TYPE_CHECKING:
    from festoon.festival.voices import PluginVoice

MAX_ERROR_CHARACTERS = 200  # Festival copies the message to a fixed buffer
CONNECT_TIMEOUT_SECONDS = 60

type Reply = Sequence[object]


def format_scheme(value: object) -> str:
    """Return a number, a string, or nested sequences of those, as data for Festival's reader."""
    if isinstance(value, float):
        return f"{value:f}"
    if isinstance(value, list | tuple):
        return f"({' '.join(map(format_scheme, value))})"
    return quote_scheme_string(value)


class PluginServer:
    """Answers each request line of festoon.scm with a Scheme list."""

    def __init__(
        self,
        front_end: FrontEnd,
        layout: Layout,
        report_omissions: Callable[[Utterance], None],
        model: ModelName | None = None,
    ) -> None:
        self._addenda = AddendaImporter(front_end, self._look_up_entries)
        self._front_end, self._language = self._addenda.front_end, front_end.language
        self._phone_set = self._language.phone_set
        self._default_layout = self._layout = replace(layout, phone_set=self._phone_set)
        self._report_omissions, self._model = report_omissions, model
        self._store = UtteranceStore(Path())
        self._voice: PluginVoice | None = None
        self._sentences: Iterator[Utterance] | None = None

    def serve_requests(self, directory: Path, requests: BinaryIO, replies: BinaryIO) -> None:
        """Return when `requests` ends."""
        self._directory, self._requests, self._replies = directory, requests, replies
        self._input_path, self._store.path = directory / "input", directory / "utterance"
        for line in requests:
            request, _, argument = line.decode().strip().partition(" ")
            if request == "fork":
                self._fork_worker(directory / argument)
            else:
                self._send_reply(self._handle_request(request))

    def _send_reply(self, reply: Reply) -> None:
        self._replies.write(f"{format_scheme(reply)}\n".encode(errors="replace"))
        self._replies.flush()

    def _handle_request(self, request: str) -> Reply:
        handlers: dict[str, Callable[[], Reply | None]] = {
            "modules": lambda: [PLUGIN_PATH.with_name("modules.scm")],
            "language": self._describe_language,
            "voice": self._select_voice,
            "lexicon": self._addenda.clear_entries,
            "utterance": self._analyze_utterance,
            "document": self._start_document,
            "script_document": partial(self._start_document, is_script=True),
            "next": self._analyze_next_sentence,
            "shape": self._shape_prosody,
            "amplify": self._amplify_wave,
            "synthesize": self._synthesize_utterance,
        }
        try:
            return ["ok", *(handlers[request]() or ())]
        except (FestoonError, OSError) as error:
            message = str(error).removeprefix(f"{self._input_path}: ")
            return ["error", message[:MAX_ERROR_CHARACTERS]]

    def _fork_worker(self, directory: Path) -> None:
        """Serve the process that a Festival server forked for a client, with the models loaded."""
        with suppress(FestoonError, OSError):  # the worker reports it
            self._front_end.utterance("Go on.")
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # no zombies
        if os.fork():
            return
        try:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.alarm(CONNECT_TIMEOUT_SECONDS)  # the client may have been killed
            paths = directory / "requests", directory / "replies"
            with paths[0].open("rb") as requests, paths[1].open("wb") as replies:
                signal.alarm(0)
                self.serve_requests(directory, requests, replies)
        except BrokenPipeError:
            pass  # the client disconnected
        except Exception:
            traceback.print_exc()
        finally:
            shutil.rmtree(directory, ignore_errors=True)
            os._exit(0)

    def _look_up_entries(self, words: Sequence[str]) -> str:
        self._send_reply(["lookup", *words])
        if self._requests.readline().strip() != b"found":
            return ""
        return self._input_path.read_bytes().decode(errors="replace")

    def _describe_language(self) -> Reply:
        phones = self._phone_set
        return [self._language.name, phones.name, phones.pause, phones.vowels, phones.consonants]

    def _select_voice(self) -> Reply:
        """Return the voice's reference, and a file for Festival's engine, even if it is unused."""
        from festoon.festival.voices import load_voice

        working_directory, _, name = read_text(self._input_path).partition("\n")
        with chdir(working_directory):
            self._voice = load_voice(name or DEFAULT_VOICE, self._model, self._language)
        spec, layout = self._voice.speaker.label_spec, self._default_layout
        self._layout = (
            replace(layout, dialect=str(spec.dialect)) if spec.is_dialect_recorded else layout
        )
        return [self._voice.reference, self._voice.path or get_bundled_path(DEFAULT_VOICE)]

    def _analyze_utterance(self) -> Reply:
        text = read_text(self._input_path)
        if not _has_words(text, self._language):
            return self._write_utterance(None)
        utterance = self._addenda.import_entries(read_utterance(text, language=self._language))
        self._front_end.annotate_utterances([utterance])
        return self._write_utterance(utterance)

    def _start_document(self, is_script: bool = False) -> Reply:
        """With `is_script`, blank or unreadable text is an error, which ends text2wave."""
        text = read_text(self._input_path)
        if is_script and not text.strip():
            raise FestoonError("there is no text to speak")
        if not _has_words(text, self._language, is_strict=is_script):
            return self._write_utterance(None)
        sentences = map(self._addenda.import_entries, read_sentences(text, language=self._language))
        self._sentences = merge_sentence_pauses(self._front_end.annotate_document(sentences))
        return self._analyze_next_sentence()

    def _analyze_next_sentence(self) -> Reply:
        if self._sentences is None:
            raise FestoonError("the server process restarted before the end of the text")
        return self._write_utterance(next(self._sentences, None))

    def _write_utterance(self, utterance: Utterance | None) -> Reply:
        """Return a list that is empty if there is no `utterance`."""
        self._store.write_utterance(utterance, self._phone_set)
        if not utterance:
            return []
        self._report_omissions(utterance)
        return ["utterance"]

    def _shape_prosody(self) -> Reply:
        utterance, relations = self._store.read_utterance(self._front_end)
        for name in sorted({word.delivery.voice or "" for word in utterance.words} - {""}):
            sys.stderr.write(f'Festoon: left out <voice name="{name}">\n')
        return shape_prosody(utterance, relations, self._phone_set)

    def _amplify_wave(self) -> None:
        import soundfile

        samples, sample_rate = soundfile.read(self._directory / "wave")
        times = np.arange(len(samples)) / sample_rate
        gains = compute_gains(*self._store.read_utterance(self._front_end), self._phone_set, times)
        self._write_wave((samples * gains).clip(-1, 1).astype(np.float32), sample_rate)

    def _synthesize_utterance(self) -> Reply:
        """Return "labels" and their phones for Festival's engine, or "wave" and the phone ends."""
        if not self._voice:
            raise FestoonError("Synth_Method is Festoon, but no HTS or neural voice is selected")
        utterance, _ = self._store.read_utterance(self._front_end)
        if not self._voice.needs_synthesis(utterance):
            table = tabulate([utterance], self._layout)
            (self._directory / "labels").write_bytes(table.text(0).encode())
            return ["labels", *table.phones]
        working_directory, _, speed = read_text(self._input_path).rpartition("\n")
        with chdir(working_directory):
            features = self._layout.custom_features
            speech = self._voice.speak_utterance(utterance, float(speed), features)
        for omission in speech.omissions[len(utterance.omissions) :]:
            sys.stderr.write(f"Festoon: left out {omission}\n")
        self._write_wave(speech.samples, speech.sample_rate)
        return ["wave", *(float(phone.end) for phone in speech.phones)]

    def _write_wave(self, samples: np.ndarray, sample_rate: int) -> None:
        from festoon.audio.writing import open_audio

        with open_audio(self._directory / "wave", sample_rate) as write_samples:
            write_samples(samples)


def _has_words(text: str, language: Language, is_strict: bool = False) -> bool:
    """Unless `is_strict`, report unreadable text without raising: Festival continues after it."""
    try:
        return next(read_sentences(text, language=language), None) is not None
    except FestoonError as error:
        if is_strict or not error.message.startswith("nothing to say"):
            raise
        sys.stderr.write(f"Festoon: {error}\n")
        return False
