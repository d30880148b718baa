#!/bin/sh
# Packs the tracked files, with the parser and scanner that BUILD holds. usage: dist.sh VERSION BUILD
set -eu

name="kc-$1"
build="$2"
stage="$build/dist/$name"

if [ ! -e .git ]; then
    echo "make dist needs a git checkout." >&2
    exit 1
fi
rm -rf "$build/dist"
mkdir -p "$stage/grammar/generated"
git ls-files -z >"$build/dist/files"
tar -cf "$build/dist/files.tar" --null -T "$build/dist/files"
tar -xf "$build/dist/files.tar" -C "$stage"
for file in parser.c parser.h scanner.c scanner.h; do
    # Their #line directives would name the folder that they were made in.
    grep -v '^#line ' "$build/generated/$file" >"$stage/grammar/generated/$file"
done
tar -czf "$build/$name.tar.gz" -C "$build/dist" "$name"
rm -rf "$build/dist"
echo "$build/$name.tar.gz"
