"""Writes the CSV files in this folder from Debian's python3-networkx and python3-statsmodels."""

import csv
from pathlib import Path
from typing import Iterable, Sequence

import networkx
from statsmodels.datasets import engel, sunspots

FOLDER = Path(__file__).parent


def write(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with open(FOLDER / name, "w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def main() -> None:
    club = networkx.karate_club_graph()
    write("karate_edges.csv", ["source", "target"], ((a + 1, b + 1) for a, b in club.edges))
    factions = networkx.get_node_attributes(club, "club")
    write("karate_members.csv", ["member", "club", "faction"],
          ((member + 1, name, 1 if name == "Mr. Hi" else -1) for member, name in factions.items()))
    write("sunspots.csv", ["year", "sunspots"], ((int(year), count) for year, count in sunspots.load().data.values))
    write("engel.csv", ["income", "food"], ((round(a, 2), round(b, 2)) for a, b in engel.load().data.values))


if __name__ == "__main__":
    main()
