"""Interpretation of SSML and SABLE tags. Their text goes through the plain-text reader."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import attrgetter

from festoon_core.errors import FestoonError
from frontend.markup import values
from frontend.markup.schema import convert_tag
from frontend.markup.style import MarkupStyle, derive_style
from frontend.markup.tree import MarkupElement, parse_markup
from frontend.markup.values import Attributes, get_required_attribute
from frontend.pronunciation.notation import (
    ARPABET_ALPHABETS,
    IPA_ALPHABETS,
    XSAMPA_ALPHABETS,
    parse_ipa,
    parse_phones,
    parse_xsampa,
)
from frontend.text.characters import ZERO_WIDTH_SPACE, fold_excerpt
from frontend.text.emphasis import find_words_between
from frontend.text.excerpt import Excerpt, build_line_error
from frontend.text.patterns import PLACEHOLDER
from frontend.text.reader import TextReader, build_spoken_words
from frontend.utterance import Seconds, Utterance, Word

_UNSPOKEN_TAGS = ("meta", "metadata", "desc")
_WORD_DELIMITING_TAGS = ("token", "voice", "lang", "audio", "lookup")
_WORD_BOUNDARY = "\uffff"  # not a valid XML character
_SEPARATOR_RUN = re.compile(f"[{ZERO_WIDTH_SPACE}{_WORD_BOUNDARY}]+")
_ALPHABETS = {
    **dict.fromkeys(IPA_ALPHABETS, parse_ipa),
    **dict.fromkeys(XSAMPA_ALPHABETS, parse_xsampa),
    **dict.fromkeys(ARPABET_ALPHABETS, parse_phones),
}


def read_markup(reader: TextReader, utterance: Utterance) -> None:
    """Read `reader.source` into `reader`; set the leading pause and final marks of `utterance`."""
    root = parse_markup(reader.source)
    interpreter = _MarkupInterpreter(reader, root)
    interpreter.visit_element(root, MarkupStyle())
    interpreter.finish_utterance(utterance)


class _MarkupInterpreter:
    def __init__(self, reader: TextReader, root: MarkupElement) -> None:
        self._reader = reader
        self._language = reader.language
        self._pending: list[Excerpt] = []
        self._styles: list[tuple[MarkupElement, MarkupStyle]] = []
        self._pauses: list[tuple[int, Seconds]] = []
        self._marks: list[tuple[int, str]] = []
        self._transcribed: list[tuple[Word, str]] = []
        with self._locate_errors(root):
            start = _find_mark_offset(root, "startmark", 0)
            self._rendered_offsets = range(start, _find_mark_offset(root, "endmark", root.end) + 1)

    def visit_element(self, element: MarkupElement, style: MarkupStyle) -> None:
        with self._locate_errors(element):
            tag = name, attributes, is_omission = convert_tag(element)
            inner_style = derive_style(style, tag, self._language, self._reader.span_numbers)
            if element.start in self._rendered_offsets:
                is_language_ignored = inner_style.is_foreign and inner_style.ignores_language
                if is_omission or (is_language_ignored and "lang" in attributes):
                    self._omit_tag(element)
                if (mark := _get_mark_name(element)) is not None:
                    self._marks.append((element.start, mark))
                if name == "break":
                    self._pauses.append((element.start, values.parse_break(attributes)))
                    self._append_separator(element.start, " ")
                elif name in _LEAF_HANDLERS and not inner_style.is_muted:
                    _LEAF_HANDLERS[name](self, element, attributes)
        if inner_style != style:
            self._styles.append((element, inner_style))
        if name in ("p", "s"):
            self._visit_block(element, inner_style, is_sentence=name == "s")
        elif name in _WORD_DELIMITING_TAGS:
            self._append_separator(element.start, _WORD_BOUNDARY)
            self._visit_children(element, inner_style, is_token=name == "token")
            self._append_separator(element.end - 1, _WORD_BOUNDARY)
        elif name not in _UNSPOKEN_TAGS and (inner_style.is_muted or name not in _LEAF_HANDLERS):
            self._visit_children(element, inner_style)

    def finish_utterance(self, utterance: Utterance) -> None:
        self._flush_text()
        words, get_start = self._reader.words, attrgetter("start")
        for element, style in self._styles:  # outermost first, so that inner styles override
            for word in find_words_between(words, element.start, element.end):
                word.delivery, word.role = style.delivery, style.role
                word.span = word.span if style.span is None else style.span
                word.plain = style.span == 0
        for offset, seconds in self._pauses:
            if index := bisect_left(words, offset, key=get_start):
                words[index - 1].pause_seconds = (words[index - 1].pause_seconds or 0) + seconds
            else:
                utterance.leading_pause_seconds = (utterance.leading_pause_seconds or 0) + seconds
        names: defaultdict[int, list[str]] = defaultdict(list)
        for offset, name in self._marks:
            names[bisect_left(words, offset, key=get_start)].append(name)
        utterance.final_marks = tuple(names.pop(len(words), ()))
        for index, marks in names.items():
            words[index].marks = tuple(marks)
        for word, text in self._transcribed:
            clitic = word.text[len(text) :].lower()
            word.syllables = self._language.lexicon.attach_clitic(word.syllables, clitic)
        self._reader.omissions.sort(key=get_start)

    @contextmanager
    def _locate_errors(self, element: MarkupElement) -> Iterator[None]:
        """Add the line and the tag name of `element` to any `FestoonError`."""
        try:
            yield
        except FestoonError as error:
            source = self._reader.source
            tag = re.split(r"[\s/>]", source[element.start : element.start + 40])[0]
            raise build_line_error(source, element.start, f"{tag}>: {error}") from None

    def _omit_tag(self, element: MarkupElement) -> None:
        self._reader.add_omission(element.start, element.inner_start)

    def _visit_children(
        self, element: MarkupElement, style: MarkupStyle, is_token: bool = False
    ) -> None:
        """A tag separates words if it follows a sibling's text directly, or if they are known."""
        text_end = None
        for child in element.children:
            if isinstance(child, Excerpt):
                self._visit_text(child, style)
            elif is_token:
                self.visit_element(child, style)
            else:
                is_boundary = bool(child.children) and child.start == text_end
                self._append_separator(
                    child.start, _WORD_BOUNDARY if is_boundary else ZERO_WIDTH_SPACE
                )
                self.visit_element(child, style)
                self._append_separator(child.end - 1, ZERO_WIDTH_SPACE)
                text_end = child.end if child.children or child.start == text_end else None

    def _visit_text(self, text: Excerpt, style: MarkupStyle) -> None:
        if not text.text or text.starts[0] not in self._rendered_offsets:
            return
        if style.is_muted and (stripped := text.text.strip()):
            start = text.text.index(stripped)
            self._reader.add_omission(text.starts[start], text.ends[start + len(stripped) - 1])
            self._append_separator(text.starts[0], " ")
        else:
            self._pending.append(text)

    def _visit_block(self, element: MarkupElement, style: MarkupStyle, is_sentence: bool) -> None:
        reader = self._reader
        end_block = reader.end_sentence if is_sentence else reader.end_paragraph
        self._flush_text()
        end_block()
        first = len(reader.sentence_starts)
        self._visit_children(element, style)
        self._flush_text()
        end_block()
        if is_sentence:  # <s> overrides the detected sentence boundaries
            del reader.sentence_starts[first + 1 :]

    def _flush_text(self) -> None:
        excerpt = Excerpt.concatenate(self._pending)
        text, edits = excerpt.text, []
        for run in _SEPARATOR_RUN.finditer(text) if _WORD_BOUNDARY in text else ():
            if _WORD_BOUNDARY in run[0]:  # a space would change the meaning of punctuation
                start, end = run.span()
                is_inside_word = text[start - 1 : start].isalnum() and text[end : end + 1].isalnum()
                edits.append((start, end, " " * is_inside_word))
        self._reader.read_excerpt(excerpt.apply_edits(edits))
        self._pending.clear()

    def _append_separator(self, offset: int, space: str) -> None:
        self._pending.append(Excerpt.from_replacement(space, offset, offset + 1))

    def _visit_sub(self, element: MarkupElement, attributes: Attributes) -> None:
        _get_text_content(element)
        alias = get_required_attribute(attributes, "alias")
        self._pending.append(Excerpt.from_replacement(alias, *_get_extent(element)))

    def _visit_say_as(self, element: MarkupElement, attributes: Attributes) -> None:
        """Text of another kind or format gets its default expansion, as SSML requires."""
        content = fold_excerpt(_get_text_content(element), self._language.lexicon)
        self._reader.check_token_length(content)
        request, edits, cursor = values.parse_say_as(attributes), None, 0
        for attempt in (request, request._replace(format="")) if request else ():
            try:
                edits = self._language.normalizer.expand_say_as(content.text, attempt)
                break
            except FestoonError:
                request = None
        if request is None:
            self._omit_tag(element)
        for start, end, spoken in edits or ():
            self._pending.append(content.slice_text(cursor, start))
            self._insert_words(
                build_spoken_words(spoken, content.starts[start], content.ends[end - 1])
            )
            cursor = end
        self._pending.append(content.slice_text(cursor, len(content.text)))

    def _visit_phoneme(self, element: MarkupElement, attributes: Attributes) -> None:
        """Transcribe each word separately if `ph` has one space-separated group per word."""
        alphabet = values.validate_choice("alphabet", attributes.get("alphabet", "ipa"), _ALPHABETS)
        phones, parse_notation = get_required_attribute(attributes, "ph"), _ALPHABETS[alphabet]
        content = fold_excerpt(_get_text_content(element), self._language.lexicon)
        written = content.text.split() or [phones]
        transcriptions = [phones] if parse_notation is parse_phones else phones.split()
        if len(transcriptions) != len(written):
            written, transcriptions = ["-".join(written)], [phones]
        phone_set = self._language.phone_set
        words = [
            Word(text, *_get_extent(element), syllables=parse_notation(transcription, phone_set))
            for text, transcription in zip(written, transcriptions, strict=True)
        ]
        self._transcribed.append((words[-1], words[-1].text))
        self._insert_words(words)

    def _insert_words(self, words: list[Word]) -> None:
        start, end = words[0].start, words[0].end
        if start not in self._reader.insertions:  # the text of one entity has one offset
            self._pending.append(Excerpt.from_replacement(PLACEHOLDER, start, end))
        self._reader.insertions.setdefault(start, []).extend(words)


_LEAF_HANDLERS: dict[str, Callable[[_MarkupInterpreter, MarkupElement, Attributes], None]] = {
    "sub": _MarkupInterpreter._visit_sub,
    "say-as": _MarkupInterpreter._visit_say_as,
    "phoneme": _MarkupInterpreter._visit_phoneme,
}


def _get_mark_name(element: MarkupElement) -> str | None:
    if element.name == "mark":
        return get_required_attribute(element.attributes, "name")
    return element.attributes.get("mark")


def _find_mark_offset(root: MarkupElement, attribute: str, default: int) -> int:
    """Return the offset of the mark that the `attribute` of `root` names."""
    if not (name := root.attributes.get(attribute, "").strip()):
        return default
    elements = [root]
    for element in elements:
        elements += [child for child in element.children if isinstance(child, MarkupElement)]
    offsets = [
        element.start for element in elements if (_get_mark_name(element) or "").strip() == name
    ]
    if len(offsets) != 1:
        raise FestoonError(f'{attribute} "{name[:40]}" must name 1 mark, got {len(offsets)}')
    return offsets[0]


def _get_text_content(element: MarkupElement) -> Excerpt:
    texts = [child for child in element.children if isinstance(child, Excerpt)]
    if len(texts) < len(element.children):
        raise FestoonError("may contain text but no tags")
    return Excerpt.concatenate(texts)


def _get_extent(element: MarkupElement) -> tuple[int, int]:
    """Return the source offsets of the content of `element`, or of the tag if it is empty."""
    if element.inner_start < element.inner_end:
        return element.inner_start, element.inner_end
    return element.start, element.end
