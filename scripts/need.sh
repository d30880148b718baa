#!/bin/sh
# Says how to install whichever of the named tools and libraries are missing, and then fails.
set -eu

has_program() {
    command -v "$1" >/dev/null 2>&1
}

# CC may be several words: "ccache gcc -Isrc".
has_header() {
    # shellcheck disable=SC2086
    echo "#include <$1>" | ${CC:-cc} -E -x c - >/dev/null 2>&1
}

has_recent_bison() {
    "${BISON:-bison}" --version 2>/dev/null |
        awk 'NR == 1 { split($NF, part, "."); recent = part[1] * 100 + part[2] >= 307 } END { exit !recent }'
}

status=0

# missing WHAT DEBIAN_PACKAGES HOMEBREW_FORMULAS
missing() {
    echo "kc needs $1. Debian or Ubuntu: sudo apt-get install $2; macOS: brew install $3" >&2
    status=1
}

for name in "$@"; do
    case "${name##*/}" in
    cc) has_header stdio.h || missing "a C compiler" build-essential gcc ;;
    flex) has_program "${FLEX:-flex}" || missing flex flex flex ;;
    bison) has_recent_bison || missing "Bison 3.7 or later (make BISON=PATH names one)" bison bison ;;
    libyaml) has_header yaml.h || missing libyaml libyaml-dev libyaml ;;
    jansson) has_header jansson.h || missing Jansson libjansson-dev jansson ;;
    uthash) has_header uthash.h || missing uthash uthash-dev uthash ;;
    cmocka) has_header cmocka.h || missing "cmocka for its tests" libcmocka-dev cmocka ;;
    pytest)
        "${PYTHON:-python3}" -c 'import pytest, xdist, yaml' 2>/dev/null ||
            missing "pytest, pytest-xdist and PyYAML (make PYTHON=PATH names a Python that has them)" \
                "python3-pytest python3-pytest-xdist python3-yaml" "python, then pip install pytest pytest-xdist pyyaml"
        ;;
    clang-format | clang-tidy) has_program "$name" || missing "$name" "$name" llvm ;;
    ruff | mypy)
        has_program "$name" || {
            echo "kc needs $name for this. Run scripts/install-tools.sh" >&2
            status=1
        }
        ;;
    *) has_program "$name" || missing "$name" "$name" "$name" ;;
    esac
done
[ "$status" = 0 ] || echo "On Debian or Ubuntu, scripts/install-deps.sh installs every package that kc needs." >&2
exit "$status"
