/* The lines of a rule file as its author meant them, whatever editor saved it. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Gets a line that is not empty, without comments or outer spaces, and with its continuations
 * joined. It may change the text. `number` is where the line began. */
typedef bool lines_visit(void *data, char *text, uint32_t number, GError **error);

/* Both put "NAME:LINE: " before an error of `visit`. A file may be gzipped, or "-". */
bool lines_parse(const char *name, const char *text, size_t size, lines_visit *visit, void *data,
                 GError **error);
bool lines_read(const char *path, lines_visit *visit, void *data, GError **error);

/* Removes a pair of quotes around the whole text. */
char *lines_unquote(char *text);

/* If the text starts with this word, in any letter case, moves past it and the spaces after it. */
bool lines_take_word(char **text, const char *word);
