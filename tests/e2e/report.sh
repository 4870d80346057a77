#!/bin/bash
# report: real files, hostile text, foreign files, two at once, and the page in a browser.
# shellcheck source=tests/support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"
# shellcheck source=tests/support/results.sh
. "$ROOT/tests/support/results.sh"

expect 2 'there is no folder absent' dropbench report absent
[ ! -e absent ] || fail "a mistyped folder was made"
mkdir results
expect 0 '^results/report/index.html$' dropbench report results
grep -q 'No results yet' results/report/index.html || fail "an empty folder is not explained"

# shellcheck disable=SC2016,SC1003
export HOSTILE='<i id=x>`>ran`'\'';!>ran;"&#x3c;@a\'
cp "$FIXTURES"/*.json results/
for day in 01 02; do
    steady_result $day "1.${day#0}" '.title = env.HOSTILE | .context.host = env.HOSTILE + "\n!>ran" |
        .summary = [env.HOSTILE] | (.cases[] | select(.name == "indexed").name) = env.HOSTILE' \
        >"results/$day$HOSTILE.json"
done
head -c 500 "$FIXTURES/bench1.json" >"results/cut$HOSTILE.json"
echo '{"name": "other"}' >results/foreign.json
mkfifo results/pipe.json
ln -s . results/loop

touch results/report/plots/{mine.svg,old-plot-0123456789.svg}
dropbench report results 2>/dev/null >first &
first=$!
expect 0 'passed over: results/foreign.json is not a dropbench result' dropbench report results
wait $first || fail "the report that ran beside another failed"
[ "$(grep -c 'passed over' output)" = 4 ] || fail "wanted 4 files passed over: $(cat output)"
[ -e results/report/plots/mine.svg ] || fail "a user's file was removed"
[ ! -e results/report/plots/old-plot-0123456789.svg ] || fail "an old plot was left"
page=results/report/index.html
for text in 'Figure 1:' 'Figure 3:' 'Figure 5:' 'Poll times' 'Spread between loads</h3>' \
    'each further call</h3>' 'CPU use' 'Set-up time' 'class="flame"' 'run by run' 'foreign.json'; do
    grep -qF "$text" $page || fail "the page lacks $text"
done
grep -oE '(href|src)="[^#"][^"]*"' $page | cut -d'"' -f2 | while read -r link; do
    [ -s "results/report/$link" ] || fail "$link is not beside the page"
done

# A script draws its plot again from its data.
for plot in results/report/plots/figure-*.svg; do
    [ "$(sed -n '/<\/svg>/,$p' "$plot" | tr -d '[:space:]')" = '</svg>' ] || fail "$plot goes on past its end"
done
script=$(cd results/report/plots && find . -name 'figure-1-*.gp' | head -1)
rm "results/report/plots/${script%.gp}.svg"
(cd results/report/plots && gnuplot "$script" && grep -q merged "${script%.gp}.svg") ||
    fail "$script does not draw"
[ -z "$(find . -name 'ran*')" ] || fail "text from a result was run"

if [ "$(id -u)" = 0 ]; then
    mkdir -m 777 public && cp "$DROPBENCH" "$FIXTURES/bench1.json" public/ && chmod -R a+rX "$SCRATCH"
    expect 0 index.html setpriv --reuid 65534 --regid 65534 --clear-groups \
        public/dropbench report public -o public/page
fi

command -v chromium >/dev/null || skip "the rest needs chromium"
browse() {
    local isolate=() sandbox=()
    [ "$(id -u)" != 0 ] || isolate=(unshare -n) sandbox=(--no-sandbox)
    timeout 300 "${isolate[@]}" chromium --headless --disable-gpu --disable-quic --no-first-run \
        --disable-background-networking --disable-component-update --disable-sync "${sandbox[@]}" \
        --user-data-dir="$(mktemp -d -p "$SCRATCH")" --window-size="$1" --dump-dom \
        "file://$SCRATCH/$2" 2>browser.log
}
browse 1280,900 $page >wide.html
grep -q 'class="tip" aria-label="tail: ' wide.html || fail "the page's script did not run"

# A copy without the page's policy, so that the probe runs, and so would any injected script.
{
    sed '/Content-Security-Policy/,+1d' $page
    cat "$ROOT/tests/report/probe.html"
} >probed.html
browse 500,900 probed.html >narrow.html
expect 0 '<title>fits, inert, slides, chooses, hovers</title>' grep '<title>.*,' narrow.html
