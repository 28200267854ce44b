"""User lexicon files: CMUdict, HTK or MFA lines, a spreadsheet, Festival addenda or PLS."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from festoon_core.errors import FestoonError, SourceLocation
from festoon_core.formatting import format_choices
from festoon_core.tables import MAX_TITLE_LINES, SEPARATORS, Row, parse_rows
from festoon_core.text import read_text
from frontend.en.language import EN_US
from frontend.language import Language, PhoneSet
from frontend.pronunciation.ipa import MarkedPhone, scan_ipa
from frontend.pronunciation.ipa_entries import EntryKey, IpaVariant, resolve_ipa_entries
from frontend.pronunciation.notation import (
    ARPABET_ALPHABETS,
    IPA_ALPHABETS,
    XSAMPA_ALPHABETS,
    build_syllables,
    check_length,
    convert_xsampa,
    find_stress_candidates,
    tokenize_phones,
)
from frontend.pronunciation.stage import pronounce
from frontend.pronunciation.user_lexicon import (
    PHRASE_SEPARATOR,
    LexiconEntries,
    join_written_forms,
    normalize_pos,
)
from frontend.text.characters import fold_spelling
from frontend.text.document import read_utterance
from frontend.utterance import LexicalSyllable, Pronunciation

MAX_LEXICON_BYTES = 64 << 20
MAX_LINE_CHARACTERS = 4000
MAX_VARIANTS = 50

_XML_START = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?lexicon[\s>])")
_PROBABILITY = re.compile(r'[\s,;|"]*(\d*\.?\d+(?:[eE][-+]?\d+)?)[\s,;|"]')
# IPA in ASCII: single letters, and the diphthongs as the Montreal Forced Aligner writes them.
_ASCII_IPA = re.compile(r"(?:(?:[a-z]|[ae]j|[ao]w|kp)(?: |$))+")
_COMMENT = re.compile(r"^\s*(?:[#;]|sep=.$|MNCL$).*|(?<=\s)#.*")
_HEADINGS = (
    r"(word|term|name|spelling|grapheme|entry|text)s?$",
    r"pronunciation|phone|arpabet|ipa|transcription|sound",
    r"(pos|tag|part.of.speech)$",
)
_LINE = re.compile(r'[\s,;|]*(?:"([^"]*)"|([^\s,;|"]+))(.*)')
# In IPA a further word of the spelling would pass for phones, so the separator delimits it.
_PHRASE_LINE = re.compile(r"(?i)\s*([\w'.-]++(?: [a-z][a-z'.-]++)++) *(?=[\t,;|].*[^\0-\x7f])")
_WORD_SUFFIX = re.compile(r"\(\d+\)$|(?<=.):$")
# Separators, MFA's probabilities, and HTK's output symbol before the phones.
_NOT_PHONES = re.compile(
    r'[,;|"=]|(?<![^\s,;|"])(?=\.?\d)[\d.]++(?:[eE][-+]?\d++)?(?![^\s,;|"])|^\s*\[\S*\](?=\s+\w)'
)
_FINAL_SILENCE = re.compile(r"(?<![^\s,;|\"])(?:sp|sil|spn)[\s,;|\"]*$", re.IGNORECASE)
_NO_PHONES = re.compile(r'(?:[\s\d.,;|"]|(?<=\d)[eE][-+]?\d|\[\S*\])*+')
_TEXT_AMONG_NUMBERS = re.compile(r"(?<=\t)(?!\[)[^\t\d]++(?=\t\d*\.\d+\t\S)")
_SCHEME_COMMENT = re.compile(r'("[^"\n]*")|;.*')
_FESTIVAL_ENTRY = re.compile(
    r"""(?:\(lex\.add\.entry\s*+(?:'|\(quote)?\s*+)? \(\s*+ "([^"\n]+)" \s*+
        ("\w+" | [^\s()"]++ | \([\w\s]*+\)) \s*+
        (?: nil | \( ((?:[^()"]++ | \( (?:[^()"]++ | \([^()"]*+\))*+ \))*+) \) )
      | \(lex\.add\.entry | \(\s*+"  # an entry that is not a literal, or is malformed
    """,
    re.VERBOSE,
)
_FESTIVAL_SYLLABLE = re.compile(r"\(\s*\(([^()]+)\)\s*(\d{1,3})\s*\)")

type _Entry = list[MarkedPhone] | Pronunciation | _IpaEntry


@dataclass
class _IpaEntry:
    variants: list[IpaVariant]
    is_segmented: bool = False
    """Whether it is in an aligner's style: spaces between the segments, and no stress."""


class _LexiconRow(NamedTuple):
    line: int
    word: str
    phones: str
    pos: str = ""
    syllables: tuple[tuple[str, str], ...] = ()
    """The phones and the stress of each syllable of a Festival entry."""


def read_lexicon(path: Path | str, *, language: Language = EN_US) -> LexiconEntries:
    """Read a user lexicon.

    Args:
        path: A lexicon file in any supported format.
        language: Supplies the phone set, and the stress of entries that mark none.

    Returns:
        A dict of each word's syllables, for `FrontEnd(lexicon=...)`. Combine several with `|`.

    Raises:
        FestoonError: A line is invalid or too long.
    """
    lexicon = parse_lexicon(read_text(path, MAX_LEXICON_BYTES), path, language=language)
    lexicon.paths = (Path(path).absolute(),)
    return lexicon


def parse_lexicon(text: str, source: Path | str, *, language: Language = EN_US) -> LexiconEntries:
    """Parse a lexicon in any supported format."""
    if _XML_START.match(text):
        return _parse_pls_lexicon(text, source, language)
    return _index_entries(
        _build_entries(_parse_entries(text, source, language), language), language
    )


def _parse_entries(text: str, source: Path | str, language: Language) -> dict[EntryKey, _Entry]:
    """Of duplicates, keep the first, but the last `lex.add.entry`, and all in an aligner's IPA."""
    lines = text.split("\n")
    for line_number, line in enumerate(lines, start=1):
        if len(line) > MAX_LINE_CHARACTERS:
            message = f"{len(line)} characters exceed the limit of {MAX_LINE_CHARACTERS} per line"
            raise FestoonError(message, SourceLocation(source, line_number))
    entries: dict[EntryKey, _Entry] = {}
    is_addenda = "(lex.add.entry" in text
    rows = _remove_silences(_parse_rows([_COMMENT.sub("", line) for line in lines], source))
    has_ipa = not text.isascii() and not all(row.phones.isascii() for row in rows)
    for row in rows:
        try:
            key, entry = _parse_entry(row, language.phone_set, has_ipa)
        except FestoonError as error:
            message = f"{error}; start the line with # if it is a title or a comment"
            raise FestoonError(message, SourceLocation(source, row.line)) from None
        first = entries.get(key)
        if is_addenda or first is None:
            entries[key] = entry
        elif isinstance(first, _IpaEntry) and isinstance(entry, _IpaEntry) and first.is_segmented:
            first.variants.extend(entry.variants[: MAX_VARIANTS - len(first.variants)])
    return entries


def _build_entries(
    entries: dict[EntryKey, _Entry], language: Language
) -> dict[EntryKey, Pronunciation]:
    ipa = {key: entry.variants for key, entry in entries.items() if isinstance(entry, _IpaEntry)}
    flat = {key: entry for key, entry in entries.items() if isinstance(entry, list)}
    _infer_missing_stress(flat, language)
    flat |= resolve_ipa_entries(ipa, language)
    return {
        key: entry if isinstance(entry, tuple) else build_syllables(flat[key], language.phone_set)
        for key, entry in entries.items()
        if key in flat or isinstance(entry, tuple)
    }


def _parse_pls_lexicon(text: str, source: Path | str, language: Language) -> LexiconEntries:
    from frontend.pronunciation.pls import PlsEntry, parse_pls

    def get_key(item: PlsEntry) -> EntryKey:
        return PHRASE_SEPARATOR.join(item.grapheme.replace("’", "'").split()), item.pos

    def convert_item[Result](item: PlsEntry, convert: Callable[[PlsEntry], Result]) -> Result:
        try:
            return convert(item)
        except FestoonError as error:
            raise FestoonError(error.message, SourceLocation(source, item.line)) from None

    items = sorted(parse_pls(text, source), key=lambda item: item.rank)
    preferred, entries = dict[EntryKey, PlsEntry](), dict[EntryKey, _Entry]()
    for item in items:
        preferred.setdefault(get_key(item), item)
        if item.alphabet is not None:
            entry = convert_item(item, lambda i: _parse_phoneme(i.text, i.alphabet, language))
            entries.setdefault(get_key(item), entry)
    built = _build_entries(entries, language)
    # The words of an alias take the lexicon's phonemes, but never another alias.
    phonemes = _index_entries(built, language)
    for key, item in preferred.items():
        if item.alphabet is None:
            built[key] = convert_item(item, lambda i: _pronounce_alias(i.text, phonemes, language))
    return _index_entries({key: built[key] for key in preferred if key in built}, language)


def _parse_phoneme(text: str, alphabet: str | None, language: Language) -> _Entry:
    check_length(text)
    if alphabet in ARPABET_ALPHABETS and (marked := tokenize_phones(text, language.phone_set)):
        return marked
    if alphabet not in (alphabets := (*IPA_ALPHABETS, *XSAMPA_ALPHABETS, *ARPABET_ALPHABETS)):
        raise FestoonError(f"alphabet must be {format_choices(alphabets)}, got {alphabet!r}")
    ipa = text if alphabet in IPA_ALPHABETS else convert_xsampa(text)
    if not (segments := scan_ipa(ipa, language.phone_set)):
        raise FestoonError("the pronunciation has no phones")
    return _IpaEntry([IpaVariant(segments)])


def _pronounce_alias(text: str, phonemes: LexiconEntries, language: Language) -> Pronunciation:
    check_length(text)
    utterances = [read_utterance(text, language=language)]
    for word in utterances[0].words:  # as in "A T and T"
        word.spelled |= word.text == "A" and not re.match(r" \w\w", text[word.end :])
    join_written_forms(utterances, phonemes, language.lexicon)
    pronounce(utterances, phonemes, language=language)
    return tuple(syllable for word in utterances[0].words for syllable in word.syllables)


def _remove_silences(rows: Iterable[_LexiconRow]) -> list[_LexiconRow]:
    """Drop an aligner's entries for silence and noise, and the pause that ends each of HDMan's."""
    pairs = [(row, _FINAL_SILENCE.sub("", row.phones)) for row in rows]
    pairs = [(row, p) for row, p in pairs if p == row.phones or not _NO_PHONES.fullmatch(p)]
    # In only some entries, "sp" may be a typo for "s p".
    has_pauses = len(pairs) > 1 and all(phones != row.phones for row, phones in pairs)
    return [row._replace(phones=phones) if has_pauses else row for row, phones in pairs]


def _index_entries(entries: dict[EntryKey, Pronunciation], language: Language) -> LexiconEntries:
    """Add the keys for the parts of speech and the letter cases that have no entry of their own."""
    entry_counts = Counter(word for word, _ in entries)
    lexicon = LexiconEntries((f"{w} {pos}".strip(), entry) for (w, pos), entry in entries.items())
    for (word, pos), syllables in entries.items():
        # As in Festival, an entry for one reading of a homograph leaves the others unchanged.
        if pos and (entry_counts[word] > 1 or not language.lexicon.is_context_dependent(word)):
            lexicon.setdefault(word, syllables)
    lexicon.max_phrase_words = max((w.count(PHRASE_SEPARATOR) + 1 for w in entry_counts), default=1)
    for key, syllables in list(lexicon.items()):
        if (fold_spelling(key).partition(" ")[0], "") not in entries:
            lexicon.setdefault(fold_spelling(key), syllables)
    return lexicon


def _parse_rows(lines: list[str], source: Path | str) -> Iterator[_LexiconRow]:
    text = "\n".join(lines)
    if text.lstrip().startswith("(") and _FESTIVAL_ENTRY.search(text):
        return _parse_festival_rows(_SCHEME_COMMENT.sub(r"\1", text), source)
    for number, line in enumerate(lines[:MAX_TITLE_LINES], start=1):
        separator = max(SEPARATORS, key=line.count)
        cells = [cell.strip(' "').lower() for cell in line.split(separator)]
        columns = [[i for i, c in enumerate(cells) if re.match(name, c)] for name in _HEADINGS]
        if columns[0] and columns[1]:
            table = "\n" * number + "\n".join(lines[number:])
            indices = [column[0] for column in columns if column]
            return (_select_cells(row, indices) for row in parse_rows(table, separator, source))
    matches = enumerate((_LINE.match(_join_phrase(line)) for line in lines), start=1)
    return (_LexiconRow(n, match[1] or match[2] or "", match[3]) for n, match in matches if match)


def _join_phrase(line: str) -> str:
    match = _PHRASE_LINE.match(line)
    return match[1].replace(" ", PHRASE_SEPARATOR) + line[match.end() :] if match else line


def _select_cells(row: Row, indices: list[int]) -> _LexiconRow:
    word, phones, *pos = ("".join(row.cells[i : i + 1]).strip(' "') for i in indices)
    return _LexiconRow(row.line, word, phones, "".join(pos))


def _parse_festival_rows(text: str, source: Path | str) -> Iterator[_LexiconRow]:
    """Yield the entries, which have syllables, or the flat phones that `lex.compile` reads."""
    line_number, offset = 1, 0
    for entry in _FESTIVAL_ENTRY.finditer(text):
        line_number, offset = line_number + text.count("\n", offset, entry.start()), entry.start()
        word, pos, body = entry.groups("")
        syllables = tuple(_FESTIVAL_SYLLABLE.findall(body))
        if not word or (syllables and _FESTIVAL_SYLLABLE.sub("", body).strip()):
            message = 'malformed entry; expected, e.g., ("kitten" n (((k ih) 1) ((t ax n) 0)))'
            raise FestoonError(message, SourceLocation(source, line_number))
        if pos != "punc":
            phones = syllables[0][0] if syllables else body
            yield _LexiconRow(line_number, word, phones, pos.strip('"()'), syllables)


def _parse_entry(row: _LexiconRow, phone_set: PhoneSet, has_ipa: bool) -> tuple[EntryKey, _Entry]:
    word = _WORD_SUFFIX.sub("", row.word.strip()).replace("’", "'")
    if len(word.split()) != 1:
        raise FestoonError(f'"{word}" is not one word; expected one word per line')
    phones = " ".join(_NOT_PHONES.sub(" ", row.phones).split())
    check_length(phones)
    if cell := _TEXT_AMONG_NUMBERS.search(row.phones):
        raise FestoonError(f'expected a probability, got "{cell[0]}"')
    is_ipa = not row.syllables and _is_ipa(phones, phone_set, has_ipa)
    if is_ipa and (segments := scan_ipa(phones, phone_set)):
        match = _PROBABILITY.match(row.phones)
        is_segmented = len(segments) <= phones.count(" ") + 1 and not any(
            s.stress for s in segments
        )
        variant = IpaVariant(segments, float(match[1]) if match else 1.0)
        return (word, normalize_pos(row.pos)), _IpaEntry([variant], is_segmented)
    marked = [] if is_ipa else tokenize_phones(phones, phone_set)
    groups = [([p for p, _ in tokenize_phones(text, phone_set)], n) for text, n in row.syllables]
    if not marked or not all(group for group, _ in groups):
        raise FestoonError(f'"{word}" has no phones; expected a line such as "cat K AE1 T"')
    syllables = tuple(LexicalSyllable(tuple(group), min(int(n), 2)) for group, n in groups)
    return (word, normalize_pos(row.pos)), syllables or marked


def _is_ipa(phones: str, phone_set: PhoneSet, has_ipa: bool) -> bool:
    """`has_ipa` tells whether another entry of the file has a character beyond ASCII."""
    if not phones.isascii():
        return True
    if not (phone_set.ipa_symbols and _ASCII_IPA.fullmatch(phones)):
        return False
    with suppress(FestoonError):
        tokenize_phones(phones, phone_set)
        return has_ipa  # "n ow" is the same in both
    return has_ipa or bool(re.search("[ae]j", phones))


def _infer_missing_stress(entries: dict[EntryKey, list[MarkedPhone]], language: Language) -> None:
    """Copy the default stress to entries without a primary one, if the syllable counts match."""
    phone_set = language.phone_set
    candidates = {key: find_stress_candidates(entries[key], phone_set) for key in entries}
    unstressed = [key for key in entries if candidates[key]]
    defaults = language.lexicon.look_up_words(word for word, _ in unstressed)
    for key in unstressed:
        marked, syllables = entries[key], defaults[key[0]].syllables
        vowels = [index for index, (phone, _) in enumerate(marked) if phone in phone_set.vowels]
        if len(vowels) == len(syllables):
            for index, syllable in zip(vowels, syllables, strict=True):
                if syllable.stress and index in candidates[key]:
                    marked[index] = marked[index][0], syllable.stress
