# Packs the programs that ./dev built and tested. ./dev package passes the variables: `checkout`, `version`, and
# each pin of environment.yml.
package:
  name: fxsleuth
  version: ${{ version }}

build:
  script:
    env:
      CHECKOUT: ${{ checkout }}
      LITERT: ai-edge-litert==${{ pin_ai_edge_litert }}
    file: build.sh
  dynamic_linking:
    # The LiteRT runtime stays as its makers built it.
    binary_relocation:
      - bin/fxsleuth*
    # The libraries were in build/env and not in a host environment; the test below shows that they load.
    missing_dso_allowlist:
      - "*"

requirements:
  run:
    - __glibc >=2.34
    - libstdcxx >=${{ pin_gxx }}
    - libgcc >=${{ pin_gxx }}
    - pytorch-cpu ${{ pin_pytorch_cpu }}.*
    - qt6-main ${{ pin_qt6_main }}.*
    - graphviz ${{ pin_graphviz }}.*
    - flatbuffers ${{ pin_flatbuffers }}.*
    - simdjson ${{ pin_simdjson }}.*
    - fmt ${{ pin_fmt }}.*
    - libzlib ${{ pin_zlib }}.*
    - pcre2 ${{ pin_pcre2 }}.*
    - xxhash ${{ pin_xxhash }}.*
    - python ${{ pin_python }}.*
    # What the LiteRT runtime imports
    - numpy ${{ pin_numpy }}.*
    - ml_dtypes
    - python-flatbuffers

# These run in a new environment that has only the package and what it asks for.
tests:
  - script:
      - fxsleuth --version
      - cp "$PREFIX/share/fxsleuth/examples/zeta_net.pt2" model.pt2
      - fxsleuth model.pt2 --screenshot window.png
      - fxsleuth minify model.pt2 -o repro --json | grep -w reproduced
      - fxsleuth check model.pt2 --within conv2d
      - python -c "import fxsleuth; print(fxsleuth.find_binary())"

about:
  summary: Finds the operators that break a PyTorch model's conversion for an edge device
