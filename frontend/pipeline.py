"""`FrontEnd`, which runs the stages of a language in order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice, pairwise
from pathlib import Path
from typing import cast

from festoon_core.fingerprint import compute_file_digest, compute_fingerprint
from frontend.emphasis import settle_prominence
from frontend.en.language import EN_US
from frontend.language import Language, Stage
from frontend.phrasing import phrase
from frontend.prominence.accent import BAGGED_CART, NETWORK, AccentPredictor, resolve_accent_model
from frontend.prominence.contrast.detector import ContrastDetector
from frontend.prominence.contrast.model import CONTRAST_MODEL_PATH
from frontend.prominence.information import GivennessCache
from frontend.pronunciation.lexicon_file import read_lexicon
from frontend.pronunciation.stage import pronounce, strengthen_weak_forms
from frontend.pronunciation.user_lexicon import UserLexicon, join_written_forms
from frontend.syntax.stage import parse
from frontend.text.document import read_sentences, read_utterance
from frontend.utterance import Utterance

MAX_BATCH_SENTENCES = 256


@dataclass(frozen=True)
class FrontEnd:
    """Converts text to annotated utterances, for labelling or synthesis.

    Args:
        lexicon: Overriding pronunciations: a result of `read_lexicon`, or a lexicon file's path.
        contrast: Whether to detect contrastive words and make them emphatic.
        accent_model: "network", "bagged-cart", or a file from `festoon accent fit`.
        contrast_model: A file from `festoon contrast fit`, or None for the bundled model.
        language: The phone set, lexicon, normalizer and stages to use.

    Raises:
        FestoonError: `lexicon` is an invalid file. An invalid model raises on first use.
    """

    lexicon: UserLexicon | str | Path | None = field(default=None, repr=False)
    contrast: bool = True
    accent_model: str | Path = NETWORK
    contrast_model: str | Path | None = None
    language: Language = EN_US

    def __post_init__(self) -> None:
        if isinstance(self.lexicon, str | Path):
            object.__setattr__(self, "lexicon", read_lexicon(self.lexicon, language=self.language))

    @property
    def input_paths(self) -> list[Path]:
        """The lexicon and model files in use, which no output may replace."""
        accent_model = None if self.accent_model in (NETWORK, BAGGED_CART) else self.accent_model
        paths = *getattr(self.lexicon, "paths", ()), accent_model, self.contrast_model
        return [Path(path) for path in paths if isinstance(path, str | Path)]

    def utterance(self, text: str, id: str = "") -> Utterance:
        """Annotate a text as one utterance.

        Args:
            text: One or more sentences of plain text, SSML or SABLE.
            id: The utterance's ID.

        Returns:
            The utterance, with the fields of every stage set.

        Raises:
            FestoonError: `text` has invalid markup or no readable word.
        """
        utterance = read_utterance(text, id, language=self.language)
        self.annotate_utterances([utterance])
        return utterance

    def document(self, text: str) -> Iterator[Utterance]:
        """Annotate a running text lazily. Givenness and contrast extend across sentences.

        Args:
            text: Plain text, SSML or SABLE of any length.

        Returns:
            An iterator with an utterance for each sentence.

        Raises:
            FestoonError: `text` has invalid markup.
        """
        return self.annotate_document(read_sentences(text, language=self.language))

    def annotate_utterances(self, utterances: Sequence[Utterance]) -> None:
        """Run the stages on independent, normalized `utterances`, in place."""
        self._run_stages(utterances, None)
        for utterance in utterances:
            self._finalize_utterance(utterance)

    def annotate_document(self, sentences: Iterable[Utterance]) -> Iterator[Utterance]:
        """Annotate and yield the normalized `sentences` of one document, in growing batches."""
        sentences, givenness, batch_size = iter(sentences), GivennessCache(), 2
        pending: list[Utterance] = []  # the next sentence can still contrast with this one
        while batch := list(islice(sentences, batch_size)):
            for previous, utterance in pairwise(pending + batch):
                utterance.previous = previous
            self._run_stages(batch, givenness)
            yield from map(self._finalize_utterance, pending + batch[:-1])
            pending, batch_size = batch[-1:], min(2 * batch_size, MAX_BATCH_SENTENCES)
        yield from map(self._finalize_utterance, pending)

    def compute_fingerprint(self) -> str:
        """Return a hex digest of the language, the lexicon, the options and the models' content."""
        paths = resolve_accent_model(self.accent_model), self.contrast_model or CONTRAST_MODEL_PATH
        options = self.language.name, self.language.stages, self.contrast
        entries = repr(dict(cast(UserLexicon, self.lexicon or {})))
        return compute_fingerprint(*options, entries, *map(compute_file_digest, paths))

    def _run_stages(self, batch: Sequence[Utterance], givenness: GivennessCache | None) -> None:
        if not batch:
            return
        language, lexicon = self.language, cast(UserLexicon | None, self.lexicon)
        # An utterance from a .utt file keeps its phones and phrases, and gets no contrast.
        from_text = [u for u in batch if u.words[0].accented_syllables is None]
        if lexicon:
            join_written_forms(from_text, lexicon, language.lexicon)
        if Stage.SYNTAX in language.stages:
            parse(batch)
        if Stage.PRONUNCIATION in language.stages:
            pronounce(from_text, lexicon, language=language)
        if Stage.ACCENT in language.stages:
            _load_stage(AccentPredictor, self.accent_model).predict(batch, givenness)
        if Stage.PHRASING in language.stages:
            phrase(from_text, language=language)
        if Stage.CONTRAST in language.stages and self.contrast:
            _load_stage(ContrastDetector, self.contrast_model).mark(from_text)

    def _finalize_utterance(self, utterance: Utterance) -> Utterance:
        utterance.previous = None  # otherwise the chain keeps the whole document in memory
        strengthen_weak_forms(utterance, self.language)
        settle_prominence(utterance)
        return utterance


def _load_stage[T](factory: Callable[..., T], model: str | Path | None) -> T:
    """Return `factory(model)`, cached until the file changes, so that it matches a fingerprint."""
    status = Path(model).stat() if isinstance(model, str | Path) and Path(model).is_file() else None
    return _create_stage(factory, model, status and (status.st_ino, status.st_mtime_ns))


@lru_cache(maxsize=8)
def _create_stage[T](factory: Callable[..., T], model: object, file_version: object) -> T:
    return factory(model)
