#!/bin/sh
# Rewrites data/provider-plans.tsv. Nothing else needs gRPC, so it is installed apart from the judges.
set -eu
cd "$(dirname "$0")/../tests"

tools="${KC_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/kc-verify}"
[ -d "$tools/grpc/conda-meta" ] || micromamba create --yes --quiet --prefix "$tools/grpc" --override-channels \
    -c conda-forge python=3.11 grpcio=1.83.1 msgpack-python=1.2.3
PYTHONPATH="$tools/grpc/lib/python3.11/site-packages" exec "$tools/conda/bin/python" -B -m verify.provider_plans
