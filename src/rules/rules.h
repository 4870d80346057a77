/* An ordered list of rules, cut into rulesets. The first rule that matches decides; a packet that
 * matches none passes. */
#pragma once

#include "base/error.h"
#include "packet/frame.h"
#include "rules/classic.h"

enum action {
    ACTION_DROP,
    ACTION_PASS,
};

struct rules;

/* One ruleset for each file of a NULL-ended list. A file without rules is an empty ruleset. */
struct rules *rules_read(const char *const *paths, GError **error);

/* One ruleset from the text of a rule file; `name` stands in messages. */
struct rules *rules_parse(const char *name, const char *text, size_t size, GError **error);

/* One ruleset of `count` distinct rules, none of which matches a synthetic frame. For one kind
 * and seed, a shorter list is the start of a longer one. */
struct rules *rules_generate(const char *kind, size_t count, uint32_t seed, GError **error);

/* The name of the generated kind with this number, or NULL past the last. */
const char *rules_kind_name(size_t index);

/* Cuts the whole list anew into even rulesets. More rulesets than rules is an error. */
bool rules_cut(struct rules *rules, size_t rulesets, GError **error);

size_t rules_count(const struct rules *rules);
size_t rules_rulesets(const struct rules *rules);

/* The index of a ruleset's first rule; rules_count() for the one past the last. */
size_t rules_start(const struct rules *rules, size_t ruleset);

enum action rules_action(const struct rules *rules, size_t index);
void rules_code(const struct rules *rules, size_t index, struct classic *code);

/* The rule as one line of a rule file that reads back as the same rule. */
char *rules_text(const struct rules *rules, size_t index);

/* "FILE:LINE", or the kind of a generated rule. */
char *rules_origin(const struct rules *rules, size_t index);

/* A frame that a generated rule matches. False for a rule from a file. */
bool rules_witness(const struct rules *rules, size_t index, struct frame *frame);

/* SHA-256, in hex, of the rules' code, actions and cuts. */
char *rules_hash(const struct rules *rules);

/* The reference: sets `matches` (of uint32_t) to every rule that matches the frame, in order. */
void rules_match(const struct rules *rules, const struct frame *frame, GArray *matches);

void rules_free(struct rules *rules);

typedef struct rules Rules;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rules, rules_free)
