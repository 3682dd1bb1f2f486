import io
import json
import logging
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claim_localization import formats
from claim_localization.cli import main
from claim_localization.errors import InputError

RIS = "TY  - JOUR\nTI  - Bees\nAB  - Bees fell under\nUV - light.\nDO  - 10.1000/b\nER  - \n"
RIS += "\nTY  - JOUR\nTI  - Frogs\nER  - \n"
PUBMED = """<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>{title}</ArticleTitle>
<Abstract>{abstract}</Abstract></Article></MedlineCitation>
<PubmedData><ArticleIdList><ArticleId IdType="doi">10.1000/b</ArticleId></ArticleIdList></PubmedData></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>2</PMID><ArticleTitle>Frogs</ArticleTitle></BookDocument><PubmedBookData>
<ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.1000/cited</ArticleId></ArticleIdList></Reference>
</ReferenceList></PubmedBookData></PubmedBookArticle></PubmedArticleSet>"""
ABSTRACT = "Bees fell under UV - light."
SAME_PAPERS = {
    "RIS": RIS,
    "RIS, byte-order marks": "\ufeff" + RIS.replace("\n\n", "\n\ufeff"),
    "RIS, numbers and links": "1.\n" + RIS.replace("\n\n", "\n\nLink to the full text: see the library\n\n2.\n"),
    "RIS, Cochrane's banner": "Record #1 of 2\nProvider: A Press\n\n" + RIS,
    "RIS, two spaces after the dash": RIS.replace("  - ", "  -  "),
    "RIS, one space before the dash": RIS.replace("\nUV", " UV").replace("  - ", " - "),
    "RIS, pasted from a web page": RIS.replace("  - ", "\xa0\xa0– "),
    "RIS, coloured by grep": RIS.replace("AB", "\x1b[01;31m\x1b[KAB\x1b[m\x1b[K").replace("TY", "\x1b[1mTY\x1b[0m"),
    "RIS, N2 and T1": RIS.replace("AB  ", "N2  ").replace("TI  ", "T1  "),
    "RIS, a notice in a second AB": RIS.replace("DO  ", "AB  - Copyright of Bees is the property of A Press.\nDO  "),
    "RIS, the rest in a second AB": RIS.replace("\nUV", "\nAB  - UV"),
    "RIS, no end tags": RIS.replace("ER  - \n", ""),
    "MEDLINE": "PMID- 1\nTI  - Bees\nLID - S1 [pii]\nLID - 10.1000/b [doi]\nAB  - Bees fell under\n"
    "      UV - light.\n\nPMID- 2\nTI  - Frogs\n",
    "EndNote": f"%0 Journal Article\n%T Bees\n%X {ABSTRACT}\n%R 10.1000/b\n\n%0 Book\n%T Frogs\n",
    "Web of Science": "FN Web of Science\nVR 1.0\nPT J\nTI Bees\nAB Bees fell under\n   UV - light.\n"
    "DI 10.1000/b\nER\n\nPT J\nTI Frogs\nER\n\nEF",
    "Ovid": f"<1. >\nVN  - Ovid\nTI  - Bees\nAB  - {ABSTRACT}\nDO  - 10.1000/b\n\n<2. >\nVN  - Ovid\nTI  - Frogs\n",
    "Cochrane": f"Record #1 of 2\nID: CN-1\nTI: Bees\nAB: {ABSTRACT}\nDOI: 10.1000/b\n\n"
    "Record #2 of 2\nID: CN-2\nTI: Frogs\n",
    "BibTeX": '% Saved\n@string{b = "Bees"}\n@comment{no entry}\n@Article{k,\n Title = b,\n doi = "10.1000/b",\n'
    " ABSTRACT = {{B}ees fell under\n {UV} - light.}}\n@book{k, title={Frogs}}",
    "PubMed XML": PUBMED.format(title="Bees", abstract=f"<AbstractText>{ABSTRACT}</AbstractText>"),
    "EndNote XML": "<?xml version='1.0'?><xml><records><record><titles><title><style>Bees</style></title></titles>"
    f"<abstract><style>{ABSTRACT}</style></abstract>"
    "<electronic-resource-num>10.1000/b</electronic-resource-num></record>"
    "<record><titles><title>Frogs</title></titles></record></records></xml>",
    "CSL JSON": json.dumps([{"title": "Bees", "abstract": ABSTRACT, "DOI": "10.1000/b"}, {"title": "Frogs"}], indent=1),
    "wrapped JSON": json.dumps(
        {
            "results": [
                {"title": ["Bees"], "abstract": f"<jats:p>{ABSTRACT}</jats:p>", "doi": "10.1000/b"},
                {"title": "Frogs"},
            ]
        }
    ),
    "JSON by column": json.dumps({"title": ["Bees", "Frogs"], "abstract": [ABSTRACT, None], "doi": ["10.1000/b", ""]}),
    "JSON from pandas": json.dumps(
        {"title": {0: "Bees", 1: "Frogs"}, "abstract": {0: ABSTRACT}, "doi": {0: "10.1000/b"}}
    ),
    "JSON Lines": f'{{"title": "Bees", "abstract": "{ABSTRACT}", "doi": "10.1000/b"}}\n\n'
    '{"title": "Frogs", "abstract": NaN}',
}
PAPERS = [("Bees", ABSTRACT, "10.1000/b"), ("Frogs", "", "")]


def essentials(rows):
    return [(row["title"], row["abstract"], row["doi"]) for row in rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", SAME_PAPERS)
def test_the_format_is_told_from_the_content(read, save, name, encoding):
    assert essentials(read(save("all-named.ris", SAME_PAPERS[name], encoding))) == PAPERS


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("p < 0.05 and n > 30 <i>in vivo</i> &amp; more", "p < 0.05 and n > 30 in vivo & more"),
        ("a<b and c>d, x<y, <LOD>", "a<b and c>d, x<y, <LOD>"),
        ("CO<inf>2</inf> &amp;lt; 5&#x3b2; R&D&notes &notes;", "CO2 < 5β R&D&notes &notes;"),
        ('<h4>Results</h4><p class="a">One.</p><p>Two.<br/>Three.</p>', "Results: One. Two. Three."),
        ("&lt;i&gt;Apis&lt;/i&gt; <script>x</script>", "Apis <script>x</script>"),
    ],
)
def test_markup_is_cleaned_from_exports_only(read, save, raw, clean):
    assert read(save("t.ris", f"TY  - JOUR\nAB  - {raw}\nER  - \n"))[0]["abstract"] == clean
    assert read(save("t.jsonl", json.dumps({"abstract": raw})))[0]["abstract"] == raw
    assert read(save("t.txt", raw))[0]["abstract"] == raw


def test_a_field_that_says_more_than_the_year_or_doi_stays(read, save):
    (row,) = read(save("t.ris", "TY  - JOUR\nTI  - Bees\nY1  - 2024/04/03\nM3  - Article\nER  - \n"))
    assert (row["year"], row["y1"], row["doi"], row["m3"]) == ("2024", "2024/04/03", "", "Article")


def test_pubmed_sections_are_whole(read, save):
    sections = '<AbstractText Label="AIM">CO<sub>2</sub> rose <i>a lot</i> here.</AbstractText>'
    sections += '<AbstractText Label="END">Ok.</AbstractText>'
    row, _ = read(save("t.xml", PUBMED.format(title="<i>Apis</i> bees", abstract=sections)))
    assert (row["title"], row["abstract"]) == ("Apis bees", "AIM: CO2 rose a lot here. END: Ok.")


@pytest.mark.parametrize("entity", ['"aaaaaaaa"', 'SYSTEM "other.txt"'])
def test_xml_entities_are_refused(read, save, entity):
    body = PUBMED.format(title="&e;", abstract="").partition('"pubmed.dtd">')[2]
    with pytest.raises(InputError, match="t.xml: declares XML entities"):
        read(save("t.xml", f"<!DOCTYPE PubmedArticleSet [<!ENTITY e {entity}>]>{body}"))


def test_xml_cut_short_keeps_what_came_before(read, save, caplog):
    assert len(read(save("t.xml", SAME_PAPERS["PubMed XML"][:-200]))) == 1
    assert "t.xml, record 2: not well-formed" in caplog.text


@pytest.mark.parametrize(
    ("abstract", "expected", "warns"),
    [
        ("Of the bees,\nn = 451 fell,\nand 12% rose.", "Of the bees, n = 451 fell, and 12% rose.", False),
        ("Bees { fell,\nn = 451.", "Bees fell, n = 451.", True),
        ("Bees } fell,\nn = 451.", "Bees fell, n = 451.", True),
        ("Bees }} fell.", "Bees fell.", True),
        ("Write to\n@bees on the web.", "Write to @bees on the web.", False),
        (r"Na\"{\i}ve $\beta$ bees: 12\% or 13% & ~5, {\textless} 9", "Naïve β bees: 12% or 13% & ~5, < 9", False),
        (r"From $5 to $10 \& more", "From $5 to $10 & more", False),
    ],
)
def test_no_bibtex_entry_is_dropped(read, save, caplog, abstract, expected, warns):
    text = f"@article{{first,\n abstract = {{{abstract}}},\n year = {{2020}}\n}}\n"
    text += "@article{second,\n title = {Frogs}\n}\n"
    first, second = read(save("t.bib", text))
    assert (first["id"], first["abstract"], first["year"], second["title"]) == ("first", expected, "2020", "Frogs")
    assert ("t.bib, line 1: entry first" in caplog.text) == warns


@given(st.text(), st.integers() | st.text(min_size=1))
def test_json_lines_text_and_ids_are_never_altered(tmp_path_factory, text, id):
    path = tmp_path_factory.getbasetemp() / "random.jsonl"
    path.write_text(json.dumps({"id": id, "text": text}, ensure_ascii=False), "utf-8")
    (document,) = formats.read_documents(path)
    assert (document.id, document.text) == (id, text)


@given(st.sampled_from(list(SAME_PAPERS.values())), st.data())
def test_damaged_files_are_read_or_refused_but_never_crash(tmp_path_factory, text, data):
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(text[:start].encode() + data.draw(st.binary(max_size=4)) + text[end:].encode())
    try:
        assert all(isinstance(document.text, str) for document in formats.read_documents(path))
    except InputError as error:
        assert str(path) in str(error)


def test_given_sentences(save):
    rows = [{"sentences": ["A b.", "C."]}, {"doc_id": 4, "title": "T", "abstract": ["A b.", "C."]}]
    rows += [
        {"text": "A b. C.", "sentences": given}
        for given in (["A b.", "C."], [{"start": 0, "end": 4}, {"start": 5, "end": 7}])
    ]
    documents = list(formats.read_documents(save("t.jsonl", "\n".join(map(json.dumps, rows)))))
    assert [[one.text[span.start : span.end] for span in one.sentences] for one in documents] == [["A b.", "C."]] * 4
    assert [one.id for one in documents] == ["1", 4, "3", "4"]


def test_bad_records_are_named_and_the_rest_go_on(read, save, caplog):
    lines = [
        '{"text": "cut',
        '{"text": "good"}',
        "[1]",
        '{"text": 5}',
        '{"other": 1}',
        '{"text": "a", "sentences": ["b"]}',
    ]
    assert [row["abstract"] for row in read(save("t.jsonl", "\n".join(lines)))] == ["good"]
    assert [message.split("t.jsonl, line ")[1][0] for message in caplog.messages] == list("13456")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "no readable record"),
        ("t.txt", " \n", "no readable record"),
        ("t.csv", "title,abstract\n", "no readable record"),
        ("t.ris", "Your session has expired.", "the content is not .ris"),
        ("t.jsonl", '{"text": \n{"a": 1}', "line 1: not valid JSON"),
        ("t.json", '[{"text": "a"},', "not valid JSON"),
        ("t.json", '{"a": ' * 100_000, "not valid JSON"),
        ("t.xml", "<html><body>Sign in</body></html>", "neither PubMed nor EndNote"),
        ("t.pdf", "%PDF-1.7", "not text"),
        ("t.png", bytes(range(256)), "not text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_with_no_record_gets_one_line(save, capsys, name, content, cause):
    assert main(["read", str(save(name, content))]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert name in line and cause in line


def test_limits(read, save, monkeypatch):
    monkeypatch.setattr("claim_localization.formats._source.MAX_RECORD_CHARACTERS", 100)
    for text in ("TY  - JOUR\nAB  - a\n" + "more\n" * 50, json.dumps({"text": "a" * 200}), "a " * 200):
        with pytest.raises(InputError, match="line 1: over the limit"):
            read(save("t", text))
    monkeypatch.setattr("claim_localization.formats._reading.MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="more than the limit"):
        read(save("t", RIS))


def test_folders_and_plain_text(read, save, tmp_path, caplog):
    save("in/b.ris", RIS), save("in/a.txt", "Wasps, bees, and ants rose.\r\nSo, too, did flies.\r\n")
    save("in/paper.pdf", "%PDF"), save("in/.hidden.csv", "")
    rows = read(tmp_path / "in")
    assert [row["id"] for row in rows] == ["a", "2", "3"] and "paper.pdf" in caplog.text
    assert rows[0]["abstract"] == "Wasps, bees, and ants rose.\nSo, too, did flies."
    with pytest.raises(InputError, match="missing.ris: No such file"):
        read(tmp_path / "missing.ris")


def test_a_reading_copy_of_many_papers_is_pointed_out(read, save, caplog):
    read(save("t.txt", "1. Bees.\n\nThey fell.\n\nPMID: 1\n\n2. Frogs.\n\nThey grew.\n\nPMID: 2\n"))
    assert "several papers" in caplog.text


def test_the_command_reads_standard_input_and_counts(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(RIS.encode("utf-16"))))
    assert main(["read", "-"]) == 0
    out, err = capsys.readouterr()
    assert essentials(map(json.loads, out.splitlines())) == PAPERS and "_original" not in out
    assert err == "Read 2 records, 1 without an abstract.\n"


def test_duplicates_merge_by_doi_then_title(read, save, caplog):
    caplog.set_level(logging.INFO)
    table = """id,title,abstract,doi,year
        1,Bees decline in Zürich gardens.,,,2020
        2,BEES DECLINE IN ZURICH GARDENS,They fell.,10.1000/B,2021
        3,Another name for it,,https://doi.org/10.1000/b,
        4,Bees decline in Zurich gardens,A reply.,10.1000/other,
        5,Editorial,,,2019
        6,Editorial,,,2020
        7,,One.,,
        8,,Two.,,"""
    documents = list(formats.read_documents(save("t.csv", table), deduplicate=True))
    assert [document.id for document in documents] == list("145678")
    assert (documents[0].text, documents[0].meta["doi"]) == ("Bees decline in Zürich gardens.\nThey fell.", "10.1000/B")
    assert "line 3 into" in caplog.messages[0] and "same title" in caplog.messages[0]
    assert "line 4 into" in caplog.messages[1] and "same DOI" in caplog.messages[1]


HYPOTHESES = {"Enemy release": "Exotics escape enemies, and spread.", "Naïveté": "Naïve prey die: all of them."}


@pytest.mark.parametrize(
    ("name", "top", "line"),
    [
        ("h.tsv", "", "{0}\t{1}\t7\n"),
        ("h.tsv", "My hypotheses\n\n", "{0}\t{1}\n"),
        ("h.txt", "# Mine\n", "{0}: {1}\r\n"),
        ("h.csv", "", '{0},"{1}"\n'),
        ("h.tsv", "", "{0};{1}\n"),
        ("h.csv", "Hypotheses\nDEFINITION;Source;Name\n", "{1};x;{0}\n"),
        ("h.txt", "Hypothesis,Description\n", '{0},"{1}"\n'),
        ("h.jsonl", "", '{{"name": "{0}", "definition": "{1}"}}\n'),
        ("h.json", json.dumps(HYPOTHESES), ""),
    ],
)
def test_hypotheses(save, name, top, line):
    text = top + "".join(line.format(*pair) for pair in HYPOTHESES.items())
    assert formats.read_hypotheses(save(name, text, "utf-16")) == HYPOTHESES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no hypotheses"),
        ("name,definition\nA,x\nA,y", "line 3: 'A' is defined twice"),
        ("name,definition\nA,", "line 2: 'A' has no definition"),
        ("name,definition\nA,x, and y", "line 2: more cells"),
        ("A,x,y\nB,x,y", "line 1: expected a name and a definition"),
    ],
)
def test_bad_hypotheses(save, text, cause):
    with pytest.raises(InputError, match=f"h.csv.*{cause}"):
        formats.read_hypotheses(save("h.csv", text))
