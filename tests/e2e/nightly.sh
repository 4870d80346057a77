#!/bin/bash
# bench/nightly: history, failures, regressions, and two at once.
# shellcheck source=tests/support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"
# shellcheck source=tests/support/results.sh
. "$ROOT/tests/support/results.sh"
nightly=$ROOT/bench/nightly

# Stands in for a benchmark, so that the verdict does not hang on this machine's noise.
cat >stand-in <<END
#!/bin/bash
[ "\$1" = copy ] || exec "$DROPBENCH" "\$@"
mkdir busy || exit 1
sleep 0.3
cp "\$4" "\$3/"
rmdir busy
END
chmod +x stand-in
night() {
    steady_result "$1" "$2" >"night $1.json"
    printf '\xef\xbb\xbf# A comment\r\n\r\n%s\r\n  copy "night %s.json" # another\r\n' "${3:-}" "$1" >"list$1"
    DROPBENCH=./stand-in "$nightly" results "list$1"
}

expect 0 'no earlier run' night 01 1
expect 0 '0 got worse' night 02 1
grep -q 'tail, 2027-01-01 02:00 UTC' results/report/index.html || fail "the page has no history"
expect 4 REGRESSION night 03 1.5
grep -q 'regressions since' results/report/index.html || fail "the page hides the regression"
expect 1 'failed: bench1 --no-such-option \(status 2\)' night 04 1.5 'bench1 --no-such-option'

night 05 1.5 >/dev/null 2>&1 &
other=$!
expect 0 index.html night 06 1.5
wait $other || fail "two at once collided"
[ "$(find results -maxdepth 1 -name '*.json' | wc -l)" = 6 ] || fail "a night was lost"
expect 2 'cannot read the list' "$nightly" results absent

# Each line of the shipped list parses: --usage ends it once the options before it are taken.
sed '/^#/d; /^$/d' "$ROOT/bench/nightly.list" | while read -ra words; do
    expect 0 '^Usage' dropbench "${words[@]}" --usage
done

need_root
echo 'bench1 --rules 1 --layouts merged,tail --time 0.5' >tiny
expect 0 '^real/report/index.html$' env DROPBENCH="$DROPBENCH" "$nightly" real tiny
grep -q 'Figure 1:' real/report/index.html || fail "a real run is not drawn"
