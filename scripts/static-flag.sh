#!/bin/sh
# Prints the flag that links a program statically, if $CC can do that with $LDLIBS. macOS cannot, nor can a
# Linux without the static libraries. The program stays position-independent, so its addresses are randomised.
set -eu

folder="$(mktemp -d)"
trap 'rm -rf "$folder"' EXIT
echo 'int main(void) { return 0; }' >"$folder/probe.c"
# shellcheck disable=SC2086
if ${CC:-cc} -Werror -static-pie -o "$folder/probe" "$folder/probe.c" ${LDLIBS:-} >/dev/null 2>&1 &&
    "$folder/probe" 2>/dev/null; then
    echo -static-pie
fi
