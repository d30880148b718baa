#!/bin/sh
# The work of action.yml: annotates mistakes, stale output and impacts, and puts the impacts in the job's summary.
set -eu

# A job's summary may hold 1 MiB.
most_summary_bytes=1000000

set --
while IFS= read -r path; do
    [ -z "$path" ] || set -- "$@" "$path"
done <<EOF
$KC_PATHS
EOF

case "$KC_STRICT" in
true) strict=--strict ;;
false) strict= ;;
*)
    echo "::error::strict takes \"true\" or \"false\""
    exit 2
    ;;
esac

# A pull request is checked out as a merge, whose first parent is newer than the base that its event names.
find_base() {
    if [ -n "$KC_BASE" ]; then
        echo "$KC_BASE"
    elif [ "${GITHUB_REF##*/}" = merge ] && [ "$(git rev-parse HEAD)" = "$GITHUB_SHA" ]; then
        git cat-file commit HEAD | sed -n '/^parent /{s///p;q;}'
    else
        echo "$KC_EVENT_BASE" | sed 's/^0*$//'
    fi
}

status=0
kc compile --check --format github ${strict:+"$strict"} -- "$@" || status=$?

base=$(find_base)
if [ -z "$base" ]; then
    echo "There is no earlier revision to compare with." | tee -a "$GITHUB_STEP_SUMMARY"
    exit "$status"
fi
if ! git cat-file -e "$base^{commit}" 2>/dev/null; then
    git fetch --quiet --no-tags --depth=1 origin -- "$base"
    base=$(git rev-parse FETCH_HEAD)
fi

if ! summary=$(kc diff --base "$base" --format markdown -- "$@"); then
    echo "kc could not compare the sources: see the job's log." >>"$GITHUB_STEP_SUMMARY"
    exit 1
fi
printf '%s\n' "$summary" | head -c "$most_summary_bytes" >>"$GITHUB_STEP_SUMMARY"
printf '%s\n' "$summary" | sed -n '1s/^### Impact: \([a-z-]*\).*/impact=\1/p' >>"$GITHUB_OUTPUT"

limit=
[ "$KC_FAIL_ON" = never ] || limit="--fail-on=$KC_FAIL_ON"
kc diff --base "$base" --format github ${limit:+"$limit"} -- "$@" || status=$?
exit "$status"
