import pytest

from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import brief, exact, fixed, parse, rounded, short


@pytest.mark.parametrize(
    ("typed", "value"),
    {
        **{"1,5": 1.5, "−2": -2, "–2": -2, "1e-3": 0.001, "1E−3": 0.001, " +.5 ": 0.5, "5.": 5, "1/4": 0.25},
        **{"1,234.5": 1234.5, "1.234,5": 1234.5, "1 234": 1234, "1\u202f234,5": 1234.5, "1,234,567": 1234567},
        **{"1.234": 1.234, "0,125": 0.125, "１２。５": 12.5, "－１，５": -1.5, "-1 / 0,5": -2},
    }.items(),
)
def test_typing_is_read_as_it_was_meant(typed, value):
    assert parse(typed) == value


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "abc",
        "nan",
        "inf",
        "-∞",
        "1e999",
        "1/0",
        "1.2.3",
        "1_000",
        "0x10",
        "--1",
        "1 2",
        "1/2/3",
        "10²",
        "2₁",
    ],
)
def test_anything_else_is_refused_and_quoted(typed):
    with pytest.raises(Refusal) as refusal:
        parse(typed)
    assert f"“{typed}”" in str(refusal.value)


def test_an_ambiguous_comma_offers_both_readings():
    with pytest.raises(Refusal, match=r"1\.234 or 1234"):
        parse("1,234")


def test_minus_zero_is_zero():
    assert [str(parse("-0")), *(write(-0.0) for write in (fixed, short, brief, exact))] == [
        *("0.0", "0.00", "0.0", "0", "0")
    ]


@pytest.mark.parametrize(
    ("write", "examples"),
    [
        (fixed, {5.2667: "5.27", -3: "−3.00", 3.378e-48: "3.4e−48", 0.004: "0.004", 2.5e6: "2.5e6"}),
        (short, {3.2: "3.2", 0.125: "0.125", -100: "−100.0", 0.0042: "0.0042", 9.9999: "10.0", 1e-7: "1e−7"}),
        (brief, {1: "1", 0.5: "0.5", 1e-7: "1e−7", 25000: "25000", 9999.7: "9999.7", -99999.99: "−100000"}),
        (exact, {0.1 + 0.2: "0.3", -1e-48: "-1e-48", 1234.5: "1234.5"}),
    ],
)
def test_writing(write, examples):
    assert {value: write(value) for value in examples} == examples


@pytest.mark.parametrize(("write", "error"), [(fixed, 0.5), (short, 0.05), (brief, 5e-4), (exact, 1e-14)])
def test_what_is_written_reads_back_and_never_as_zero(write, error, rng):
    exponents = [*rng.uniform(-5, 7, 500), *rng.uniform(-300, 300, 100)]
    for value in (rng.choice([-1, 1]) * 10**exponent for exponent in exponents):
        assert parse(write(value)) == pytest.approx(value, rel=error, abs=0)


@pytest.mark.parametrize("write", [fixed, short, brief])
def test_an_overflow_is_written_rather_than_raised(write):
    assert [write(float(text)) for text in ("inf", "-inf", "nan")] == ["∞", "−∞", "NaN"]


def test_rounding_to_significant_digits():
    assert [rounded(value, 2) for value in (1234, -0.01251, 0)] == [1200, -0.013, 0]


def test_a_division_by_zero_is_not_called_too_large():
    with pytest.raises(Refusal, match="not a number"):
        parse("0/0")
