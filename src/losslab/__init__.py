"""LossLab: handle loss functions and optimization. docs/python.md describes these names, which load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from losslab.api.checking import gradient_check
    from losslab.api.losses import softmax_loss, svm_loss
    from losslab.api.pictures import figure, show
    from losslab.api.scenes import load, report, save, scene, train

__version__ = "0.3.2"
__all__ = ["figure", "gradient_check", "load", "report", "save", "scene", "show", "softmax_loss", "svm_loss", "train"]

_MODULES = {
    "gradient_check": "checking",
    **dict.fromkeys(["softmax_loss", "svm_loss"], "losses"),
    **dict.fromkeys(["figure", "show"], "pictures"),
    **dict.fromkeys(["load", "report", "save", "scene", "train"], "scenes"),
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'losslab' has no attribute {name!r}")
    return getattr(import_module(f"losslab.api.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
