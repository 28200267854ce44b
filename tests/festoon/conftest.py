"""Fixtures for headless Chromium and Firefox, `festoon voices` and small input files."""

import os
import shlex
import subprocess
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from festoon.cli import main

TIMEOUT_SECONDS = 30
DESKTOP_SIZE, PHONE_SIZE = (1200, 800), (360, 640)
CHROMIUM_FLAGS = [
    "--headless",
    "--no-sandbox",  # CI runs as root
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--allow-file-access-from-files",  # Web Audio may capture a local file
    "--autoplay-policy=no-user-gesture-required",
    "--mute-audio",
]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "security.fileuri.strict_origin_policy": False,
    "media.autoplay.default": 0,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}
ERROR_LOG_SCRIPT = "window.errors = []; addEventListener('error', e => errors.push(e.message))"
LAYOUT_FAULTS_SCRIPT = """
const width = document.documentElement.clientWidth;
const controls = [...document.querySelectorAll("button, input, select, audio[controls]")];
const faults = controls.filter(control => {
  const bounds = control.getBoundingClientRect();
  return bounds.width && (bounds.left < 0 || bounds.right > width || bounds.height < 43.5);
}).map(control => control.outerHTML.slice(0, 80));
return document.documentElement.scrollWidth > width ? [...faults, "horizontal scrolling"] : faults;
"""


class Browser:
    """Operates the current tab of a Selenium `driver`. Selectors are CSS."""

    def __init__(self, driver, download_directory):
        self.driver, self.download_directory = driver, download_directory

    def open_page(self, path):
        self.driver.get(Path(path).resolve().as_uri())
        self.run_script(ERROR_LOG_SCRIPT)

    def run_script(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find_element(self, selector):
        return self.driver.find_element("css selector", selector)

    def click_element(self, selector):
        element = self.find_element(selector)
        self.run_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def type_keys(self, keys):
        from selenium.webdriver import ActionChains, Keys

        ActionChains(self.driver).send_keys(keys.replace("\n", Keys.ENTER)).perform()

    def read_texts(self, selector):
        """Return the text of each visible match."""
        elements = "[...document.querySelectorAll(arguments[0])]"
        script = f"return {elements}.filter(e => e.checkVisibility()).map(e => e.innerText)"
        return self.run_script(script, selector)

    def wait_until(self, condition):
        """Return the first true value of `condition`, a function or a JavaScript expression."""
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.driver, TIMEOUT_SECONDS, 0.02).until(
            lambda _: condition() if callable(condition) else self.run_script(f"return {condition}")
        )

    def set_viewport(self, width, height):
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport={"width": width, "height": height}
        )

    def assert_usable_on_phone(self):
        """Assert that every control is on the screen and tall enough, also with doubled text."""
        self.set_viewport(*PHONE_SIZE)
        for font_size in ("200%", ""):
            self.run_script("document.documentElement.style.fontSize = arguments[0]", font_size)
            assert self.run_script(LAYOUT_FAULTS_SCRIPT) == []


@pytest.fixture(scope="session")
def audio_server(program, tmp_path_factory):
    """The address of a private, silent PulseAudio. Firefox's Web Audio needs an output device."""
    directory = tmp_path_factory.mktemp("pulse")
    socket_path = directory / "socket"
    command = [
        program("pulseaudio"),
        "-n",
        "--exit-idle-time=-1",
        "--load=module-null-sink norewinds=1",
        f"--load=module-native-protocol-unix auth-anonymous=1 socket={socket_path}",
    ]
    environment = {"HOME": directory, "XDG_RUNTIME_DIR": directory}
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
        while not socket_path.exists():
            assert process.poll() is None, "pulseaudio exited"
            time.sleep(0.02)
        yield f"unix:{socket_path}"
        process.terminate()


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser_process(request, program, tmp_path_factory):
    """The system's browser and driver. Explicit paths keep Selenium from downloading either."""
    from selenium import webdriver

    download_directory = tmp_path_factory.mktemp("downloads")
    if request.param == "chromium":
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        options.arguments.extend(CHROMIUM_FLAGS)
        preferences = {"download.default_directory": str(download_directory)}
        options.add_experimental_option("prefs", preferences)
        driver_class, service = webdriver.Chrome, webdriver.ChromeService(program("chromedriver"))
    else:
        options = webdriver.FirefoxOptions()
        options.binary_location = program("firefox-esr")
        options.add_argument("-headless")
        options.preferences.update(FIREFOX_PREFERENCES)
        options.set_preference("browser.download.dir", str(download_directory))
        environment = os.environ | {"PULSE_SERVER": request.getfixturevalue("audio_server")}
        service = webdriver.FirefoxService(program("geckodriver"), env=environment)
        driver_class = webdriver.Firefox
    options.enable_bidi = True  # for viewports narrower than a window can be
    options.unhandled_prompt_behavior = "accept"
    with driver_class(options, service) as driver:
        driver.set_script_timeout(TIMEOUT_SECONDS)
        yield Browser(driver, download_directory)


@pytest.fixture
def browser(browser_process):
    """A `Browser` at desktop size. An uncaught JavaScript error fails the test."""
    browser_process.set_viewport(*DESKTOP_SIZE)
    yield browser_process
    errors = browser_process.run_script("localStorage.clear(); return window.errors")
    assert not errors


@pytest.fixture
def voices_command(tmp_path, monkeypatch):
    """Runs `festoon voices ARGUMENTS` in `tmp_path` with an empty user bank; asserts `status`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FESTOON_VOICES", str(tmp_path / "private-bank"))

    def run_command(arguments, status=0):
        command = ["voices", *shlex.split(arguments)]
        result = CliRunner().invoke(main, command, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run_command


@pytest.fixture
def text_file(tmp_path):
    """Writes `text` to the file `name` in `tmp_path`, and returns its path."""

    def write_file(text, name="ratings.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write_file
