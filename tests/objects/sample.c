/* An XDP object as an engineer might bring it: pinned maps, variables and a tail-call table. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

struct prefix {
    __u32 length, address;
};

struct {
    __uint(type, BPF_MAP_TYPE_LPM_TRIE);
    __uint(max_entries, 16);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __uint(pinning, LIBBPF_PIN_BY_NAME);
    __type(key, struct prefix);
    __type(value, __u32);
} denied SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_PROG_ARRAY);
    __uint(max_entries, 2);
    __type(key, __u32);
    __type(value, __u32);
} stages SEC(".maps");

const volatile __u8 dropped_protocol = 255;

SEC("xdp") int by_source(struct xdp_md *ctx)
{
    __u8 *data = (__u8 *)(long)ctx->data;

    if (data + 34 > (__u8 *)(long)ctx->data_end || data[12] != 8 || data[13] != 0)
        return XDP_PASS;
    struct prefix key = {32, *(__u32 *)(data + 26)};

    return data[23] == dropped_protocol || bpf_map_lookup_elem(&denied, &key) ? XDP_DROP : XDP_PASS;
}

SEC("xdp") int entry(struct xdp_md *ctx)
{
    bpf_tail_call(ctx, &stages, 1);
    return XDP_PASS;
}

/* Marks the packet and sends it back. On its own output it would abort. */
SEC("xdp") int reflect(struct xdp_md *ctx)
{
    __u32 *data = (__u32 *)(long)ctx->data;

    if (data + 1 > (__u32 *)(long)ctx->data_end || *data == 0x12345678)
        return XDP_ABORTED;
    *data = 0x12345678;
    return XDP_TX;
}

SEC("xdp") int unchecked(struct xdp_md *ctx)
{
#ifdef UNSAFE
    return *(__u8 *)(long)ctx->data;
#else
    return XDP_PASS;
#endif
}

SEC("tc") int other_hook(struct __sk_buff *skb)
{
    return 0;
}
