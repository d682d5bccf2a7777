# Everything that building, running and checking fxsleuth needs. ./dev creates it in build/env.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Libraries
  - pytorch-cpu=2.14.1
  - qt6-main=6.12.0
  - graphviz=14.1.2
  - flatbuffers=25.12.19
  - simdjson=4.6.11
  - nlohmann_json=3.12.0
  - cli11=2.7.2
  - fmt=12.1.0
  - zlib=1.3.2
  - pcre2=10.47
  - xxhash=0.8.3
  - libgl-devel=1.7.0
  # Build. Clang compiles, so that clang-tidy can share its precompiled headers; GCC gives the library
  - clangxx=22.1.0
  - gxx=15.3.0
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - mold=2.40.4
  # Tests and lint
  - gtest=1.18.0
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - clang-tools=22.1.0
  - clangdev=22.1.0
  - ruff=0.16.9
  - mypy=1.20.0
  - scikit-build-core=1.1.1
  # The LiteRT runtime, which has only Python bindings
  - python=3.13
  - numpy=2.5.4
  - pip
  - pip:
      - ai-edge-litert==2.4.1
      - expecttest==0.3.0 # PyTorch's operator samples import it
