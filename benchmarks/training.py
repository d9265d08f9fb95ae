"""Training, sweeps and HOG on CIFAR-10, beside what a user would pick instead."""

import warnings
from dataclasses import replace

import numpy as np
from baselines import seconds, svm_run, with_bias
from results import Results
from skimage.color import rgb2gray
from skimage.feature import hog
from sklearn.linear_model import LogisticRegression

from losslab.core.data.pipeline import extract
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, recipes
from losslab.core.training import fit, metrics
from losslab.core.training.sweep import sweep


def accuracy_of(scene) -> float:
    return metrics.metrics_of(fit.fit(scene).scene, "test").accuracy


def least_effort(candidates: tuple[int, ...], accuracy) -> int:
    """Return the fewest iterations that reach 40%, so that both sides stop as soon as they may."""
    return next(count for count in candidates if accuracy(count) >= 0.4)


def measure(results: Results, cifar: str) -> None:
    scene = open_scene(cifar)
    data, dataset = scene.data, scene.data.dataset
    y, y_test = dataset.y[data.parts.train], dataset.y[data.parts.test]

    course = recipes.assignment(dataset)
    x, labels = with_bias(course.data.x(course.data.parts.train)), dataset.y[course.data.parts.train]
    results.faster(
        "The assignment's SVM run", seconds(lambda: fit.fit(course)), seconds(lambda: svm_run(x, labels)), 2, "s"
    )

    step_sizes, lambdas = (2e-8, 5e-8, 1e-7, 2e-7), (5e3, 1e4, 2.5e4, 5e4)
    in_turn = seconds(lambda: [svm_run(x, labels, size, each) for size in step_sizes for each in lambdas], 1)
    results.faster("A sweep of 16", seconds(lambda: list(sweep(course, step_sizes, lambdas)), 2), in_turn, 8, "s")

    x, x_test = (data.x(rows).astype(np.float32) for rows in (data.parts.train, data.parts.test))
    warnings.simplefilter("ignore")  # stopping before convergence is the point

    def theirs(count: int) -> LogisticRegression:
        return LogisticRegression(C=1e-3, max_iter=count).fit(x, y)

    def ours(count: int):
        return edits.set_optimizer(scene, iterations=count)

    their_count = least_effort((10, 15, 20, 25, 30, 40, 60, 100), lambda count: theirs(count).score(x_test, y_test))
    our_count = least_effort((250, 400, 600, 800, 1000, 1500), lambda count: accuracy_of(ours(count)))
    baseline = seconds(lambda: theirs(their_count))
    name = f"40% on pixels ({our_count} steps; {their_count} of scikit-learn's)"
    results.faster(name, seconds(lambda: fit.fit(ours(our_count))), baseline, 4, "s")
    results.faster("40% on pixels, by the whole default run", seconds(lambda: fit.fit(scene)), baseline, 4, "s")

    pictures = dataset.x[:50_000]
    baseline = seconds(lambda: [hog(rgb2gray(each), 9, (8, 8), (1, 1)) for each in pictures], 1)
    results.faster(
        "HOG, 50,000 pictures",
        seconds(lambda: extract(replace(dataset, x=pictures), "hog", (0, 255))),
        baseline,
        10,
        "s",
    )

    print("\nTest accuracy")
    for features in ("pixels", "hue", "hog", "hog+hue"):
        print(f"  {features}: {accuracy_of(recipes.with_features(scene, features)):.1%}")
    print(f"  the assignment's recipe: {accuracy_of(course):.1%}")
