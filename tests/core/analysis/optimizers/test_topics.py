"""The Optimizers page's examples and headlines, against losses worked out in plain loops."""

from itertools import islice

import numpy as np
import oracle
import pytest
from readings import numbers_in

from losslab.core.analysis.optimizers import examples
from losslab.core.analysis.optimizers.guessing import guessed_weights, guessing_headline, map_spans, searches
from losslab.core.analysis.optimizers.hops import hops_along, hops_headline, slice_of
from losslab.core.analysis.optimizers.quick import quick_race
from losslab.core.analysis.optimizers.race_map import map_of, plane_for, projection_of
from losslab.core.analysis.optimizers.racers import RACERS
from losslab.core.analysis.optimizers.tracks import race_headline, run_race
from losslab.core.base.messages import Refusal
from losslab.core.io import presets, scenefile
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, layers
from losslab.core.training.descent import descend


def random_scenes():
    rng = np.random.default_rng(0)
    for loss in oracle.LOSS_NAMES:
        for index, penalty in enumerate(oracle.PENALTY_NAMES):
            sizes = 10.0 ** rng.integers(-3, 5, 2)
            keys = {"x": rng.normal(size=(5, 2)) * sizes, "W": rng.normal(size=(3, 2)) / sizes} if index % 2 else {}
            yield oracle.random_scene(rng, "whole", (5, 3, 2), loss=loss, penalty=penalty, **keys)


def total(scene):
    return float(oracle.total(scene))


def about(value):
    return pytest.approx(value, rel=0.006, abs=1e-12)


def test_each_guess_has_its_true_loss_and_the_headline_names_the_better_search():
    for scene in random_scenes():
        found, best = searches(scene, map_spans(scene)), {}
        for key, guesses in found.items():
            tried = (dict(zip(guessed_weights(scene), point, strict=True)) for point in guesses.points[:13])
            losses = [total(edits.set_weights(scene, each)) for each in tried]
            assert guesses.losses[:13] == pytest.approx(losses)
            best[key] = min(losses)
        words = str(guessing_headline(found, 12))
        if "both" in words:
            assert numbers_in(words) == [12, about(best["local"])] == [12, about(best["random"])]
        elif "close" in words:
            assert numbers_in(words) == [12, about(best["local"]), about(best["random"])]
            assert abs(best["local"] - best["random"]) < 0.03 * (total(scene) - min(best.values()))
        else:
            assert f"{min(best, key=best.get)} search is down" in words
            assert numbers_in(words) == [12, *map(about, sorted(best.values()))]


def test_a_lead_too_small_to_see_is_called_close():
    scene = examples.guessing_example()
    found = searches(scene, map_spans(scene))
    local, random = (found[key].losses[:61].min() for key in ("local", "random"))
    words = str(guessing_headline(found, 60))
    assert "it is close" in words and numbers_in(words) == [60, about(local), about(random)]
    assert 0 < random - local < 0.01 * total(scene)
    assert "random search is down" in str(guessing_headline(found, 5))


def test_local_search_changes_the_best_guess_so_far():
    scene = examples.guessing_example()
    spans = map_spans(scene)
    local = searches(scene, spans)["local"]
    bests = [local.losses[:count].argmin() for count in range(1, len(local.losses))]
    changes = (local.points[1:] - local.points[bests]) / np.array(spans)[:, 1] / scene.views.race.reach
    assert changes.std() == pytest.approx(1, abs=0.15) and np.abs(changes.mean(axis=0)).max() < 0.25
    assert local.kept(149).tolist() == sorted(set(bests))


def test_a_network_is_guessed_at_with_its_whole_penalty():
    scene = edits.set_objective(layers.with_hidden(presets.preset("nine-points"), 4), penalty="l2", lambda_=1)
    random = searches(scene, map_spans(scene))["random"]
    moved = edits.set_weights(scene, dict(zip(guessed_weights(scene), random.points[5], strict=True)))
    assert random.losses[5] == pytest.approx(moved.model.total(scene.objective, scene.network_input))


@pytest.mark.parametrize(
    ("size", "word"), [(0.02, "creeps"), (0.3, "settles"), (0.8, "overshoots"), (1.2, "blows up"), (1e200, "overflow")]
)
def test_the_example_goes_from_creeping_to_blowing_up(size, word):
    cut = slice_of(examples.step_size_example())
    assert word in str(hops_headline(hops_along(cut.line, 0, size, 6), cut))


def test_the_hops_on_the_example_are_the_real_descent():
    scene = examples.step_size_example()
    cut = slice_of(scene)
    hops, steps = hops_along(cut.line, 0, scene.optimizer.step_size, 6), list(islice(descend(scene), 6))
    assert hops.t[1:] == pytest.approx([cut.place_of(step.model) for step in steps])
    assert hops.loss[1:] == pytest.approx([total(scene.with_model(step.model)) for step in steps])


def test_what_is_said_of_the_hops_is_true():
    said = set()
    for scene in random_scenes():
        cut = slice_of(scene)
        for factor in (0.003, 0.5, 1.7, 30):
            hops = hops_along(cut.line, 0, factor * cut.usual_step, 4)
            words = str(hops_headline(hops, cut))
            losses = [total(scene.with_model(cut.line.at(t))) for t in hops.t]
            said |= {word for word in ("creeps", "settles", "overshoots", "blows up") if word in words}
            if "zero" in words:
                assert not hops.t.any()
                continue
            assert numbers_in(words)[1:] == [about(losses[0]), about(losses[-1])]
            if "blows up" in words:
                assert losses == sorted(losses)
            if "overshoots" in words:  # the loss is convex, so a lowest point lies between the landings
                inside = min(cut.line.loss(t) for t in np.linspace(hops.t.min(), hops.t.max(), 30))
                assert min(inside, *losses) <= min(losses[hops.t.argmin()], losses[hops.t.argmax()]) * (1 + 1e-9)
                assert (np.diff(hops.t) < 0).any() or hops.slope[-1] > 0
            if "creeps" in words:
                assert cut.loss.min() < losses[-1] < losses[0]
            if "settles" in words:
                assert losses[-1] - cut.loss.min() <= 0.021 * (losses[0] - cut.loss.min())
    assert len(said) == 4


def test_the_first_hop_on_a_data_set_and_a_network_is_a_step_of_descent():
    scene = edits.set_optimizer(layers.with_hidden(open_scene("iris"), 4), method="sgd", batch=0, decay=False)
    line = slice_of(scene).line
    hops = hops_along(line, 0, scene.optimizer.step_size, 1)
    assert line.at(hops.t[1]).flat() == pytest.approx(next(descend(scene)).model.flat(), abs=1e-5)


def test_the_race_example_lies_in_its_map_whoever_races():
    scene = edits.set_view(examples.race_example(), "race", racers=None)
    race = quick_race(scene)
    plane = plane_for(scene, race)
    projection = projection_of(race, plane)
    assert projection.held == pytest.approx(1)
    for key, track in race.items():
        a, b = projection.paths[key][-1]
        assert (a, b) == pytest.approx((track.W[-1, 1, 0] - track.W[-1, 0, 0], track.b[-1, 1] - track.b[-1, 0]))
        assert map_of(scene, plane, ((a, a + 1), (b, b + 1))).loss[0, 0] == pytest.approx(track.loss[-1])


@pytest.mark.parametrize("chosen", [("local",), ("adam", "random"), ("full", "single")])
def test_a_racer_runs_the_same_race_in_any_company(chosen):
    scene = presets.preset("nine-points")
    everyone = quick_race(edits.set_view(scene, "race", racers=list(RACERS)))
    few = edits.set_view(scene, "race", racers=chosen)
    assert list(everyone) == list(RACERS)
    for race in (quick_race(few), list(run_race(few))[-1]):
        assert set(race) == set(chosen)
        assert all(race[key].loss == pytest.approx(everyone[key].loss) for key in chosen)
        assert np.isfinite(projection_of(race, plane_for(few, race)).spans(race)).all()


def test_the_race_headline_names_the_leader_and_the_last():
    for scene in random_scenes():
        scene = edits.set_view(scene, "race", steps=5, racers=("full", "momentum", "adam"))
        race = quick_race(scene)
        words = str(race_headline(race, 5))
        ends = {key: total(scene.with_head(each.W[-1], each.b[-1])) for key, each in race.items() if not each.diverged}
        assert numbers_in(words)[:2] == [5, about(min(ends.values()))]
        if "leads" in words:
            assert f"{RACERS[min(ends, key=ends.get)].title} leads" in words
            assert numbers_in(words)[2] == about(max(ends.values()))
        else:
            assert len(ends) == 1 or sorted(ends.values())[1] == about(min(ends.values()))


def test_the_choice_of_racers_is_saved_and_checked(tmp_path):
    scenefile.save(examples.race_example(), tmp_path / "race.json")
    assert scenefile.load(tmp_path / "race.json").views.race == examples.race_example().views.race
    for racers in ([], ["sgd"], "adam", [1]):
        with pytest.raises(Refusal, match="racers"):
            scenefile.from_document({"scores": [[1, 2]], "y": [0], "race": {"racers": racers}})
