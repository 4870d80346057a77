/* Anyone's text, made fit to show. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    TEXT_WIDTH = 100
};

/* Valid UTF-8 on one line: control characters become spaces. */
char *text_clean(const char *text);

/* The same, with its middle left out if it has more than `limit` characters. */
char *text_shorten(const char *text, int limit);

/* The terminal columns that clean text takes. */
int text_width(const char *text);

/* Appends the words, breaking lines at TEXT_WIDTH. The line already holds `column` characters,
 * and further lines start with `indent` spaces. */
void text_wrap(GString *out, const char *text, int column, int indent);

/* Prints a wrapped paragraph whose further lines are indented. */
void text_print(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends HTML: the format is markup, and every argument is escaped. */
void text_html(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends the text with Markdown's marks escaped. */
void text_markdown(GString *out, const char *text);

/* Adds to a list whose items have `separator` between them. Empty text adds nothing. */
void text_join(GString *list, const char *separator, const char *text);
