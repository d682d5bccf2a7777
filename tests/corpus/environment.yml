# Exports the corpus. torchvision for the torch that fxsleuth links is not on conda-forge.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu=2.13.0
  - timm=1.0.27
  - torchvision=0.28.0
  - transformers=5.17.0
