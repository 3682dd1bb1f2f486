import csv
import io
import re
import zipfile

import openpyxl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from claim_localization import formats
from claim_localization.errors import InputError

TABLE = [
    ["ID", "Title", "Abstract", "Year", "DOI", "My Note"],
    ["a1", "Café bees", 'Bees fell by 12%, and "naïve" wasps rose; p < 0.05.', 2020, "10.1000/a1", "keep"],
    ["a2", "Müller’s frogs", "Frogs grew.\nToads – did not.", 2021, "https://doi.org/10.1000/A2", ""],
    ["a3", "A letter", "[No abstract available]", 2019, "", "ask"],
]
ROWS = [
    dict(zip(("id", "title", "abstract", "year", "doi", "my note"), cells, strict=True))
    for cells in (
        ("a1", "Café bees", 'Bees fell by 12%, and "naïve" wasps rose; p < 0.05.', "2020", "10.1000/a1", "keep"),
        ("a2", "Müller’s frogs", "Frogs grew. Toads – did not.", "2021", "10.1000/A2", ""),
        ("a3", "A letter", "", "2019", "", "ask"),
    )
]
LAYOUTS = {
    "plain": TABLE,
    "upper case": [[name.upper() for name in TABLE[0]], *TABLE[1:]],
    "padded names": [[f" {name} " for name in TABLE[0]], *TABLE[1:]],
    "empty rows": [[], TABLE[0], [""] * 6, TABLE[1], [], *TABLE[2:], [""] * 6],
    "title above": [["Title", "Bees, frogs; and more"], ["Abstract"], [], *TABLE],
    "empty columns": [["", *row, "", ""] for row in TABLE],
    "joined": [*TABLE[:2], TABLE[0], *TABLE[2:]],
}


def as_csv(rows, **options):
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return text.getvalue()


def as_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("name", ["t.csv", "t.txt"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_separators_and_layouts(read, save, caplog, layout, separator, name):
    assert read(save(name, as_csv(LAYOUTS[layout], delimiter=separator))) == ROWS
    assert not caplog.messages


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac_roman"])
def test_encodings_and_line_ends(read, save, encoding, line_end):
    text = as_csv(TABLE, lineterminator="\n", quoting=csv.QUOTE_ALL).replace("\n", line_end)
    assert read(save("t.csv", text, encoding)) == ROWS


@pytest.mark.parametrize(
    ("encoding", "abstract"),
    [
        (
            "cp1251",
            "Численность пчёл на городских лугах за десять лет снизилась почти вдвое, а численность ос выросла.",
        ),
        (
            "gb18030",
            "十年来城市草地上的蜜蜂数量减少了一半，而黄蜂的数量有所增加。我们的研究结果表明这种变化与气候有关。",
        ),
        ("cp932", "都市の草地ではミツバチの数が十年で半分に減り、スズメバチの数は増えたことがわかりました。"),
    ],
)
def test_other_scripts_in_their_old_encodings(read, save, encoding, abstract):
    assert read(save("t.csv", as_csv([["Title", "Abstract"], ["Bees", abstract]]), encoding))[0]["abstract"] == abstract


def test_a_guessed_encoding_is_said_and_can_be_overridden(read, save, caplog):
    path = save("t.csv", "title\nŁódź\n", "cp1250")
    assert read(path, encoding="cp1250")[0]["title"] == "Łódź" and not caplog.messages
    read(path)
    assert "--encoding" in caplog.text
    with pytest.raises(InputError, match="t.csv: cannot be decoded"):
        read(path, encoding="utf-8")
    with pytest.raises(InputError, match="unknown encoding"):
        read(path, encoding="klingon")


def test_one_old_line_far_down_does_not_garble_the_utf_8_above(read, save):
    rows = read(save("t.csv", "title\nβ-cells\n".encode() + b"filler\n" * 9000 + "Café\n".encode("cp1252")))
    assert (rows[0]["title"], rows[-1]["title"]) == ("β-cells", "Café")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_workbooks(read, tmp_path, layout):
    assert read(as_workbook(tmp_path / "t.xlsx", Papers=LAYOUTS[layout])) == ROWS


def test_every_sheet_of_papers_is_read_and_the_others_named(read, tmp_path, caplog):
    path = as_workbook(tmp_path / "t.xlsx", Notes=[["searched in May"]], A=TABLE[:2], B=[TABLE[0], *TABLE[2:]])
    assert read(path) == ROWS and "sheet Notes" in caplog.text


def test_old_workbook(read, tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("savedrecs")
    for down, row in enumerate(TABLE):
        for across, cell in enumerate(row):
            sheet.write(down, across, cell)
    book.save(tmp_path / "t.xls")
    assert read(tmp_path / "t.xls") == ROWS


def test_damaged_and_inflated_workbooks(read, save, tmp_path, monkeypatch):
    whole = as_workbook(tmp_path / "t.xlsx", A=TABLE)
    with zipfile.ZipFile(tmp_path / "t.docx", "w") as archive:
        archive.writestr("word/document.xml", "<a/>")
    for path in (
        save("cut.xlsx", whole.read_bytes()[:900]),
        tmp_path / "t.docx",
        save("x.xls", b"\xd0\xcf\x11\xe0abc"),
    ):
        with pytest.raises(InputError, match="not an Excel workbook"):
            read(path)
    monkeypatch.setattr("claim_localization.formats.workbook.MAX_WHOLE_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        read(whole)


# A row holds I for the id, T for the title, A for the abstract and D for the DOI.
DATABASES = {
    "Dimensions": '"About the data: Exported on May 1, 2024. Criteria: bees in title and abstract."\n'
    "Rank,Publication ID,DOI,PMID,Title,Abstract,Source title,PubYear\n1,I,D,,T,A,J,2020",
    "Lens": "Lens ID,Title,Date Published,Source Title,Author/s,Abstract,PMID,DOI\nI,T,2020-01-01,J,X,A,,D",
    "IEEE": '"Document Title",Authors,"Publication Title","Abstract","DOI",id\nT,X,J,A,D,I',
    "ProQuest": "Title,Abstract,StoreId,Authors,digitalObjectIdentifier,pubtitle\nT,A,I,X,D,J",
    "Cochrane": '"Cochrane Review ID","Author(s)","Title","Source","Year","Abstract","DOI"\nI,X,T,J,2020,A,D',
    "Rayyan": "key,title,year,month,day,journal,authors,abstract,notes,doi,pubmed_id\nI,T,2020,,,J,X,A,N,D,",
    "Zotero": "Key,Title,Publication Title,DOI,Abstract Note,Short Title\nI,T,J,D,A,S",
    "ASReview": "record_id,primary_title,notes_abstract,doi\nI,T,A,D",
    "Web of Science, Excel": "Article Title,Source Title,Abstract,DOI,UT (Unique WOS ID)\nT,J,A,D,I",
    "Web of Science, tabs": "PT\tTI\tID\tAB\tDI\tUT\nJ\tT\tKEYWORDS\tA\tD\tI\t",
    "Excel's separator line": "sep=;\nid;title;abstract;doi\nI;T;A;D",
    "spaces after commas": 'id, title, abstract, doi\nI, T, "A", D',
}


@pytest.mark.parametrize("database", DATABASES)
def test_databases_names(read, save, database):
    top, _, cells = DATABASES[database].rpartition("\n")
    (row,) = read(save("t.csv", top + "\n" + re.sub(r"\bD\b", "10.1000/d", cells)))
    assert (row["id"], row["title"], row["abstract"], row["doi"]) == ("I", "T", "A", "10.1000/d")


def test_pubmed_csv_has_no_abstracts(read, save):
    (row,) = read(save("t.csv", "PMID,Title,First Author,Journal/Book,DOI\n123,Bees,Author A,J,10.1000/b\n"))
    assert (row["id"], row["pmid"], row["abstract"], row["journal"]) == ("123", "123", "", "J")


def test_unusual_columns_need_and_obey_flags(read, save):
    path = save("t.csv", "Nr,Heading,Body\n7,Bees,They fell.\n")
    with pytest.raises(InputError, match="t.csv: no readable record.*Nr, Heading, Body.*--abstract-column"):
        read(path)
    (row,) = read(path, columns={"id": "nr", "title": "Heading", "abstract": "BODY"})
    assert (row["id"], row["title"], row["abstract"]) == ("7", "Bees", "They fell.")
    with pytest.raises(InputError, match="'Bdy'; it has Nr, Heading, Body"):
        read(path, columns={"abstract": "Bdy"})


def test_a_text_column_is_not_cleaned_and_keeps_its_commas(save):
    documents = formats.read_documents(save("t.csv", "text\nBees <i>fell</i>, a lot.\nWasps  rose.\n"))
    assert [document.text for document in documents] == ["Bees <i>fell</i>, a lot.", "Wasps  rose."]


def test_an_unclosed_quote_costs_no_other_row(read, save, caplog):
    rows = read(save("t.csv", 'title,abstract\nA,"Never closed\nB,"Fine, really"\nC,Fine\n'))
    assert [row["abstract"] for row in rows] == ["Never closed", "Fine, really", "Fine"]
    assert "t.csv, line 2: a stray quotation mark" in caplog.text


def test_tab_separated_exports_quote_nothing(read, save):
    titles = ['"Bees" and wasps', '"Open end', 'Pipes of 12"', "Plain"]
    rows = read(save("t.txt", "PT\tTI\tAB\tUT\n" + "".join(f"J\t{title}\tA\tW\t\n" for title in titles)))
    assert [row["title"] for row in rows] == titles


@pytest.mark.parametrize(
    "text", ["We searched by author, title, abstract, and year.", "In text, abstract, too.\nA, b, c."]
)
def test_prose_with_commas_is_no_table(read, save, text):
    assert [row["abstract"] for row in read(save("t.txt", text))] == [text]


def test_repeated_names_are_kept_apart_and_columns_limited(read, save):
    assert read(save("t.csv", "title,note,note\nT,a,b\n"))[0]["note (column 3)"] == "b"
    with pytest.raises(InputError, match="line 2: over the limit of 4,096 columns"):
        read(save("t.csv", "title" + ",x" * 5000 + "\nT,a\n"))


def test_odd_rows_are_named(read, save, caplog):
    rows = read(save("t.csv", "id,title,abstract\n1,A,Bees fell, a lot\nTotal,,\nExported today\n"))
    assert rows[0]["column 4"] == "a lot" and len(rows) == 2
    assert [message.split(", ")[1][:6] for message in caplog.messages] == ["line 2", "line 3", "line 4"]


def test_read_table_keeps_names_and_markup(save):
    path = save("t.csv", "My claims\n\nNo.;Statement\n1;<i>Bees</i> fell, a lot\n2;claim\n", "utf-16")
    assert list(formats.read_table(path)) == [
        {"No.": "1", "Statement": "<i>Bees</i> fell, a lot"},
        {"No.": "2", "Statement": "claim"},
    ]


CELL = st.text('ab ,;\t|"\né', max_size=12).map(lambda text: f"x{text}y")


@given(st.lists(st.tuples(CELL, CELL, CELL), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "random.csv"
    path.write_bytes(as_csv([("id", "title", "abstract"), *rows], delimiter=separator).encode())
    assert [tuple(row.values()) for row in formats.read_table(path)] == rows
