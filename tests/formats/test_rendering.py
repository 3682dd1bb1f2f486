from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from claim_localization import rendering
from claim_localization.records import Span


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.text, self.marked, self.tags, self.depth = "", [], set(), 0
        self.feed(str(markup))
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.depth += 1

    def handle_endtag(self, tag):
        self.depth -= 1

    def handle_data(self, data):
        self.text += data
        self.marked += [self.depth == 1] * len(data)


@given(st.text("<b>&\"' 𝛽", max_size=20), st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=4))
def test_exactly_the_spans_are_marked_and_the_text_stays_text(text, edges):
    spans = [Span(*sorted(pair), label='"><b>', score=0.5) for pair in edges]
    page = Page(rendering.mark_html(text, spans))
    assert page.text == text and page.tags <= {"mark"}
    assert page.marked == [any(span.start <= at < span.end for span in spans) for at in range(len(text))]


def test_control_characters_cannot_drive_the_terminal():
    text = "a\x1b[2J\x9b\r\u202eb\nc"
    assert rendering.mark_terminal(text, [Span(0, 2)], colour=False) == "[[a\\x1b]][2J\\x9b\\r\\u202eb\nc"
    assert rendering.mark_terminal("a b", [Span(2, 3, "SUPPORT")]) == "a \x1b[1;4;32mb\x1b[0m"


def test_labels_get_different_looks():
    assert rendering.looks(["x", "evidence", "y", "x"]) == {"x": 2, "evidence": 1, "y": 3}
