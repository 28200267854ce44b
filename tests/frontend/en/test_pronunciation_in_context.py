"""Homographs and post-lexical rules."""

import pytest

from frontend.en.phones import EN_US_PHONES
from frontend.en.pronunciation.dictionary import find_all_syllables
from frontend.en.pronunciation.homographs import list_readings, load_homographs
from frontend.pronunciation.stage import pronounce
from frontend.pronunciation.syllables import syllabify
from frontend.syntax.stage import parse
from frontend.text.document import read_utterance
from scripts.build.pronunciation.homograph_examples import map_wikipedia_roles


@pytest.mark.parametrize(
    ("sentence", "word", "phones"),
    [
        ("He ate the apple.", "the", "dh iy0"),
        ("Wait for the hour.", "the", "dh iy0"),
        ("He saw the unicorn.", "the", "dh ax0"),
        ('He took the "open" sign.', "the", "dh iy0"),
        ("He took the... oh, never mind.", "the", "dh ax0"),
        ("I want to go.", "to", "t ax0"),
        ("I want to eat.", "to", "t uw0"),
        ("I want to, and I will.", "to", "t uw1"),
        ("She has a cat.", "a", "ax0"),
        ("A cat sat down.", "A", "ax0"),
        ("We think plan A is better.", "A", "ey1"),
        ("She used to sing.", "used", "y uw1 s t"),
        ("A saw is used to cut wood.", "used", "y uw1 z d"),
        ("She used a spoon.", "used", "y uw1 z d"),
    ],
)
def test_pronounce_applies_postlexical_rule(transcribe_sentence, sentence, word, phones):
    assert transcribe_sentence(sentence)[word] == phones


# None of these is a training sentence.
@pytest.mark.parametrize(
    ("sentence", "word", "phones"),
    [
        ("Mole had never read a map before.", "read", "r eh1 d"),
        ("Will you read to us tonight?", "read", "r iy1 d"),
        ("The trolls live beneath the bridge.", "live", "l ih1 v"),
        ("He brought home a live lobster.", "live", "l ay1 v"),
        ("The wind rattled the shutters.", "wind", "w ih1 n d"),
        ("She forgot to wind her watch.", "wind", "w ay1 n d"),
        ("A tear slid down his cheek.", "tear", "t ih1 r"),
        ("Do not tear the wrapping.", "tear", "t eh1 r"),
        ("Her eyes were full of tears.", "tears", "t ih1 r z"),
        ("He fitted an arrow to his bow.", "bow", "b ow1"),
        ("The footman made a deep bow.", "bow", "b aw1"),
        ("Kindly close the window.", "close", "k l ow1 z"),
        ("The wolf was very close now.", "close", "k l ow1 s"),
        ("The coffin was lined with heavy lead.", "lead", "l eh1 d"),
        ("These steps lead to the cellar.", "lead", "l iy1 d"),
        ("She wound the ribbon round her finger.", "wound", "w aw1 n d"),
        ("The wound would not heal.", "wound", "w uw1 n d"),
        ("The brothers had an awful row.", "row", "r aw1"),
        ("He planted a row of beans.", "row", "r ow1"),
        ("I would never desert you.", "desert", "d ih0 z er1 t"),
        ("They will record the song.", "record", "r ih0 k ao1 r d"),
        ("The old records were lost.", "records", "r eh1 k er0 d z"),
    ],
)
def test_pronounce_disambiguates_homograph(transcribe_sentence, sentence, word, phones):
    assert transcribe_sentence(sentence)[word] == phones


def test_homograph_readings_are_valid_distinct_and_listed():
    vowels = [vowel + stress for vowel in EN_US_PHONES.vowels for stress in "012"]
    valid_phones = {*EN_US_PHONES.consonants, *vowels}
    for spelling in load_homographs():
        transcriptions = [reading.phones for reading in list_readings(spelling)]
        assert len(set(transcriptions)) == len(transcriptions) > 1
        assert all(
            set(phones) <= valid_phones and "".join(phones).count("1") == 1
            for phones in transcriptions
        )
        expected = [syllabify(phones, EN_US_PHONES) for phones in transcriptions]
        assert find_all_syllables(spelling)[: len(transcriptions)] == expected


def test_map_wikipedia_roles_covers_every_reading(data):
    roles = map_wikipedia_roles(data / "text/wikipedia-homographs/data")
    assert len(roles) == 326
    assert [roles[key] for key in ("row_2", "lead_nou", "use_vrb")] == ["quarrel", "metal", "verb"]


def test_pronounce_is_independent_of_batch():
    texts = ["I have read the", "Open the bow of Zorblax.", "Read it to", "Everyone winds down."]

    def pronounce_batch(batch):
        utterances = [read_utterance(text) for text in batch]
        parse(utterances)
        pronounce(utterances)
        return [[word.syllables for word in utterance.words] for utterance in utterances]

    assert pronounce_batch(texts) == [pronounce_batch([text])[0] for text in texts]
