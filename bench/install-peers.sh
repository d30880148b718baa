#!/bin/sh
# Installs the programs that `make bench` sets beside kc, at pinned versions. What is there already stays.
# Jsonnet comes from the system's packages, because conda-forge has only its module for Python.
set -eu

peers="${KC_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/kc-verify}/peers"
conda_packages="cue=0.16.1"
npm_packages="cdktf@0.21.0 constructs@10.4.2 @cdktf/provider-aws@21.22.1 @cdktf/provider-helm@12.1.2"

# The versions are in the name of the mark, so a change to one installs again.
mark="$peers/installed-$(echo "$conda_packages $npm_packages" | cksum | cut -d ' ' -f 1)"
[ -f "$mark" ] && exit

for program in micromamba npm; do
    command -v "$program" >/dev/null 2>&1 && continue
    echo "$0 needs $program: see scripts/install-tools.sh" >&2
    exit 1
done

echo "Installing CUE and CDK for Terraform in $peers"
rm -rf "$peers"
mkdir -p "$peers/npm"
# shellcheck disable=SC2086
micromamba create --yes --quiet --prefix "$peers/conda" --override-channels -c conda-forge $conda_packages
# shellcheck disable=SC2086
npm install --prefix "$peers/npm" --save-exact --ignore-scripts --no-audit --no-fund --loglevel=error $npm_packages
touch "$mark"
