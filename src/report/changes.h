/* A judged comparison as text, Markdown, CSV, JSON, or a list for the page. */
#pragma once

#include "report/compare.h"
#include "report/grid.h"

/* What the two sides are called. */
struct labels {
    const char *old, *new;
};

void changes_print(const Comparison *comparison, struct labels labels, FILE *out);
char *changes_markdown(const Comparison *comparison, struct labels labels);
char *changes_csv(const Comparison *comparison);
json_t *changes_json(const Comparison *comparison, struct labels labels);

/* The first `limit` changes with that verdict. */
Grid *changes_list(const Comparison *comparison, enum verdict verdict, guint limit);

/* The outcome in a sentence. */
char *changes_outcome(const Comparison *comparison);
