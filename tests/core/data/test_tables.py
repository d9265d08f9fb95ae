import gzip
import zipfile

import numpy as np
import openpyxl
import pytest

from losslab.core.base.messages import Refusal
from losslab.core.data import limits
from losslab.core.data.dataset import Unclear
from losslab.core.data.reading import read
from losslab.core.data.tables import delimited, workbook
from losslab.core.data.tables.cells import is_number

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
    "label between": lines("{a},{name},{b}", "p,kind,r"),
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
    assert (len(dataset.y), dataset.features) == (15, ("a", "b"))
    for expected in (
        "(1), starting with “Pets”",
        "(an id or row number): Id",
        "different values): note",
        "(mostly empty): spare",
        "training mean in: a (1), b (1)",
        "no class: 1, on lines 6",
        "such as b: #REF!",
        "more cells than there are columns: 1, on lines 9",
        "Blank rows left out: 1",
    ):
        assert expected in notes(dataset)


def test_trouble_far_down_a_long_table_is_found(table, notes):
    dataset = table("a,b,label\n" + "1.5,2,0\n3,4,1\n" * 40_000 + '"2,5",1,0\n1,oops,1\n')
    assert (len(dataset.x), dataset.x[-2].tolist()) == (80_002, [2.5, 1])
    assert "such as b: oops" in notes(dataset)


def test_two_likely_labels_are_put_to_the_user(table):
    text = lines("{a},{name},{b},s{y}", "a,class,b,outcome").replace("s0", "s1", 1)
    with pytest.raises(Unclear, match=r"t\.csv: .*class, outcome") as caught:
        table(text)
    preview = caught.value.preview
    assert (preview.headings, preview.label, preview.columns) == (
        ("a", "class", "b", "outcome"),
        None,
        preview.headings,
    )
    assert preview.rows[0] == ("5.1", "cat", "-1.0", "s1")
    for label in ("class", "CLASS", "2"):
        dataset = table(text, label=label, columns=("b",))
        assert (dataset.source.label, dataset.classes, dataset.x[:, 0].tolist()) == ("class", NAMES, [b for _, b in X])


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
        (lines("{name},n{i}", "label,note"), {}, "No column is left"),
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
    for row in [["长", "宽", "类别"], *([*x, y] for x, y in zip(X, Y, strict=True)), [1, 2, None]]:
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


def test_whole_coordinates_are_not_the_class(table):
    dataset = table("x,y,colour\n" + "".join(f"{i % 5},{i % 4},{NAMES[i % 3]}\n" for i in range(30)))
    assert (dataset.classes, dataset.features) == (NAMES, ("x", "y"))


def test_a_column_of_train_and_test_is_the_split(table, notes):
    rows = [f"{i}.5,{i % 2},{('train', 'Test', 'val', '')[i % 4]}" for i in range(20)]
    dataset = table("\n".join(["a,y_true,split", "1,,test", *rows]))
    assert dataset.source.label == "y_true"
    assert dataset.test.tolist() == [i % 4 == 1 for i in range(20)]
    assert dataset.validation.tolist() == [i % 4 == 2 for i in range(20)]
    assert "“split” says which rows" in notes(dataset)
    assert table(lines("{a},{name}", "a,vehicle", ("bus", "car", "train"))).test is None


def with_flag(header):
    return "\n".join([header, *(f"{NAMES[i % 3]},{i}.5,{i % 2}" for i in range(18))])


def test_a_weak_hint_does_not_outweigh_the_last_column(table):
    with pytest.raises(Unclear, match="Machine failure, Type"):
        table(with_flag("Type,Torque,Machine failure"))
    assert table(lines("{name},{a},{b}", "Type,a,b")).classes == NAMES


@pytest.mark.parametrize("heading", ["label", "diagnosis"])
def test_the_note_names_a_rival(table, notes, heading):
    assert f"“{heading}”, but could also be in: smoker." in notes(table(with_flag(f"{heading},a,smoker")))


def test_a_regression_table_is_put_to_the_user(table):
    text = lines("{i},{a},{name},{i}4959", "Id,LotArea,Street,SalePrice")
    with pytest.raises(Unclear, match=r"predicting “SalePrice”.*: Street"):
        table(text)
    assert table(text, label="Street").classes == NAMES


@pytest.mark.parametrize(
    ("pattern", "header", "target"),
    [
        ("{a},{name},{b}", "weight,origin,mpg", "mpg"),
        ("{name},{a},{b}", "sex,length,age", "age"),
        ("{name},{a},{b}", "make,price,weight", "price"),
        ("{a},{b},{name}", "y,dose,site", "y"),
    ],
)
def test_a_text_feature_is_not_taken_for_the_class(table, pattern, header, target):
    with pytest.raises(Unclear, match=f"predicting “{target}”"):
        table(lines(pattern, header))


@pytest.mark.parametrize(
    ("pattern", "header"),
    [("{name},{a},{b}", "pet,length,width"), ("{a},{b},{name}", "x,y,pet"), ("{a},{b},{name}", "price,size,pet")],
)
def test_words_at_either_end_are_still_the_class(table, pattern, header):
    assert table(lines(pattern, header)).classes == NAMES


def test_a_far_cell_is_refused_though_the_sheet_declares_a_small_extent(tmp_path, opened, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_CELLS", 1000)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["Z99"] = 1
    book.save(tmp_path / "honest.xlsx")
    with zipfile.ZipFile(tmp_path / "honest.xlsx") as old, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"A1:Z99", b"A1:B2"))
    with pytest.raises(Refusal, match="reaches to cell Z99"):
        opened(tmp_path / "t.xlsx")


def test_a_column_with_many_words_costs_no_rows(table, notes):
    rows = [f"{i}.5,{'A/5 ' * (i % 4 == 3)}{i}71,{i % 2}" for i in range(20)]
    dataset = table("\n".join(["Fare,Ticket,Survived", *rows]))
    assert (len(dataset.y), dataset.features) == (20, ("Fare",))
    assert "different values): Ticket" in notes(dataset)


@pytest.mark.parametrize(("base", "features"), [(842_302, 1), (1_000, 2)])
def test_large_different_numbers_in_front_are_ids(table, base, features):
    rows = [f"{base + i * 37 % 29},{'MB'[i % 2]},{i}.5" for i in range(30)]
    assert table("\n".join(rows), label="2").x.shape == (30, features)


def test_the_label_is_noted_first(table):
    dataset = table(lines("{i},{a},{b},{name}", "Id,a,b,class") + "18,1,2,\n")
    assert [str(note).split()[0] for note in dataset.notes] == ["The", "Rows", "Columns", "Read"]


@pytest.mark.filterwarnings("error")
def test_merged_labels_are_filled_down(tmp_path, opened):
    book = openpyxl.Workbook()
    for row in [[], ["species", "a"], ["cat", 1.5], [None, 2.5], [None, 3.5], ["dog", 4.5], [None, 5.5], [None, 6.5]]:
        book.active.append([None, *row])
    book.active.merge_cells("B3:B5")
    book.active.merge_cells("B6:B7")
    book.save(tmp_path / "t.xlsx")
    dataset = opened(tmp_path / "t.xlsx")
    assert (dataset.y.tolist(), dataset.x[:, 0].tolist()) == ([0, 0, 0, 1, 1], [1.5, 2.5, 3.5, 4.5, 5.5])


@pytest.mark.parametrize("cell", ["10²", "10⁴", "2⁰"])
def test_a_power_is_not_read_as_its_digits_run_together(cell):
    assert not is_number(cell)
