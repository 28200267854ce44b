import subprocess

import pytest

from festoon.festival import quote_scheme_string
from frontend.en.phones import EN_US_PHONES
from frontend.pipeline import FrontEnd
from labels.formats.registry import read_label_record
from labels.formats.utt import format_utt
from labels.layout import make_layout
from labels.table import tabulate


@pytest.fixture(scope="session")
def run_festival(program, stock_voice, tmp_path_factory):
    """A function that runs Scheme forms in Festival, with the stock voice selected."""

    def run_forms(*forms):
        script = tmp_path_factory.mktemp("festival") / "script.scm"
        script.write_text("\n".join(["(voice_cmu_us_slt_arctic_hts)", *forms]))
        subprocess.run([program("festival"), "-b", script], check=True, timeout=120)

    return run_forms


@pytest.fixture(scope="session")
def label_with_festival(run_festival, tmp_path_factory):
    """A function that returns a directory with Festival's N.utt and N.lab for each text."""
    modules = "Initialize Text Token_POS Token POS Phrasify Word Pauses Intonation PostLex Duration"

    def label_texts(texts):
        directory = tmp_path_factory.mktemp("utts")
        run_festival(
            *(
                f"(set! utt (Utterance Text {quote_scheme_string(text)}))"
                f"(mapcar (lambda (module) (module utt)) (list {modules}))"
                f"(utt.save utt {quote_scheme_string(directory / f'{number}.utt')})"
                f"(hts_dump_feats utt nil {quote_scheme_string(directory / f'{number}.lab')})"
                for number, text in enumerate(texts)
            )
        )
        return directory

    return label_texts


@pytest.fixture(scope="session")
def utt_records(tmp_path_factory):
    """Records read from timed .utt files that start with two pauses, as the HTS demo's do."""
    path = tmp_path_factory.mktemp("utt") / "a.utt"
    records = []
    for text in ("Author of the danger trail, Philip Steels.", "Oh. Did the *old* miller laugh?"):
        utterance = FrontEnd().utterance(text)
        utterance.leading_pauses = 2
        segment_count = len(tabulate([utterance], make_layout(plain=True)).phones)
        utterance.phone_ends = [(index + 1) / 16 for index in range(segment_count)]
        path.write_text(format_utt(utterance))
        records.append(read_label_record(path, EN_US_PHONES))
    return records
