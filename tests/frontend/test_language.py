"""The language-independent code uses only the `Language` that it is given."""

import pickle
import subprocess
import sys
from dataclasses import replace

import pytest

from festoon_core.errors import FestoonError
from frontend.en.language import EN_US
from frontend.language import Expansion, PhoneSet
from frontend.pronunciation.lexicon_file import read_lexicon
from frontend.pronunciation.notation import parse_ipa
from frontend.text.document import read_utterance

SPANISH_PHONES = PhoneSet(
    name="spanish",
    vowels=("a", "o"),
    consonants=("t", "r", "k"),
    silences=("sil",),
    onsets=frozenset({("t",), ("k",), ("t", "r")}),
    ipa_symbols={"a": "a", "o": "o", "t": "t", "r": "ɾ"},
)


def expand_spanish_token(text, offset):
    return Expansion("dos", offset + 1) if text[offset] == "2" else None


SPANISH = replace(
    EN_US,
    name="es-ES",
    display_name="Spanish",
    phone_set=SPANISH_PHONES,
    normalizer=EN_US.normalizer._replace(expand_token=expand_spanish_token),
)


def test_read_utterance_uses_normalizer_and_code_of_language():
    markup = '<lang xml:lang="es">2 gatos</lang> <lang xml:lang="en">cats</lang>'
    utterance = read_utterance(markup, language=SPANISH)
    assert [word.text for word in utterance.words] == ["dos", "gatos"]
    assert [omission.text for omission in utterance.omissions] == ["cats"]
    with pytest.raises(FestoonError, match="cannot be read as Spanish"):
        read_utterance("你好", language=SPANISH)


def test_notation_uses_phone_set_of_language(tmp_path):
    expected = ((("o",), 1), (("t", "r", "o"), 0))
    assert parse_ipa("ˈotɾo", SPANISH_PHONES) == expected
    (tmp_path / "es.dict").write_text("otro o1 t r o0\n")
    assert read_lexicon(tmp_path / "es.dict", language=SPANISH) == {"otro": expected}


def test_language_round_trips_through_pickle():
    language = pickle.loads(pickle.dumps(EN_US))
    assert (language, hash(language)) == (EN_US, hash(EN_US))
    assert read_utterance("2", language=language).words[0].text == "two"


def test_phone_set_import_loads_no_rules():
    code = "import sys, frontend.en.phones; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not [name for name in modules if "normalization" in name or "pronunciation" in name]
