"""Integration tests of the read-along page in browsers."""

import json
import re

import numpy as np
import pytest
import soundfile
import soxr
from scipy.signal import correlate
from selenium.webdriver import Keys

import festoon

MAX_SEEK_ERROR_SECONDS = 0.1
CAPTURE_SAMPLE_COUNT = 16000
AUDIO_NAME = "my book #1.mp3"
EXTRA_CHAPTERS = """

Chapter 3. Rain

"Who is _there_, <b>friend</b> & all?" asked the little girl.

Chapter 4. Sun

"It is I, with $5," said the giant.
"""
START_CAPTURE_SCRIPT = """
const context = new AudioContext();
const processor = `registerProcessor("capture", class extends AudioWorkletProcessor {
  process([[samples]]) { if (samples) this.port.postMessage([...samples]); return true; }
})`;
window.capture = {rate: context.sampleRate, samples: []};
return context.audioWorklet.addModule(`data:text/javascript,${encodeURIComponent(processor)}`)
  .then(() => {
    const node = new AudioWorkletNode(context, "capture");
    node.port.onmessage = ({data}) => {  // skips the zeros before playback starts
      const {length} = capture.samples;
      if (length ? length < arguments[0] : data.some(Boolean)) capture.samples.push(...data);
    };
    context.createMediaElementSource(audio).connect(node).connect(context.destination);
    audio.addEventListener("seeking", () => {
      capture.litSeconds = Number(document.querySelector("main .now").dataset.t);
    });
    return context.resume();
  });
"""
IS_LIT_WORD_VISIBLE = """[...document.querySelectorAll("main .now")].some(word => {
  const {top, bottom} = word.getBoundingClientRect();
  return top >= 0 && bottom <= document.querySelector("footer").getBoundingClientRect().top;
})"""


@pytest.fixture(scope="session")
def page_path(tmp_path_factory, examples):
    directory = tmp_path_factory.mktemp("read-along")
    text = (examples / "the-lighthouse-goose.txt").read_text()
    (directory / "book.txt").write_text(f"{text}{EXTRA_CHAPTERS}")
    path = directory / "pages" / "read.html"
    festoon.tell(directory / "book.txt", directory / AUDIO_NAME, page=path, jobs=1)
    return path


def open_page(browser, path):
    browser.open_page(path)
    browser.run_script("window.audio = document.querySelector('audio')")
    browser.wait_until("audio.readyState > 0")


def measure_seek_error(browser, page_path, fraction):
    """Click the word at `fraction` of the text; return the lit word's distance from the sound."""
    open_page(browser, page_path)
    browser.run_script(START_CAPTURE_SCRIPT, CAPTURE_SAMPLE_COUNT)
    start_times = re.findall(r'data-t="([\d.]+)"', page_path.read_text())
    start = start_times[int(len(start_times) * fraction)]
    browser.click_element(f"[data-t='{start}']")
    browser.wait_until(f"capture.samples.length >= {CAPTURE_SAMPLE_COUNT}")
    capture = json.loads(browser.run_script("audio.pause(); return JSON.stringify(capture)"))
    assert capture["litSeconds"] == float(start)
    decoded, sample_rate = soundfile.read(page_path.parents[1] / AUDIO_NAME)
    played = soxr.resample(np.array(capture["samples"]), capture["rate"], sample_rate)
    energies = correlate(decoded**2, np.ones(len(played)), "valid") + 1e-6
    similarities = correlate(decoded, played, "valid") / np.sqrt(energies * (played @ played))
    assert similarities.max() > 0.7
    return abs(similarities.argmax() / sample_rate - capture["litSeconds"])


def test_clicked_word_is_the_sound_that_plays(browser, page_path):
    for fraction in (0.31, 0.98):
        assert measure_seek_error(browser, page_path, fraction) < MAX_SEEK_ERROR_SECONDS


@pytest.mark.parametrize("browser_process", ["chromium"], indirect=True)
def test_seek_measurement_detects_variable_bitrate(browser, page_path, tmp_path):
    page_copy = page_path.parent.copy_into(tmp_path) / page_path.name
    samples, sample_rate = soundfile.read(page_path.parents[1] / AUDIO_NAME)
    soundfile.write(
        tmp_path / AUDIO_NAME, samples, sample_rate, bitrate_mode="VARIABLE", compression_level=0.5
    )
    errors = (measure_seek_error(browser, page_copy, fraction) for fraction in (0.31, 0.6, 0.87))
    assert any(error > MAX_SEEK_ERROR_SECONDS for error in errors)


def test_page_shows_text_and_follows_seeking(browser, page_path):
    open_page(browser, page_path)
    assert "<b>friend</b> & all" in browser.read_texts("main")[0]
    assert "there," in browser.read_texts("main em")
    browser.run_script("audio.currentTime = audio.duration - 2.5")
    browser.wait_until(IS_LIT_WORD_VISIBLE)
    assert browser.read_texts("li.now button") == browser.read_texts("output") == ["the giant"]


def test_choosing_character_or_chapter_scrolls_and_space_pauses(browser, page_path):
    open_page(browser, page_path)
    browser.click_element("main [data-t]")
    giant_index = browser.read_texts("li button").index("the giant") + 1
    browser.run_script("audio.playbackRate = 0.25")
    giant_button = f"li:nth-child({giant_index}) button"
    for selector, key in ("select", Keys.END), ("select", Keys.HOME), (giant_button, Keys.ENTER):
        browser.run_script("scrollTo(0, document.body.scrollHeight / 4)")
        browser.find_element(selector).send_keys(key)
        browser.wait_until(IS_LIT_WORD_VISIBLE)
        browser.run_script("window.clicks = []; onclick = event => clicks.push(event.type)")
        for is_paused in (True, False):
            browser.type_keys(" ")
            assert browser.run_script("return [audio.paused, clicks]") == [is_paused, []]
    assert browser.read_texts("output") == ["the giant"]


def test_page_is_usable_on_phone(browser, page_path, tmp_path):
    open_page(browser, page_path)
    browser.assert_usable_on_phone()
    browser.click_element("main h2:last-of-type [data-t]")
    assert browser.find_element("audio").rect["width"] > 320
    assert browser.read_texts("footer output") != [""]

    browser.open_page(page_path.copy_into(tmp_path))
    browser.wait_until(lambda: AUDIO_NAME in "".join(browser.read_texts("[role=alert]")))
    message, text = (browser.find_element(selector).rect for selector in ("[role=alert]", "main"))
    assert message["y"] + message["height"] <= text["y"]
    assert not browser.read_texts("footer")
