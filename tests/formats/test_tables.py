import csv
import gzip
import io
import zipfile
from contextlib import suppress
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cladesite.errors import CladesiteError, DataError, LimitError
from cladesite.formats.tables import read_table
from cladesite.formats.tables.cells import inert, spelling_key
from cladesite.formats.tables.limits import Limits, limited

NAMES = ["gene", "complex", "level", "place"]
ROWS = [[f"G{n}", ["Ribosome", "TIM"][n % 2], f"{n}.5", ["nucleus", "cytosol"][n % 3 > 0]] for n in range(12)]
COLUMNS = [list(column) for column in zip(*ROWS, strict=True)]


def saved(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


CLEAN = saved([NAMES, *ROWS])


@pytest.fixture
def read(tmp_path):
    def run(content, **options):
        path = tmp_path / "genes.data"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return run


def workbook(**sheets):
    def cell(text):
        is_number = text.replace(".", "").isdigit()
        return (
            f"<c><v>{text}</v></c>" if is_number else f'<c t="inlineStr"><is><t>{escape(text)}</t></is></c>'
        )

    schemas = "http://schemas.openxmlformats.org"
    relation = f"{schemas}/officeDocument/2006/relationships"
    listed = "".join(
        f'<sheet name="{name}" sheetId="{n}" r:id="{name}"/>' for n, name in enumerate(sheets, 1)
    )
    links = "".join(
        f'<Relationship Id="{n}" Type="{relation}/worksheet" Target="worksheets/{n}.xml"/>' for n in sheets
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as book:
        main = f'<Relationship Id="b" Type="{relation}/officeDocument" Target="xl/workbook.xml"/>'
        book.writestr("_rels/.rels", f"<Relationships>{main}</Relationships>")
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{relation}"><sheets>{listed}</sheets></workbook>'
        )
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        for name, rows in sheets.items():
            data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(
                f"xl/worksheets/{name}.xml", f"<worksheet><sheetData>{data}</sheetData></worksheet>"
            )
    return buffer.getvalue()


SAVED_FORMS = {
    "tabs": saved([NAMES, *ROWS], "\t"),
    "aligned with spaces": saved([NAMES, *ROWS], "   ", " \r\n"),
    "semicolons and decimal commas": saved([NAMES, *ROWS], ";").replace(".", ","),
    "spaces and decimal commas": saved([NAMES, *ROWS], " ").replace(".", ","),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "titles": "Table S1. Genes, and where they are\nExported:,today\n\n" + CLEAN,
    "padded title": "Table S1,,,\n,,,\n" + CLEAN,
    "group names": "Names,,Results,\n" + CLEAN,
    "commented header": "# made by a script\n#" + CLEAN,
    "separator line": "sep=;\n" + saved([NAMES, *ROWS], ";"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "empty rows and a last empty column": saved([NAMES, *ROWS[:3], [""] * 4, *ROWS[3:]], ", ", ",\n"),
    "totals": CLEAN + "Total,,72,\n",
    "stray cell": saved([NAMES, *ROWS], end=",,,,,\n") + ",,,,,,,,\n,,,,,,,,x\n",
    "workbook": workbook(about=[["Read me"]], genes=[["Table S1"], NAMES, *ROWS]),
}


@pytest.mark.parametrize("expected", [[], ["Place"]])
@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_table_reads_the_same_however_it_was_saved(read, form, expected):
    table = read(SAVED_FORMS[form], expected=expected)
    assert (table.names, table.columns) == (NAMES, COLUMNS)


def test_a_windows_code_page_is_read(read):
    text = CLEAN.replace("Ribosome", "Protéasome très conservé à côté")
    assert read(text.encode("cp1252"))["complex"][0] == "Protéasome très conservé à côté"


def test_two_header_rows_name_repeated_columns_by_their_group(read):
    rows = [["id", "Run 1", "", "Run 2", ""], ["", "126", "127N", "126", "all"]]
    table = read(saved(rows + [[f"P{n}", *["0.1", "0.2", "0.3", "0.4"]] for n in range(9)]))
    assert table.names == ["id", "Run 1 126", "127N", "Run 2 126", "all"]
    assert table.lines[0] == 3


def test_a_row_of_units_is_not_data(read):
    table = read("id,mass,length\nname,kDa,aa\n" + "".join(f"P{n},{n}.5,{n}\n" for n in range(9)))
    assert (table.names, len(table)) == (["id", "mass", "length"], 9)


def test_the_row_names_that_r_writes_get_a_column(read):
    assert read(saved([NAMES[1:], *ROWS], "\t")).names == ["1", *NAMES[1:]]


def test_columns_without_a_header_are_named_by_the_caller_a_names_file_or_their_number(read, tmp_path):
    assert read(saved(ROWS)).names == ["1", "2", "3", "4"]
    assert read(saved(ROWS), names=NAMES).names == NAMES
    assert read(saved(ROWS[:1]), layouts=[["too", "few"], NAMES]).names == NAMES
    assert read("G1,complex,1,ER\n", layouts=[NAMES]).lines == [1]
    (tmp_path / "genes.names").write_text("".join(f"{name}: a, b.\r\n\r\n" for name in NAMES))
    table = read("Genes,,,\n,,,\n" + saved(ROWS, end=".\n"))
    assert (table.names, table.columns) == (NAMES, COLUMNS)


def test_a_column_is_found_by_any_spelling_its_number_or_as_last(read):
    table = read(CLEAN)
    assert table["PLACE "] == table["4"] == table["last"] == COLUMNS[3]
    with pytest.raises(DataError, match=r"no column 'plac'\. Near names: place"):
        table["plac"]


@pytest.mark.parametrize(
    ("cells", "other", "numbers"),
    [
        (["40,919", "1,200"], "0.5", ["40919", "1200"]),
        (["40,919", "1,200"], "0,5", ["40.919", "1.200"]),
        (["0,028", "1,200"], "0.5", ["0.028", "1.200"]),
        (["269.000", "125"], "0,5", ["269000", "125"]),
        (["1.234,5", "2 000"], "a", ["1234.5", "2000"]),
        (["n/a", "\u22121.5"], "a", ["", "-1.5"]),
    ],
)
def test_numbers_follow_their_column_and_then_their_table(read, cells, other, numbers):
    assert read(saved([["x", "y"], *([cell, other] for cell in cells)], "\t"))["x"] == numbers


def test_commas_that_could_be_read_two_ways_are_reported(read):
    assert "Mass were read as thousands" in read("id\tMass\na\t40,919\nb\t41,208\n").notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "genes.data is empty"),
        ("gene,place\n", "a header but no rows"),
        (CLEAN + "G12,TIM,1,nucleus,extra\n", "line 14: 5 cells in a table of 4 columns"),
        (saved([NAMES, *ROWS, ["G12", "1.5", "nucleus"]], " "), "line 14: 3 cells"),
        (CLEAN.replace("G9,", '"G9,'), "line 11: a quotation mark is never closed"),
        (">P1\nMKV\n", "is FASTA, not a table"),
        (b"PK\x03\x04 cut short", "not a readable Excel workbook"),
    ],
)
def test_a_broken_table_is_refused_with_its_place_and_cause(read, content, cause):
    with pytest.raises(DataError, match=cause):
        read(content)


def test_spellings_that_differ_in_case_or_spacing_share_a_key():
    same = [
        "Plasma membrane",
        "plasmamembrane",
        "PLASMA_MEMBRANE.",
        "Plasma.membrane",
        "plasma\u00a0membrane",
    ]
    assert len(set(map(spelling_key, same))) == 1
    assert spelling_key("1.0") == spelling_key("1")
    assert len(set(map(spelling_key, ["1.1.1.44", "11.1.44", "+/-", "-/+"]))) == 4


@pytest.mark.parametrize("text", ["=1+1", " +SUM(A1)", "-2+3", "@cmd", "\t=x", '"=x"'])
def test_no_cell_starts_a_formula(text):
    assert inert(text)[0] == "'"


def test_numbers_and_plain_text_are_written_as_they_are():
    assert [inert(text) for text in ("-0.5", "ER", "a\tb\nc")] == ["-0.5", "ER", "a b c"]


words = st.text(st.sampled_from('abXYé ,;"\n='), max_size=8).map(lambda text: f"w{text}z")


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(words, words), min_size=3, max_size=12), st.sampled_from(",;\t"))
def test_any_quoted_text_comes_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "quoted.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        numbered = ([number, *row, number] for number, row in enumerate(rows))
        csv.writer(stream, delimiter=separator).writerows([NAMES, *numbered])
    assert read_table(path, expected=["place"])["complex"] == [" ".join(row[0].split()) for row in rows]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from([*'\t\n\r ,;|".#?-1a', "\n", "0,5", "place", "\x00", "é"]), max_size=40))
def test_any_text_gives_even_columns_or_a_message(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "noise.csv"
    path.write_bytes("".join(pieces).encode())
    for options in ({}, {"expected": ["place"]}, {"layouts": [NAMES]}):
        with suppress(CladesiteError):
            table = read_table(path, **options)
            assert len(set(table.names)) == len(table.columns)
            assert {len(column) for column in table.columns} == {len(table)}


def test_a_row_of_dashes_is_left_out_and_counted(read):
    table = read(saved([NAMES, ["", "-", "-", "-"], *ROWS]))
    assert (table.names, table.columns) == (NAMES, COLUMNS)
    assert "missing values, left out: 1" in table.notes[0]


def test_a_cell_may_hold_the_longest_protein(read):
    assert read(f"id,sequence\nP1,{'MK' * 100_000}\nP2,{'1' * 200_000}x\n")["sequence"][0] == "MK" * 100_000


def with_sheet_ending(book, ending, texts=""):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).decode().replace("</sheetData>", f"{ending}</sheetData>"))
        new.writestr("xl/sharedStrings.xml", f"<sst>{texts}</sst>")
    return buffer.getvalue()


@pytest.mark.parametrize("address", ["XFD1048576", "Z1048576"])
def test_a_far_stray_value_is_named_and_a_formatted_empty_cell_is_harmless(read, address):
    book, row = workbook(genes=[NAMES, *ROWS]), f'<row r="1048576"><c r="{address}" s="0">{{}}</c></row>'
    assert read(with_sheet_ending(book, row.format(""))).columns == COLUMNS
    with pytest.raises(DataError, match=f"stray value in cell {address}"):
        read(with_sheet_ending(book, row.format("<v>1</v>")))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + "G,a,1,b\n" * 40, "50 rows"),
        (CLEAN + "\n" * 600, "500 lines"),
        (saved([[f"c{n}" for n in range(30)]] + [["1"] * 30] * 20), "400 cells"),
        (CLEAN + "x" * 30_000, "holds more than"),
        (workbook(a=[["1"] * 30] * 9, b=[["1"] * 30] * 9), "400 cells"),
        (
            with_sheet_ending(
                workbook(genes=[NAMES]),
                '<row><c t="s"><v>0</v></c></row>' * 30,
                f"<si><t>{'x' * 900}</t></si>",
            ),
            "20,000 bytes",
        ),
    ],
    ids=["rows", "lines", "cells", "bytes", "sheets", "shared text"],
)
def test_a_table_past_a_limit_is_refused(read, content, cause):
    with limited(Limits(20_000, 50, 400, 500, 50)), pytest.raises(LimitError, match=cause):
        read(content)


def test_the_first_rows_are_read_without_the_rest(read):
    content = gzip.compress((CLEAN + saved(ROWS) * 20_000).encode())[:-9]
    assert read(content, most_rows=12).columns == COLUMNS
    with pytest.raises(DataError, match="cut short"):
        read(content)


def test_empty_columns_do_not_hide_the_header_behind_a_layout_of_that_width(read):
    table = read(saved([NAMES, *ROWS], end=",,,,,\n"), layouts=[["gene", "place", *"abcdefg"]])
    assert (table.names, table.columns) == (NAMES, COLUMNS)
