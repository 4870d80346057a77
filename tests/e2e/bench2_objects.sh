#!/bin/bash
# Benchmark 2 on users' objects that do not let the flow through.
# shellcheck source=tests/support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"
need_root
command -v clang >/dev/null || skip "needs clang"

# object NAME BODY
object() {
    clang -O2 -g -target bpf -x c -c -o "$1.o" - <<EOF
struct xdp_md { unsigned data, data_end; };
unsigned long seen;
__attribute__((section("license"))) char terms[] = "GPL";
__attribute__((section("xdp"))) int filter(struct xdp_md *context)
{
    unsigned char *frame = (void *)(long)context->data;
    if (frame + 38 > (unsigned char *)(long)context->data_end)
        return 2;
    $2
}
EOF
}

object mirror 'return 3;'
expect 2 'mirror.* gives XDP_TX' dropbench bench2 --object mirror.o

object picky 'return frame[36] == 5201 >> 8 ? 1 : 2;'
object late 'return frame[26] == 198 && ++seen > 100 ? 3 : 2;'
object astray 'frame[0] ^= 4; return 2;'
status=0
dropbench bench2 --object picky.o --object late.o --object astray.o --rounds 2 --json >all.json ||
    status=$?
[ $status = 1 ] || fail "failed cases gave status $status"
holds all.json '.inputs.flow | test("port 45201$")'
holds all.json '[.cases[].status] == ["ok", "ok", "failed", "failed", "ok", "ok"]'
holds all.json '.cases[2].reason | test("0 dropped, [1-9][0-9]* XDP_TX")'
holds all.json '.cases[3].reason | test("stalls")'
