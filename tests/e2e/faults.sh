#!/bin/bash
# A hostile host ends in a clear message or a right result, loses no result, and is left clean.
# DROPBENCH_KILLS sets how many runs are killed at a random moment.
# shellcheck source=../support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"
# shellcheck source=../support/await.sh
. "$ROOT/tests/support/await.sh"
need_root

quick=(bench1 --rulesets 4 --rounds 3)
dropbench "${quick[@]}" --out kept >/dev/null 2>&1 &
dropbench "${quick[@]}" --out kept >/dev/null 2>&1
wait $!
saved=(kept/*.json)
[ ${#saved[@]} = 2 ] || fail "two runs at once left ${#saved[@]} results"
sha256sum kept/*.json >sums

expect 0 'tail call' taskset -c "$(taskset -cp $$ | grep -oE '[0-9]+$')" "$DROPBENCH" "${quick[@]}"
for files in 8 24 64; do
    expect 1 'ulimit -n|Too many open files' prlimit --nofile=$files:$files "$DROPBENCH" bench1 --rounds 2
done

mkdir small
# in_small OPTIONS SCRIPT: runs the script with a small file system on small/.
in_small() { unshare -m bash -c "mount -t tmpfs -o $1 small small && $2" - "$DROPBENCH" "${quick[@]}"; }
expect 1 'cannot write to the folder small: Read-only' in_small ro '"$@" --out small'
expect 1 'No space left' in_small size=64k 'cp kept/* small; cat /dev/zero >small/full 2>/dev/null
    "$@" --out small; status=$?; rm small/full; diff -r kept small && exit $status'
grep -q 'tail call' output || fail "the figures were lost with the file"

# Counts our kind of programs and maps, which the kernel frees a moment after their owner dies.
in_kernel() { { bpftool -j prog && bpftool -j map; } | jq -s '[.[][] | select(.name // "" | test("^(ruleset|filler|filter|tail)"))] | length'; }
groups() { find /sys/fs/cgroup -name 'dropbench*' | wc -l; }
sleep 1
before=$(in_kernel) groups_before=$(groups)
jobs=("bench1" "chain" "bench2" "egress --cidrs 1000 --filters ipset,tc-lpm,cgroup-hash" "check --rules 300")
RANDOM=1
for ((i = 0; i < ${DROPBENCH_KILLS:-10}; i++)); do
    read -ra job <<<"${jobs[i % ${#jobs[@]}]}"
    [ "${job[0]}" = check ] || job+=(--out kept)
    DROPBENCH_MARK=$SCRATCH "$DROPBENCH" "${job[@]}" >/dev/null 2>&1 &
    sleep "$((RANDOM % 2)).$((RANDOM % 100))"
    kill -9 $! 2>/dev/null || true
    wait $! 2>/dev/null || true
done
is_clean() {
    [ "$(in_kernel)" -le "$before" ] && [ "$(groups)" -le "$groups_before" ] &&
        ! grep -qsz "^DROPBENCH_MARK=$SCRATCH$" /proc/[0-9]*/environ
}
await is_clean
sha256sum --quiet -c sums
for result in kept/*; do holds "$result" '.format == 1'; done
