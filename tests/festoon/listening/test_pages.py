"""Integration tests of the listening tests in browsers, from the page to the saved answers."""

import csv
import io
import json
import re

import numpy as np
import pytest
import soundfile

from festoon import voices
from festoon.story import Line, Role, Script
from festoon.voices.blinding import reveal_name

FAST_PLAYBACK_SCRIPT = """addEventListener('playing', ({target: audio}) => {
  if (audio.currentTime < audio.duration - 0.3) audio.currentTime = audio.duration - 0.1;
}, true)"""
FILL_STORAGE_SCRIPT = """for (let size = 1 << 22, index = 0; size; index++) {
  try { localStorage.setItem(index, "x".repeat(size)); } catch { size >>= 1; }
}"""
MARKUP_TEXT = "</script><img src=x onerror=alert(1)> $x"
LONG_SENTENCE = "On the first day of the long winter Mary sold the *house* quickly."


@pytest.fixture(scope="session")
def pages(tmp_path_factory):
    """A directory with a page of each kind."""
    directory = tmp_path_factory.mktemp("pages")

    def write_lines(text):
        (directory / "lines.txt").write_text(text)
        return directory / "lines.txt"

    for index, name in enumerate(["new/wav", "old/wav", "real"], 1):
        (directory / name).mkdir(parents=True)
        soundfile.write(directory / name / "one.wav", np.sin(np.arange(160000) / index) / 4, 16000)
    roles = [Role("narrator"), Role("<b>Wolf", attributes={"sex": "male"}, voice="wolf")]
    lines = [Line("<b>Wolf", "Let me _in_!"), Line("narrator", "he said.")]
    script = Script(MARKUP_TEXT, "", {role.name: role for role in roles}, lines)
    for name, page in {
        "rate": voices.rating_page(["slt", "bdl"], excerpts=write_lines("It is there. | Bow!")),
        "preference": voices.preference_page(write_lines(f"{MARKUP_TEXT} | Not *red*, *blue*.")),
        "prominence": voices.prominence_page(
            write_lines(f"{LONG_SENTENCE}\nPeter painted the garden wall."), voice="bdl"
        ),
        "similarity": voices.comparison_page(
            directory / "new/wav", directory / "old/wav", originals=directory / "real"
        ),
        "cast": voices.cast_page(script, groups=["child", "adult"]),
    }.items():
        page.save(directory / f"{name}.html")
    return directory


class Listener:
    def __init__(self, browser, pages, output_directory):
        self.browser, self.pages, self.output_directory = browser, pages, output_directory

    def start_test(self, name, rater="Ann", group=None, setup_script=FAST_PLAYBACK_SCRIPT):
        self.browser.open_page(self.pages / f"{name}.html")
        self.browser.run_script(setup_script)
        if group:
            self.browser.click_element(f"[value={group}]")
        self.browser.find_element("#rater").send_keys(rater)
        self.browser.type_keys("\n")

    def wait_for_playback(self):
        self.browser.wait_until("!document.querySelector('#content .player:not(.heard)')")

    def submit_answers(self, keys):
        self.wait_for_playback()
        self.browser.type_keys(f"{keys}\n")

    def list_checked_values(self):
        return self.browser.run_script("return [...new FormData(document.forms.trial).values()]")

    def download_answers(self):
        directory = self.browser.download_directory
        self.browser.click_element("main > :not([hidden]) .save")
        self.browser.wait_until(lambda: any(p.stat().st_size for p in directory.glob("*.csv")))
        return next(directory.glob("*.csv")).move_into(self.output_directory)

    def download_rows(self):
        rows = csv.DictReader(io.StringIO(self.download_answers().read_text("utf-8-sig")))
        return [{column: reveal_name(cell) for column, cell in row.items()} for row in rows]


@pytest.fixture
def listener(browser, pages, tmp_path, monkeypatch):
    monkeypatch.setenv("FESTOON_VOICES", str(tmp_path / "private-bank"))
    return Listener(browser, pages, tmp_path)


def test_rating_page_exports_keyboard_answers_for_import(browser, listener, tmp_path):
    listener.start_test("rate", '=Zoë, "B"')
    assert browser.read_texts(".scale b")[:4] == ["gentle", "rough", "evil", "not evil"]
    browser.assert_usable_on_phone()
    for _ in range(4):
        listener.submit_answers("41512345123")
    rows = listener.download_rows()
    assert {row["voice"] for row in rows[:2]} == {"slt (neural)", "bdl (neural)"}
    assert len({(row.pop("voice"), row.pop("text")) for row in rows}) == 4
    assert rows == 4 * [
        {"rater": '\'=Zoë, "B"', "age": "old", "sex": "male", "gentleness": "5", "evilness": "1",
         "intelligence": "2", "britishness": "3", "silliness": "4", "shyness": "5",
         "naturalness": "1", "smoothness": "2", "pitch": "3"}
    ]  # fmt: skip
    voices.import_ratings(tmp_path / "ratings-Zoë-B.csv")
    assert voices.load_ranker().get_attributes("bdl")["age"] == "old"


def test_rating_page_keeps_half_answered_screen(browser, listener):
    listener.start_test("rate")
    listener.submit_answers("1111111")
    assert browser.read_texts("#problem") == ["4 questions are still open."]
    listener.submit_answers("2222")
    browser.type_keys("423")
    browser.click_element("#back")
    browser.click_element("[value=teen]")
    browser.type_keys("\n")
    assert listener.list_checked_values() == ["old", "female", "3"]

    listener.start_test("rate", "ann")
    assert browser.read_texts("#position") == ["2 of 4"]
    assert listener.list_checked_values() == ["old", "female", "3"]
    assert [(row["age"], row["pitch"]) for row in listener.download_rows()] == [("teen", "2")]
    listener.start_test("rate", "Bo")
    assert browser.read_texts("#position") == ["1 of 4"]


def test_two_tabs_keep_each_others_answers(browser, listener):
    listener.start_test("rate")
    first_tab = browser.driver.current_window_handle
    listener.submit_answers("1" * 11)
    browser.driver.switch_to.new_window("tab")
    listener.start_test("rate")
    listener.submit_answers("2" * 11)
    listener.submit_answers("32" + "3" * 9)
    browser.driver.close()
    browser.driver.switch_to.window(first_tab)
    browser.click_element("#back")
    browser.type_keys("4")
    assert [row["age"] for row in listener.download_rows()] == ["old", "teen", "middle-aged"]
    listener.start_test("rate")
    assert browser.read_texts("#position") == ["4 of 4"]


def test_full_storage_is_reported_and_answers_are_saved(browser, listener):
    listener.start_test("prominence")
    listener.submit_answers("1")
    assert not browser.read_texts("#storage-error")
    listener.wait_for_playback()
    browser.run_script(f"localStorage.clear(); {FILL_STORAGE_SCRIPT}")
    listener.submit_answers("2")
    assert "storage is full" in browser.read_texts("#storage-error")[0]
    assert [row["choice"] for row in listener.download_rows()] == ["1", "2"]


def test_preference_page_maps_choice_to_played_system(browser, listener, voices_command):
    listener.start_test("preference")
    assert browser.read_texts("blockquote p") == [MARKUP_TEXT, "Not red, blue."]
    browser.assert_usable_on_phone()
    for _ in range(2):
        listener.wait_for_playback()
        a, b = (
            audio.get_property("duration")
            for audio in browser.driver.find_elements("css selector", "#content audio")
        )
        listener.submit_answers("1" if a > b else "3")  # emphasis lengthens its words
    output = voices_command(f"results {listener.download_answers().name} --json").stdout
    assert json.loads(output)["tests"][0]["preferred"] == {"contrastive": 2, "standard": 0}


def test_similarity_page_shows_playback_state_and_requires_playback(browser, listener):
    listener.start_test("similarity", setup_script="")
    browser.run_script("document.querySelector('audio').loop = true")
    assert browser.read_texts(".playing [aria-label^=Stop]") == ["Original"]
    browser.assert_usable_on_phone()
    browser.type_keys("o2\n")
    assert browser.read_texts("[aria-label^=Play]") == ["Original", "A", "B"]
    assert browser.read_texts("#problem") == ["Please listen to the end first."]
    browser.run_script(f"document.querySelector('audio').loop = false; {FAST_PLAYBACK_SCRIPT}")
    browser.type_keys("o")
    listener.submit_answers("")
    (result,) = voices.listening_results(listener.download_answers())["tests"]
    assert (result["test"], [*result["preferred"]]) == ("similarity", ["new", "old"])
    assert result["no_preference"] == 1


def test_prominence_page_selects_words_after_ninth_by_key(browser, listener):
    listener.start_test("prominence")
    assert "*" not in browser.read_texts("main")[0]
    browser.assert_usable_on_phone()
    for _ in range(2):
        listener.submit_answers("12")  # the second word, in the sentence of five
    assert {row["choice"] for row in listener.download_rows()} == {"12", "2"}
    (result,) = voices.listening_results(listener.download_answers())["tests"]
    marked, unmarked = result["sentences"]
    assert (result["voice"], marked["word"], marked["right"]) == ("bdl", "house", 1)
    assert unmarked["word"] in ("Peter", "painted", "garden", "wall")


def test_cast_page_keeps_group_of_earlier_answers(browser, listener):
    listener.start_test("cast", group="child")
    assert browser.driver.title == f"The cast of {MARKUP_TEXT}"
    assert browser.read_texts(".scene span") == ["Let me in!", "he said."]
    assert browser.read_texts("#content legend")[:2] == ["<b>Wolf", "narrator"]
    browser.assert_usable_on_phone()
    listener.submit_answers("5432")
    listener.start_test("cast", group="adult")
    listener.submit_answers("5432")
    rows = listener.download_rows()
    assert [row["group"] for row in rows] == 4 * ["child"] + 4 * ["adult"]
    wolf_voices = {row["cast"]: row["voice"] for row in rows if row["character"] == "<b>Wolf"}
    assert wolf_voices["chosen"] == "wolf" != wolf_voices["random"]
    assert voices.load_ranker().get_attributes(wolf_voices["random"])["sex"] == "male"
    (result,) = voices.listening_results(listener.download_answers())["tests"]
    means = {name: question["mean"]["chosen"] for name, question in result["questions"].items()}
    assert means == {"fit": 4.5, "distinct": 3, "together": 2}


def test_cast_page_resumes_version_1_storage(browser, listener, pages):
    cells = {f"{row}.rating": "4" for row in range(4)}
    session = {"rater": "Ann", "group": "child", "order": [1, 0], "answers": {1: cells}}
    key = re.search(r'"key": "(\w+)"', (pages / "cast.html").read_text())[1]
    script = f"localStorage.setItem('festoon {key} ann', '{json.dumps(session)}')"
    listener.start_test("cast", group="adult", setup_script=script)
    assert browser.read_texts("#position") == ["2 of 2"]
    rows = listener.download_rows()
    assert [(row["cast"], row["group"], row["rating"]) for row in rows] == 4 * [
        ("random", "child", "4")
    ]
