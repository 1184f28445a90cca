import json
import os
import re
import shutil
from importlib import resources

import pytest

from hannan.cli import main

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("There is no chromium on PATH. Install it to test the reports in a browser.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a report on a phone's screen, and checks what must hold for every one."""
    context = browser.new_context(viewport={"width": 375, "height": 700}, offline=True)

    def opened(path):
        page, faults, url = context.new_page(), [], path.resolve().as_uri()
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url == url or faults.append(request.url))
        page.goto(url)
        page.wait_for_selector("body.drawn")
        assert faults == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert page.locator(".chart").count()
        for chart in page.locator(".chart").all():
            assert chart.locator(".js-line, .point, .hm image").count()
        return page

    yield opened
    context.close()


@pytest.fixture
def charts():
    """The figures in a report, by the first words of their captions."""

    def read(path):
        text = path.read_text("utf-8")
        specs = json.loads(re.search('id="charts">(.*?)</script>', text)[1])
        found = list(zip(re.findall("<figcaption>(.*?)</", text), specs, strict=True))
        return lambda start: next(spec for title, spec in found if title.startswith(start))

    return read


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command among copies of the demo's files."""
    for source in resources.files("hannan").joinpath("demo_data").iterdir():
        (tmp_path / source.name).write_bytes(source.read_bytes())
    monkeypatch.chdir(tmp_path)
    return lambda command: main(command.split())
