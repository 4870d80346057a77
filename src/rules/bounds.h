/* What reading and generating accept. docs/rules.md states the same figures. */
#pragma once

enum {
    LIMIT_FILE_BYTES = 512 << 20,
    LIMIT_LINE_BYTES = 16 << 20, /* an nft set may be one line */
    LIMIT_RULES = 5000000,
    LIMIT_COMPILED_RULES = 200000, /* those that are not addresses */
    LIMIT_RULE_BYTES = 65536,
    LIMIT_NESTING = 100,
    LIMIT_UNOPTIMISED = 10000, /* instructions of one expression, before it is optimised */
};
