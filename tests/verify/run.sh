#!/bin/sh
# Runs the judges, with no network but loopback wherever the system allows that. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/../.."

tools="${KC_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/kc-verify}"
set -- "$tools/conda/bin/python" -m pytest -o testpaths=tests/verify --dist loadgroup "$@"

for isolate in "unshare --net" "unshare --net --map-root-user"; do
    if PATH="$PATH:/usr/sbin" $isolate ip link set lo up 2>/dev/null; then
        # shellcheck disable=SC2016
        exec $isolate sh -c 'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"' - "$@"
    fi
done
echo "No network namespace here (it takes unshare and ip): only their settings keep the tools offline." >&2
exec "$@"
