import shutil

import pytest

from claim_localization import formats, jobs
from claim_localization.records import Document, join_title

HYPOTHESES = {"Bees": "Bees decline.", '<img src=x onerror="hacked=1">': "</script><b>Wasps</b> rise.", "Unused": "No."}
BEES, WASPS, _ = HYPOTHESES
MARKUP = 'Wasps rose </article><script>hacked=1</script> & <b onmouseover="hacked=1">p < 0.05</b>.'
# Title, abstract, DOI, and each finding's label, score and words.
PAPERS = [
    ("Bees in Zürich", "We counted them. 𝛽 Bees fell.", "10.1000/a<b>#c", [(BEES, 0.6, "Bees fell")]),
    ("=1+1 <script>hacked=1</script>", MARKUP, "javascript:hacked=1", [(WASPS, 0.9, "rose </article><script>")]),
    ("A letter", "", "", []),
    ("Bees fell", "Wasps rose as bees fell.", "", [(BEES, 0.8, "fell\nWasps rose"), (WASPS, 0.7, "Wasps rose")]),
]


def write_report(path, papers):
    def finding(text, label, score, words):
        return {
            "label": label,
            "score": score,
            "spans": [{"start": text.index(words), "end": text.index(words) + len(words)}],
        }

    def pipe(inputs, hypotheses):
        return [[finding(one["text"], *found) for found in papers[one["id"]][3]] for one in inputs]

    documents = (
        Document(number, join_title(title, abstract), title, meta={"abstract": abstract, "doi": doi})
        for number, (title, abstract, doi, _) in enumerate(papers)
    )
    formats.write_rows(path, jobs.localize_documents(documents, pipe, hypotheses=HYPOTHESES))
    return path.as_uri()


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    with api.sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        yield browser


@pytest.fixture
def page(browser, tmp_path):
    """The open report. It must raise no error and ask for nothing but itself."""
    events = []
    with browser.new_page() as page:
        page.on("pageerror", events.append)
        page.on("request", lambda request: request.url.endswith("report.html") or events.append(request.url))
        page.goto(write_report(tmp_path / "report.html", PAPERS))
        yield page
    assert not events


def shown(page):
    titles = page.locator("article:not([hidden]) h2").all_text_contents()
    return [[paper[0] for paper in PAPERS].index(title) for title in titles]


def test_markup_stays_text(page):
    assert page.locator("article").nth(1).locator(".text").text_content() == MARKUP
    assert page.evaluate("window.hacked") is None and page.locator("img").count() == 0
    assert [link.get_attribute("href") for link in page.locator("a").all()] == ["https://doi.org/10.1000/a%3Cb%3E%23c"]
    assert page.locator("mark").all_text_contents() == ["Bees fell", "rose </article><script>", "fell", "Wasps rose"]


def test_the_chart_counts_papers(page):
    assert page.locator("#chart .number").all_text_contents() == ["2", "2", "0", "1"]
    widths = [bar.evaluate("bar => bar.offsetWidth") for bar in page.locator(".bar").all()]
    assert widths[0] == widths[1] == pytest.approx(2 * widths[3], abs=1) and widths[2] == 0
    assert "1 without an abstract" in page.inner_text("header") and HYPOTHESES[WASPS] in page.inner_text("header")


def test_search_filter_and_sort(page):
    page.fill("#search", "ZURICH fell")
    assert shown(page) == [0] and page.inner_text("#shown") == "1 of 4 shown"
    page.fill("#search", "")
    page.select_option("#order", label="Most confident first")
    assert shown(page) == [1, 3, 0, 2]
    page.select_option("#order", label="Least confident first")
    assert shown(page) == [0, 3, 1, 2]
    page.locator(".bar").nth(1).click()
    assert shown(page) == [3, 1]
    assert page.locator("article:not([hidden]) mark.look-2").all_text_contents()[0] == "Wasps rose"
    page.check("#label-none")
    page.select_option("#order", label="File order")
    assert shown(page) == [1, 2, 3]


def test_marks_differ_without_colour_and_print_without_controls(page):
    page.emulate_media(media="print")
    look = "mark => [getComputedStyle(mark).textDecorationStyle, getComputedStyle(mark, '::after').content]"
    first, second = (page.locator("mark").nth(index).evaluate(look) for index in (0, 1))
    assert first[0] != second[0] and (first[1], second[1]) == ('"1"', '"2"')
    assert not page.is_visible("#search") and page.is_visible("#chart")


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_two_thousand_papers(page, tmp_path):
    page.goto(write_report(tmp_path / "big-report.html", PAPERS * 500))
    page.select_option("#order", label="Most confident first")
    page.check("#label-1")
    assert page.inner_text("#shown") == "1,000 of 2,000 shown" and shown(page) == [3] * 500 + [0] * 500


def test_sure_papers_with_nothing_marked_sort_last(page, tmp_path):
    findings = [("NOT_ENOUGH_INFO", 0.99, []), ("SUPPORT", 0.6, [{"start": 0, "end": 4}])]
    rows = [
        {
            "id": label,
            "text": "Bees fell.",
            "claim": "Bees fall.",
            "findings": [{"label": label, "score": score, "spans": spans}],
        }
        for label, score, spans in findings
    ]
    formats.write_rows(path := tmp_path / "claim-report.html", rows)
    page.goto(path.as_uri())
    assert page.locator("#chart .number").all_text_contents() == ["1", "0", "1"]
    page.select_option("#order", label="Most confident first")
    assert page.locator("h2").all_text_contents() == ["Record SUPPORT", "Record NOT_ENOUGH_INFO"]
