"""The peers that step many runs at once: JAX with vmap and scan, and batched NumPy.

Each function returns every run's squared initial and sampling error at each recorded time.
"""

from typing import Any, Callable, Dict, List

import numpy as np


def batch_size(a: Dict[str, Any]) -> int:
    """As many runs at once as keep their coefficients in the second cache."""
    return int(2 ** np.clip(np.floor(np.log2(16384 / len(a["label"]))), 5, 10))


def prepare_numpy(a: Dict[str, Any], seed: int) -> Callable[[int], Any]:
    gram, target, scale, gain = a["gram"], a["target"], a["scale"], a["gain"]
    generator = np.random.default_rng(seed)

    def batch(size: int) -> Any:
        both = np.tile(np.stack([-target, target]), (size, 1, 1))
        x = a["start"][generator.integers(65536, size=size)]
        every = np.arange(size)
        squares: List[Any] = []
        for begin, end in zip([1, *a["time"][:-1]], a["time"]):
            for k in range(begin - 1, end - 1):
                noise, move = generator.random((2, size))
                change = (both @ gram[x][:, :, None])[:, :, 0] * scale[k]
                change[:, 1] -= a["label"][x] + a["noise"] * (2 * noise - 1)
                both[every, :, x] -= gain[k] * change
                x = a["successor"][x, (move * a["degree"][x]).astype(int)]
            errors = (scale[end - 1] * both - np.stack([0 * target, target])).reshape(2 * size, -1)
            squares.append((errors @ gram * errors).sum(axis=1).reshape(size, 2))
        return np.stack(squares, axis=1)
    return lambda runs: np.concatenate([batch(batch_size(a)) for _ in range(max(1, runs // batch_size(a)))])


def prepare_jax(a: Dict[str, Any], seed: int) -> Callable[[int], Any]:
    import jax
    import jax.numpy as jnp
    jax.config.update("jax_enable_x64", True)
    gram, target, label, degree, successor, start = (
        jnp.asarray(a[name]) for name in ("gram", "target", "label", "degree", "successor", "start"))

    def step(carry: Any, given: Any) -> Any:
        (both, x), (scale, gain, bits) = carry, given
        y = label[x] + a["noise"] * bits[0].astype(jnp.int32) * 2.0 ** -31
        change = scale * (both * gram[x]).sum(axis=1) - jnp.array([0, y])
        move = (bits[1].astype(jnp.int64) * degree[x]) >> 32
        return (both.at[:, x].add(-gain * change), successor[x, move]), None

    def one_run(bits: Any) -> Any:
        carry = (jnp.stack([-target, target]), start[bits[-1, 0] % 65536])
        squares = []
        for begin, end in zip([1, *a["time"][:-1]], a["time"]):
            part = slice(begin - 1, end - 1)
            carry, _ = jax.lax.scan(step, carry, (a["scale"][part], a["gain"][part], bits[part]))
            errors = a["scale"][end - 1] * carry[0] - jnp.stack([0 * target, target])
            squares.append((errors @ gram * errors).sum(axis=1))
        return jnp.stack(squares)

    size = min(batch_size(a), 256)
    batch = jax.jit(jax.vmap(one_run, in_axes=1))
    generator = np.random.Generator(np.random.SFC64(seed))  # several times as fast as JAX's own on a CPU

    def draw() -> Any:
        return generator.bit_generator.random_raw((len(a["scale"]), size)).view(np.uint32).reshape(-1, size, 2)
    return lambda runs: np.concatenate([np.asarray(batch(draw())) for _ in range(max(1, runs // size))])
