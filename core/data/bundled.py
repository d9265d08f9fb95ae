"""The data sets that ship with the app, and whom they are by."""

from dataclasses import dataclass, replace

from losslab import resources
from losslab.core.base.messages import Message
from losslab.core.data.contents import Contents
from losslab.core.data.dataset import Progress, Source


@dataclass(frozen=True)
class Bundle:
    title: Message
    credit: Message


BUNDLES = {
    "fashion-mnist": Bundle(
        Message("Fashion-MNIST"),
        Message("Part of Fashion-MNIST, by Han Xiao, Kashif Rasul and Roland Vollgraf of Zalando (MIT licence)."),
    ),
    "digits": Bundle(
        Message("Digits"),
        Message("By E. Alpaydin and C. Kaynak, from the UCI Machine Learning Repository (CC BY 4.0)."),
    ),
    "iris": Bundle(
        Message("Iris"),
        Message("By R. A. Fisher, from the UCI Machine Learning Repository (CC BY 4.0)."),
    ),
    "wine": Bundle(
        Message("Wine"),
        Message("By S. Aeberhard and M. Forina, from the UCI Machine Learning Repository (CC BY 4.0)."),
    ),
}


def read(source: Source, progress: Progress) -> Contents:
    from losslab.core.data.formats import npz

    contents = npz.read(resources.FOLDER / "data" / f"{source.name}.npz", source, progress)
    return replace(contents, notes=[BUNDLES[source.name].credit])
