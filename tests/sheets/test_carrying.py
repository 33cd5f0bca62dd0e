"""A formula that reads other periods is carried over rightly, or left out with a note."""

import openpyxl
import pytest

import unwritten
from tests.sheets.kit import WEEK, save
from tests.sheets.test_new_periods import filled, month
from unwritten.formats.tables.terms import terms_of

STAFF = "Alder, Birch, Cedar, Fir, Gum"
"""Fir takes the line of Elm, and Gum gets a new one."""


def workbook(path, formula, months=3):
    """`Total` stands in AG, AD and AG. The last month has the formula beside it, under `Year`."""
    sheets = {}
    for number in range(1, months + 1):
        days = month(number)
        rows = [["Nurse", *days, "Total", "Year"]]
        for r, row in enumerate(filled(days), 2):
            rows.append([*row, "=1+ROW()", f"={formula}".replace("#", str(r)) * (number == months)])
        sheets[f"{days[0]:%b}"] = rows
    return save(path, None, **sheets, Staff=[[name, 30] for name in ("Name", *WEEK)])


def continued(path, **wish):
    """The formulas under `Year` in the last period by name, and the notes."""
    template = unwritten.template(path, **wish)
    template.save(out := path.with_stem(f"{path.stem}x"))
    head, *rows = openpyxl.load_workbook(out).worksheets[-2].values
    return {row[0]: row[head.index("Year")] for row in rows}, str(template)


@pytest.mark.parametrize(
    ("old", "stayer", "newcomer"),
    [
        ("Feb!AE#+AG#", "Mar!AH#+AF#", "0+AF#"),
        ("AG#-Feb!AD#", "AF#-Mar!AG#", "AF#-0"),
        ("Feb!AD#+AG#", "Mar!AG#+AF#", "0+AF#"),
        ("Feb!$AE$#+AG#", "Mar!$AH$#+AF#", "0+AF#"),
        ("Jan!AG#+Feb!AD#+AG#", "Jan!AG#+(Feb!AD#+Mar!AG#)+AF#", "0+(0+0)+AF#"),
        ("SUM(Jan!AG#,Feb!AD#,AG#)", "SUM(Jan!AG#,(Feb!AD#+Mar!AG#),AF#)", "SUM(0,(0+0),AF#)"),
        ("AG#+SUMIF(Feb!A:A,A#,Feb!AE:AE)", *["AF#+SUMIF(Mar!A:A,A#,Mar!AH:AH)"] * 2),
        ("VLOOKUP(A#,Feb!$A$2:$AD$5,30,0)", *["VLOOKUP(A#,Mar!$A$2:$AG$5,33,0)"] * 2),
        ("INDEX(Feb!AD:AD,MATCH(A#,Feb!A:A,0))", *["INDEX(Mar!AG:AG,MATCH(A#,Mar!A:A,0))"] * 2),
        ('COUNTIF(Feb!B#:AC#,"N")', 'COUNTIF(Mar!B#:AF#,"N")', ""),
        ("AG#/Feb!AD#", "AF#/Mar!AG#", ""),
        ("Feb!AE#+AG#*Jan!$A$9", "Mar!AH#+AF#*Jan!$A$9", "0+AF#*Jan!$A$9"),
        ("Staff!B#*4", "Staff!B#*4", ""),
        ('HYPERLINK("mailto:#@example.org")', 'HYPERLINK("mailto:#@example.org")', ""),
        ("AVERAGE(Jan!AG#,Feb!AD#,AG#)", "", ""),
        ("INDEX(Feb!A#:AE#,30)", "", ""),
        ("COUNTA(Feb!B#:P#)", "", ""),
        ('INDIRECT("Feb!AD"&ROW())', "", ""),
        ("SUM(Jan:Feb!AD#)", "", ""),
    ],
)
def test_formulas_in_a_new_month(tmp_path, old, stayer, newcomer):
    found, notes = continued(workbook(tmp_path / "a.xlsx", old), next=True, people=STAFF)
    for r, (name, formula) in enumerate(found.items(), 2):
        expected = stayer if name in WEEK else newcomer
        assert formula == (f"={expected}".replace("#", str(r)) if expected else None)
        assert (f"AG{r}" in notes) == (not expected)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Jan!AG#+AD#", "=(Jan!AG2+Feb!AD2)+AG2"),
        ("Jan!AH#+AD#", "=Feb!AE2+AG2"),
        ("AD#-Jan!AG#", "=AG2-Feb!AD2"),
        (
            "AD#+VLOOKUP(A#,Jan!A:AG,33,0)",
            "=AG2+(VLOOKUP(A2,Jan!A:AG,33,0)+VLOOKUP(A2,Feb!A:AD,30,0))",
        ),
        ("(Jan!AG#+AD#)/2", None),
    ],
)
def test_the_third_month_keeps_the_first_in_its_total(tmp_path, old, new):
    assert continued(workbook(tmp_path / "a.xlsx", old, 2), next=True)[0]["Alder"] == new


def test_a_newcomer_carries_the_first_month_into_the_second(tmp_path):
    continued(workbook(tmp_path / "a.xlsx", "Feb!AE#+AG#"), next=True, people=STAFF)
    found, _ = continued(tmp_path / "ax.xlsx", next=True)
    assert list(found.values()) == [f"=Apr!AG{r}+AG{r}" for r in range(2, 7)]


def test_a_newcomer_in_the_same_month_inherits_no_total(tmp_path):
    found, _ = continued(workbook(tmp_path / "a.xlsx", "Feb!AE#+AG#"), people=STAFF)
    assert (found["Alder"], found["Fir"], found["Gum"]) == ("=Feb!AE2+AG2", "=0+AG5", "=0+AG6")


@pytest.mark.parametrize(
    ("formula", "terms"),
    [
        ("-A1 + 'a-b'!B2*-2-(C1-1E-3)", ["-A1", "'a-b'!B2*-2", "-C1", "1E-3"]),
        ('SUM(A1,IF(B1,"),",2))/2', ['SUM(A1,IF(B1,"),",2))/2']),
        ("A1+B1>3", ["A1+B1>3"]),
    ],
)
def test_the_terms_of_a_sum(formula, terms):
    found = terms_of(formula)
    assert ["-" * (term.sign < 0) + term.text for term in found] == terms
    assert all(formula.startswith(term.text, term.start) for term in found)
