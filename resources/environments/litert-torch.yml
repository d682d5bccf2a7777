# With JAX 0.12.1, no model with a GELU converts.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pytorch-cpu=2.14
  - pip
  - pip:
      - litert-torch==0.10.0
      - jax<0.12.1
      - jaxlib<0.12.1
