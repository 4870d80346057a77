#!/bin/bash
# compare: verdicts, exit statuses, folders, exports and bad input.
# shellcheck source=tests/support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"
# shellcheck source=tests/support/results.sh
. "$ROOT/tests/support/results.sh"

for file in "$FIXTURES"/*.json; do
    expect 0 '0 got worse and 0 better' dropbench compare "$file" "$file"
done

steady_result 01 1 >old.json
steady_result 02 1.2 '.title = "=1+1 <b>" | .context.kernel = "9.9"' >slow.json
expect 0 '^merged .* ~ ' dropbench compare old.json old.json
expect 4 '^tail .*\+20\.0% +<0\.001 +REGRESSION$' dropbench compare old.json slow.json
expect 4 '^geomean .*\+20\.0%$' dropbench compare old.json slow.json
expect 4 '^kernel differs: .*, then 9\.9$' dropbench compare old.json slow.json
expect 4 '^case +v1 +v2 ' dropbench compare v1=old.json v2=slow.json
expect 0 '^tail .* better$' dropbench compare slow.json old.json
expect 0 '^tail .*\+20\.0% +<0\.001$' dropbench compare --threshold 25 old.json slow.json

expect 4 . dropbench compare -j --export-csv out.csv --export-markdown out.md old.json slow.json
head -1 output >out.json
holds out.json '.regressions > 0 and .pairs[0].reference == "yardstick" and
    any(.pairs[0].changes[]; .case == "tail" and .verdict == "regression" and
        (.change_percent - 20 | fabs) < 0.01)'
grep -q "^bench1,'=1+1 <b>,.*,tail,ns_per_packet,.*,true,regression$" out.csv || fail "CSV"
grep -qF '### bench1: =1+1 \<b\>' out.md || fail "Markdown"

# Folders: only the latest results count, and only those of the same title and host.
mkdir before after
steady_result 01 3 >before/first.json
steady_result 02 1 >before/second.json
steady_result 03 9 '.context.host = "other"' >before/other.json
echo '{' >before/cut.json
steady_result 04 1.5 >after/new.json
expect 4 '^tail .*\+50\.0%' dropbench compare before after
grep -q 'passed over: before/cut.json is damaged' output || fail "the damaged file is not named"
expect 2 'nothing to compare' dropbench compare before slow.json
expect 0 'no earlier run' dropbench compare --matching old.json slow.json

expect 2 'different benchmarks' dropbench compare old.json "$FIXTURES/chain.json"
expect 2 'cut.json is damaged' dropbench compare before/cut.json old.json
expect 2 'absent.json' dropbench compare old.json absent.json
expect 2 'the baseline first' dropbench compare old.json
expect 2 'takes a number' dropbench compare --threshold 10% old.json old.json
