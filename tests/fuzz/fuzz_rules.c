/* Any bytes are refused as bad input, or are valid rules that print as the same rules. */
#include "fuzz.h"

#include <sanitizer/lsan_interface.h>

#include "packet/build.h"
#include "rules/compile.h"

/* libpcap does not free all that it held when it refuses an expression. */
const char *__lsan_default_suppressions(void) // NOLINT(bugprone-reserved-identifier)
{
    return "leak:libpcap.so\nleak:getaddrinfo\n";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Rules) rules = rules_parse("fuzz", (const char *)data, size, &error);
    g_autoptr(GString) file = g_string_new("");
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(uint32_t));
    uint8_t bytes[FRAME_MAX];

    g_assert_true(error_status(error) == (rules ? STATUS_OK : STATUS_USAGE));
    if (!rules)
        return 0;
    for (size_t i = 0; i < rules_count(rules); i++) {
        g_autofree char *text = rules_text(rules, i);
        struct classic code;

        rules_code(rules, i, &code);
        g_assert_true(classic_validate(code.insns, code.count, NULL));
        g_string_append_printf(file, "%s\n", text);
    }
    struct blueprint plan = {.ipv6 = size % 2, .protocol = 17, .source = 0xc0000201};

    rules_match(rules, &(struct frame){bytes, build_frame(&plan, bytes)}, matches);
    g_autoptr(Rules) again = rules_parse("printed", file->str, file->len, &error);

    g_assert_no_error(error);
    g_autofree char *hash = rules_hash(rules), *hash_again = rules_hash(again);

    g_assert_cmpstr(hash, ==, hash_again);
    return 0;
}
