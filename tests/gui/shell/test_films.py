"""Films of a run and of a sweep, from the window and by `render`."""

import xml.etree.ElementTree as ET

import numpy as np
import pytest
from disks import needs_links
from driver import settle
from PIL import Image, ImageSequence

from losslab.cli import main
from losslab.core.base.messages import Refusal
from losslab.core.io import films, presets, scenefile
from losslab.core.scene import edits
from losslab.core.training import fit
from losslab.core.training.moments import moments
from losslab.gui.kit.plot import Plot
from losslab.gui.panels.figure import Look
from losslab.gui.shell.film import Script, record
from losslab.gui.shell.film_dialog import FilmDialog
from losslab.gui.shell.studio import Subject, studio_for


def frames_of(path):
    with Image.open(path) as film:
        return [np.asarray(each.convert("RGB")) for each in ImageSequence.Iterator(film)]


def captions(folder):
    return [ET.parse(each).findall(".//{*}text")[-1].text for each in sorted(folder.glob("*.svg"))]


def test_a_gif_gives_back_every_frame_even_a_repeated_one(tmp_path):
    first = np.random.default_rng(0).choice([0, 90, 255], (20, 30, 3)).astype(np.uint8)
    second = first.copy()
    second[5:9, 7:20] = (1, 2, 3)
    gif, wanted = films.Gif(), [first, second, second, first]
    for pixels in wanted:
        gif.add(pixels)
    (tmp_path / "a.gif").write_bytes(gif.content())
    np.testing.assert_array_equal(frames_of(tmp_path / "a.gif"), wanted)


def test_the_moments_of_a_run_are_those_of_training():
    endless = presets.preset("cat-car-frog")
    planned = edits.set_optimizer(endless, iterations=20)
    assert [each.run.steps for each in moments(endless, 4)] == [0, 1, 2, 3]
    scenes = list(moments(planned, 5))
    assert [each.run.steps for each in scenes] == [0, 5, 10, 15, 20]
    np.testing.assert_array_equal(scenes[-1].W, fit.fit(planned).scene.W)
    assert [each.run.steps for each in moments(scenes[-1], 3)] == [0, 10, 20]


def test_render_films_a_run_in_sixty_frames(tmp_path):
    assert main(["render", "--panel", "bowl", "--size", "220x165", "--out", str(tmp_path / "run.gif")]) == 0
    frames = frames_of(tmp_path / "run.gif")
    assert len(frames) == 60 and frames[0].shape == (165, 220, 3) and (frames[0] != frames[-1]).any()


@pytest.mark.parametrize(
    ("options", "moments"),
    [
        ("--topic race --panel paths", ["At step: 0.", "At step: 25.", "At step: 50."]),
        ("--page optimizers --panel guesses", ["Guesses: 0.", "Guesses: 75.", "Guesses: 150."]),
        ("--topic step-size --panel hops", ["Hops: 1.", "Hops: 6.", "Hops: 12."]),
        ("--topic momentum-and-adam --panel surface-map", ["taken: 0.", "taken: 30.", "taken: 60."]),
        ("--topic new-features --panel transformed --sweep morph", ["Morph: 0.", "Morph: 0.5.", "Morph: 1."]),
        ("--topic overfitting --panel fit-errors --sweep lambda=0.01:1", ["λ: 0.01.", "λ: 0.1.", "λ: 1."]),
    ],
)
def test_numbered_frames_follow_the_topic_or_the_slider(options, moments, tmp_path):
    assert main(["render", *options.split(), "--caption=", "--frames", "3", "--out", str(tmp_path / "f.svg")]) == 0
    assert sorted(each.name for each in tmp_path.iterdir()) == ["f-001.svg", "f-002.svg", "f-003.svg"]
    assert all(moment in caption for moment, caption in zip(moments, captions(tmp_path), strict=True))


@pytest.mark.parametrize(
    ("subject", "slider"), [(Subject(topic="all-four"), None), (Subject(topic="new-features"), "morph")]
)
def test_axes_hold_still(subject, slider, tmp_path):
    seen = []
    with studio_for(subject, Look((1180, 660)), "light") as studio:

        def note(share):
            plots = [each for each in studio.findChildren(Plot) if each.isVisible()]
            seen.append([each.chart and (each.chart.x_span, each.chart.y_span) for each in plots])

        record(studio, Script(5, slider), tmp_path / "a.gif", note)
    assert seen[-1] and all(seen[-1]) and seen[-4:] == [seen[-1]] * 4


def test_a_run_that_diverges_ends_its_film_and_says_so(tmp_path, capsys):
    scene = edits.set_objective(presets.preset("cat-car-frog"), penalty="l2", lambda_=100.0)
    scenefile.save(edits.set_optimizer(scene, step_size=100.0), file := tmp_path / "a.losslab")
    assert main(["render", str(file), "--panel", "bowl", "--out", str(tmp_path / "a.gif")]) == 0
    assert f"ends after {len(frames_of(tmp_path / 'a.gif'))} of its 60" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--frames 0 --out a.gif", "frames"),
        ("--frames 2000 --size 8000x8000 --out a.gif", "at most 39 frames"),
        ("--frames 3 --out a.csv", "must end in .gif"),
        ("--sweep nothing --out a.gif", "step-size"),
        ("--sweep step-size=1 --out a.gif", "its ends"),
        ("--sweep step-size=0:1 --out a.gif", "above 0"),
        (f"--panel bowl --title {'长' * 3000} --out a.gif", "no room"),
        ("--out nowhere/a.gif", "no such folder"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_film_is_refused_and_leaves_nothing(options, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["render", *options.split()]) == 2
    assert cause in capsys.readouterr().err and not list(tmp_path.iterdir())


@needs_links
def test_no_frame_replaces_an_input(tmp_path, capsys):
    scenefile.save(presets.preset("cat-car-frog"), file := tmp_path / "a.losslab")
    (tmp_path / "f-002.png").symlink_to(file)
    assert main(["render", str(file), "--frames", "3", "--out", str(tmp_path / "f.png")]) == 2
    assert "has been opened" in capsys.readouterr().err and len(list(tmp_path.iterdir())) == 2


def test_frames_appear_together_or_not_at_all(tmp_path):
    with pytest.raises(Refusal):
        films.write_together([tmp_path / "a.png", tmp_path / "gone" / "b.png"], [b"a", b"b"])
    assert not list(tmp_path.iterdir())


@pytest.fixture
def dialog(user, page):
    user.choose(page.bowl.more, "Record a film")
    return user.window.findChild(FilmDialog)


def test_the_window_records_a_sweep_without_touching_the_scene(user, store, dialog, tmp_path, answer_with):
    history, shares = store.history, []
    user.choose(dialog.what, "A sweep of Margin")
    dialog.frames.setText("4")
    dialog.bar.valueChanged.connect(shares.append)
    out = answer_with(tmp_path / "sweep.gif")
    dialog.gif.click()
    user.idle()
    frames = frames_of(out)
    assert len(frames) == 4 and (frames[0] != frames[-1]).any() and max(shares) > 800
    assert store.history == history


def test_cancelling_leaves_nothing(user, store, dialog, tmp_path, answer_with):
    history, folder = store.history, tmp_path / "frames"
    folder.mkdir()
    dialog.frames.setText("many")
    dialog.numbered.click()
    assert "many" in dialog.complaint.text()
    dialog.frames.setText("6")
    dialog.bar.valueChanged.connect(lambda share: share > 700 and dialog.leave.click())
    answer_with(folder / "f.png")
    dialog.numbered.click()
    user.idle()
    settle()
    assert not list(folder.iterdir()) and store.history == history and not user.window.findChild(FilmDialog)
