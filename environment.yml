# Everything that mixbound needs, for a machine on which you have no root. See docs/library.md.
name: mixbound
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cmake >=3.18
  - make
  - pkg-config
  - openblas * *openmp*
  - hdf5 >=1.10
  - zlib
  - yaml
  - jansson
  - libutf8proc
  - libmagic
  - sleef >=3.5,<4
  - nlopt
  - arpack * nompi*
  - openmpi
  - gnuplot
