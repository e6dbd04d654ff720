import io
import zipfile

import openpyxl

from graph.documents.spreadsheet import xlsx

LIVE = ["=1+1", '=HYPERLINK("http://127.0.0.1/","x")', "+1", "-1", "@SUM(A1)", "#N/A", "007"]


def test_text_stays_text_and_numbers_stay_numbers():
    content = xlsx(
        {"成绩": [["=姓名", "分数"], *([each, 92.5] for each in LIVE), ["a\x00b", None]]}
    )

    rows = list(openpyxl.load_workbook(io.BytesIO(content))["成绩"].iter_rows())
    assert [row[0].value for row in rows] == ["=姓名", *LIVE, "ab"]
    assert {row[0].data_type for row in rows} == {"s"}
    assert [row[1].value for row in rows[-2:]] == [92.5, None]
    assert b"<f" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_any_title_gives_a_sheet_that_excel_opens():
    content = xlsx({"P32: 1/8 [a]?": [], "x" * 40: [["a"]], "x" * 41: [["b"]], "": [["c"]]})

    names = openpyxl.load_workbook(io.BytesIO(content)).sheetnames
    assert names == ["P32  1 8  a", "x" * 29, "x" * 29 + "1", "Sheet"]
