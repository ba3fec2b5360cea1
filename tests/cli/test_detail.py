"""A target with detail between the nodes of `expansion`, against its Fourier transform. The label is a bump so far from
the cube's faces that the cube might be the whole space."""

import math

import numpy as np
import pytest

from support import HOLDS, REFUTED, run

pytestmark = pytest.mark.thorough

SMOOTHNESS = {"laplace": 0.5, "matern32": 1.5, "matern52": 2.5}


def spectrum(kernel, length, d, omega):
    if kernel == "gaussian":
        return (2 * np.pi * length ** 2) ** (d / 2) * np.exp(-(length * omega) ** 2 / 2)
    nu = SMOOTHNESS[kernel]
    corner = 2 * nu / length ** 2
    size = (4 * np.pi) ** (d / 2) * math.gamma(nu + d / 2) / math.gamma(nu)
    return size * corner ** nu * (corner + omega ** 2) ** -(nu + d / 2)


def target_norm(kernel, length, d, width, lam):
    logs, spacing = np.linspace(-8, 20, 20001, retstep=True)
    omega = np.exp(logs)
    label = (np.pi * width ** 2) ** (d / 2) * np.exp(-(width * omega) ** 2 / 4)
    eigenvalue = spectrum(kernel, length, d, omega)
    shell = 2 * np.pi ** (d / 2) / math.gamma(d / 2) * (omega / (2 * np.pi)) ** d * spacing
    return float(np.sqrt(shell @ (eigenvalue * (label / (eigenvalue + lam)) ** 2)))


def run_on(folder, kernel, length, d, y, lam, bounds, steps=2):
    study = {"runs": 1, "steps": steps, "times": [steps], "chain": {"type": "sticky", "dimension": d}, "data": {"y": y},
             "kernel": {"type": kernel, "length": length}, "learner": {"lambda": lam, "theta": 0.6},
             "claims": [{"name": name, "error": "initial", "holds": "surely", "bound": bound}
                        for name, bound in bounds.items()]}
    return run(folder, study, "--engine", "expansion")


def bump(d, width):
    return f"exp(-({' + '.join(f'(x{j + 1} - 0.478)^2' for j in range(d))}) / {width ** 2})"


@pytest.mark.parametrize("kernel, length, d, width, lam", [
    ("laplace", 0.1, 2, 0.002, 1e-5), ("laplace", 0.1, 2, 0.002, 1e-7), ("matern52", 0.1, 2, 0.002, 1e-10),
    ("matern32", 0.1, 3, 0.02, 1e-7), ("gaussian", 0.03, 2, 0.002, 1e-10), ("gaussian", 0.001, 2, 0.1, 1e-6),
    ("gaussian", 1e-4, 1, 1e-5, 1e-5)])
def test_a_false_claim_does_not_hold(tmp_path, kernel, length, d, width, lam):
    """One step leaves nearly all of the initial error."""
    r1 = target_norm(kernel, length, d, width, lam)
    results = run_on(tmp_path, kernel, length, d, bump(d, width), lam, {"low": 0.8 * r1})
    assert abs(results.r1[0] - r1) <= results.target_error[0]
    assert (results.verdict.sel(claim="low") != HOLDS).all()


def test_sampled_nodes_may_be_too_far_apart_for_the_kernel(tmp_path):
    """Under so narrow a kernel the constant is all but an eigenfunction."""
    eigenvalue = spectrum("gaussian", 0.005, 4, 0)
    results = run_on(tmp_path, "gaussian", 0.005, 4, "1", 1e-8, {"any": 1})
    assert abs(results.r1[0] - np.sqrt(eigenvalue) / (eigenvalue + 1e-8)) <= results.target_error[0]


@pytest.mark.parametrize("kernel, length, margin", [("gaussian", 0.06, 1e-3), ("matern52", 0.05, 0.1)])
def test_a_target_that_the_nodes_resolve_stays_decided(tmp_path, kernel, length, margin):
    r1 = target_norm(kernel, length, 2, 0.08, 0.01)
    results = run_on(tmp_path, kernel, length, 2, bump(2, 0.08), 0.01, {"low": 0.7 * r1, "high": (1 + margin) * r1})
    assert (results.verdict.sel(claim="low") == REFUTED).all() and (results.verdict.sel(claim="high") == HOLDS).all()
