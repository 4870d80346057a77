#include "report/text.h"

#include <string.h>

char *text_clean(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *clean = g_string_new(NULL);

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);

        g_string_append_unichar(clean, g_unichar_isprint(letter) ? letter : ' ');
    }
    return g_string_free(clean, false);
}

char *text_shorten(const char *text, int limit)
{
    g_autofree char *clean = text_clean(text);
    long length = g_utf8_strlen(clean, -1);

    if (length <= limit)
        return g_steal_pointer(&clean);
    g_autofree char *head = g_utf8_substring(clean, 0, limit / 2);

    return g_strconcat(head, "…", g_utf8_offset_to_pointer(clean, length - (limit - 1) / 2), NULL);
}

int text_width(const char *text)
{
    int width = 0;

    for (; *text; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);

        width += g_unichar_iszerowidth(letter) ? 0 : 1 + g_unichar_iswide(letter);
    }
    return width;
}

void text_wrap(GString *out, const char *text, int column, int indent)
{
    g_autofree char *clean = text_clean(text);
    char *rest = clean;

    for (char *word; (word = strsep(&rest, " "));) {
        int width = text_width(word);

        if (word != clean && column + 1 + width > TEXT_WIDTH) {
            g_string_append_printf(out, "\n%*s", indent, "");
            column = indent;
        } else if (word != clean) {
            g_string_append_c(out, ' ');
            column++;
        }
        g_string_append(out, word);
        column += width;
    }
}

void text_print(FILE *out, const char *format, ...)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    text_wrap(lines, text, 0, 2);
    fprintf(out, "%s\n", lines->str);
}

void text_html(GString *out, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, args);
    va_end(args);
    g_string_append(out, markup);
}

void text_markdown(GString *out, const char *text)
{
    g_autofree char *clean = text_clean(text);

    for (const char *at = clean; *at; at++) {
        if (strchr("\\`*_[]<>|&~#$", *at))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
    }
}

void text_join(GString *list, const char *separator, const char *text)
{
    if (*text)
        g_string_append_printf(list, "%s%s", list->len ? separator : "", text);
}
