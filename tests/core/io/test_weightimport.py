import numpy as np
import pytest

import losslab
from losslab.core.base.messages import Refusal
from losslab.core.io.weightfile import save_weights
from losslab.core.io.weightimport import import_weights

W, B = np.arange(12.0).reshape(3, 4), np.array([7.0, 8, 9])
BOTH = np.column_stack([W, B])


@pytest.mark.parametrize("options", [{}, {"hidden": 5}, {"hidden": 5, "batch_norm": True}])
@pytest.mark.parametrize("keys", [{}, {"hidden": 5}, {"preprocessing": "none"}])
def test_exported_weights_give_the_same_scores(options, keys, tmp_path):
    trained = losslab.train(losslab.load("iris"), iterations=20, **options)
    save_weights(trained, tmp_path / "w.npz")
    imported, _ = import_weights(losslab.scene(data="iris", **keys), tmp_path / "w.npz")
    np.testing.assert_allclose(imported.result.scores, trained.result.scores, atol=1e-9)
    with pytest.raises(Refusal, match="imported"):
        save_weights(imported, tmp_path / "w.npz")


@pytest.mark.parametrize(
    ("matrix", "b", "layout"), [(W, 0, "row"), (W.T, 0, "column"), (BOTH, B, "row"), (BOTH.T, B, "column")]
)
def test_a_bare_matrix(matrix, b, layout, tmp_path):
    np.save(tmp_path / "w.npy", matrix.astype(int))
    scene, said = import_weights(losslab.load("iris"), tmp_path / "w.npy")
    assert (scene.W == W).all() and (scene.b == b).all() and layout in str(said)


@pytest.mark.parametrize(("seed", "tested"), [(0, 30), (1, 0)])
def test_weights_from_another_split_are_not_tested(seed, tested, tmp_path):
    losslab.train(losslab.load("iris"), iterations=5, weights=tmp_path / "w.npz")
    scene, _ = import_weights(losslab.scene(data="iris", split={"seed": seed}), tmp_path / "w.npz")
    assert len(scene.data.parts.test) == tested


def test_a_square_matrix_is_read_by_rows_and_classes_by_name(tmp_path):
    np.savez(tmp_path / "w.npz", W=W[:, :3], classes=["frog", "cat", "car"])
    assert import_weights(losslab.load("cat-car-frog"), tmp_path / "w.npz")[0].W.tolist() == W[[1, 2, 0], :3].tolist()


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"W": W[:2]}, "3 × 4"),
        ({"W": W * np.nan}, "finite"),
        ({"W": W, "bias": B}, "bias"),
        ({"W": [None]}, "of numbers"),
    ],
)
def test_refusals(arrays, cause, tmp_path):
    np.savez(tmp_path / "w.npz", **arrays)
    with pytest.raises(Refusal, match=cause):
        import_weights(losslab.load("iris"), tmp_path / "w.npz")


def test_a_file_cut_anywhere_is_refused(tmp_path):
    scene, path = losslab.load("iris"), tmp_path / "w.npz"
    save_weights(scene, path)
    whole = path.read_bytes()
    for length in range(0, len(whole), 97):
        path.write_bytes(whole[:length])
        with pytest.raises(Refusal, match="damaged"):
            import_weights(scene, path)
