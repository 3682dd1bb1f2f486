import csv

import pytest
import rispy

from claim_localization import formats

COUNTS = {
    "embase.ris": (10, 8),
    "cinahl.ris": (9, 9),
    "webofscience.ris": (10, 7),
    "pubmed.ris": (50, 49),
    "ovid.ris": (4, 4),
    "scopus.csv": (10, 10),
    "zotero.csv": (10, 8),
    "embase.csv": (10, 8),
    "scopus.bib": (3, 3),
    "webofscience.ciw": (5, 5),
    "webofscience.txt": (50, 49),
    "pubmed.xml": (1, 1),
}


def essentials(rows):
    return [(row["title"], row["abstract"], row["doi"]) for row in rows]


@pytest.mark.parametrize("name", COUNTS)
def test_counts_and_no_warning(real_data, read, caplog, name):
    rows = read(real_data / "exports" / name)
    assert (len(rows), sum(bool(row["abstract"]) for row in rows)) == COUNTS[name]
    assert all(row["title"] for row in rows)
    assert not caplog.messages


@pytest.mark.parametrize("name", COUNTS)
def test_the_content_alone_tells_format_and_encoding(real_data, read, save, name):
    path = real_data / "exports" / name
    disguised = save("export.dat", path.read_text("utf-8-sig").replace("\n", "\r\n"), "utf-16")
    assert read(disguised) == read(path)


@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".csv", ".tsv", ".xlsx", ".ris"])
def test_all_exports_survive_being_written_together(real_data, read, tmp_path, suffix):
    formats.write_rows(tmp_path / f"all{suffix}", map(formats.as_row, formats.read_documents(real_data / "exports")))
    assert essentials(read(tmp_path / f"all{suffix}")) == essentials(read(real_data / "exports"))


@pytest.mark.parametrize("name", ["embase.ris", "cinahl.ris", "webofscience.ris", "ovid.ris"])
def test_ris_comes_back_as_rispy_reads_the_original(real_data, tmp_path, name):
    path = real_data / "exports" / name
    formats.write_rows(tmp_path / name, map(formats.as_row, formats.read_documents(path)))
    ours, theirs = (rispy.loads(p.read_text("utf-8-sig"), enforce_list_tags=False) for p in (tmp_path / name, path))
    assert ours == theirs and len(ours) == COUNTS[name][0]


def test_scopus_cells_come_back_unchanged(real_data, tmp_path):
    path = real_data / "exports" / "scopus.csv"
    formats.write_rows(tmp_path / "out.csv", map(formats.as_row, formats.read_documents(path)))
    with path.open(encoding="utf-8-sig") as theirs, (tmp_path / "out.csv").open(encoding="utf-8-sig") as ours:
        assert list(csv.reader(ours)) == list(csv.reader(theirs))


def test_one_search_saved_three_ways_merges_into_one(real_data, read):
    paths = [real_data / "exports" / name for name in ("embase.ris", "embase.csv", "zotero.csv")]
    assert essentials(read(paths[0])) == essentials(read(paths[1])) == essentials(read(paths, deduplicate=True))


def test_catches(real_data, read):
    assert not any("Copyright of" in row["abstract"] for row in read(real_data / "exports" / "cinahl.ris"))
    (article,) = read(real_data / "exports" / "pubmed.xml")
    assert "β2-agonist" in article["abstract"] and " CONCLUSIONS: " in article["abstract"]
    assert all(row["id"].startswith("WOS:") for row in read(real_data / "exports" / "webofscience.txt"))
    assert len(formats.read_hypotheses(real_data / "inas" / "hypotheses.tsv")) == 10
