"""The benchmark of Fellner et al., under their protocol, median of ten seeds."""

from qorc_helpers import fellner

from .common import show


def rows():
    for (data, k), best in fellner.PUBLISHED.min(axis=1).items():
        row = {"Data": data, "k": k, "Best published": best}
        for way in ["iterated", "direct"]:
            for kind in ["Photonic", "Classical"]:
                row[f"{kind}, {way}"] = fellner.run(
                    data, k, kind == "Photonic", way == "direct", range(10)
                )
        yield row | {"Gain": best / row["Photonic, iterated"]}


if __name__ == "__main__":
    show("Test MSE in units of the range", rows())
