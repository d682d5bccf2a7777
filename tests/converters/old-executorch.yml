# An environment as a user might still have it, for --python.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu=2.8
  - pip
  - pip:
      - executorch==0.7.0
      - setuptools<80
