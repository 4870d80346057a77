/* Veth devices inside the sandbox that stay down, and only hold XDP programs. */
#pragma once

#include "base/error.h"

enum spare {
    SPARE_TIMING,
    SPARE_DISPATCHER,
};

/* The device's index, or 0. */
int spare_device(enum spare which, GError **error);

/* Holds a program, in place of the last one. The kernel then keeps it in its XDP call table, and a
 * test run need not put it there and take it out again, at two RCU grace periods a call. */
bool spare_hold(int program_fd, GError **error);
