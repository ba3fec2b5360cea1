"""Random chains. Each finite kind returns its keys and its number of states, given a wish for that."""

import numpy as np


def matrix(dice, n):
    p = dice.random.dirichlet(np.full(n, dice.pick(0.3, 5)), n).round(3) + 0.001
    shape = dice.pick("plain", "plain", "transient", "periodic") if n > 1 else "plain"
    if shape == "transient":
        transient = dice.whole(1, n - 1)
        p[transient:, :transient] = 0
    elif shape == "periodic":
        phase = np.arange(n) % dice.whole(2, min(n, 3))
        p *= (phase[:, None] + 1) % (phase.max() + 1) == phase
    if dice.hardship("stiff chain", 0.2):
        p *= dice.size(1e-30, 1e-3) ** (dice.random.random((n, n)) < 0.5)
    if dice.chance(0.5):
        return {"matrix": p, "normalize": True}, n
    return {"matrix": p / p.sum(1, keepdims=True)}, n


def graph(dice, n):
    n, directed = max(n, 2), dice.chance(0.25)
    pairs = {(i, (i + 1) % n) if directed else (dice.whole(0, i - 1), i) for i in range(not directed, n)}
    for _ in range(dice.whole(0, n)):
        pair = dice.whole(0, n - 1), dice.whole(0, n - 1)
        pairs.add(pair if directed else tuple(sorted(pair)))
    spread = 1e8 if dice.hardship("stiff chain", 0.2) else 3
    dice.scenario.files["edges.csv"] = "source,target,weight\n" + "".join(
        f"{i},{j},{dice.size(1 / spread, spread)}\n" for i, j in sorted(pairs))
    walk = "simple" if directed else dice.pick("simple", "metropolis")
    return {"file": "edges.csv", "format": "edges", "weight": "weight", "directed": directed, "walk": walk}, n


def sequence(dice, n):
    series = [*range(n), *dice.random.integers(n, size=dice.whole(0, 6 * n)), 0]
    dice.scenario.files["series.csv"] = "state\n" + "".join(f"{state}\n" for state in series)
    return {"file": "series.csv", "column": "state"}, n


def two_state(dice, _):
    least = 1e-20 if dice.hardship("stiff chain", 0.2) else 0.02
    return {"flip": dice.pick(0.5, 1, dice.size(least, 1), [dice.size(least, 1), dice.size(least, 1)])}, 2


def cycle(dice, n):
    return {"states": n, "forward": dice.pick(0.5, 1, dice.between(0, 1))}, n


def sticky(dice, n):
    return {"states": n, "stay": dice.pick(0, dice.between(0, 0.99))}, n


FINITE = {matrix: 5, graph: 2, sequence: 1, two_state: 1, cycle: 1, sticky: 2}


def modify(dice, chain, start):
    dice.note(f"chain {chain['type']}" + ("" if "dimension" not in chain or chain["type"] == "ar1" else " on a cube"))
    choices = {"lazy": dice.between(0, 0.95), "thin": dice.pick(2, 3, 7), "independent": True, "start": start}
    return {**chain, **{key: value for key, value in choices.items() if dice.chance(0.15)}}


def finite_chain(dice, n):
    kind = dice.weighted(FINITE)
    keys, n = kind(dice, n)
    if dice.chance(0.15):
        keys["mixing"] = "bounds"
    return modify(dice, {"type": kind.__name__, **keys}, dice.whole(0, n - 1)), n


def formula_chain(dice):
    """Their stationary laws are known, though the last leaves the library to sample its own."""
    c, a = dice.between(-0.8, 0.8), dice.between(-1, 1)
    ar1, tilt = f"{c} * x + sqrt(1 - ({c})^2) * z", f"({a}) * (1 - 2 * x)"
    copula = f"2 * u / (1 + {tilt} + sqrt((1 + {tilt})^2 - 4 * {tilt} * u))"
    chain = dice.pick(*[{"next": copula, "stationary": "u"}, {"next": ar1, "stationary": "z"}] * 2,
                      {"next": ar1, "burn_in": 30})
    dice.scenario.hardships += ["sampled law"] * ("burn_in" in chain)
    return modify(dice, {"type": "formula", **chain}, [dice.between(0.01, 0.99)])


def continuous_chain(dice, dimension):
    if dimension == 1 and dice.chance(0.08):
        return formula_chain(dice)
    ar1 = {"type": "ar1", "correlation": dice.pick(0, dice.between(-0.95, 0.99)), "dimension": dimension}
    chain = dice.pick(ar1, {**ar1, "copula": True},
                      {"type": "sticky", "dimension": dimension, "stay": dice.pick(0, dice.between(0, 0.95))},
                      *[{"type": "circle", "step": dice.size(1e-3, 1)}] * (dimension == 1))
    return modify(dice, chain, [dice.between(*(-3, 3) if chain is ar1 else (0.01, 0.99)) for _ in range(dimension)])
