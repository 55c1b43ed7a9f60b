"""Opens reports in headless Chromium, for the tests and the benchmark of fwdlab report."""
import base64
import json
import os
import shutil
import subprocess

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait

DEADLINE_S = 90
FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
         "--disable-component-update --disable-sync --disable-dev-shm-usage "
         "--hide-scrollbars").split()
PAPER_INCHES = {"A4": (8.27, 11.69), "Letter": (8.5, 11)}
ROWS_OF = """
    const frame = [...document.querySelectorAll("figure")].find(
        figure => figure.querySelector("h3").textContent === arguments[0]);
    return JSON.stringify(frame.view.data(arguments[1]),
        (name, value) => name === "cell" && value ? value.cell : value);"""


class Browser:
    """One Chromium, which saves its downloads in `folder`."""

    def __init__(self, folder):
        self.folder = folder
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + [f"--user-data-dir={folder}/profile"]:
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.add_experimental_option("prefs", {"download.default_directory": str(folder)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        self.run = self.driver.execute_script
        self.driver.get("about:blank")

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.driver.quit()

    def wait(self, condition):
        return WebDriverWait(self.driver, DEADLINE_S, 0.03).until(lambda _: condition())

    def settle(self):
        """Waits until all is drawn, and fails on any message in the console."""
        messages = []

        def drawn():
            messages.extend(self.driver.get_log("browser"))
            return messages or self.run("return document.querySelector('main').ariaBusy") == "false"
        self.wait(drawn)
        messages += self.driver.get_log("browser")
        assert not messages, messages

    def requests(self):
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        return [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]

    def open(self, path, width=1280):
        """Fails if the page asks for anything but itself."""
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
        self.requests()
        self.driver.get(path.as_uri())
        self.settle()
        requests = self.requests()
        assert len(requests) == 1 and requests[0].startswith("file:"), requests

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".map(found => found.textContent)", selector)

    def rows(self, title, name):
        """The data behind the marks of the figure with that title; a cell becomes its number."""
        return json.loads(self.run(ROWS_OF, title, name))

    def printed(self, paper):
        """The text of each page, as poppler reads it from the PDF within the paper's edges."""
        width, height = PAPER_INCHES[paper]
        pdf = self.folder / f"{paper}.pdf"
        pdf.write_bytes(base64.b64decode(self.driver.execute_cdp_cmd(
            "Page.printToPDF", {"paperWidth": width, "paperHeight": height})["data"]))
        text = subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True)
        return text.split("\f")[:-1]

    def click(self, selector, place=0):
        self.driver.find_elements("css selector", selector)[place].click()
