# Build it with: rattler-build build --recipe conda --channel conda-forge --output-dir build-conda
package:
  name: mixbound
  version: 1.0.0

source:
  path: ..

build:
  number: 0
  script: ${{ PYTHON }} -m pip install . --no-deps --no-build-isolation -Ccmake.define.MIXBOUND_MPI=OFF

requirements:
  build:
    - ${{ compiler("c") }}
    - cmake >=3.18
    - ninja
    - pkg-config
  host:
    - python
    - pip
    - scikit-build-core >=0.9
    - openblas * *openmp*
    - hdf5 * nompi*
    - arpack * nompi*
    - sleef >=3.5,<4
    - zlib
    - yaml
    - jansson
    - libutf8proc
    - libmagic
    - nlopt
  run:
    - python
    - libopenblas * *openmp*
    - ${{ pin_compatible("sleef", upper_bound="x") }}
    - ${{ pin_compatible("nlopt", upper_bound="x.x") }}
    - jansson
    - libmagic
    - yaml
    - matplotlib-base >=3.5
    - numpy
    - pandas >=1.5
    - pyyaml
    - tqdm
    - xarray

tests:
  - script:
      - mixbound init study.yaml
      - mixbound run study.yaml --set runs=1000
      - python -c "import mixbound; assert mixbound.run('study.yaml', set={'runs':1000}).equals(mixbound.open('study.h5'))"

about:
  summary: Monte Carlo tests of high-probability bounds for SGD on Markov samples
