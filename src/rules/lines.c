#include "rules/lines.h"

#include <string.h>
#include <sys/stat.h>

#include "packet/stream.h"
#include "rules/bounds.h"

static bool starts_with(const char *at, const char *end, const char *prefix)
{
    return (size_t)(end - at) >= strlen(prefix) && !memcmp(at, prefix, strlen(prefix));
}

/* What web pages and word processors put in place of ASCII. Returns the bytes to replace. */
static size_t find_lookalike(const char *at, const char *end, const char **plain)
{
    static const char *const lookalikes[][2] = {
        {"\ufeff", ""},  {"\u200b", ""},   {"\u00a0", " "},  {"\u2018", "'"},
        {"\u2019", "'"}, {"\u201c", "\""}, {"\u201d", "\""}, {"\u2013", "-"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(lookalikes); i++)
        if (starts_with(at, end, lookalikes[i][0])) {
            *plain = lookalikes[i][1];
            return strlen(lookalikes[i][0]);
        }
    return 0;
}

/* Appends up to the comment, with one space for each run of white space. */
static bool append_clean(GString *line, const char *at, const char *end, GError **error)
{
    char quote = '\0';
    bool escaped = false;

    while (at < end) {
        const char *plain = at;
        size_t size = *at & 0x80 ? find_lookalike(at, end, &plain) : 0;
        char c = *plain;

        at += size ?: 1;
        if (!quote && (c == '#' || (c == ';' && !line->len)))
            break;
        if (size && !c)
            continue;
        if (g_ascii_isspace(c) || c == '\x1a') /* DOS ends a file with ^Z */
            c = ' ';
        else if (g_ascii_iscntrl(c))
            return error_set(error, STATUS_USAGE,
                             "this is not text (byte 0x%02x); save the rules as UTF-8", c);
        if (!escaped && (quote ? c == quote : c == '"' || c == '\''))
            quote ^= c;
        escaped = c == '\\' && !escaped;
        if (c != ' ' || (line->len && line->str[line->len - 1] != ' '))
            g_string_append_c(line, c);
        if (line->len > LIMIT_LINE_BYTES)
            return error_set(error, STATUS_USAGE, "the line is longer than %d MiB; split it",
                             LIMIT_LINE_BYTES >> 20);
    }
    return true;
}

static bool take_last(GString *line, char c)
{
    if (!line->len || line->str[line->len - 1] != c)
        return false;
    g_string_truncate(line, line->len - 1);
    return true;
}

/* Reads a line and those that continue it. A comment between them does not end it. */
static bool next_line(const char **at, const char *end, GString *line, uint32_t *number,
                      GError **error)
{
    g_string_truncate(line, 0);
    for (bool continued = true; continued && *at < end; ++*number) {
        const char *start = *at, *stop = start;
        size_t before = line->len;

        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        *at = stop + (starts_with(stop, end, "\r\r\n") ? 3
                      : starts_with(stop, end, "\r\n") ? 2
                                                       : stop < end);
        if (!append_clean(line, start, stop, error))
            return false;
        if (before && line->len == before && memchr(start, '#', stop - start))
            continue;
        take_last(line, ' ');
        continued = take_last(line, '\\');
        take_last(line, ' ');
        if (continued && line->len)
            g_string_append_c(line, ' ');
    }
    take_last(line, ' ');
    return true;
}

bool lines_parse(const char *name, const char *text, size_t size, lines_visit *visit, void *data,
                 GError **error)
{
    g_autoptr(GString) line = g_string_new("");
    g_autofree char *converted = NULL;

    if (starts_with(text, text + size, "\xff\xfe") || starts_with(text, text + size, "\xfe\xff")) {
        text = converted = g_convert(text, size, "UTF-8", "UTF-16", NULL, &size, NULL);
        if (!text)
            return error_set(error, STATUS_USAGE, "%s is broken UTF-16; save it as UTF-8", name);
    }
    const char *end = text + size;

    for (uint32_t next = 1; text < end;) {
        uint32_t number = next;

        if (!next_line(&text, end, line, &next, error) ||
            (line->len && !visit(data, line->str, number, error))) {
            g_prefix_error(error, "%s:%u: ", name, number);
            return false;
        }
    }
    return true;
}

bool lines_read(const char *path, lines_visit *visit, void *data, GError **error)
{
    g_autoptr(Stream) stream = stream_open(path, error);
    GError *failure = NULL;
    struct stat status;
    const uint8_t *text = NULL;

    if (!stream)
        return false;
    size_t size = stat(path, &status) == 0 && status.st_size > LIMIT_FILE_BYTES ? SIZE_MAX : 0;

    for (size_t wanted = 0; size == wanted && size <= LIMIT_FILE_BYTES;) {
        wanted = MIN(wanted * 2 + 65536, LIMIT_FILE_BYTES + 1);
        size = stream_peek(stream, wanted, &text, &failure);
    }
    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    if (size > LIMIT_FILE_BYTES)
        return error_set(error, STATUS_USAGE, "%s is larger than %d MiB; is it a rule file?", path,
                         LIMIT_FILE_BYTES >> 20);
    stream_advance(stream, size);
    if (stream_cut_short(stream))
        return error_set(error, STATUS_USAGE, "%s: the gzip data breaks off; copy the file again",
                         path);
    return lines_parse(path, (const char *)text, size, visit, data, error);
}

char *lines_unquote(char *text)
{
    char *closing = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;

    if (!closing || closing[1])
        return text;
    *closing = '\0';
    return g_strstrip(text + 1);
}

bool lines_take_word(char **text, const char *word)
{
    size_t size = strlen(word);

    if (g_ascii_strncasecmp(*text, word, size) || ((*text)[size] && (*text)[size] != ' '))
        return false;
    *text += size + strspn(*text + size, " ");
    return true;
}
