"""Uses the page of the demo's server in Chromium. Usage: page.py URL USER PASSWORD ORDERS SCREENSHOTS"""

import base64
import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

URL, USER, PASSWORD, ORDERS, SCREENSHOTS = sys.argv[1:]
QUIET = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
MONTHLY = "?view=explore&metrics=revenue,buyers&grain=month&dimensions=customer__channel"


class Page(unittest.TestCase):
    def setUp(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in [*QUIET.split(), "window-size=1280,1000", *(["no-sandbox"] if os.geteuid() == 0 else [])]:
            options.add_argument(f"--{flag}")
        self.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.addCleanup(self.browser.quit)
        self.tell = self.browser.execute_cdp_cmd
        login = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        self.tell("Network.enable", {})
        self.tell("Network.setExtraHTTPHeaders", {"headers": {"Authorization": f"Basic {login}"}})

    def tearDown(self):
        self.assertEqual([line for line in self.browser.get_log("browser") if line["source"] != "network"], [])

    def until(self, found):
        return WebDriverWait(self.browser, 120, 0.1).until(lambda _: found())

    def all(self, selector):
        """Waits until no part of the page is being drawn, and something matches."""
        script = "return !document.querySelector('[aria-busy]') && [...document.querySelectorAll(arguments[0])]"
        return self.until(lambda: self.browser.execute_script(script, selector))

    def open(self, address):
        self.browser.get(f"{URL}/{address}")

    def shoot(self, name):
        Path(SCREENSHOTS).mkdir(parents=True, exist_ok=True)
        self.browser.save_screenshot(f"{SCREENSHOTS}/{name}.png")
        self.assertTrue(self.browser.execute_script("return document.documentElement.scrollWidth <= innerWidth"), name)

    def tip(self):
        return self.browser.find_element(By.ID, "tip").text

    def test_a_metric_is_found_by_keyboard_and_explored(self):
        self.open("")
        self.all("input[type=search]")[0].send_keys("median", Keys.TAB, Keys.ENTER)
        self.assertIn("customer__channel", [tag.text for tag in self.all(".tag")])
        self.assertEqual([name.text for name in self.all("summary h3")], ["Median price"])
        self.assertIn("sales", [entry.text for entry in self.all("dd")])
        self.shoot("catalog")
        self.browser.switch_to.active_element.send_keys(Keys.TAB, Keys.ENTER)
        self.all(".chart svg")[0].send_keys(Keys.HOME)
        self.assertRegex(self.tip(), r"\d{4}-\d\d-\d\d")

    def test_an_answer_has_an_address_a_file_and_its_sql(self):
        self.open("?view=explore&metrics=orders")
        self.assertEqual(self.all(".total")[0].text, f"{int(ORDERS):,}")
        Select(self.all("#add-Dimensions")[0]).select_by_visible_text("customer__channel")
        self.all(".bars")
        self.open(self.browser.current_url.removeprefix(f"{URL}/"))
        self.assertEqual(sum(int(cell.text.replace(",", "")) for cell in self.all("td.number")), int(ORDERS))
        with tempfile.TemporaryDirectory() as folder:
            self.tell("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": folder})
            self.all(".actions button")[0].click()
            self.until(Path(folder, "orders.csv").exists)
            self.assertRegex(Path(folder, "orders.csv").read_text(encoding="utf-8-sig"), "^customer__channel,orders\n")
        self.all("summary")[0].click()
        self.assertIn("SELECT", self.all("pre")[0].text)
        self.shoot("bars")

    def test_a_mistake_in_the_address_is_shown_as_text(self):
        self.open("?view=explore&metrics=<img src=x>")
        self.assertIn("<img src=x>", self.all("[role=alert]")[0].text)
        self.assertEqual(self.browser.find_elements(By.TAG_NAME, "img"), [])

    def test_a_phone_in_the_dark(self):
        self.tell("Emulation.setDeviceMetricsOverride", {"width": 390, "height": 1400, "deviceScaleFactor": 1, "mobile": True})
        self.tell("Emulation.setTouchEmulationEnabled", {"enabled": True})
        self.tell("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": "dark"}]})
        self.open(MONTHLY)
        box = self.all(".chart svg")[0].rect
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        self.tell("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point]})
        self.tell("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.assertRegex(self.until(self.tip), r"\d{4}-\d\d")
        self.shoot("phone-explorer")
        self.open("?view=status")
        self.all(".calendar")
        self.shoot("phone-status")

    def test_the_status_has_the_report_and_starts_a_run(self):
        self.open(MONTHLY)
        self.all(".chart svg")
        self.shoot("explorer")
        self.open("?view=status")
        self.all(".node")
        self.shoot("status")
        self.all(".actions button")[0].click()
        said = self.all(".actions [role=status]")[0]
        self.until(lambda: "going on" in said.text)
        self.until(lambda: "As of" in said.text)
        self.assertEqual(self.browser.find_elements(By.CSS_SELECTOR, "[role=alert]"), [])


unittest.main(argv=sys.argv[:1])
