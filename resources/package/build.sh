#!/usr/bin/env bash
set -euo pipefail
tools=$(realpath "$CHECKOUT/build/env/bin")

"$tools/cmake" --install "$CHECKOUT/build/release" --prefix "$PREFIX" --strip
# Installed, the package uses the Python and the Graphviz of its own environment.
for link in "$PREFIX"/libexec/fxsleuth/*; do ln -sfn "../../bin/${link##*/}" "$link"; done

# conda-forge has no LiteRT runtime, so the package carries its makers' wheel, with its licence.
"$tools/python" -m pip install --quiet --no-deps --no-build-isolation --ignore-installed --no-compile \
    --root-user-action ignore --no-index --find-links "$CHECKOUT/build/wheels" --prefix "$PREFIX" "$LITERT" "$CHECKOUT"
# These name the checkout and its Python.
rm "$PREFIX"/lib/python3*/site-packages/fxsleuth-*.dist-info/direct_url.json
find "$PREFIX/bin" -type f ! -name 'fxsleuth*' -delete

if grep -r -l -I -F "${tools%/bin}" "$PREFIX"; then
    echo "the files above name the build environment" >&2
    exit 1
fi
