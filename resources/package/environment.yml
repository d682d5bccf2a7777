# Builds the conda package. ./dev package creates it in build/package-env.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build=0.63.0
