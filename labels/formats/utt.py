"""Festival's .utt files, converted to and from utterances with their structure and times."""

import math
from array import array
from itertools import pairwise
from pathlib import Path

from festoon_core.errors import FestoonError
from festoon_core.text import read_bytes
from frontend.en.phones import EN_US_PHONES
from frontend.language import PhoneSet
from frontend.utterance import Boundary, LexicalSyllable, Utterance, Word, find_strongest_syllable
from labels.features.stock import TONES
from labels.formats.base import LabelFormat, LabelRecord, RecordResults, TierInterval
from labels.formats.est import EstItem, EstNode, Relations, format_est, parse_est
from labels.layout import make_layout
from labels.states import convert_to_phone_level
from labels.structure import MAX_SYLLABLE_PHONES, list_phone_ends, reconstruct_utterance
from labels.table import tabulate

MAX_UTT_BYTES = 64 << 20

_BREAK_NAMES = {Boundary.NONE: "NB", Boundary.MINOR: "B", Boundary.MAJOR: "BB"}
_REQUIRED_RELATIONS = ("Word", "Phrase", "SylStructure", "Segment")


def read_utt(path: Path | str, phone_set: PhoneSet = EN_US_PHONES) -> Utterance:
    """Read the words, phrases, syllables, accents, pauses and times of a .utt file."""
    return parse_utt(_decode_utt(read_bytes(path, MAX_UTT_BYTES), path), Path(path), phone_set)


def _decode_utt(data: bytes, _path: Path | str) -> str:
    # Festival splits words between the bytes of a character, so the file has no valid encoding.
    return data.decode("utf-8-sig", "replace")


def parse_utt(text: str, path: Path, phone_set: PhoneSet) -> Utterance:
    relations = parse_est(text, path)
    try:
        return build_utterance(relations, path.stem, phone_set)
    except ValueError as error:
        raise FestoonError(str(error), path) from None


def _parse_records(text: str, path: Path, phone_set: PhoneSet) -> RecordResults:
    """Return one record, with the stock fields in the `hts` dialect."""
    utterance = parse_utt(text, path, phone_set)
    table = tabulate([utterance], make_layout(plain=True, phone_set=phone_set))
    ends = utterance.phone_ends or []
    phones = list(map(TierInterval, [0.0, *ends], ends, table.phones, strict=False))
    return [LabelRecord(path.stem, path, table.labels(0), phones=phones, utterance=utterance)]


def build_utterance(relations: Relations, utterance_id: str, phone_set: PhoneSet) -> Utterance:
    """Return the utterance in `relations`; raise `ValueError` if they are inconsistent."""
    if missing := [name for name in _REQUIRED_RELATIONS if not relations.get(name)]:
        raise ValueError(f"the {missing[0]} relation is missing or empty")
    syllables_by_word = {id(node.item): node.children for node in relations["SylStructure"]}
    events = {id(node.item): node.children for node in relations.get("Intonation", ())}
    words: dict[int, Word] = {}
    spoken: list[tuple[EstItem, Word]] = []
    for phrase in relations["Phrase"]:
        for node in phrase.children:
            syllables = syllables_by_word.get(id(node.item), [])
            word = words[id(node.item)] = _build_word(node.item, syllables, events, phone_set)
            spoken += [(phone.item, word) for syllable in syllables for phone in syllable.children]
        if phrase.children:
            word.boundary = Boundary.MAJOR if phrase.item.get("name") == "BB" else Boundary.MINOR
    if not spoken:
        raise ValueError("no word has any phones")
    utterance = Utterance("", list(words.values()), utterance_id, leading_pauses=0)
    segments = [node.item for node in relations["Segment"]]
    _assign_pauses(segments, spoken, utterance, phone_set)
    if any("end" in segment for segment in segments):
        utterance.phone_ends = _parse_times(segments)
    _assign_text(relations.get("Token", []), words, utterance)
    return utterance


def _build_word(
    item: EstItem, syllables: list[EstNode], events: dict[int, list[EstNode]], phone_set: PhoneSet
) -> Word:
    event_names = [
        [event.item.get("name", "") for event in events.get(id(syllable.item), ())]
        for syllable in syllables
    ]
    tone = next((name for names in event_names[-1:] for name in names if {*name} & {*"%-"}), "NONE")
    if tone not in TONES:
        raise ValueError(f"end tone must be one of {', '.join(TONES[1:])}, got {tone!r}")
    return Word(
        item.get("name") or "0",
        syllables=tuple(_build_syllable(syllable, phone_set) for syllable in syllables),
        tone=tone,
        accented_syllables=tuple(index for index, names in enumerate(event_names) if names),
    )


def _build_syllable(syllable: EstNode, phone_set: PhoneSet) -> LexicalSyllable:
    phones = tuple(phone.item.get("name", "") for phone in syllable.children)
    for phone in phones:
        if phone not in phone_set.phones or phone in phone_set.silences:
            raise ValueError(f"the phone {phone!r} of a word is not in phone set {phone_set.name}")
    stress = syllable.item.get("stress", "0")
    if stress not in ("0", "1", "2") or len(phones) > MAX_SYLLABLE_PHONES:
        raise ValueError(f"invalid syllable with stress {stress!r} and {len(phones)} phones")
    return LexicalSyllable(phones, int(stress))


def _assign_pauses(
    segments: list[EstItem],
    spoken: list[tuple[EstItem, Word]],
    utterance: Utterance,
    phone_set: PhoneSet,
) -> None:
    """Count each pause in `segments` on the word that precedes it."""
    index = 0
    for number, segment in enumerate(segments, 1):
        if index < len(spoken) and segment is spoken[index][0]:
            index += 1
        elif (name := segment.get("name")) not in (*phone_set.silences, "ssil"):
            raise ValueError(f"segment {number} ({name}) is in no word, or out of order")
        elif index == 0:
            utterance.leading_pauses += 1
        elif index < len(spoken) and (word := spoken[index][1]) is spoken[index - 1][1]:
            raise ValueError(f"segment {number} is a pause inside the word {word.text!r}")
        else:
            spoken[index - 1][1].pauses += 1
    if index < len(spoken):
        raise ValueError(f"the phones of {spoken[index][1].text!r} are not in the Segment relation")


def _parse_times(segments: list[EstItem]) -> list[float]:
    # Festival stores times in single precision, and its labels depend on that rounding.
    ends = list(array("f", (float(segment.get("end", "nan")) for segment in segments)))
    for number, (start, end) in enumerate(pairwise([0.0, *ends]), 1):
        if not math.isfinite(end) or end < start:
            raise ValueError(f"segment {number} has no end time, or ends before it starts")
    return ends


def _assign_text(tokens: list[EstNode], words: dict[int, Word], utterance: Utterance) -> None:
    """Rebuild the text from `tokens`; set the offsets, punctuation and sentence of `words`."""
    token_texts: list[str] = []
    offset = 0
    for token in tokens:
        opening, name = token.item.get("prepunctuation", ""), token.item.get("name", "")
        closing = token.item.get("punc", "").replace("0", "")  # Festival writes 0 for none
        token_words = [words[id(node.item)] for node in token.children if id(node.item) in words]
        for word in token_words:
            word.start = offset + len(opening)
            word.end = word.start + len(name)
        if token_words:
            token_words[0].opening, token_words[-1].punctuation = opening, closing
        token_texts.append(opening + name + closing)
        offset += len(token_texts[-1]) + 1
    utterance.text = " ".join(token_texts or (word.text for word in utterance.words))
    for previous, word in pairwise(utterance.words):
        has_stop = bool({*previous.punctuation} & {*".?!"})
        word.sentence = previous.sentence + (previous.boundary == Boundary.MAJOR and has_stop)


def format_utt(utterance: Utterance, phone_set: PhoneSet = EN_US_PHONES) -> str:
    """Return a .utt file from which Festival derives the labels of the `festival` dialect."""
    features = {"type": "Words", "fileid": utterance.id}
    return format_est(features, build_relations(utterance, phone_set))


def build_relations(utterance: Utterance, phone_set: PhoneSet) -> Relations:
    """Return Festival's relations for `utterance`, with a token for each word."""
    names = ("Token", "Word", "Phrase", "Syllable", "Segment", "SylStructure")
    relations: Relations = {name: [] for name in (*names, "IntEvent", "Intonation")}
    segments = relations["Segment"]
    segments += [EstNode({"name": phone_set.pause}) for _ in range(utterance.leading_pauses)]
    phrase: list[EstNode] = []
    for word in utterance.words:
        item = {"name": word.text, "pos": word.tag.lower(), "pbreak": _BREAK_NAMES[word.boundary]}
        token = {"name": word.text, "whitespace": " ", "prepunctuation": word.opening}
        token |= {"punc": word.punctuation} if word.punctuation else {}
        relations["Token"].append(EstNode(token, [EstNode(item)]))
        relations["Word"].append(EstNode(item))
        relations["SylStructure"].append(EstNode(item, _add_syllables(word, relations)))
        segments += [EstNode({"name": phone_set.pause}) for _ in range(word.pauses)]
        phrase.append(EstNode(item))
        if word.boundary or word is utterance.words[-1]:
            relations["Phrase"].append(EstNode({"name": item["pbreak"]}, phrase))
            phrase = []
    for segment, end in zip(segments, utterance.phone_ends or (), strict=False):
        segment.item["end"] = f"{end:.7f}".rstrip("0").rstrip(".")
    return relations


def _add_syllables(word: Word, relations: Relations) -> list[EstNode]:
    """Add the syllables, phones and tones of `word`; return its children in SylStructure."""
    accented = word.accented_syllables
    if accented is None:
        accented = (find_strongest_syllable(word.syllables),) if word.accent else ()
    structure = []
    for index, (phones, stress) in enumerate(word.syllables):
        if word.accented_syllables is None:
            stress = int(stress > 0 or index in accented)
        item = {"name": "syl", "stress": str(stress)}
        segments = [{"name": phone} for phone in phones]
        events = [{"name": "H*"}] if index in accented else []
        if index == len(word.syllables) - 1 and word.tone != "NONE":
            events.append({"name": word.tone})
        structure.append(EstNode(item, [EstNode(segment) for segment in segments]))
        relations["Syllable"].append(EstNode(item))
        relations["Segment"] += map(EstNode, segments)
        relations["IntEvent"] += map(EstNode, events)
        if events:
            relations["Intonation"].append(EstNode(item, [EstNode(event) for event in events]))
    return structure


def _format_record(record: LabelRecord, phone_set: PhoneSet) -> str:
    labels = convert_to_phone_level(record.labels if record.utterance else record.get_full_labels())
    utterance = record.utterance or reconstruct_utterance(labels, phone_set)
    utterance.id = record.id
    spoken_count = sum(len(phones) for word in utterance.words for phones, _ in word.syllables)
    pause_count = utterance.leading_pauses + sum(word.pauses for word in utterance.words)
    if len(labels) == spoken_count + pause_count:
        utterance.phone_ends = list_phone_ends(labels)
    return format_utt(utterance, phone_set)


UTT_FORMAT = LabelFormat(
    ".utt", _parse_records, _format_record, decode_text=_decode_utt, max_bytes=MAX_UTT_BYTES
)
