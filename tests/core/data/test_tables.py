import gzip

import numpy as np
import openpyxl
import pytest

from losslab.core.data import delimited, limits
from losslab.core.data.dataset import Unclear
from losslab.core.data.reading import read
from losslab.core.messages import Refusal

X = [[round(5.1 + 0.3 * row, 1), round(0.25 * (row * 7 % 11) - 1, 2)] for row in range(18)]
Y = [row % 3 for row in range(18)]
NAMES = ("cat", "dog", "frog")


def lines(pattern, header=None, names=NAMES):
    rows = [pattern.format(a=a, b=b, name=names[y], y=y, i=i) for i, ((a, b), y) in enumerate(zip(X, Y, strict=True))]
    return "\n".join([header] * (header is not None) + rows) + "\n"


PLAIN = lines("{a},{b},{name}", "length,width,animal")


@pytest.fixture
def table(tmp_path, opened):
    def write_and_read(text, encoding="utf-8", **choices):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return opened(tmp_path / "t.csv", **choices)

    return write_and_read


SAME = {
    "plain": PLAIN,
    "no header": lines("{a},{b},{name}"),
    "no last line end": PLAIN.strip(),
    "label first": lines("{name},{a},{b}"),
    "label between": lines("{a},{name},{b}", "p,q,r"),
    "codes last": lines("{a},{b},{y}"),
    "codes first": lines("{y}.0,{a},{b}"),
    "y is a feature": lines("{a},{b},{y}", "x,y,c"),
    "id": lines("{i}7,{a},{b},{name}", "PassengerId,a,b,c"),
    "id without header": lines("{i},{a},{b},{y}"),
    "pandas": lines("{i}3,{a},{b},{y}", ",0,1,2"),
    "header of numbers": lines("{y},{a},{b}", "label,400,410"),
    "R": lines('"r{i}" {a} {b} "{name}"', '"a" "b" "c"'),
    "savetxt": lines("{a:e} {b:e} {y:e}", "# a b c"),
    "tabs": PLAIN.replace(",", "\t"),
    "aligned": lines("  {a:6}  {b:6}  {name}"),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lines('"{a}","{b}",{name}').replace(".", ","),
    "spaces and quotes": lines('{a}, {b}, "{name}"'),
    "windows": "\ufeffsep=,\r\n" + PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "title": "Pets, measured in 2024\n\nBy Ann,,\n" + PLAIN,
    "units": PLAIN.replace("animal\n", "animal\ncm,cm,\n"),
    "blank rows": PLAIN.replace("dog\n", "dog\n\n,,\n"),
    "spare separators": lines("{a},{b},{name},", "a,b,c"),
    "empty columns": lines(",{a},,{b},{name},,", ",a,,b,c,,"),
    "totals": PLAIN + "137.7,3.5,Total\n",
    "header repeated": PLAIN + "length,width,animal\n",
    "text column": lines('{a},{b},"note {i}, on\ntwo lines",{name}', "a,b,note,c"),
    "code beside name": lines("{a},{b},{y},{name}", "a,b,target,species"),
    "typed signs": lines("${a},{b},{name}").replace("-", "−"),
    "capitals": PLAIN.replace("cat", " Cat ", 1),
}


@pytest.mark.parametrize("block", [delimited.BLOCK, 40])
@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_tables_as_people_save_them(table, monkeypatch, text, block):
    monkeypatch.setattr(delimited, "BLOCK", block)
    dataset = table(text)
    assert (dataset.x.tolist(), dataset.y.tolist()) == (X, Y)
    assert dataset.classes in (NAMES, ("0", "1", "2"))
    assert read(dataset.source).checksum == dataset.checksum


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *((each, ("飞机", "汽车", "青蛙")) for each in ("gbk", "utf-8", "utf-8-sig", "utf-16")),
        ("cp1252", ("café", "thé", "Größe")),
    ],
)
def test_encodings(table, encoding, names):
    dataset = table(lines("{a},{b},{name}", "a,b,c", names), encoding)
    assert [dataset.classes[y] for y in dataset.y[:3]] == list(names)


def test_what_is_left_out_is_counted_and_named(table, notes):
    rows = lines("{i},{a},{b},n{i},,{name}", "Id,a,b,note,spare,class").splitlines()
    rows[2], rows[4], rows[5], rows[7], rows[8] = "1,,2,x,,cat", "3,1,2,x,,", "4,1,#REF!,x,,cat", "6,1,2,x,,cat,9", ""
    dataset = table("\n".join(["Pets", *rows]))
    assert (len(dataset.y), dataset.features) == (13, ("a", "b"))
    for expected in (
        "(1), starting with “Pets”",
        "only number the rows (1): Id",
        "hold text (1): note",
        "mostly empty (1): spare",
        "missing or infinite (a): 1, on lines 4",
        "no class: 1, on lines 6",
        "(b: #REF!): 1, on lines 7",
        "more cells than there are columns: 1, on lines 9",
        "Blank rows left out: 1",
    ):
        assert expected in notes(dataset)


def test_trouble_far_down_a_long_table_is_found(table, notes):
    dataset = table("a,b,label\n" + "1.5,2,0\n3,4,1\n" * 40_000 + '"2,5",1,0\n1,oops,1\n')
    assert (len(dataset.x), dataset.x[-1].tolist()) == (80_001, [2.5, 1])
    assert "on lines 80003" in notes(dataset)


def test_two_likely_labels_are_put_to_the_user(table):
    text = lines("{a},{name},{b},s{y}", "a,pet,b,site").replace("s0", "s1", 1)
    with pytest.raises(Unclear, match=r"t\.csv: .*pet, site") as caught:
        table(text)
    preview = caught.value.preview
    assert (preview.headings, preview.label, preview.columns) == (("a", "pet", "b", "site"), None, ("a", "b"))
    assert preview.rows[0] == ("5.1", "cat", "-1.0", "s1")
    for label in ("pet", "PET", "2"):
        dataset = table(text, label=label, columns=("b",))
        assert (dataset.source.label, dataset.classes, dataset.x[:, 0].tolist()) == ("pet", NAMES, [b for _, b in X])


def test_equal_headings_are_told_apart(table):
    assert table(lines("{a},{b},{name}", "a,a,c")).features == ("a", "a (2)")


def test_numeric_classes_are_in_numeric_order(table):
    assert table(lines("{a},{name}", "a,label", ("10", "-1", "2"))).classes == ("-1", "2", "10")


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ('a,b,label\n"1,234",0.5,x\n900,1.5,y\n', 1234),
        ("a;b;label\n1,234;0,5;x\n9,876;1,5;y\n", 1.234),
        ("a;b;label\n1.234;0,5;x\n900;1,5;y\n", 1234),
        ("a;b;label\n1.234;1;x\n9.876;2;y\n", 1.234),
        ("a;b;label\n1.234,5;1;x\n1 000,5;2;y\n", 1234.5),
    ],
)
def test_a_file_shows_how_it_writes_numbers(table, text, first):
    assert table(text).x[0, 0] == first


@pytest.mark.parametrize(
    ("text", "choices", "cause"),
    [
        ("a;label\n1,234;x\n5,678;y\n", {}, "Line 2, column “a”: “1,234” could mean 1.234 or 1234"),
        ("a;label\n1,5;x\n5.125;y\n", {}, "Line 3, column “a”: “5.125” could mean"),
        (lines("{a},{b}", "a,b"), {}, "No column looks like a class"),
        (lines("{a},{b}", "a,target"), {}, "too many to be classes"),
        (lines("{a},cat", "a,label"), {}, "only one class"),
        (lines("{name},n{i}", "label,note"), {}, "no column of numbers"),
        (PLAIN, {"label": "colour"}, "no column “colour”. Its columns are: length, width, animal"),
        (PLAIN, {"label": "4"}, "no column “4”"),
    ],
    ids=range(8),
)
def test_another_choice_of_columns_may_help(table, text, choices, cause):
    with pytest.raises(Unclear, match=cause):
        table(text, **choices)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,c\n", "no rows"),
        ("1\n2\n3\n", "at least two columns"),
        (PLAIN.replace(".", ","), "3 headings, but the rows below have 5 cells"),
        (PLAIN.replace("dog", '"dog', 1), "Line 3 has a quotation mark"),
    ],
    ids=range(4),
)
def test_broken_tables_are_refused(table, text, cause):
    with pytest.raises(Refusal, match=cause):
        table(text)


@pytest.mark.parametrize("header", [True, False])
def test_mnist_as_csv_becomes_pictures(table, header):
    pixels = np.random.default_rng(0).integers(256, size=(18, 784))
    pixels[:, -1] = np.arange(18) == 3
    rows = [["label", *(f"pixel{n}" for n in range(784))]] * header + np.column_stack([Y, pixels]).tolist()
    dataset = table("\n".join(",".join(map(str, row)) for row in rows))
    assert (dataset.x.dtype, dataset.y.tolist()) == (np.uint8, Y)
    assert np.array_equal(dataset.x, pixels.reshape(18, 28, 28, 1))


def test_a_gzipped_table_opens_within_the_limit(tmp_path, opened, monkeypatch):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(PLAIN.encode() + b"\n" * 5000))
    assert opened(tmp_path / "t.csv.gz").x.tolist() == X
    monkeypatch.setattr(limits, "MOST_TABLE_BYTES", 2000)
    with pytest.raises(Refusal, match="the limit is"):
        opened(tmp_path / "t.csv.gz")


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("数据")
    sheet["B3"] = "Pets"
    for row in [["长", "宽", "类别"], *([*x, y] for x, y in zip(X, Y, strict=True)), [None, 1, 2]]:
        sheet.append([None, *row])
    return book


def test_a_workbook_is_read_from_its_largest_sheet(tmp_path, opened, notes, book):
    book.save(tmp_path / "t.xlsx")
    dataset = opened(tmp_path / "t.xlsx")
    assert (dataset.x.tolist(), dataset.y.tolist(), dataset.features) == (X, Y, ("长", "宽"))
    for expected in ("sheet “数据”", "(1): Sheet", "on lines 23"):
        assert expected in notes(dataset)


def test_a_huge_or_cut_workbook_is_refused(tmp_path, opened, book):
    path = tmp_path / "t.xlsx"
    book.active["XFD100000"] = 1
    book.save(path)
    with pytest.raises(Refusal, match="XFD100000"):
        opened(path)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(Refusal, match="damaged or incomplete"):
        opened(path)
