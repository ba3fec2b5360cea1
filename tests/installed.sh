#!/usr/bin/env bash
# Builds a wheel, and installs from git, in a fresh conda environment outside the checkout. Each then runs the notebook,
# whose numbers must be those of the checkout's program. It needs micromamba, and takes what is committed.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
micromamba create -y -p "$work/env" -c conda-forge --override-channels -f "$root/environment.yml" python=3.12 pip git \
    scikit-build-core matplotlib-base pandas pyyaml tqdm xarray nbclient ipykernel >create.log 2>&1 ||
    { tail create.log; exit 1; }
inside() { micromamba run -p "$work/env" env -u PYTHONPATH "$@"; }

inside pip wheel -q --no-build-isolation --no-deps --wheel-dir wheels "$root"
for source in wheels/*.whl "git+file://$root"; do
    inside pip install -q --no-build-isolation --no-index "$source"
    cp "$root/examples/first_verdict.ipynb" .
    inside jupyter execute first_verdict.ipynb
    inside python -c 'import mixbound; print(mixbound.open("three_states.h5").study)' >study.yaml
    inside mixbound run study.yaml -o installed.h5 --quiet
    "$root/build/mixbound" run study.yaml -o checkout.h5 --quiet
    inside python - <<'COMPARE'
import mixbound
notebook = mixbound.open("three_states.h5")
for other in ("installed.h5", "checkout.h5"):
    differing = [name for name, values in mixbound.open(other).items() if not values.equals(notebook[name])]
    assert not differing, (other, differing)
COMPARE
    echo "$source gives the program's numbers"
    inside pip uninstall -q -y mixbound
    rm ./*.h5
done
