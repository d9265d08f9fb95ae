"""The numbers in CS231n's notes and slides, recomputed where the published ones are rounded or wrong."""

from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracle import scene_of

from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.analysis.workbench.jiggle import slack_of
from losslab.core.analysis.workbench.probabilities import softmax_steps
from losslab.core.io.presets import preset
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import softmax
from losslab.core.ml.penalties import L1, L2
from losslab.core.scene.edits import scale_weights, set_objective
from losslab.core.scene.scene import Weight
from losslab.core.training.descent import descend

LECTURE = [[3.2, 5.1, -1.7], [1.3, 4.9, 2.0], [2.2, 2.5, -3.1]]
TEN_CLASSES = [
    [-3.45, -8.87, 0.09, 2.9, 4.48, 8.02, 3.78, 1.06, -0.36, -0.72],
    [-0.51, 6.04, 5.31, -4.22, -4.19, 3.58, 4.49, -4.37, -2.09, -2.93],
    [3.42, 4.64, 2.65, 5.1, 2.64, 5.55, -4.34, -1.5, -4.79, 6.14],
]


def same(found, expected):
    assert_allclose(found, expected, rtol=1e-12, atol=0)


@pytest.mark.parametrize(
    ("scores", "y", "svm", "cross_entropy"),
    [
        (LECTURE, [0, 1, 2], [2.9, 0, 12.9], [2.04035515280017, 0.079131778291349, 6.15647720166421]),
        (
            TEN_CLASSES,
            [3, 1, 6],
            [10.58, 0.27, 71.91],
            [5.16984272760656, 0.577480950767761, 11.2944847671957],
        ),
        (
            [[10, -2, 3], [10, 9, 9], [10, -100, -100]],
            [0, 0, 0],
            [0, 0, 0],
            [0.000917605049594352, 0.551444713932051, 3.37782376044906e-48],
        ),
        (
            [[20, -2, 3], [20, 9, 9], [20, -100, -100]],
            [0, 0, 0],
            [0, 0, 0],
            [4.16783231285972e-08, 3.34028436992961e-05, 1.5335296147444e-52],
        ),
        ([[123, 456, 789]] * 3, [0, 1, 2], [1001, 334, 0], [666, 333, 2.39848786884136e-145]),
        ([[1.3, 4.4, 2.0]], [1], [0], [0.127308330701093]),
        ([[0] * 10], [0], [9], [2.30258509299405]),
        ([[0] * 2], [0], [1], [0.693147180559945]),
    ],
)
def test_both_losses(scores, y, svm, cross_entropy):
    scene = scene_of(scores=scores, y=y)
    same(scene.svm_losses, svm)
    same(scene.softmax_losses, cross_entropy)


@pytest.mark.parametrize(
    ("scores", "p"),
    [
        ([123, 456, 789], [5.75274405697915e-290, 2.39848786884136e-145, 1]),
        ([12.5, 0.6, -23], [0.999993209641302, 6.79035869809512e-06, 3.82422066009078e-16]),
        ([1, -2, 0], [0.705384512698241, 0.0351190269593397, 0.259496460342419]),
        ([0.5, -1, 0], [0.54654938726618, 0.121951652309729, 0.331498960424091]),
        ([-2.85, 0.86, 0.28], [0.0154493156760736, 0.631163353604709, 0.353387330719218]),
        (LECTURE[0], [0.129982539017173, 0.869049535208266, 0.000967925774561044]),
        (LECTURE[1], [0.0252448834789397, 0.923918164065569, 0.0508369524554915]),
        (LECTURE[2], [0.424655425826742, 0.573224866737165, 0.00211970743609313]),
    ],
)
def test_probabilities(scores, p):
    same(softmax(np.array([scores], float))[0], p)
    same(softmax_steps(np.array(scores, float)).p, p)


@pytest.mark.parametrize(
    ("scores", "exps"),
    [
        ([1, -2, 0], [2.71828182845905, 0.135335283236613, 1]),
        ([0.5, -1, 0], [1.64872127070013, 0.367879441171442, 1]),
        ([-2.85, 0.86, 0.28], [0.0578443208748385, 2.36316069370579, 1.32312981233744]),
        (LECTURE[0], [24.5325301971093, 164.021907299902, 0.182683524052735]),
    ],
)
def test_exponentials(scores, exps):
    same(softmax_steps(np.array(scores, float)).exps, exps)


def test_the_shift():
    same(softmax_steps(np.array([123.0, 456, 789])).shifted, [-666, -333, 0])


def test_four_pixels():
    W = [[0.2, -0.5, 0.1, 2], [1.5, 1.3, 2.1, 0], [0, 0.25, 0.2, -0.3]]
    scene = scene_of(x=[[56, 231, 24, 2]], y=[0], W=W, b=[1.1, 3.2, -1.2])
    same(scene.result.scores, [[-96.8, 437.9, 60.75]])
    same([scene.svm_losses, scene.softmax_losses], [[694.25], [534.7]])


def test_a_margin_of_ten():
    scores, y = np.array([[13.0, -7, 11]]), np.array([0])
    same(Hinge(10).terms(scores, y)[0, 1:], [-10, 8])
    same(Hinge(10)(scores, y), [8])


def test_l2_prefers_spread_weights_and_l1_ties():
    W = np.array([[1, 0, 0, 0], [0.25, 0.25, 0.25, 0.25]])
    same(L2().cost(W).sum(axis=1), [1, 0.25])
    same(L1().cost(W).sum(axis=1), [1, 1])


def test_svm_against_softmax():
    scene = preset("svm-vs-softmax")
    same(scene.result.scores, [[-2.85, 0.86, 0.28]])
    same(scene.result.total, 1.58)
    same(scene.result.db, [0, 1, -1])
    same(scene.result.dW, [[0, 0, 0, 0], [-15, 22, -44, 56], [15, -22, 44, -56]])
    result = set_objective(scene, loss="softmax").result
    same(result.total, 1.04019056943011)
    same(result.db, [0.0154493156760736, 0.631163353604709, -0.646612669280782])
    dW = [
        [-0.231739735141104, 0.339884944873619, -0.679769889747238, 0.865161677860122],
        [-9.46745030407063, 13.8855937793036, -27.7711875586072, 35.3451478018637],
        [9.69919003921173, -14.2254787241772, 28.4509574483544, -36.2103094797238],
    ]
    same(result.dW, dW)


def test_the_lecture_term_by_term(lecture):
    scores, y = lecture.result.scores, lecture.examples.y
    same(scores, LECTURE)
    same(Hinge().terms(scores, y)[~np.eye(3, dtype=bool)], [2.9, -3.9, -2.6, -1.9, 6.3, 6.6])
    same(Hinge().with_gradient(scores, y)[1], [[-1, 1, 0], [0, 0, 0], [1, 1, -2]])
    cat = scene_of(scores=LECTURE[:1], y=[0], loss="softmax")
    same(cat.result.db, [-0.870017460982827, 0.869049535208266, 0.000967925774561044])


@pytest.mark.parametrize(
    ("settings", "losses", "mean"),
    [
        ({}, [2.9, 0, 12.9], 5.26666666666667),
        ({"include_correct": True}, [3.9, 1, 13.9], 6.26666666666667),
        ({"mean_over_classes": True}, [1.45, 0, 6.45], 2.63333333333333),
        ({"loss": "squared_hinge"}, [8.41, 0, 83.25], 30.5533333333333),
        ({"loss": "softmax"}, [2.04035515280017, 0.079131778291349, 6.15647720166421], 2.75865471091858),
    ],
)
def test_the_lecture_what_ifs(lecture, settings, losses, mean):
    result = set_objective(lecture, **settings).result
    same(result.losses, losses)
    same(result.total, mean)


def test_doubling_the_weights(lecture):
    doubled = scale_weights(lecture, 2)
    same(Hinge().terms(doubled.result.scores, doubled.examples.y)[1, [0, 2]], [-6.2, -4.8])
    same(doubled.svm_losses, [4.8, 0, 23.8])
    same(doubled.result.total, 9.53333333333333)
    same(doubled.softmax_losses[1], 0.00376703635451317)


def test_the_car_has_slack():
    same(slack_of(scene_of(scores=[LECTURE[1]], y=[1])), 1.9)


def test_a_jiggle_can_move_the_svm():
    same(scene_of(scores=[[9.9, 9, 9], [10.1, 9, 9], [3.3, 5.1, -1.7]], y=[0, 0, 0]).svm_losses, [0.2, 0, 2.8])


@pytest.mark.parametrize(("mean", "best"), [(False, 1), (True, 0.5)])
def test_a_mean_over_classes_moves_the_minimum(mean, best):
    scene = scene_of(scores=[[0, 0, 0]], y=[0], penalty="l2", lambda_=1, mean_over_classes=mean)
    lowest = Bowl(scene, Weight(0, 0), scene.objective.L).lowest
    same([lowest.start, lowest.end], best)


def test_the_screenshot_of_the_demo():
    points = preset("nine-points").examples
    W, b = [[2.06, 1.48], [0.44, -1.82], [2.27, -2.04]], [-0.42, 0.52, -0.1]
    scene = scene_of(x=points.x, y=points.y, W=W, b=b, penalty="l2", lambda_=0.1)
    result = scene.result
    same(result.scores[[0, 8]], [[1.202, 0.012, 0.219], [-1.984, 1.254, 0.012]])
    same(result.losses, [0.017, 0.432, 0, 0.402, 1.884, 0, 0.251, 0.573, 2.242])
    same([result.data_loss, result.penalty, result.total], [0.644555555555556, 1.92545, 2.57000555555556])
    dW = [
        [0.189777777777778, 0.329333333333333],
        [0.254666666666667, -0.641777777777778],
        [0.509555555555556, -0.163555555555556],
    ]
    same(result.dW, dW)
    same(result.db, [0, 0.111111111111111, -0.111111111111111])
    same(set_objective(scene, lambda_=0).result.dW[0], [-0.222222222222222, 0.0333333333333333])


@pytest.mark.parametrize(
    ("name", "start", "end", "jitter"),
    [
        ("svm", 2.766667, 0.661, 0.004),
        ("one_vs_all", 4.022222, 1.618, 0.004),
        ("structured", 2.366667, 0.628, 0.004),
        ("softmax", 1.836640, 0.876, 0.0005),
    ],
)
def test_the_nine_point_demo(name, start, end, jitter):
    scene = set_objective(preset("nine-points"), loss=name)
    assert scene.result.data_loss == pytest.approx(start, abs=5e-7)
    assert scene.result.penalty == pytest.approx(3.5)
    *_, last = islice(descend(scene), 3000)
    assert scene.at(last, ()).result.total == pytest.approx(end, abs=jitter)
