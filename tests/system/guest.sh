#!/bin/bash
# What many hosts' kernels refuse, in one boot: every layout, and bench2 with every probe.
# shellcheck source=tests/support/guest.sh
. "$(dirname "$0")/../support/guest.sh"

cat >job <<'END'
#!/bin/sh -ex
rules="--rules 3 --rulesets 4"
"$DROPBENCH" check $rules --layouts merged,tail,tail-indirect,calls,dispatcher,indexed --json \
    >out/check
"${DROPBENCH%/*}/tests/test_testbed_probe" >out/counts 2>&1 || { cat out/counts && false; }
live="bench2 $rules --rounds 2 --time 60 --out out --json"
"$DROPBENCH" $live --probe kprobe --layouts merged,tail,dispatcher >out/kprobe
"$DROPBENCH" $live --probe fentry --layouts merged,tail >out/fentry
"$DROPBENCH" $live --probe tracepoint --layouts merged,tail >out/tracepoint

# These settings are the guest's own.
echo 2 >/proc/sys/net/core/bpf_jit_harden
echo 1 >/proc/sys/kernel/bpf_stats_enabled
"$DROPBENCH" bench1 $rules --layouts merged,tail --rounds 2 --packets 2 --out "$TMPDIR" --json >out/spoiled
echo 0 >/proc/sys/net/core/bpf_jit_enable
"$DROPBENCH" bench1 --out "$TMPDIR" 2>out/no-jit || echo "status $?" >>out/no-jit
END
chmod +x job
dropbench matrix --emulate --kernel "$KERNEL" --deadline 800 --out out -- ./job

holds out/check '.packets > 0 and .dropped > 0 and .mismatches == 0'
holds out/check '.cases | length == 6 and all(.status == "ok")'
# That test sends a known number of packets, which each probe and the device must count exactly.
grep -q 'OK . probes_count_their_own_device_exactly' out/counts || fail "$(cat out/counts)"
! grep 'does not work' out/counts || fail "a probe was left out"
for probe in kprobe fentry tracepoint; do
    holds out/$probe ".context | .probe == \"$probe\" and .emulated"
    holds out/$probe 'all(.cases[]; .status == "ok")'
    # The probe's count is interpolated at the ends of each slice, so it is near, not equal.
    holds out/$probe '[.cases[] | select(.name != "no-xdp").params] |
        length >= 3 and all(.probe_packets / .device_packets | . > 0.8 and . < 1.25)'
done
holds out/kprobe 'any(.findings[]; .name == "hop_ns" and .case == "dispatcher")'
holds out/spoiled '.warnings | any(test("bpf_jit_harden is 2")) and any(test("statistics were on"))'
holds out/spoiled '.cases[] | select(.name == "tail").params.direct_jumps == false'
grep -Pzq 'JIT is off.*\nstatus 3' out/no-jit || fail "$(cat out/no-jit)"
saved=(out/bench2-*.json)
[ ${#saved[@]} = 3 ] || fail "the result files were not collected"
