"""Whatever is in a file, reading it gives a result or a refusal that can be worded, and nothing else.

FUZZ_ROUNDS=20000 makes a long run, in a child with caps on its memory and on each case's time. FUZZ_SEED varies it.
"""

import base64
import faulthandler
import gzip
import io
import json
import os
import pickle
import struct
import subprocess
import sys
import tarfile
import traceback
import zipfile
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from random import Random

import numpy as np
import openpyxl
import pytest
from mutation import entries, spoilt_bytes, spoilt_document, spoilt_zip
from PIL import Image

from losslab.core.analysis import report
from losslab.core.base.markup import runs
from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Source
from losslab.core.data.reading import read
from losslab.core.data.summary import summary_text
from losslab.core.io import presets, scenefile
from losslab.core.io.opening import open_data
from losslab.core.io.reference import Search
from losslab.core.scene import layers
from losslab.core.scene.recipes import first_scene
from losslab.core.teaching.lessons import authoring, lessonfile, measures, packing, rehearsal
from losslab.core.teaching.lessons.course import course

QUICK_ROUNDS = 120
MOST_MEMORY, MOST_SECONDS = 3 * 2**30, 30
TABLE = "id,width,height,label\n" + "".join(f"{i},{i % 7}.5,{i * i},{['cat', 'dog'][i % 2]}\n" for i in range(16))


def as_json(document):
    return json.dumps(document).encode()


@cache
def scenes():
    full = [presets.preset(name) for name in ("cat-car-frog", "three-1d", "polynomial-xor")]
    full += [layers.with_hidden(full[0], 2), open_data(Source(name="xor", count=20))]
    return [
        *(json.loads(as_json(scenefile.to_document(scene))) for scene in full),
        {"scores": [[3.2, 5.1, -1.7]], "y": [0], "view": {"target": [0.5, 0.5, 0]}},
        {"x": [[1, 2], [3, 4]], "y": ["a", "b"], "classes": ["a", "b"], "hidden": 3, "features": "polar"},
        {"data": {"path": "table.csv", "label": "label", "columns": ["width"]}, "history": [[0, 1, 0, 0.5, None]]},
        {"data": {"name": "stripes", "count": 12, "noise": 0.1}, "features": "hue", "hidden": {"units": 2}},
    ]


@cache
def lessons():
    light = [
        step
        for lesson in course()
        for step in authoring.standalone_steps(lesson)
        if "data" not in lessonfile.from_document({"steps": [step]}, Path()).steps[0].scene
    ]
    files = {"packed.csv": base64.b64encode(TABLE.encode()).decode()}
    packed = {"steps": [{"scene": {"data": "packed.csv"}, "set": {"descend": 2}}], "files": files}
    return [{"format": 1, "title": "A", "steps": [step]} for step in light] + [packed] * 5


def packed_as(kind, files):
    content = io.BytesIO()
    with (
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED)
        if kind == "zip"
        else tarfile.open(None, kind, content) as to
    ):
        for name, file in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(file)
            to.writestr(name, file) if kind == "zip" else to.addfile(entry, io.BytesIO(file))
    return content.getvalue()


def written_by(save, **options):
    save(content := io.BytesIO(), **options)
    return content.getvalue()


@cache
def data_sets():
    """Each is the files of one folder. Any of them may be spoilt, and the first is opened."""
    book = openpyxl.Workbook()
    for line in TABLE.splitlines():
        book.active.append([float(cell) if cell[0].isdigit() else cell for cell in line.split(",")])
    book.active.merge_cells("D2:D3")
    pixels, y = np.arange(4 * 3072).astype(np.uint8).reshape(4, -1), np.uint8([0, 1, 0, 1])
    picture = Image.fromarray(pixels[0, :48].reshape(4, 4, 3))
    kinds = ("png", "jpeg", "gif", "bmp", "tiff", "webp")
    pictures = {f"{'ab'[i % 2]}/{i}.{kind}": written_by(picture.save, format=kind) for i, kind in enumerate(kinds)}
    batch = {"data_batch_1": pickle.dumps({"labels": y.tolist(), "data": pixels}, 2)}
    batch["batches.meta"] = pickle.dumps({"label_names": ["a", "b"]})
    return [
        {"a.csv": TABLE.encode()},
        {"a.csv": TABLE.replace(",", ";").replace(".", ",").replace("cat", '"猫"').encode("gbk")},
        {"a.txt": TABLE.partition("\n")[2].replace(",", " ").encode("utf-16")},
        {"a.csv.gz": gzip.compress(TABLE.encode())},
        {"a.xlsx": written_by(book.save)},
        {"a.npz": written_by(np.savez, x=pixels[:, :3] / 2, y=y, classes=np.array(["a", "b"]))},
        {"a.npz": written_by(np.savez_compressed, x_train=pixels[:, :12].reshape(4, 3, 2, 2), y_train=np.eye(2)[y])},
        {
            "train-images-idx3-ubyte": struct.pack(">4I", 0x803, 4, 2, 2) + bytes(range(16)),
            "train-labels-idx1-ubyte": struct.pack(">2I", 0x801, 4) + y.tobytes(),
        },
        {"data_batch_1.bin": np.column_stack([y, pixels]).tobytes(), "batches.meta.txt": b"a\nb\n"},
        batch,
        {"a.tar.gz": packed_as("w:gz", batch)},
        {"a.zip": packed_as("zip", pictures)},
        {"a.tar": packed_as("w", pictures)},
    ]


@cache
def spares(samples):
    return [(key, holder[key]) for each in samples() for holder, key in entries(each) if isinstance(key, str)]


def write_spoilt(samples, path, random):
    document = random.choice(samples())
    by_bytes = random.random() < 0.2
    path.write_bytes(
        spoilt_bytes(as_json(document), random)
        if by_bytes
        else as_json(spoilt_document(document, spares(samples), random))
    )
    return path


def try_scene(folder, random):
    (folder / "table.csv").write_text(TABLE)
    scene = scenefile.load(write_spoilt(scenes, folder / "a.losslab", random))
    report.report_text(scene).encode()
    json.dumps(report.report_numbers(scene), allow_nan=False)
    try:
        scenefile.save(scene, folder / "saved.losslab")
        again = scenefile.load(folder / "saved.losslab")
    except Refusal as refusal:
        if scene.model.size > 4_000_000 and "100 MB" in str(refusal):  # the stated limit of a file
            raise
        raise AssertionError("It opened, but does not survive saving.") from refusal
    assert scenefile.to_document(again) == scenefile.to_document(scene)


def try_lesson(folder, random):
    lesson = packing.unpacked(lessonfile.load(write_spoilt(lessons, folder / "a.losslesson", random)), folder)
    rehearsal.rehearse(lesson)
    authoring.standalone_steps(lesson)
    step = lesson.steps[0]
    scene = step.start(Search(folder))
    name = random.choice(list(measures.MEASURES))
    blank = "{" + name + ("", "[0]", "[0, 1]")[measures.MEASURES[name].indices] + "}"
    runs(measures.filled(step.text.said("en") + blank, scene, replace(scene)))


def try_data(folder, random):
    files = dict(random.choice(data_sets()))
    victim = random.choice(list(files))
    inside = files[victim].startswith(b"PK") and random.random() < 0.7
    files[victim] = (spoilt_zip if inside else spoilt_bytes)(files[victim], random)
    folder = folder / next(iter(files)).replace(".", "-")
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    dataset = read(Source(folder / next(iter(files))))
    assert np.isfinite(dataset.x).all() or (dataset.has_gaps and not np.isinf(dataset.x).any())
    assert len(dataset.x) == len(dataset.y)
    summary_text(dataset)
    first_scene(dataset)


READERS = {"scene": try_scene, "lesson": try_lesson, "data": try_data}


def fuzz(reader, folder, rounds, before_each=lambda: None):
    """Return how many cases opened, and a report of each different way to fail."""
    opened, failures = 0, {}
    for number in range(rounds):
        case = f"{reader} {os.environ.get('FUZZ_SEED', 0)} {number}"
        (folder / "case").write_text(case)  # to be found after a crash
        before_each()
        try:
            with np.errstate(all="ignore"):  # as in the app
                READERS[reader](folder, Random(case))
            opened += 1
        except Refusal as refusal:
            assert str(refusal).encode()
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in a compiled library is no Exception
            place = traceback.extract_tb(error.__traceback__)[-1]
            failures.setdefault((place.filename, place.lineno), f"{case}\n{traceback.format_exc()}")
    return opened, list(failures.values())


@pytest.mark.parametrize("reader", READERS)
def test_a_spoilt_file_gives_a_result_or_a_refusal(reader, tmp_path):
    if rounds := os.environ.get("FUZZ_ROUNDS"):
        search_path = {"PYTHONPATH": os.pathsep.join(sys.path)}
        child = subprocess.run([sys.executable, __file__, reader, tmp_path, rounds], env=os.environ | search_path)
        assert child.returncode == 0, f"The last case was {(tmp_path / 'case').read_text()}."
    else:
        opened, failures = fuzz(reader, tmp_path, QUICK_ROUNDS)
        assert not failures, "\n".join(failures)
        assert 0.1 < opened / QUICK_ROUNDS < 0.9, "The damage should be neither always fatal nor always harmless."


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    watchdog = partial(faulthandler.dump_traceback_later, MOST_SECONDS, exit=True)
    opened, failures = fuzz(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), watchdog)
    print(*failures, f"{opened} of {sys.argv[3]} opened", sep="\n")
    sys.exit(bool(failures))
