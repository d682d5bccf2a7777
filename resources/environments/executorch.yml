# Each release of ExecuTorch follows one of torch.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pytorch-cpu=2.14
  - pip
  - pip:
      - executorch==1.5.1
