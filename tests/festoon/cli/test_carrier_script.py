import pytest
from click.testing import CliRunner

import festoon
from festoon.cli.carrier_script import command
from festoon.corpus.registry import read_corpus
from frontend.en.phones import EN_US_PHONES


def write_script(path, *options):
    return CliRunner().invoke(command, ["-o", str(path), *options])


@pytest.mark.parametrize(
    ("name", "options"), [("metadata.csv", []), ("txt.done.data", ["--festvox"])]
)
def test_carrier_script_is_prompt_list_whose_marked_names_cover_all_phones(tmp_path, name, options):
    assert write_script(tmp_path / name, *options).exit_code == 0
    corpus, front_end = read_corpus(tmp_path / name), festoon.FrontEnd(contrast=False)
    assert (len(corpus.entries), corpus.failures) == (330, [])
    words = [
        word for entry in corpus.entries[2::3] for word in front_end.utterance(entry.text).words
    ]
    assert [word.emphasis for word in words if word.span] == ["A", "B"] * 110
    phones = {p for word in words if word.span for s in word.syllables for p in s.phones}
    assert phones >= {*EN_US_PHONES.vowels, *EN_US_PHONES.consonants}


def test_carrier_script_refuses_to_replace_edited_file(tmp_path):
    path = tmp_path / "metadata.csv"
    assert write_script(path, "-n", "3").exit_code == write_script(path, "-n", "6").exit_code == 0
    path.write_text("a|My own.\n")
    assert write_script(path).exit_code == 1 and path.read_text() == "a|My own.\n"
    assert write_script(path, "--force").exit_code == 0
