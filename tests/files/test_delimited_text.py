"""Loading delimited text: dialects, table detection, type inference, warnings and errors."""

import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from course_utils import load_data

# A warning that no test expects is a failure.
pytestmark = pytest.mark.filterwarnings("error")

FLATS = pd.DataFrame(
    {
        "town": ["Köln", "Nîmes", "Den Haag", "Porto", "León"],
        "beds": [2, 1, 4, 3, 5],
        "size": [61.5, 30.25, 118.0, 74.75, 133.5],
        "price": [1150.5, 640.0, 2480.25, 905.0, 1720.75],
    }
)
CLEAN = FLATS.to_csv(index=False, lineterminator="\n")
HEADER, *ROWS = CLEAN.splitlines()
BODY = "\n".join(ROWS) + "\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def load_text(tmp_path):
    """A function that writes `text` to a file and loads it."""

    def load_file(text, file_encoding="utf-8", /, **options):
        path = tmp_path / "table.CSV"
        path.write_bytes(text.encode(file_encoding))
        return load_data(path, **options)

    return load_file


@pytest.fixture
def load_column(load_text):
    """A function that loads `cells` as one column of a semicolon-separated file."""

    def load_cells(cells, **options):
        rows = "".join(f"r{number};{cell}\n" for number, cell in enumerate(cells))
        return load_text("name;value\n" + rows, **options)["value"]

    return load_cells


def format_r_table(sep, index_header):
    """Return `FLATS` as R writes it. `index_header` is the header cell of the row names, if any."""
    header = sep.join(index_header + [f'"{name}"' for name in FLATS])
    rows = FLATS.set_axis(list("12345")).to_csv(sep=sep, header=False, quoting=csv.QUOTE_NONNUMERIC)
    return f"{header}\n{rows}"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.rstrip(), "utf-8"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (CLEAN.replace(",", "|"), "utf-8"),
        (CLEAN.replace(",", ", "), "utf-8"),
        (CLEAN.replace("\n", ",,\n"), "utf-8"),
        (HEADER + "\n" + BODY.replace("\n", ",\n"), "utf-8"),
        (HEADER + ",\n" + BODY, "utf-8"),
        ("".join(f",{line}\n" for line in [HEADER, *ROWS]), "utf-8"),
        (CLEAN.replace("Porto", "\n\nPorto") + "\n", "utf-8"),
        (GERMAN.replace("\n", "\r\n"), "utf-8"),
        ("sep=;\n" + GERMAN, "utf-8-sig"),
    ],
)
def test_dialects_load_identically(load_text, text, encoding):
    assert_frame_equal(load_text(text, encoding), FLATS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Flats to let\n\n" + CLEAN, r"line 1 \('Flats to let'\)"),
        ("Flats,,,\nMade by:,Ann,,\n,,,\n" + CLEAN, "line 1 .* line 2"),
        (",Rooms,,Money\n" + CLEAN, "line 1"),
        ("# made in 2026, by hand\n" + CLEAN, "line 1"),
        ("# one, two, three, four\n" * 55 + CLEAN, "and 52 more"),
        (f"{HEADER}\n,,m²,EUR\n{BODY}", "units .* line 2"),
        (CLEAN + "Total,15,418,6896.5\n", "totals: line 7"),
        (CLEAN + "Gesamtergebnis,,,6896.5\n", "line 7"),
        (CLEAN + "Total général,15,418,6896.5\n", "line 7"),
        (CLEAN + "Razem,15,418,6896.5\n", "line 7"),
        (CLEAN + "Summe,15,418,6896.5\nMittelwert,3,83.6,1379.3\n", "line 7 .* line 8"),
        (f"{HEADER}\nTotal,15,418,6896.5\n{BODY}", "line 2"),
        (
            CLEAN.replace("Den", "North Total,3,91.75,1790.5\nDen")
            + "South Total,12,326.25,5106\n",
            "line 4 .* line 8",
        ),
        (f"{HEADER}\nTotal,,83.6,6896.5\n{BODY}", "line 2"),
        (CLEAN + "\nProvisional\n", "notes .* line 8"),
        (CLEAN + "Source: town hall, 2026\n* estimated,,,\n", "line 7 .* line 8"),
        (CLEAN + "All prices are given per month\n", "line 7"),
        (CLEAN + ",,,\n,,Prices in euros,\n", "notes .* line 8|empty rows: 1 .* line 7"),
        (CLEAN.replace("Porto", "\n  \n,,,\nPorto") + ",,,\n\n", "empty rows: 3 .* line 6"),
        (FLATS.to_csv(index=False, quoting=csv.QUOTE_ALL) + '"","","",""\n', "empty rows"),
        (CLEAN.replace("Köln", "Köln\0"), "NUL"),
        (CLEAN.replace("Köln", "Ko\u0308ln").replace("n H", "n\u00a0H"), "line 2 .* normalised"),
        (CLEAN.replace("Porto", " Porto "), "' Porto ' in line 5.* text="),
        (FLATS.to_csv(index=False, quoting=csv.QUOTE_ALL, decimal=","), "read as .* decimal=','"),
        (FLATS.to_csv(index=False, sep=" "), "split at spaces"),
        (FLATS.to_csv(index=False, sep=" ").replace("n 2", "n    2"), "split at spaces"),
        (CLEAN.replace("Porto", f"{HEADER}\nPorto"), "repeated: line 5"),
        (FLATS.to_csv(), "row numbers"),
        (FLATS.set_axis([4, 0, 3, 1, 2]).to_csv(), "row numbers"),
        (FLATS.reset_index().to_csv(), "row numbers"),
        (FLATS.rename_axis("Unnamed: 0").reset_index().to_csv(), "row numbers"),
        (FLATS.assign(**{"Unnamed: 0": range(5)}).to_csv(index=False), "row numbers"),
        (FLATS.set_index(["town", FLATS.index]).to_csv(), "row numbers"),
        (format_r_table(",", ['""']), "row numbers"),
        (format_r_table(" ", []), "row numbers"),
        (format_r_table("\t", []), "row numbers"),
    ],
)
def test_non_data_content_is_removed_with_warning(load_text, text, message):
    with pytest.warns(UserWarning, match=message):
        assert_frame_equal(load_text(text), FLATS)


def test_year_column_is_numeric_after_total_is_dropped(load_text):
    with pytest.warns(UserWarning, match="line 4"):
        table = load_text("year,sold\n2024,5\n2025,7\nTotal,12\n")
    assert table.to_dict("list") == {"year": [2024, 2025], "sold": [5, 7]}


def test_metadata_above_narrow_table_is_dropped(load_text):
    with pytest.warns(UserWarning, match="line 1"):
        table = load_text("Author,Ann\nRows,2\n\nkind,n\na,1\nb,2\n")
    assert table.to_dict("list") == {"kind": ["a", "b"], "n": [1, 2]}


def test_total_below_company_named_total_warns(load_text):
    with pytest.warns(UserWarning, match="Kept line 7"):
        load_text(CLEAN.replace("Nîmes", "Total") + "Sum,15,418,6896.5\n")


def test_company_named_total_is_preserved(load_text):
    assert len(load_text(CLEAN.replace("Nîmes", "Total"))) == 5
    with pytest.warns(UserWarning, match=r"Kept line 6 \('Total'\)"):
        assert len(load_text(CLEAN.replace("León", "Total"))) == 5
    with pytest.warns(UserWarning, match="Kept line 6"):
        assert len(load_text(CLEAN.replace("León,5", "Total Energies,"))) == 5


@pytest.mark.parametrize(
    "row",
    [
        "Graz,15,418,6896.5",
        ",,,6896.5",
        "Total,,,5",
        "Total cholesterol,15,1,2",
        "Saint Vincent and the Grenadines,,,",
        "A) Bern,,,",
        "* Graz,,,",
        "Source: town hall,,,",
    ],
)
def test_ambiguous_last_row_is_preserved_unless_skipped(load_text, row):
    with pytest.warns(UserWarning, match=r"Kept line 7 .* skip_lines=\[7\]"):
        assert len(load_text(CLEAN + row)) == 6
    assert_frame_equal(load_text(CLEAN + row, skip_lines=[7]), FLATS)


def test_text_row_above_numbers_is_preserved_with_warning(load_text):
    text = "age,pay\nunknown,unknown\n34,2100\n51,3300\n"
    with pytest.warns(UserWarning, match="'unknown' in line 2.*missing=.*header_line=2") as caught:
        assert len(load_text(text)) == 3
    assert len(caught) == 2
    assert load_text(text, missing=["unknown"])["age"].isna().tolist() == [True, False, False]
    assert_frame_equal(load_text("Where,Rooms,Area,Cost\n" + CLEAN, header_line=2), FLATS)


def test_header_line_selects_header(load_text):
    assert_frame_equal(load_text(BODY, header_line=0).set_axis(FLATS.columns, axis=1), FLATS)
    assert load_text("5,3\n1,2\n4,7\n", header_line=1).columns.tolist() == ["5", "3"]
    assert_frame_equal(load_text("a; b\n" * 70 + CLEAN, header_line=71), FLATS)


@pytest.mark.parametrize(
    ("column_name", "values"), [("", [64, 70, 64]), ("", [64, 70, 58]), ("id", [1, 2, 3])]
)
def test_ambiguous_row_numbers_are_preserved_unless_index_column_is_set(
    load_text, column_name, values
):
    text = f"{column_name},a\n" + "".join(f"{value},x\n" for value in values)
    with pytest.warns(UserWarning, match="Kept the column .* index_column="):
        assert load_text(text).iloc[:, 0].tolist() == values
    assert load_text(text, index_column=False).shape == (3, 2)
    assert load_text(text, index_column=column_name or "Unnamed: 0").index.tolist() == values


def test_row_numbers_of_filtered_table_become_index(load_text):
    filtered = FLATS.set_axis([2, 7, 8, 19, 40])
    with pytest.warns(UserWarning, match="becomes the index"):
        assert_frame_equal(load_text(filtered.to_csv()), filtered)


def test_duplicate_names_are_numbered_as_in_pandas(load_text, tmp_path):
    with pytest.warns(UserWarning, match="share a name"):
        table = load_text("a,b,a,a.1,a,,c\n1,2,3,4,5,6,7\n")
    assert table.columns.tolist() == pd.read_csv(tmp_path / "table.CSV").columns.tolist()


def test_title_above_single_column_is_dropped(load_text):
    with pytest.warns(UserWarning, match="above the header: line 1"):
        assert load_text("Flats\n\nbeds\n1\n2\n").to_dict("list") == {"beds": [1, 2]}


def test_space_separated_words_require_sep(load_text):
    text = "full name\nAnn Lee\nBob Ray\n"
    with pytest.raises(ValueError, match="sep="):
        load_text(text)
    assert load_text(text, sep=";").shape == (2, 1)
    assert load_text(text, sep=" ").shape == (2, 2)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("x,y\n1,10\n2,20\n3,30\n", (3, 2)),
        ("n,loss\n1,total\n1,partial\n2,total\n4,partial\n9,total\n", (5, 2)),
        ("n,grade\n1,average\n5,good\n3,average\n", (3, 2)),
        ("country,2024,2025\nPeru,1,2\nChad,3,4\n", (2, 3)),
        ("0,1,2\n0.5,0.1,7\n0.2,0.3,9\n", (2, 3)),
        ("400.5,401,401.5,kind\n0.5,0.1,7,a\n0.2,0.3,9,b\n", (2, 4)),
        ("firm,a,b\nShell,1,2\nTotal,1,2\nBP,3,5\n", (3, 3)),
        ("firm,a,b\nShell,1,2\nEni,2,2\nTotal,3,7\nBP,3,5\n", (4, 3)),
        ("review,stars\nfine,4\ngood,5\nwhat a total mess,1\n", (3, 2)),
        ("sale price\n1250.5\n980.25\n", (2, 1)),
        ("city\nNew York\nSan Diego\n", (2, 1)),
        ("when\n2024-01-01 10:00\n2024-01-02 11:00\n", (2, 1)),
        ("a,,c\n1,2,3\n4,5,6\n", (2, 3)),
        ("review,mood\nIt was a very good film.,pos\nI did not like it at all.,neg\n", (2, 2)),
        (CLEAN + "Graz,,,\n", (6, 4)),
        ("sector,year,staff\nBanks,2023,50\nFood,2023,10\nMedia,2023,33\n", (3, 3)),
        ("a,b\n1,2,\n3,4\n5,6\n", (3, 2)),
        ("land,1/22/20,1/23/20\nPeru,1,2\nChad,3,4\n", (2, 3)),
        (
            "\n".join(
                ["Was it fine, or not?\tIf not, why not?"] + ["Yes, it was.\tI said, yes."] * 3
            ),
            (3, 2),
        ),
    ],
)
def test_data_rows_are_preserved_without_warning(load_text, text, shape):
    assert load_text(text).shape == shape


def test_single_column_with_decimal_commas_requires_sep(load_text):
    text = "price\n1250,5\n980,25\n"
    with pytest.raises(ValueError, match="sep="):
        load_text(text)
    assert load_text(text, sep=";")["price"].tolist() == [1250.5, 980.25]


def test_row_names_become_the_index(load_text):
    with pytest.warns(UserWarning, match="becomes the index"):
        table = load_text('"","mpg"\n"Fiat 128",32.4\n"Volvo 142E",21.4\n')
    assert table["mpg"].to_dict() == {"Fiat 128": 32.4, "Volvo 142E": 21.4}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1'250.5", "980", "1’000’000"], [1250.5, 980, 1e6]),
        (["1.250,5", "12,25", "1.234"], [1250.5, 12.25, 1234]),
        (["1,250.5", "1,234"], [1250.5, 1234]),
        (["1\u00a0250,5", "2\u202f000", "3 000,25"], [1250.5, 2000, 3000.25]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["1 234,567", "2 000,125"], [1234.567, 2000.125]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["$1,250.50", "-$3.00", "($4.25)", " $-   ", "$.50"], [1250.5, -3, -4.25, 0, 0.5]),
        (["1.250,50 €", "-3,00 €", "12,- €"], [1250.5, -3, 12]),
        (["Fr. 12.–", "Fr. -1'300.25", "14.50 Fr."], [12, -1300.25, 14.5]),
        (["EUR 5", "6 EUR"], [5, 6]),
        (["7,1%", "100 %", "−2,5%"], [0.071, 1, -0.025]),
        (["−5.5", "6.5-", "(7.0)", "+8", "−1e-3"], [-5.5, -6.5, -7, 8, -0.001]),
        (["1,5E-03", "2,5"], [0.0015, 2.5]),
        (["1", "NA", "", "n/a", "None", "NULL"], [1] + [np.nan] * 5),
        (["1.5", "inf", "-Inf", "NA"], [1.5, np.inf, -np.inf, np.nan]),
    ],
)
def test_formatted_numbers_are_parsed(load_column, cells, expected):
    np.testing.assert_array_equal(load_column(cells).to_numpy(float), expected)


@pytest.mark.parametrize(
    ("cell", "with_point", "with_comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)]
)
def test_ambiguous_decimal_mark_requires_decimal(load_column, cell, with_point, with_comma):
    with pytest.raises(ValueError, match=f"'value', '{cell}' in line 3 .* decimal="):
        load_column(["5", cell])
    assert load_column(["5", cell], decimal=".")[1] == with_point
    assert load_column(["5", cell], decimal=",")[1] == with_comma


def test_decimal_mark_is_inferred_from_other_columns(load_text):
    assert load_text("a;b\n1.234;0,5\n2.000;1,5\n")["a"].tolist() == [1234, 2000]
    assert load_text("a,b\n1.234,x\n2.000,y\n")["a"].tolist() == [1.234, 2]
    with pytest.warns(UserWarning, match="'6,718' in line 2, read as 6718"):
        assert load_text('a,b\n"6,718",x\n776,y\n')["a"].tolist() == [6718, 776]
    with pytest.warns(UserWarning, match="read as"):
        assert load_text('a,b\n"6,718","0,5"\n776,1\n')["a"].tolist() == [6.718, 776]
    assert load_text("a;b\n$107,000;x\n$95,500;y\n")["a"].tolist() == [107000, 95500]


@pytest.mark.parametrize(
    "error_cell",
    ["#DIV/0!", "#WERT!", "#NV", "#N/A", "#¡VALOR!", "#NOM?", "#N/D", "Err:502", "###", "?"],
)
def test_error_cell_among_numbers_is_missing_with_warning(load_column, error_cell):
    with pytest.warns(UserWarning, match="'value' has .* in line 3") as caught:
        values = load_column(["1,5", error_cell, "2"])
    assert error_cell in str(caught[0].message)
    np.testing.assert_array_equal(values, [1.5, np.nan, 2])


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "about 2", "3"],
        ["1.5", "2,5", "3.5"],
        ["€5", "$6", "€7"],
        ["5%", "0.06", "7%"],
        ["5", "06", "700"],
        ["", "12 m²", "30 m²"],
        ["10 Mar 20", "10 marks 20", "11 Mar 20"],
        ["2024-01-31", "2024-02-31", "2024-03-31"],
        ["13/01/2024", "01/14/2024", "15/01/2024"],
    ],
)
def test_unconvertible_column_remains_text_with_warning(load_column, cells):
    with pytest.warns(UserWarning, match="'value' stays text, .* in line 3"):
        assert load_column(cells).fillna("").tolist() == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["NA", "EU", "None"],
        ["NA", "None", "NA"],
        ["NA", "NA"],
        ["yes", "no", "yes"],
        ["007", "120", "045"],
        ["01.10", "02.30", "11.20"],
        ["12345678901234567890123", "12345678901234567890124"],
        ["1.2.3", "1.10.2"],
        ["192.168.100.101", "172.217.168.206"],
        ["#AI", "#FFFFFF", "-", "?"],
    ],
)
def test_labels_and_codes_remain_text(load_column, cells):
    assert load_column(cells).tolist() == cells


def test_error_cell_among_labels_is_missing_with_warning(load_column):
    with pytest.warns(UserWarning, match="'#N/A' in line 3"):
        assert load_column(["yes", "#N/A", "no"]).isna().tolist() == [False, True, False]


def test_large_integer_remains_exact_with_missing_value(load_column):
    assert load_column(["9007199254740993", "", "5"])[0] == 9007199254740993


def test_booleans_are_parsed(load_column):
    assert load_column(["WAHR", "FALSCH"]).tolist() == [True, False]
    assert load_column(["TRUE", "NA", "FALSE"]).tolist() == [True, pd.NA, False]


def test_r_missing_values_and_escaped_quotes_are_parsed(load_text):
    table = load_text('"say" "n"\n"NA" 1\nNA 2\n"a \\"b\\" c" 3\n')
    assert table["say"].fillna("missing").tolist() == ["NA", "missing", 'a "b" c']


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-02", "2024-12-31"],
        ["2024/3/2", "2024/12/31"],
        ["02.03.2024", "31.12.2024"],
        ["02/03/2024", "31/12/2024"],
        ["2-Mar-24", "31-Dec-24"],
        ["2. März 2024", "31. Dezember 2024"],
        ["2 de marzo de 2024", "31 déc. 2024"],
        ["March 2, 2024", "Tuesday, December 31, 2024"],
        ["3/2/2024 12:00 AM", "12/31/2024"],
    ],
)
def test_date_formats_are_parsed(load_column, cells):
    expected = pd.to_datetime(["2024-03-02", "2024-12-31", None])
    assert_frame_equal(load_column([*cells, "NA"]).to_frame(), pd.DataFrame({"value": expected}))


@pytest.mark.parametrize(
    ("cells", "dayfirst"), [(["02.03.24", "31.12.24"], True), (["3/2/24", "12/31/24"], False)]
)
def test_two_digit_date_warns_unless_dayfirst_is_set(load_column, cells, dayfirst):
    with pytest.warns(UserWarning, match="line 3, read as 31 December 2024.* dayfirst="):
        assert load_column(cells).tolist() == [
            pd.Timestamp("2024-03-02"),
            pd.Timestamp("2024-12-31"),
        ]
    assert load_column(cells, dayfirst=dayfirst)[0] == pd.Timestamp("2024-03-02")


def test_two_digit_year_warns_unless_earliest_year_is_set(load_column):
    cells = ["31.01.50", "31.01.47"]
    with pytest.warns(UserWarning, match="'value' .* January 2047.* earliest_year=1900"):
        assert load_column(cells).dt.year.tolist() == [1950, 2047]
    assert load_column(cells, earliest_year=1900).dt.year.tolist() == [1950, 1947]


def test_possible_leading_year_suggests_yearfirst(load_column):
    with pytest.raises(ValueError, match="'value' has '24-01-15' .* yearfirst=True"):
        load_column(["24-01-15", "23-12-01"])
    with pytest.warns(UserWarning, match="'24/01/15' .* yearfirst=True"):
        load_column(["24/01/15", "23/12/01"])
    assert load_column(["24-01-15", "23-12-01"], yearfirst=True)[0] == pd.Timestamp("2024-01-15")
    assert load_column(["24-01-15", "23-12-01"], dayfirst=True)[0] == pd.Timestamp("2015-01-24")


def test_times_and_time_zones_are_parsed(load_column):
    assert load_column(["1/31/2024 5:07:09 PM"] * 2)[0] == pd.Timestamp("2024-01-31 17:07:09")
    assert load_column(["2024-01-31 10:00:00+01:00"] * 2)[0] == pd.Timestamp("2024-01-31 09:00Z")


def test_ambiguous_date_order_requires_dayfirst(load_column):
    cells = ["01/01/2024", "01/02/2024"]
    with pytest.raises(ValueError, match="'01/02/2024' in line 3, .* dayfirst="):
        load_column(cells)
    assert load_column(cells, dayfirst=True)[1].month == 2
    assert load_column(cells, dayfirst=False)[1].month == 1


@pytest.mark.parametrize("number", [45306, 20240115])
def test_numeric_dates_warn(load_text, number):
    with pytest.warns(UserWarning, match=f"may hold dates .* such as {number}"):
        load_text(f"date,n\n{number},1\n{number + 3},2\n")


def test_na_in_number_column_converts_na_label_to_missing(load_text):
    text = "kg,sex\n3.7,male\nNA,NA\n3.4,None\n"
    with pytest.warns(UserWarning, match=r"'sex' has 'NA' in line 3.* missing=\[\]"):
        assert load_text(text)["sex"].isna().tolist() == [False, True, False]
    assert load_text(text, missing=[])["sex"].tolist() == ["male", "NA", "None"]


def test_text_option_preserves_cell_text(load_text):
    ids = ["007", "7", "NA", " 1.50", "#N/A"]
    text = "ID,n\n" + "".join(f"{cell},1\n" for cell in ids)
    assert load_text(text, text=["id"]).to_dict("list") == {"ID": ids, "n": [1] * 5}
    assert load_text(text, text=True).to_dict("list") == {"ID": ids, "n": ["1"] * 5}
    with pytest.raises(ValueError, match="text contains 'name'"):
        load_text(text, text=["name"])


def test_same_warning_in_many_columns_is_summarized(load_text):
    with pytest.warns(UserWarning) as caught:
        load_text("a,b,c,d,e,f\n" + "1,2,3,4,5,6\n" * 3 + "?,?,?,?,?,?\n")
    assert len(caught) == 4
    assert "['d', 'e', 'f']" in str(caught[3].message)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        (",,\n,,\n", "empty"),
        (HEADER, "header but no rows"),
        (BODY, "no header: line 1"),
        ("1,2,3\n4,5,6\n7,8,8\n", "no header: line 1"),
        ("1,2,3,a\n4,5,6,b\n7,8,8,a\n", "no header: line 1"),
        (CLEAN.replace("Porto", "Porto,PT"), "line 5 .* has 5"),
        (CLEAN.replace("Porto,3", "Porto"), "line 5 .* has 3"),
        (CLEAN.replace("Köln", "Köln,DE"), "line 2 .* has 5"),
        (CLEAN + "Graz,2\n", "line 7 .* has 2"),
        (CLEAN + "Graz\n", "line 7 .* has 1"),
        ("tags\na;\nb;\n", "line 2 .* has 2"),
        (CLEAN.replace(".", ","), "line 2 .* has 6"),
        ("a,b\nx,1,5\ny,2,5\n", "line 2 .* has 3"),
        (CLEAN.replace("Köln", '"Köln\nam\nRhein"').replace("Porto", "Porto,PT"), "line 7"),
        (CLEAN.replace("Porto", '"Porto'), "quotation marks .* line 5"),
        (
            "Dear Ann,\n\nthe flats are, I think, too dear.\nLet us look at others soon.\n",
            "prose",
        ),
        ("This is a short note about flats.\nIt has nothing like columns in it.\n", "prose"),
    ],
)
def test_malformed_file_raises_with_file_name_and_cause(load_text, text, message):
    with pytest.raises(ValueError, match=f"^table.CSV: .*{message}"):
        load_text(text)


def test_encoding_option_decodes_or_raises(load_text):
    assert load_text("a;b\nŁódź;1\n", "cp1250", encoding="cp1250")["a"][0] == "Łódź"
    for wrong_encoding in ("utf-8", "klingon"):
        with pytest.raises(ValueError, match="encoding="):
            load_text(GERMAN, "cp1252", encoding=wrong_encoding)


@pytest.mark.parametrize(
    ("town", "encoding"),
    [("Köln", "cp1252"), ("Köln", "cp850"), ("Plzeň", "cp1250"), ("Šťáhlavy", "cp1250")],
)
def test_fallback_encoding_warns(load_text, town, encoding):
    with pytest.warns(UserWarning, match="read as Windows-1252.* encoding="):
        decoded = load_text(f"a;b\n{town};1\n", encoding)["a"][0]
    assert (decoded == town) == (encoding == "cp1252")
    assert load_text(f"a;b\n{town};1\n", encoding, encoding=encoding)["a"][0] == town


def format_long_table(last_rows, sep=","):
    """Return CSV text in which `last_rows` starts on line 12002."""
    rows = (f"{10000 + n},town {n % 7},{n % 120},{n % 97}.25\n" for n in range(12_000))
    text = "code,town,age,size\n" + "".join(rows) + last_rows + "99999,Ulm,4,1.5\n"
    return text.replace(",", sep)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("10001,a,5,#DIV/0!\n", "'size' has '#DIV/0!' in line 12002"),
        ('10001,"a\nb",5,1\n1000x,a,5,1\n', "'1000x' in line 12004"),
        ("\n1000x,a,5,1\n", "'1000x' in line 12003"),
    ],
)
def test_invalid_cell_near_end_of_large_file_warns_with_line_number(load_text, rows, message):
    with pytest.warns(UserWarning, match=message):
        load_text(format_long_table(rows))


@pytest.mark.parametrize("row", ["10001,a,5\n", "10001,a,5,1,1\n"])
def test_ragged_row_near_end_of_large_file_raises(load_text, row):
    with pytest.raises(ValueError, match="4 cells.* line 12002"):
        load_text(format_long_table(row))


def test_accent_and_leading_zero_near_end_of_large_file_are_preserved(load_text):
    with pytest.warns(UserWarning, match="Windows-1252"):
        table = load_text(format_long_table("01067,Genève,NA,2\n"), "cp1252")
    assert table.loc[12_000, ["code", "town"]].tolist() == ["01067", "Genève"]
    assert table["age"].isna().sum() == 1


def test_thousands_separator_near_end_of_large_file_is_parsed(load_text):
    text = format_long_table("", ";").replace(".", ",").replace("Ulm;4", "Ulm;1.234")
    assert load_text(text)["age"].iloc[-1] == 1234


def test_total_row_of_large_file_is_dropped(load_text):
    text = format_long_table("")
    with pytest.warns(UserWarning, match="totals: line 12003"):
        table = load_text(text + f",Total,,{load_text(text)['size'].sum()}\n")
    assert_frame_equal(table, load_text(text))


ROW_STRATEGY = st.tuples(
    st.sampled_from(["NA", "None", "yes", "a, b", "c;d", 'say "hi"', "two\nlines", "Genève"]),
    st.integers(-(10**9), 10**9),
    st.integers(-(10**8), 10**8).map(lambda number: number / 100),
)


@pytest.mark.slow
def test_regular_tables_round_trip_without_warning(load_text):
    @settings(derandomize=True, max_examples=80, deadline=None, database=None)
    @given(
        st.lists(ROW_STRATEGY, min_size=2, max_size=12),
        st.sampled_from([",.", ";,", ";.", "\t."]),
        st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    )
    def check_round_trip(rows, dialect, encoding):
        sep, decimal = dialect
        table = pd.DataFrame([("Bern", 1, 0.5), *rows], columns=["label", "count", "amount"])
        text = table.to_csv(index=False, sep=sep, decimal=decimal)
        assert_frame_equal(load_text(text, encoding), table, check_exact=True)

    check_round_trip()


@pytest.mark.parametrize("values", [[0.1, None, 0.3], [None, "a", "b", None]])
def test_single_column_preserves_missing_values(load_text, values):
    table = pd.DataFrame({"prediction": values})
    assert_frame_equal(load_text(table.to_csv(index=False)), table)


def test_blank_line_in_single_column_warns(load_text):
    with pytest.warns(UserWarning, match="empty rows: 1 .* line 3"):
        assert len(load_text("prediction\n0.1\n\n0.3\n\n")) == 2


@pytest.mark.parametrize("sep", [",", ";", "\t"])
@pytest.mark.parametrize(
    "codes", [["1,2", "2,10", "2,1"], ["3.9", "3.10", "3.1"], ["1", "2-", "3"], ["1", "(2)", "3"]]
)
def test_possible_codes_are_converted_with_warning(load_text, sep, codes):
    text = pd.DataFrame({"town": ["a", "b", "c"], "code": codes}).to_csv(index=False, sep=sep)
    with pytest.warns(UserWarning, match=r"'code' has .* in line 3, read as .* text=\['code'\]"):
        load_text(text)
    assert load_text(text, text=["code"])["code"].tolist() == codes
    assert load_text(text, decimal="," if "," in codes[0] else ".")["code"].dtype.kind in "if"


def test_labels_that_differ_only_in_case_warn(load_column):
    with pytest.warns(UserWarning, match="'yes' and 'Yes'.* letter case"):
        assert load_column(["yes", "no", "Yes", "no"]).tolist() == ["yes", "no", "Yes", "no"]


def test_last_row_with_one_cell_after_blank_line_is_preserved(tmp_path):
    (tmp_path / "class.csv").write_text("id,name\ns1,Ann\ns2,Bob\n\ns3,\n")
    with pytest.warns(UserWarning, match="Kept line 5"):
        assert load_data(tmp_path / "class.csv")["id"].tolist() == ["s1", "s2", "s3"]
