"""A throwaway server, and a browser that shows its console."""

import base64
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("FRESHET_TEST_PROGRAM", ROOT / "build/bin/freshet")
PATIENCE_SECONDS = 60


def until(look, wanted=bool):
    """Looks until `wanted` holds of what is seen, and gives that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not wanted(seen := look()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain, and last saw {seen!r}")
        time.sleep(0.05)
    return seen


class Server:
    def __init__(self, *flags):
        self.folder = Path(tempfile.mkdtemp(prefix="freshet-console-"))
        self.flags = flags
        self.port = "0"
        self.login = None
        self.start()

    def start(self):
        log = self.folder / "log"
        command = [PROGRAM, "serve", "--data", self.folder / "data", "--port", "0"]
        with open(log, "w") as output:
            self.process = subprocess.Popen(
                [*command, "--http-port", self.port, *self.flags],
                stdout=output,
                stderr=output,
                env={k: v for k, v in os.environ.items() if "FRESHET_" not in k},
            )
        ready = re.compile(r"HTTP on 127\.0\.0\.1:(\d+)\n")
        self.port = ready.search(until(log.read_text, ready.search))[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def stop(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def request(self, method, path, body=None, **headers):
        """Gives the status, the headers and the body."""
        if self.login:
            secret = base64.b64encode(self.login.encode()).decode()
            headers.setdefault("Authorization", f"Basic {secret}")
        request = urllib.request.Request(
            self.url + path, body and body.encode(), headers, method=method
        )
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = opener.open(request, timeout=PATIENCE_SECONDS)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.headers, response.read().decode()

    def sql(self, text):
        """Gives the rows of the last statement."""
        answer = json.loads(self.request("POST", "/v1/sql", text)[2])
        assert "error" not in answer, answer["error"]
        return answer["results"][-1].get("rows")


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        flags = "headless disable-gpu disable-quic no-first-run disable-sync"
        flags += " disable-background-networking disable-component-update"
        flags += " disable-dev-shm-usage no-proxy-server window-size=1400,1000"
        for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(f"--{flag}")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        service = Service(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(service=service, options=options)
        self.driver.set_script_timeout(PATIENCE_SECONDS)
        self.script = self.driver.execute_script

    def emulate(self, width, height, scale=1, theme="light", motion="reduce"):
        metrics = {"width": width, "height": height, "deviceScaleFactor": scale}
        media = {"prefers-color-scheme": theme, "prefers-reduced-motion": motion}
        features = [{"name": name, "value": value} for name, value in media.items()]
        send = self.driver.execute_cdp_cmd
        send("Emulation.setDeviceMetricsOverride", metrics | {"mobile": False})
        send("Emulation.setEmulatedMedia", {"features": features})

    def go(self, *parts):
        path = "/".join(urllib.parse.quote(part, safe="") for part in parts)
        self.script("location.hash = arguments[0]", f"#/{path}")

    def texts(self, selector):
        return self.script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".map((element) => element.textContent)",
            selector,
        )

    def rows(self):
        return self.script(
            "return [...document.querySelectorAll('.grid .rows tr')].map((row) =>"
            " [...row.cells].slice(0, -1).map((cell) => cell.textContent))"
        )

    def see(self, selector, text=""):
        until(lambda: self.texts(selector), lambda all: any(text in t for t in all))

    def see_all(self, selector, texts):
        until(lambda: sorted(self.texts(selector)), sorted(texts).__eq__)

    def see_rows(self, rows):
        until(self.rows, rows.__eq__)

    def click(self, selector, text=""):
        def attempt():
            try:
                for element in self.driver.find_elements(By.CSS_SELECTOR, selector):
                    if text in element.text:
                        element.click()
                        return True
            except exceptions.StaleElementReferenceException:
                return False

        until(attempt)

    def type(self, selector, *keys):
        self.see(selector)
        field = self.driver.find_element(By.CSS_SELECTOR, selector)
        field.send_keys(Keys.CONTROL, "a", Keys.NULL, *keys)

    def run(self, sql):
        """Pastes, since the driver types slowly and knows no emoji."""
        self.go("sql")
        self.see("#run:enabled")
        self.script("document.querySelector('textarea').select()")
        self.driver.execute_cdp_cmd("Input.insertText", {"text": sql})
        self.driver.switch_to.active_element.send_keys(Keys.CONTROL, Keys.ENTER)

    def faults(self):
        """Uncaught exceptions and breaches of the security policy, since last asked."""
        log = self.driver.get_log("browser")
        return [entry["message"] for entry in log if entry["source"] != "network"]


class ConsoleTest(unittest.TestCase):
    """Each test has a server, and so an origin, of its own. They share a browser."""

    browser = None

    def setUp(self):
        self.server = Server("--workers", "2")
        self.addCleanup(self.server.close)
        self.sql = self.server.sql
        self.browser.emulate(1400, 900)

    def tearDown(self):
        self.browser.driver.get("about:blank")
        self.assertEqual(self.browser.faults(), [])

    def open(self):
        self.browser.driver.get(self.server.url)
        self.browser.see("h1")
        return self.browser
