# onert runs the Circle files; TICO's own interpreter is not on PyPI.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu=2.13
  - pip
  - pip:
      - tico==0.3.0
      - onert==0.2.0.dev250922
