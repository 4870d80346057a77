# shellcheck shell=bash
# Result files for the tests of compare, report and nightly, derived from the real ones in fixtures.
FIXTURES=$ROOT/tests/fixtures/format-1

# steady_result DAY FACTOR [JQ_FILTER]: a bench1 result of that day in January, free of the noise of
# the machine that it came from, whose layouts take FACTOR times as long.
steady_result() {
    jq -c --arg day "$1" --argjson factor "$2" '
        .started = "2027-01-\($day)T02:00:00Z" |
        .cases |= map((if .params.role == "layout" then $factor else 1 end) as $by |
            .metrics |= map_values((.estimate * $by) as $mean |
                {estimate: $mean, low: ($mean - 0.1), high: ($mean + 0.1),
                 samples: [range(12) | $mean + 0.1 * (. % 3 - 1)]})) |
        '"${3:-.}" "$FIXTURES/bench1.json"
}
