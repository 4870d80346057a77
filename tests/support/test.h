/* cmocka, with the headers that it needs first, and what every test file shares. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

/* Fails the test with the error's message, if there is one. */
void assert_no_error(const GError *error);

/* Asserts the error's status and a part of its message, then clears it. */
void assert_error(GError **error, enum status status, const char *part);

/* The path of a file under ../shared/data. Skips the test if it is absent, so call it first. */
char *shared_path(const char *relative);

/* A file with these bytes (a string, if `size` is -1) that is removed when the test exits. */
const char *scratch_file(const char *name, const void *data, gssize size);

/* Skips the test unless it runs as root. Call it before anything is allocated. */
void need_root(void);
