import csv
import json
from dataclasses import replace

import openpyxl
import pytest
import rispy

from claim_localization import formats, jobs
from claim_localization.cli import main
from claim_localization.errors import InputError

TABLE = (
    'Ref,Title,Abstract Note,Score\n007,"=1+1 <script>x</script>",Bees <i>fell</i>. Wasps rose.,-3\n008,@home,,+A1\n'
)
RIS = "TY  - CHAP\nAU  - Author, A.\nAU  - Author, B.\nT1  - Bees\nN1  - mine\nN2  - Bees\nfell.\nZZ  - odd\nER  - \n"


def last_words(inputs, **options):
    """Stands in for the pipeline: the last five characters support the claim."""
    spans = ({"start": len(one["text"]) - 5, "end": len(one["text"]), "text": one["text"][-5:]} for one in inputs)
    return [[{"label": "SUPPORT", "score": 0.75, "spans": [span], "words": []}] for span in spans]


@pytest.fixture
def written(tmp_path):
    def written(paths, suffix, claim="Bees fell."):
        rows = jobs.localize_documents(formats.read_documents(paths), last_words, claim=claim)
        formats.write_rows(tmp_path / f"out{suffix}", rows)
        return tmp_path / f"out{suffix}"

    return written


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_csv_keeps_the_columns_and_runs_no_formula(written, save, read):
    path = written(save("t.csv", TABLE), ".csv", claim="-Bees")
    assert csv_rows(path) == [
        ["Ref", "Title", "Abstract Note", "Score", "finding_label", "finding_score", "finding_text", "finding_claim"],
        [
            "007",
            "'=1+1 <script>x</script>",
            "Bees <i>fell</i>. Wasps rose.",
            "-3",
            "SUPPORT",
            "0.75",
            "rose.",
            "'-Bees",
        ],
        ["008", "'@home", "", "'+A1", "SUPPORT", "0.75", "'@home", "'-Bees"],
    ]
    assert read(path)[0]["title"] == "=1+1 <script>x</script>"


def test_xlsx_keeps_text_as_text(written, save):
    sheet = openpyxl.load_workbook(written(save("t.csv", TABLE), ".xlsx")).active
    assert [cell.value for cell in sheet[2]][:6] == [
        "007",
        "=1+1 <script>x</script>",
        "Bees <i>fell</i>. Wasps rose.",
        "-3",
        "SUPPORT",
        0.75,
    ]
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}


def test_xlsx_loses_no_long_cell_or_control_character(written, save):
    row = {"title": "a\x1b_x0041_b", "abstract": "Bees fell.", "references": "0123456789" * 7000}
    (back,) = formats.read_table(written(save("t.jsonl", json.dumps(row)), ".xlsx"))
    parts = [value for name, value in back.items() if name.startswith("references")]
    assert back["title"] == row["title"] and "".join(parts) == row["references"] and max(map(len, parts)) == 32_767


def test_files_of_different_kinds_share_title_and_abstract_columns(written, save):
    header, *rows = csv_rows(written([save("t.csv", TABLE), save("t.ris", RIS)], ".csv"))
    last = dict(zip(header, rows[2], strict=True))
    assert (last["Title"], last["Abstract Note"], last["zz"], last["Ref"]) == ("Bees", "Bees fell.", "odd", "")


def test_ris_gains_a_note_and_nothing_else_changes(written, save):
    note = 'N1  - claim-localization: SUPPORT (0.75) for the claim "Bees fell.": "fell."\n'
    assert written(save("t.ris", RIS), ".ris").read_text() == RIS.replace("ER  ", note + "ER  ") + "\n"


def test_other_formats_become_ris_that_rispy_reads(written, save):
    row = {
        "title": "Bees\nER  - \nTY  - JOUR",
        "abstract": "They fell.",
        "authors": ["Author, A.", "Author, B."],
        "shelf": 4,
    }
    (entry,) = rispy.loads(written(save("t.jsonl", json.dumps(row)), ".ris").read_text())
    assert (entry["title"], entry["abstract"], entry["authors"]) == (
        "Bees ER - TY - JOUR",
        "They fell.",
        row["authors"],
    )
    assert entry["notes"][0] == "shelf: 4" and "SUPPORT" in entry["notes"][1]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".ris", ".jsonl"])
@pytest.mark.parametrize("text", ["Title,DOI\nBees,10.1000/b\n", "TY  - JOUR\nTI  - Bees\nAB  - n/a\nER  - \n"])
def test_an_abstract_filled_in_after_reading_is_written(save, read, tmp_path, text, suffix):
    (document,) = formats.read_documents(save("t", text))
    filled = replace(document, text="Bees\nThey fell.", meta={**document.meta, "abstract": "They fell."})
    formats.write_rows(tmp_path / f"out{suffix}", [formats.as_row(filled)])
    assert [(row["title"], row["abstract"]) for row in read(tmp_path / f"out{suffix}")] == [("Bees", "They fell.")]


@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".csv", ".xlsx", ".ris", ".html"])
def test_half_an_emoji_is_written_and_a_failure_leaves_the_old_file(tmp_path, suffix):
    def rows(fail):
        yield {"id": 1, "title": "Bees \ud83d", "abstract": "They\u2028fell."}
        if fail:
            raise InputError("stop")

    formats.write_rows(path := tmp_path / f"out{suffix}", rows(False))
    before = path.read_bytes()
    with pytest.raises(InputError):
        formats.write_rows(path, rows(True))
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"out\.doc: the suffix names no format; use one of \.csv"):
        formats.write_rows(tmp_path / "out.doc", [])


@pytest.mark.parametrize("suffix", [".html", ".ris"])
def test_saved_findings_are_converted_without_a_model(written, save, tmp_path, suffix):
    path = save("t.jsonl", '{"id": 1, "title": "Bees", "abstract": "They fell."}')
    assert main(["read", str(written(path, ".jsonl")), "--output", str(tmp_path / f"later{suffix}")]) == 0
    assert (tmp_path / f"later{suffix}").read_text("utf-8") == written(path, suffix).read_text("utf-8")
