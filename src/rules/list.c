#include "rules/list.h"

#include <string.h>

#include "base/json.h"
#include "rules/bounds.h"
#include "rules/lines.h"

static bool add(struct list *list, const char *text, GError **error)
{
    struct address_range range = {0};

    if (list->ranges->len == LIMIT_RULES)
        return error_set(error, STATUS_USAGE, "more than %d addresses; split the list",
                         LIMIT_RULES);
    if (!address_range_parse(text, &range, error))
        return false;
    g_array_append_val(list->ranges, range);
    return true;
}

/* No tcpdump expression starts like this. */
static bool looks_like_address(const char *text)
{
    text += *text == '"' || *text == '\'';
    size_t digits = strspn(text, "0123456789");

    return (digits && text[digits] == '.') || text[strspn(text, "0123456789abcdefABCDEF")] == ':';
}

/* Cuts the text's first field off, closing up a range that is written with spaces. */
static char *take_field(char **text, char *separator)
{
    char *field = *text, *end = field + strcspn(field, " ,;|-");
    char *dash = end + (*end == ' ');

    if (*dash == '-') {
        char *second = dash + 1 + (dash[1] == ' ');
        size_t size = strcspn(second, " ,;|");

        *end = '-';
        memmove(end + 1, second, size);
        memset(end + 1 + size, ' ', second - (end + 1));
        end += 1 + size;
    }
    *text = end + strspn(end, " ");
    *separator = **text && strchr(",;|", **text) ? *(*text)++ : ' ';
    *text += strspn(*text, " ");
    *end = '\0';
    return lines_unquote(field);
}

/* Tells an address from a score such as 0.95, or a time of day. */
static bool is_address(const char *text)
{
    unsigned dots = 0, colons = 0;

    for (text += *text == '"'; g_ascii_isxdigit(*text) || *text == '.' || *text == ':'; text++) {
        dots += *text == '.';
        colons += *text != ':' ? 0 : text[1] == ':' ? 3 : 1;
    }
    return dots >= 3 || colons >= 3;
}

/* Further columns are a feed's remarks, unless they could change what the line means. */
static bool read_plain(struct list *list, char *text, GError **error)
{
    char separator;
    const char *entry = take_field(&text, &separator);

    if (!add(list, entry, error))
        return false;
    if (is_address(text))
        return error_set(error, STATUS_USAGE,
                         "a second address may be a range's end, a mask or another entry; write "
                         "FIRST-LAST or ADDRESS/MASK, or one entry a line");
    if (*text && (separator == ' ' ? !g_ascii_isdigit(text[*text == '"'])
                                   : *text == '|' && separator == '|'))
        return error_set(error, STATUS_USAGE,
                         "\"%.40s\" follows the address; put # before a comment, or write a "
                         "tcpdump expression such as \"src net %s and udp\"",
                         text, entry);
    return true;
}

static bool read_set(struct list *list, char *text, GError **error)
{
    char *closing = strchr(text, '}');

    if (closing && closing[1 + strspn(closing + 1, " ;")])
        return error_set(error, STATUS_USAGE, "text follows the set's }; start a new line");
    if (closing) {
        *closing = '\0';
        list->open_line = 0;
    }
    for (text += strspn(text, " ,"); *text;) {
        char separator;

        if (!add(list, take_field(&text, &separator), error))
            return false;
    }
    return true;
}

static bool read_ipset_create(char *text, GError **error)
{
    if (g_regex_match_simple("^\\S+ (hash:net|hash:ip|bitmap:ip)( |$)(?!.*netmask)", text,
                             G_REGEX_CASELESS, 0))
        return true;
    return error_set(error, STATUS_USAGE,
                     "only sets of plain addresses are read: hash:net, hash:ip or bitmap:ip, "
                     "without netmask");
}

static bool read_ipset_add(struct list *list, char *text, GError **error)
{
    char separator;

    strsep(&text, " "); /* the set's name */
    if (!text)
        return error_set(error, STATUS_USAGE, "an ipset line is \"add SET ADDRESS\"");
    if (!add(list, take_field(&text, &separator), error))
        return false;
    if (separator == ',')
        return error_set(error, STATUS_USAGE, "only sets of plain addresses are read");
    for (bool quoted = false; *text; text++) {
        quoted ^= *text == '"';
        if (!quoted && !g_ascii_strncasecmp(text, "nomatch", 7))
            return error_set(error, STATUS_USAGE,
                             "nomatch is not supported; take the exception out of the set");
    }
    return true;
}

static bool read_object(struct list *list, const char *text, GError **error)
{
    g_autoptr(json_t) object = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    const char *key;
    json_t *value;

    json_object_foreach(object, key, value) {
        if (json_is_string(value) && !g_ascii_strcasecmp(key, "cidr"))
            return add(list, json_string_value(value), error);
    }
    return g_str_equal(json_get_text(object, "type"), "metadata") ||
           error_set(error, STATUS_USAGE,
                     "a JSON list has one whole object a line, with the address under \"cidr\"");
}

static bool opens_set(char *text)
{
    return strchr(text, '{') &&
           (lines_take_word(&text, "define") || !g_ascii_strncasecmp(text, "elements", 8) ||
            (lines_take_word(&text, "add") && lines_take_word(&text, "element")));
}

enum list_outcome list_line(struct list *list, char *text, uint32_t number, GError **error)
{
    bool read;

    if (list->open_line) {
        read = read_set(list, text, error);
    } else if (looks_like_address(text)) {
        read = read_plain(list, text, error);
    } else if (*text == '{') {
        read = read_object(list, text, error);
    } else if (opens_set(text)) {
        list->open_line = number;
        read = read_set(list, strchr(text, '{') + 1, error);
    } else if (lines_take_word(&text, "create")) {
        read = read_ipset_create(text, error);
    } else if (lines_take_word(&text, "add")) {
        read = read_ipset_add(list, text, error);
    } else {
        return LIST_OTHER;
    }
    return read ? LIST_TAKEN : LIST_FAILED;
}

bool list_finish(const struct list *list, const char *name, GError **error)
{
    return !list->open_line ||
           error_set(error, STATUS_USAGE, "%s:%u: the set has no closing }; is the file whole?",
                     name, list->open_line);
}

static bool visit_address(void *data, char *text, uint32_t number, GError **error)
{
    lines_take_word(&text, "drop");
    enum list_outcome outcome = list_line(data, text, number, error);

    if (outcome == LIST_OTHER)
        error_set(error, STATUS_USAGE,
                  "\"%.40s\" is no address, prefix or range; a list holds only those", text);
    return outcome == LIST_TAKEN;
}

GArray *address_list_read(const char *path, GError **error)
{
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct address_range));
    struct list list = {ranges};

    if (!lines_read(path, visit_address, &list, error) || !list_finish(&list, path, error))
        return NULL;
    return g_steal_pointer(&ranges);
}
