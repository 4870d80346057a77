#!/bin/bash
# What matrix does around a guest, with stand-ins for virtme-ng and QEMU. tests/system boots real ones.
# shellcheck source=tests/support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"
# shellcheck source=tests/support/await.sh
. "$ROOT/tests/support/await.sh"

[ -d /lib/modules ] || skip "needs /lib/modules: packaging/deps matrix"
mkdir bin tmp tree
cat >bin/virtme-run <<'END'
#!/bin/bash
printf '%s\n' "$@" >"$SCRATCH/arguments"
[[ $* != */unprepared* ]] || { echo "no busybox" >&2 && exit 1; }
printf 'a remark\nqemu %q\n' "$*"
END
cat >bin/qemu <<'END'
#!/bin/bash
cp job "$SCRATCH/job"
case $1 in
*/hangs*) echo begun >stdout && echo $$ >"$SCRATCH/pid" && exec sleep 120 ;;
*/panics*) seq 50 >&2 && echo "Kernel panic - not syncing" >&2 && seq 50 >&2 ;;
*/refuses*) echo "cannot do it" >stderr && echo 3 >status ;;
*) echo table >stdout && echo 0 >status ;;
esac
END
chmod +x bin/*
touch good hangs panics refuses unprepared
export SCRATCH PATH=$SCRATCH/bin:$PATH TMPDIR=$SCRATCH/tmp

expect 2 'name a kernel' dropbench matrix -- chain
expect 2 'end with -- and the subcommand' dropbench matrix --kernel good
expect 2 'end with -- and the subcommand' dropbench matrix --kernel good --
expect 2 'no subcommand "chian"' dropbench matrix --kernel good -- chian
expect 2 "unrecognized option '--lenghts'" dropbench matrix --kernel good -- chain --lenghts 1
expect 2 'give --out to matrix' dropbench matrix --kernel good -- chain --out=x
expect 2 'cannot read the kernel absent' dropbench matrix --kernel good absent -- check
expect 2 'tree has no .config' dropbench matrix --kernel tree -- check
expect 2 'open quote' dropbench matrix --kernel good --cmdline 'a="b' -- check
expect 2 'cannot run ./absent' dropbench matrix --kernel good -- ./absent
[ ! -e job ] || fail "a guest was booted for a bad command"

dropbench matrix --emulate --kernel good good --cmdline '' --cmdline 'a=1  b="c d"' -- chain \
    >tables 2>messages
[ "$(uniq -c tables | xargs)" = "4 table" ] || fail "standard output is not the guests' alone"
grep -q 'emulated' messages || fail "emulation was not announced"
grep -q 'DROPBENCH_EMULATED=1' job || fail "the guest is not told of emulation"
grep -q "'chain' '--out' 'results'" job || fail "chain was not given the results folder"
grep -qx -- '--kopt=b=c d' arguments || fail "the kernel command line was not passed on"
dropbench matrix --kernel good -- check
! grep -q -- --out job || fail "check was given --out"

expect 3 '4 of 5 guests failed' \
    dropbench matrix --deadline 3 --kernel refuses hangs panics unprepared good -- check
for line in 'cannot do it' begun 'hangs: not done after 3 s' '| Kernel panic' 'no busybox' table; do
    grep -qF "$line" output || fail "\"$line\" was not reported"
done
[ -z "$(ls tmp)" ] || fail "scratch files were left"

ended() { [[ $(ps -o stat= -p "$1") != [^Z]* ]]; }
for signal in INT KILL; do
    rm pid
    "$DROPBENCH" matrix --kernel hangs good -- check >tables &
    await test -s pid
    kill -$signal $!
    wait $! && fail "SIG$signal ended in success"
    await ended "$(cat pid)"
    ! grep -q table tables || fail "a guest was booted after SIG$signal"
done
