#!/bin/sh
# nightly.sh HISTORY [SCENARIO] [KEY=VALUE]...
#
# Adds a campaign to the folder HISTORY, and judges it beside the earlier ones. It leaves
# fwdlab-junit.xml and fwdlab-report.html in the current folder, and exits with 1 if a result has
# become worse or is missing. FWDLAB names the program, and NIGHTS how many campaigns count.
set -eu

if [ $# -eq 0 ]; then
    echo "Usage: $0 HISTORY [SCENARIO] [KEY=VALUE]..." >&2
    exit 2
fi
fwdlab=${FWDLAB:-fwdlab}
history=$1
shift
tonight=$history/$(date -u +%Y%m%d-%H%M%S)-$$
rm -f fwdlab-junit.xml fwdlab-report.html

# A second run takes only the records that were invalid or failed. What stays so, trend judges.
for attempt in 1 2; do
    status=0
    "$fwdlab" run "$@" --out "$tonight" || status=$?
    [ "$status" -eq 1 ] || break
    echo "Attempt $attempt of 2 left records that are not ok." >&2
done
[ "$status" -le 1 ] || exit "$status"

"$fwdlab" report "$history" --out fwdlab-report.html
echo
exec "$fwdlab" trend "$history" --last "${NIGHTS:-30}" --junit fwdlab-junit.xml
