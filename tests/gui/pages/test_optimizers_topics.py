"""The Optimizers page's topics, on their own examples."""

import onscreen
import pytest
from driver import wait_for
from odd import ODD
from PySide6.QtCore import QPoint, QTimer

from losslab.core.analysis.optimizers.racers import RACERS
from losslab.core.scene import edits
from losslab.gui.pages.optimizers import playback
from losslab.gui.panels.summaries import summary


@pytest.fixture
def race(user, monkeypatch):
    monkeypatch.setattr(playback, "PLAY_SECONDS", 1000)
    return user.topic("optimizers", "race")


def test_guesses_land_one_by_one_and_the_start_drags_over_a_still_map(user, store):
    page = user.topic("optimizers", "guessing")
    plot = page.guesses.plots["local"]
    user.enter(page.guess_count.moment.field, "0")
    assert page.guesses.headline.text.startswith("No guesses yet")
    user.enter(page.guess_count.moment.field, "60")
    assert page.guesses.headline.text.startswith("By guess 60, it is close") and not store.unsaved
    assert len(page.guesses.numbers()) == 1 + 2 * 61
    relief = plot.still.subject
    user.drag(user.point(plot, -2, -3), user.point(plot, 1, 2))
    assert (store.scene.W[1, 0], store.scene.b[1]) == pytest.approx((1, 2), abs=0.05)
    assert plot.still.subject is relief


def test_one_slider_goes_from_creeping_to_blowing_up_on_the_same_axes(user):
    panel = user.topic("optimizers", "step-size").hops
    slider, spans = panel.step_size.slider, panel.plot.spans
    assert "overshoots" in panel.headline.text and "hop 6" in panel.plot.chart.labelled
    for stop, word in ((0, "creeps"), (slider.maximum(), "blows up")):
        user.click(user.at(slider, QPoint(round(slider.x_of(stop)), 10)))
        assert word in panel.headline.text and panel.plot.spans == spans


def test_the_ball_drags_along_a_slice_that_stays(user, store):
    panel = user.topic("optimizers", "step-size").hops
    cut = panel.plot.still.subject
    user.drag(user.point(panel.plot, 0, store.scene.result.total), user.point(panel.plot, 2, 5))
    _, (_, place, loss, _), *_ = panel.numbers()
    assert place == pytest.approx(2, abs=0.02) and loss == pytest.approx(store.scene.result.total)
    assert panel.plot.still.subject is cut


def test_a_larger_batch_tightens_the_ring_and_leaves_the_old_one(user):
    page = user.topic("optimizers", "minibatches")
    (before,) = map(float, page.noise.plot.chart.labelled)
    user.enter(page.cloud.batch.field, "32")
    (after,) = page.noise.plot.chart.labelled
    assert float(after) == pytest.approx(before / 2, abs=0.01)
    assert page.cloud.headline.text.startswith(f"A batch of 32 is only an estimate: typically {after} off")
    assert {"typical error, batches of 8", "typical error, batches of 32"} <= set(page.cloud.plot.chart.labelled)


def test_under_class_weights_the_headline_and_the_curve_give_one_typical_error(user, store):
    page = user.topic("optimizers", "minibatches")
    store.edit("weights", lambda scene: edits.set_objective(scene, class_weights=(1, 10)))
    user.enter(page.cloud.batch.field, "1024")
    (error,) = page.noise.plot.chart.labelled
    assert f"typically {error} off" in page.cloud.headline.text
    assert page.noise.numbers()[-1] == (1024, pytest.approx(float(error), rel=0.05))


def test_the_best_step_is_in_view_when_the_loss_is_negative(user, store):
    page = user.topic("optimizers", "step-size")
    store.edit("loss", lambda scene: edits.set_objective(scene, loss="custom", formula="log(1+exp(-m))-9"))
    user.window.stage.spotlight("step-sizes")
    user.idle()
    assert page.step_sizes.plot.spans[1][0] < page.step_sizes.latest.result.after.min() < 0


def test_the_race_plays_by_itself_and_then_rests(user, store, race, monkeypatch):
    assert race.scrubber.play_button.text() == "Pause" and race.paths.headline.text.startswith("At step 0")
    monkeypatch.setattr(playback, "PLAY_SECONDS", 0.01)
    wait_for(lambda: race.scrubber.play_button.text() == "▶ Play")
    assert race.paths.headline.text.startswith("At step 50") and not store.unsaved
    assert not any(timer.isActive() for timer in race.findChildren(QTimer))


def test_playing_stops_for_the_button_the_slider_and_another_topic(user, race):
    scrubber = race.scrubber
    for interrupt in (
        lambda: user.click(scrubber.play_button),
        lambda: user.enter(scrubber.moment.field, "7"),
        lambda: user.topic("optimizers", "guessing"),
    ):
        if not scrubber.playing:
            user.click(scrubber.play_button)
        assert scrubber.playing
        interrupt()
        assert not scrubber.playing


def test_the_racers_can_be_changed_and_each_path_is_named(user, race):
    def named():
        return set(race.paths.plot.chart.labelled) - {"start"}

    assert named() == {"Full batch", "Momentum", "Adam"}
    assert race.controls.hint.text.endswith("Batches of 20: Momentum, Adam.")
    for key in ("local", "full", "momentum", "adam", "local"):  # the last one stays
        user.click(race.racers.switches[key])
    assert "Batches" not in race.controls.hint.text
    assert named() == {"Local search"} and race.racers.switches["local"].isChecked()
    user.keys("Ctrl+Z")
    assert named() == {"Local search", "Adam"}


@pytest.mark.parametrize("topic", ["step-size", "minibatches", "race"])
def test_a_topic_makes_sense_of_odd_scenes(user, topic):
    page = user.topic("optimizers", topic)
    for index, (name, make) in enumerate(ODD.items()):
        user.window.filing.show(edits.set_objective(make(), loss=("svm", "softmax")[index % 2]))
        user.idle()
        assert page.topic.key == topic
        assert onscreen.nonsense([*onscreen.texts(page), *map(summary, page.shown)]) == [], name
        assert [fault for fault in onscreen.clipped(user.window) if fault != "SideCard scrolls"] == [], name


def test_each_racer_ends_beside_its_true_loss(user, store):
    page = user.topic("optimizers", "race")
    user.enter(page.scrubber.moment.field, str(store.scene.views.race.steps))  # which also stops it playing
    user.idle()
    for key, track in page.controller.race.items():
        loss = edits.with_weights(store.scene, track.W[-1], track.b[-1]).result.total
        assert f"{RACERS[key].title}: loss {loss:.3g}" in page.paths.plot.written
    assert page.paths.plot.x_title == "weight W[dog, x₀] − W[cat, x₀]"
