"""Integration tests of the gallery in browsers."""

from functools import cache

import pytest

from festoon import voices

list_voices = cache(voices.list_voices)


@pytest.fixture(scope="session")
def gallery_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("gallery") / "gallery.html"
    voices.gallery_page("Hello.", jobs=1).save(path)
    return path


@pytest.fixture
def search(browser, gallery_path):
    """Opens the gallery. The function types a query, and returns the names that remain."""

    def search_voices(query):
        browser.find_element("[name=words]").clear()
        browser.find_element("[name=words]").send_keys(query)
        return browser.read_texts("li h2")

    browser.driver.get("about:blank")  # a reload would keep the previous test's filters
    browser.open_page(gallery_path)
    return search_voices


def list_names(**expected):
    """Return the voices whose attributes are each among the `expected` values."""
    return [
        voice["name"]
        for voice in list_voices()
        if all(voice["attributes"][name] in values for name, values in expected.items())
    ]


def test_gallery_search_uses_ranker_vocabulary(browser, search):
    assert browser.read_texts("li h2") == list_names()
    browser.assert_usable_on_phone()
    for query, expected in {
        "an Old Lady": list_names(age=["old"], sex=["female"]),
        "child": list_names(age=["kid"]),
        "elderly": list_names(age=["old"]),
        "8-year-old girl": list_names(age=["kid"], sex=["female"]),
        "wicked man": list_names(evilness=[1, 2], sex=["male"]),
        "not wicked": list_names(evilness=[3, 4, 5]),
        "age=teen": list_names(age=["teen"]),
        "kathl": ["kathleen"],
    }.items():
        assert search(query) == expected != [], query
    assert search("xyzzy") == []
    assert search("xyzzy child") == list_names(age=["kid"])
    assert "the closest" in browser.read_texts("#count")[0]


def test_gallery_applies_filters_after_browser_back(browser, search):
    browser.click_element("[value=kid]")
    assert search("Male") == list_names(age=["kid"], sex=["male"])
    browser.run_script("addEventListener('unload', () => {})")  # bypasses the back-forward cache
    browser.driver.get("about:blank")
    browser.driver.back()
    assert browser.find_element("[value=kid]").is_selected()
    assert browser.find_element("[name=words]").get_property("value") == "Male"
    assert browser.read_texts("li h2") == list_names(age=["kid"], sex=["male"])


def test_gallery_shows_playback_state_and_stops_hidden_card(browser, search):
    playing_count = "return [...document.querySelectorAll('audio')].filter(a => !a.paused).length"
    search("kathleen")
    browser.run_script("document.querySelectorAll('audio').forEach(audio => audio.loop = true)")
    browser.click_element("li:not([hidden]) button")
    assert (browser.read_texts("li button"), browser.run_script(playing_count)) == (["Stop"], 1)
    browser.click_element("[value=male]")
    assert browser.run_script(playing_count) == 0
    browser.click_element("[value=female]")
    assert browser.read_texts("li button") == ["Play"]


def test_gallery_plays_all_visible_voices(browser, search):
    expected_names = search("boy")
    browser.click_element("#tour")
    browser.wait_until(lambda: browser.read_texts("#tour") == ["Play all"])
    script = "return [...document.querySelectorAll('audio')].map(audio => audio.ended)"
    assert browser.run_script(script) == [name in expected_names for name in list_names()]
