import pytest


@pytest.fixture(autouse=True)
def user_directory(tmp_path, monkeypatch):
    """The directory for user voices, which does not exist yet. Tests run in `tmp_path`."""
    monkeypatch.setenv("FESTOON_VOICES", str(tmp_path / "private-bank"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "private-bank"
