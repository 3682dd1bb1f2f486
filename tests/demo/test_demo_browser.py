"""The app in a real browser, with toy models behind it."""

import os
import shutil
import socket
import threading
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import toys
from toy_library import PAPERS

from claim_localization import load, verification

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

MARKUP = "<b>p < 0.05</b> &amp; <img src=data:, onerror=window.ran=1> ${window.ran=1} {{value}} `x` **y**"
SUPPORTING, OPPOSING = (" ".join(PAPERS[index]["abstract"]) for index in (1, 3))


class Toys:
    """Answers each question with the toy that knows it. MaRC waits until `marc_may_end` is set."""

    def __init__(self, nli, labels):
        self.nli, self.labels, self.marc_may_end = load(nli), load(labels), threading.Event()
        self.marc_may_end.set()
        self.calls = 0

    def __call__(self, inputs, **options):
        self.calls += 1
        if options.get("method") == "marc":
            self.marc_may_end.wait(60)
        asked = options.get("claim") or options.get("hypotheses") or (isinstance(inputs, list) and "claim" in inputs[0])
        return (self.nli if asked else self.labels)(inputs, **options)


@pytest.fixture(scope="module")
def model(toy_nli, toy_multi_label):
    return Toys(toy_nli, toy_multi_label)


@pytest.fixture(scope="module")
def url(model, tmp_path_factory):
    looked_up, look_up = set(), socket.getaddrinfo

    def loopback_only(host, *args, **options):
        if host not in ("127.0.0.1", "localhost", b"127.0.0.1", None):
            looked_up.add(host)
            raise socket.gaierror("the app must not reach out")
        return look_up(host, *args, **options)

    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            patch.delenv(name)
        patch.setenv("GRADIO_ANALYTICS_ENABLED", "True")
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("gradio")))
        patch.setattr(socket, "getaddrinfo", loopback_only)
        patch.setattr(verification, "DEFAULT_RETRIEVER", "bm25")
        from claim_localization.demo import build_demo

        demo = build_demo(model)
        yield demo.launch(prevent_thread_lock=True, quiet=True)[1]
        demo.close()
    assert not looked_up


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, url):
    """Opens the app as a new user. Requests to any other host are stopped, and fail the test."""
    contexts, elsewhere = [], []

    def stop(route):
        elsewhere.append(route.request.url)
        route.abort()

    def open_page(tab=None):
        contexts.append(browser.new_context(viewport={"width": 1280, "height": 1000}))
        contexts[-1].route(lambda address: urlsplit(address).netloc != urlsplit(url).netloc, stop)
        page = contexts[-1].new_page()
        page.goto(url)
        if tab:
            page.get_by_role("tab", name=tab).click()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not elsewhere


def fill(page, **fields):
    for label, value in fields.items():
        page.get_by_role("textbox", name=label).fill(value)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def upload(page, box, name, text):
    page.locator(f"#{box} input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    )
    expect(page.locator(f"#{box} .file-preview")).to_be_visible()


def download(page, box, name):
    with page.expect_download() as started:
        page.locator(f"#{box} a[download='{name}']").click()
    return Path(started.value.path()).read_text("utf-8")


def test_one_abstract(visit, model):
    page = visit()
    press(page, "Localize")
    expect(page.get_by_role("alert")).to_contain_text("Paste an abstract")

    text = f"{SUPPORTING} {MARKUP}"
    fill(page, Abstract=text)
    press(page, "Localize")
    expect(page.locator("#answer .badge")).to_contain_text("drugs")
    assert page.locator("#answer .text").text_content() == text

    model.marc_may_end.clear()
    fill(page, Claim=toys.CLAIM)
    press(page, "Localize")
    left, right = (page.locator(f"#answer [data-method={method}]") for method in ("fast", "marc"))
    expect(left.locator(".badge")).to_contain_text("Supports the claim")
    expect(right).to_have_attribute("aria-busy", "true")
    model.marc_may_end.set()
    expect(right).to_have_attribute("aria-busy", "false")
    for panel in (left, right):
        assert panel.locator(".text").text_content() == text
        marked = "".join(panel.locator(".heat mark").all_text_contents())
        assert toys.PLANTED in marked and PAPERS[1]["abstract"][0] not in marked
    assert page.locator("#answer b, #answer img").count() == 0 and page.evaluate("window.ran") is None

    calls = model.calls
    page.get_by_role("slider").press("Home")
    expect(left.locator(".heat mark").first).to_have_text(text.split()[0])
    assert "".join(left.locator(".heat mark").all_text_contents()) == text and model.calls == calls

    fill(page, Claim="", Hypotheses=f"<i>Drugs</i>: {toys.CLAIM}")
    press(page, "Localize")
    expect(left.locator(".badge")).to_contain_text("<i>Drugs</i>")

    press(page, "Does vitamin D prevent infections?")
    expect(page.get_by_role("textbox", name="Claim")).to_have_value(
        "Vitamin D prevents respiratory infections in children."
    )


def test_two_users_get_their_own_reports(visit):
    users = {"Spring": (visit("An export"), SUPPORTING), "Autumn": (visit("An export"), OPPOSING)}
    for title, (page, abstract) in users.items():
        rows = f'{{"title": "{title} survey", "abstract": "{abstract}"}}\n' + "{broken\n" * (title == "Spring")
        upload(page, "exports", "export.jsonl", rows)
        fill(page, Claim=toys.CLAIM)
    for page, _ in users.values():
        press(page, "Make the report")
    (spring, _), (autumn, _) = users.values()
    expect(spring.locator("#report")).to_contain_text("Done: 1 record, 0 without an abstract. Supports the claim: 1.")
    expect(autumn.locator("#report")).to_contain_text("Contradicts the claim: 1.")
    assert spring.locator("#report li").text_content().startswith("export.jsonl, line 2: not valid JSON")
    assert autumn.locator("#report li").count() == 0
    for title, (page, _) in users.items():
        report = download(page, "report-files", "report.html")
        assert [name for name in users if f"{name} survey" in report] == [title]


def test_a_claim_against_a_library(visit):
    page = visit("Verify a claim")
    upload(page, "library", "library.csv", f"Title,Abstract\nField study,{SUPPORTING}\np < 0.05 & soil,{OPPOSING}\n")
    fill(page, Claim=toys.CLAIM)
    press(page, "Verify")
    for label, sentence in (("SUPPORT", PAPERS[1]["abstract"][2]), ("CONTRADICT", PAPERS[3]["abstract"][1])):
        expect(page.locator(f"#verdicts [data-label={label}] mark")).to_have_text([sentence])
    left, right = (side.bounding_box() for side in page.locator("#verdicts .side").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]
    assert "p &lt; 0.05 &amp; soil" in download(page, "verdict-files", "verdicts.html")
