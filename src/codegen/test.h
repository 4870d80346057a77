/* Reasoning about tests on fields. */
#pragma once

#include "codegen/field.h"

enum truth {
    TRUTH_NEVER,
    TRUTH_ALWAYS,
    TRUTH_DEPENDS,
};

/* Rewrites a test in its usual form, so that rules which say one thing in two ways share a field:
 * a prefix becomes a range of the whole address, for one. It takes the field to have a value. */
enum truth test_simplify(GHashTable *fields, struct test *test);

/* Whether each packet that passes `test` passes `other`. It may miss that. */
bool test_implies(const struct test *test, const struct test *other);

/* A guess at the share of packets that pass. It steers only speed, never a verdict. */
double test_chance(const struct test *test);

/* Whether it asks for a protocol, or for a first fragment. That too steers only speed. */
bool test_is_protocol(const struct test *test);

/* Sets `popular` in an array of struct test. What many rules name, such as a well-known port, is
 * likely in the traffic too. */
void tests_mark_popular(GArray *tests);
