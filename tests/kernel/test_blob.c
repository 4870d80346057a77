#include "kernel/blob.h"
#include "support/test.h"

static void assert_blob(const char *text, const void *wanted, size_t size)
{
    uint8_t bytes[32];
    GError *error = NULL;

    blob_parse(text, bytes, size, &error);
    assert_no_error(error);
    assert_memory_equal(bytes, wanted, size);
}

static void fields_are_laid_out_in_order(void **state)
{
    const struct {
        uint32_t length;
        uint8_t address[4];
    } prefix = {24, {192, 0, 2, 0}};

    assert_blob("513", &(uint16_t){513}, 2);
    assert_blob("0x201", &(uint64_t){513}, 8);
    assert_blob("192.0.2.7,BE16:53,u8:17,0", "\xc0\x00\x02\x07\x00\x35\x11\x00", 8);
    assert_blob("192.0.2.0/24", &prefix, sizeof(prefix));
    assert_blob("2001:db8::1", (uint8_t[16]){0x20, 1, 0xd, 0xb8, [15] = 1}, 16);
    assert_blob("hex:0aFF,0", (uint8_t[20]){10, 255}, 20);
}

static void bad_fields_are_named(void **state)
{
    uint8_t bytes[8];
    GError *error = NULL;

    assert_false(blob_parse("256", bytes, 1, &error));
    assert_error(&error, STATUS_USAGE, "\"256\"");
    assert_false(blob_parse("192.0.2.7", bytes, 8, &error));
    assert_error(&error, STATUS_USAGE, "makes 4 bytes, and 8 are needed");
    assert_false(blob_parse("hex:abc", bytes, 2, &error));
    assert_error(&error, STATUS_USAGE, "hex:abc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_are_laid_out_in_order),
        cmocka_unit_test(bad_fields_are_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
