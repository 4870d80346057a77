/* An object's instructions as text, under the rule that each came from. */
#pragma once

#include <stdio.h>

#include "codegen/object.h"
#include "rules/rules.h"

void listing_print(FILE *out, const struct object *object, const struct rules *rules);
