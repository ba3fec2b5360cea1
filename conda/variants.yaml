# A package is built for each of these.
python:
  - "3.12"
