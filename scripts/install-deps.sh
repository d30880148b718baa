#!/bin/sh
# Installs, on Debian or Ubuntu, what `make` and `make test` need; with --all, what the other goals need too.
set -eu

packages="build-essential flex bison libyaml-dev libjansson-dev uthash-dev libcmocka-dev"
packages="$packages python3-pytest python3-pytest-xdist python3-yaml git strace"
case "$*" in
"") ;;
--all) packages="$packages clang libclang-rt-dev clang-format clang-tidy shellcheck gcovr iproute2 jq gettext-base groff-base zsh fish time" ;;
*)
    echo "usage: $0 [--all]" >&2
    exit 2
    ;;
esac

if ! command -v apt-get >/dev/null; then
    echo "This script needs apt-get. Elsewhere, run make: it names whatever is missing." >&2
    exit 1
fi

set --
for package in $packages; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "Run this script as root: there is no sudo." >&2
        exit 1
    fi
}

as_root apt-get update -q
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "$@"
