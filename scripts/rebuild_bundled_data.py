"""Rebuild the data sets in resources/data. Needs scikit-learn, and Fashion-MNIST's four gzipped IDX files.

Usage: python scripts/rebuild_bundled_data.py [FASHION_MNIST_FOLDER]
The default folder is where Debian's package dataset-fashion-mnist puts them.
"""

import gzip
import sys
from pathlib import Path

import numpy as np
from sklearn import datasets

OUT = Path(__file__).resolve().parent.parent / "resources" / "data"
DEBIAN_FOLDER = Path("/usr/share/datasets/fashion-mnist")
CLOTHES = ["T-shirt/top", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "ankle boot"]


def first_of_each_class(folder: Path, split: str, count: int) -> tuple[np.ndarray, np.ndarray]:
    def values(name: str, header_size: int) -> np.ndarray:
        return np.frombuffer(gzip.decompress((folder / name).read_bytes()), np.uint8, offset=header_size)

    x = values(f"{split}-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)
    y = values(f"{split}-labels-idx1-ubyte.gz", 8)
    chosen = np.sort(np.concatenate([np.flatnonzero(y == label)[:count] for label in range(len(CLOTHES))]))
    return x[chosen], y[chosen]


def main(folder: Path) -> None:
    x_train, y_train = first_of_each_class(folder, "train", 1000)
    x_test, y_test = first_of_each_class(folder, "t10k", 200)
    np.savez_compressed(
        OUT / "fashion-mnist.npz", x_train=x_train, y_train=y_train, x_test=x_test, y_test=y_test, classes=CLOTHES
    )

    digits = datasets.load_digits()
    # Their pixels run from 0 to 16. As bytes they would pass for nearly black pictures on a scale up to 255.
    np.savez_compressed(OUT / "digits.npz", x=digits.images.astype(np.float32), y=digits.target)

    iris, wine = datasets.load_iris(), datasets.load_wine()
    cultivars = [f"cultivar {number}" for number in (1, 2, 3)]
    for name, table, classes in (("iris", iris, iris.target_names), ("wine", wine, cultivars)):
        features = [feature.replace("_", " ") for feature in table.feature_names]
        np.savez_compressed(OUT / f"{name}.npz", x=table.data, y=table.target, classes=classes, feature_names=features)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DEBIAN_FOLDER)
