"""Decoding and reading users' text files."""

import os
import threading

import pytest
from hypothesis import given, strategies as st

from festoon_core.errors import FestoonError
from festoon_core.text import decode_text, read_text

WESTERN_TEXTS = [
    "£5",
    "café",
    "-5°C\n",
    "“It’s Zoë,” she said.\nNo.",
    "",
    "He paid €5 – then left…",
    "½ cup, 3 m² and a×b",
    "Søren, Björk and Conceição met in São Paulo.",
    "Émile said “olé”. À la carte.",
    "© 2020 Acme® Ltd—ten\xa0miles",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", WESTERN_TEXTS)
def test_read_text_is_independent_of_encoding_and_line_ends(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "a.txt") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@given(text=st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), min_size=1))
def test_decode_text_round_trips_unicode(text, encoding):
    assert decode_text(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize(
    "data",
    [
        "It’s late.\n".encode() + "The dog’s bowl.\n".encode("cp1252"),
        "A café.\r\n".encode() + "Zoë left.\r\n".encode("cp1252"),
        "Fine.\nIt’s “late”".encode()[:-1],
        "Fine.\rThe dog’s bowl.".encode("mac_roman"),
        "Fine.\n“Go,” she said.".encode("mac_roman"),
        "Fine.\nA café.".encode("mac_roman"),
        "Fine.\nWait — what?".encode("mac_roman"),
        "Fine.\nSo naïve.".encode("mac_roman"),
        "Fine.\nMr Wałęsa spoke.".encode("cp1250"),
        "Fine.\nDvořák wrote it.".encode("cp1250"),
        "Fine.\n你好, he said.".encode("gbk"),
        "Fine.\nIt’s late.".encode("gbk"),
        "<?xml version='1.0' encoding='latin1'?>It’s\n".encode() + "a café".encode("cp1252"),
    ],
)
def test_decode_text_names_line_of_foreign_or_mixed_encoding(data):
    with pytest.raises(FestoonError, match=r"^a\.txt:2: byte 0x.. is not valid UTF-8"):
        decode_text(data, "a.txt")


@pytest.mark.parametrize(
    ("charset", "encoding", "text"),
    [
        ("windows-1250", "cp1250", "Wałęsa"),
        ("macintosh", "mac_roman", "It’s"),
        ("gbk", "gbk", "你好"),
        ("iso-8859-1", "cp1252", "It’s"),
        ("iso-8859-1", "utf-8", "It’s"),
    ],
)
def test_decode_text_uses_declared_charset_of_markup(charset, encoding, text):
    html = f'<meta charset="{charset}"><p>{text}'
    assert decode_text(html.encode(encoding), "a.html", is_markup=True) == html


def test_read_text_rejects_binary_and_oversized_files(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"RIFF\0\0\x81\x90")
    with pytest.raises(FestoonError, match="save it as UTF-8"):
        read_text(tmp_path / "a.txt")
    with pytest.raises(FestoonError, match="larger than the limit"):
        read_text(tmp_path / "a.txt", max_bytes=4)


def test_read_text_rejects_endless_device_at_limit():
    with pytest.raises(FestoonError, match="/dev/zero: larger than the limit of 1 MB"):
        read_text("/dev/zero", max_bytes=1 << 20)


def test_read_text_reads_pipe(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    threading.Thread(target=path.write_text, args=["Once upon a time."]).start()
    assert read_text(path) == "Once upon a time."
