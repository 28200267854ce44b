import pytest

from festoon.corpus.registry import read_corpus


@pytest.fixture
def make_corpus(tmp_path):
    """Writes `files`, a text or bytes for each relative path, and reads the corpus at `root`."""

    def write_and_read(files, root="."):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_corpus(tmp_path / root)

    return write_and_read
