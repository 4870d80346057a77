#include "support/random.h"

#include <linux/filter.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define PICK(random, ...)                                                                          \
    ((const uint32_t[]){__VA_ARGS__})[below(random, sizeof((uint32_t[]){__VA_ARGS__}) / 4)]

static uint32_t below(GRand *random, uint32_t limit)
{
    return g_rand_int_range(random, 0, (int)limit);
}

GBytes *random_frame(GRand *random)
{
    uint8_t bytes[160];
    size_t ip = below(random, 8) ? 14 : 18;

    for (size_t i = 0; i < sizeof(bytes); i++)
        bytes[i] =
            below(random, 4) ? PICK(random, 0, 0, 1, 2, 10, 53, 0x80, 0xff) : below(random, 256);
    bytes[12] = 0x81;
    bytes[13] = 0;
    if (below(random, 4)) {
        memcpy(bytes + ip - 2, (uint8_t[]){0x08, 0, PICK(random, 0x45, 0x45, 0x45, 0x46, 0x4f)}, 3);
        bytes[ip + 6] = PICK(random, 0, 0x40, 0x20);
        bytes[ip + 7] = PICK(random, 0, 0, 0, 0, 0, 0, 185);
        bytes[ip + 9] = PICK(random, 6, 6, 17, 17, 1);
    } else {
        memcpy(bytes + ip - 2, (uint8_t[]){0x86, 0xdd, 0x60}, 3);
        bytes[ip + 6] = PICK(random, 6, 17, 17, 44);
    }
    return g_bytes_new(bytes, 100 + below(random, 60));
}

void random_near_misses(GRand *random, GBytes *frame, int flips, int cuts, GPtrArray *frames)
{
    gsize size;
    const uint8_t *bytes = g_bytes_get_data(frame, &size);

    g_ptr_array_add(frames, g_bytes_ref(frame));
    for (int i = 0; i < flips; i++) {
        uint8_t *copy = g_memdup2(bytes, size);

        copy[12 + below(random, MIN(size - 12, 64))] ^= 1 << below(random, 8);
        g_ptr_array_add(frames, g_bytes_new_take(copy, size));
    }
    for (gsize i = 0, start = below(random, size); i < (gsize)cuts; i++)
        g_ptr_array_add(frames, g_bytes_new(bytes, 14 + (start + i) % (size - 13)));
}

struct view {
    GRand *random;
    const uint8_t *bytes;
    size_t size, ip, transport;
    bool six;
    const char *protocol;
    GString *out;
};

static uint32_t peek(const struct view *view, size_t offset, size_t size)
{
    uint32_t value = 0;

    for (size_t i = offset; i < offset + size; i++)
        value = value << 8 | (i < view->size ? view->bytes[i] : 0);
    return value;
}

static uint32_t add_load(const struct view *view, int depth);

static uint32_t add_value(const struct view *view, int depth)
{
    static const char *const signs[] = {"+", "-", "*", "&", "|", "^", "<<", ">>", "/", "%"};
    uint32_t op = below(view->random, G_N_ELEMENTS(signs)), b;

    if (depth == 0 || below(view->random, 3))
        return add_load(view, depth);
    g_string_append_c(view->out, '(');
    uint32_t a = add_value(view, depth - 1);

    g_string_append_printf(view->out, " %s ", signs[op]);
    if (below(view->random, 3) == 0) {
        b = add_load(view, 0);
    } else {
        b = op >= 6
                ? 1 + below(view->random, 31)
                : PICK(view->random, 1, 3, 0xf, 0xf0, 0x20, 0xff00, 0x1fff, 0xffffff00, 0x80000000);
        g_string_append_printf(view->out, "%u", b);
    }
    g_string_append_c(view->out, ')');
    return (uint32_t[]){a + b,
                        a - b,
                        a * b,
                        a & b,
                        a | b,
                        a ^ b,
                        b < 32 ? a << b : 0,
                        b < 32 ? a >> b : 0,
                        b ? a / b : 0,
                        b ? a % b : 0}[op];
}

static uint32_t add_load(const struct view *view, int depth)
{
    uint32_t layer = below(view->random, view->six ? 2 : 3), size = PICK(view->random, 1, 2, 4);
    const char *name = layer == 0   ? "ether"
                       : layer == 2 ? view->protocol
                       : view->six  ? "ip6"
                                    : "ip";
    uint32_t offset = below(view->random, 2) ? 2 * below(view->random, 8) : below(view->random, 60);

    if (below(view->random, 16) == 0) {
        g_string_append(view->out, "len");
        return view->size;
    }
    g_string_append_printf(view->out, "%s[%u", name, offset);
    if (depth > 0 && below(view->random, 6) == 0) {
        g_string_append(view->out, " + ");
        offset += add_value(view, depth - 1);
    }
    g_string_append_printf(view->out, ":%u]", size);
    return peek(view, (layer == 0 ? 0 : layer == 1 ? view->ip : view->transport) + offset, size);
}

static void add_primitive(const struct view *view)
{
    static const char *const relations[] = {"=", "=", "=", "=", ">=", "<=", "!=", "<", ">"};
    GRand *random = view->random;
    uint32_t side = below(random, 2), port = peek(view, view->transport + 2 * side, 2);
    const char *direction = below(random, 4) ? (side ? "dst " : "src ") : "";
    uint32_t length = PICK(random, 8, 12, 16, 24, 31, 32, 32), kind = below(random, 9);
    uint32_t net = peek(view, view->ip + (view->six ? 8 + 16 * side : 12 + 4 * side), 4) >>
                   (32 - length) << (32 - length);

    if (kind == 0 && view->six) {
        g_string_append_printf(view->out, "%snet %x:%x::/%u", direction, net >> 16, net & 0xffff,
                               length);
    } else if (kind == 0) {
        g_string_append_printf(view->out, "%snet %u.%u.%u.%u/%u", direction, net >> 24,
                               net >> 16 & 255, net >> 8 & 255, net & 255, length);
    } else if (kind == 1) {
        g_string_append_printf(view->out, "%sport %u", direction, port);
    } else if (kind == 2) {
        g_string_append_printf(view->out, "%sportrange %u-%u", direction,
                               port - MIN(port, PICK(random, 0, 1, 300)),
                               MIN(port + PICK(random, 0, 1, 300), 65535));
    } else if (kind == 3) {
        g_string_append_printf(view->out, "%s %zu", side ? "greater" : "less", view->size);
    } else {
        uint32_t value = add_value(view, 2), relation = below(random, G_N_ELEMENTS(relations));

        g_string_append_printf(view->out, " %s ", relations[relation]);
        if (below(random, 10) == 0)
            add_value(view, 1);
        else
            g_string_append_printf(view->out, "%u", value + (relation == 8 ? -1 : relation >= 6));
    }
}

static void add_condition(const struct view *view, int depth)
{
    if (depth == 0 || below(view->random, 6) == 0) {
        add_primitive(view);
        return;
    }
    g_string_append(view->out, below(view->random, 12) ? "(" : "not (");
    add_condition(view, depth - 1);
    g_string_append(view->out, below(view->random, 5) ? " and " : " or ");
    add_condition(view, depth - 1);
    g_string_append_c(view->out, ')');
}

void random_expression(GRand *random, GBytes *frame, GString *out)
{
    struct view view = {random, g_bytes_get_data(frame, NULL), g_bytes_get_size(frame), .out = out};

    view.ip = view.bytes[12] == 0x81 ? 18 : 14;
    view.six = view.bytes[view.ip] >> 4 == 6;
    view.transport = view.ip + (view.six ? 40 : 4 * (view.bytes[view.ip] & 15));
    view.protocol = view.bytes[view.ip + 9] == 6   ? "tcp"
                    : view.bytes[view.ip + 9] == 1 ? "icmp"
                                                   : "udp";
    if (view.ip == 18)
        g_string_append(out, "vlan and ");
    add_condition(&view, 2 + (below(random, 4) == 0));
}

static struct sock_filter random_instruction(GRand *random, uint32_t room)
{
    uint32_t k =
        PICK(random, 0, 1, 2, 4, 9, 10, 17, 31, 53, 0x80, 0xff, 0x4500, 0xff00, 0xffffffff);
    uint32_t source = PICK(random, BPF_K, BPF_K, BPF_X), size = PICK(random, BPF_B, BPF_H, BPF_W);
    uint32_t op = below(random, 11) << 4;

    switch (below(random, 8)) {
    case 0:
    case 1:
        return (struct sock_filter){BPF_LD | size | PICK(random, BPF_ABS, BPF_ABS, BPF_IND),
                                    .k = below(random, 40)};
    case 2:
        return (struct sock_filter){
            PICK(random, BPF_LDX | BPF_B | BPF_MSH, BPF_LD | BPF_LEN, BPF_LDX | BPF_LEN,
                 BPF_LD | BPF_IMM, BPF_LDX | BPF_IMM, BPF_LD | BPF_MEM, BPF_LDX | BPF_MEM, BPF_ST,
                 BPF_STX, BPF_MISC | BPF_TAX, BPF_MISC | BPF_TAX, BPF_MISC | BPF_TXA),
            .k = below(random, 2)};
    case 3:
    case 4:
        if (op == BPF_LSH || op == BPF_RSH)
            k &= 31;
        return (struct sock_filter){BPF_ALU | op | (op == BPF_NEG ? 0 : source),
                                    .k = k + (!k && (op == BPF_DIV || op == BPF_MOD))};
    default:
        if (op == BPF_JA)
            return (struct sock_filter){BPF_JMP | BPF_JA, .k = below(random, room)};
        return (struct sock_filter){BPF_JMP | PICK(random, BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET) |
                                        source,
                                    below(random, 2) * below(random, room), below(random, room), k};
    }
}

void random_bytecode(GRand *random, GString *out)
{
    uint32_t count = 2 + below(random, 14);

    /* Both memory words are written first. */
    g_string_append_printf(out, "%u,%d 0 0 0,%d 0 0 1", count + 5, BPF_ST, BPF_STX);
    for (uint32_t i = 0; i < count; i++) {
        struct sock_filter insn = random_instruction(random, count - i + 3);

        g_string_append_printf(out, ",%u %u %u %u", insn.code, insn.jt, insn.jf, insn.k);
    }
    g_string_append_printf(out, ",%d 0 0 0,%d 0 0 1,%d 0 0 0", BPF_RET | BPF_A, BPF_RET, BPF_RET);
}
