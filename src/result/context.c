#include "result/context.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "base/file.h"

static char *jit_enable, *jit_harden;

void context_remember(void)
{
    jit_enable = jit_enable ? jit_enable : file_read_setting("/proc/sys/net/core/bpf_jit_enable");
    jit_harden = jit_harden ? jit_harden : file_read_setting("/proc/sys/net/core/bpf_jit_harden");
}

/* The hypervisor's CPUID signature, such as "KVMKVMKVM"; empty on bare metal. */
static void read_hypervisor(char signature[13])
{
    memset(signature, 0, 13);
#if defined(__x86_64__)
    unsigned int eax, words[3];

    __cpuid(1, eax, words[0], words[1], words[2]);
    if (words[1] >> 31) {
        __cpuid(0x40000000, eax, words[0], words[1], words[2]);
        memcpy(signature, words, sizeof(words));
    }
#endif
}

bool context_emulated(void)
{
    char signature[13];

    read_hypervisor(signature);
    /* `matrix` sets the variable for its guests: only x86 has the signature. */
    return g_str_has_prefix(signature, "TCG") || g_getenv("DROPBENCH_EMULATED");
}

static char *first_group(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return text && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static json_t *read_cpu(const char *machine)
{
    g_autofree char *info = file_read_setting("/proc/cpuinfo");
    g_autofree char *name = first_group("^model name\\s*: (.*)$", info);
    g_autofree char *family = first_group("^cpu family\\s*: (.*)$", info);
    g_autofree char *model = first_group("^model\\s*: (.*)$", info);

    if (name && family && model)
        return json_sprintf("%s (family %s, model %s)", name, family, model);
    return json_text(name ? name : machine);
}

/* Only the words that bear on speed: the rest of a command line can hold secrets. */
static json_t *read_boot_options(void)
{
    g_autofree char *line = file_read_setting("/proc/cmdline");
    g_auto(GStrv) words = g_strsplit(line ? line : "", " ", -1);
    g_autoptr(GString) kept = g_string_new(NULL);

    for (char **word = words; *word && strcmp(*word, "--") != 0; word++) {
        if (g_regex_match_simple("^(no)?(mitigations|spectre|spec_|retbleed|pti|ibt|cfi|smt|"
                                 "indirect_target|isolcpus|hz_full|preempt)",
                                 *word, 0, 0))
            g_string_append_printf(kept, "%s%s", kept->len ? " " : "", *word);
    }
    return json_text(kept->str);
}

json_t *context_read(void)
{
    g_autofree char *spectre =
        file_read_setting("/sys/devices/system/cpu/vulnerabilities/spectre_v2");
    g_autofree char *governor =
        file_read_setting("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
    bool retpolines = spectre && g_regex_match_simple("^Mitigation: [^;,]*retpoline", spectre,
                                                      G_REGEX_CASELESS, 0);
    struct utsname names;
    char hypervisor[13];

    context_remember();
    uname(&names);
    read_hypervisor(hypervisor);
    return json_pack("{s:o, s:o, s:o, s:o, s:i, s:o, s:b, s:b, s:o, s:o, s:o, s:o, s:s}", "host",
                     json_text(names.nodename), "kernel", json_text(names.release), "boot_options",
                     read_boot_options(), "cpu", read_cpu(names.machine), "cpus",
                     (int)sysconf(_SC_NPROCESSORS_ONLN), "hypervisor",
                     json_text(*hypervisor ? hypervisor : NULL), "emulated", context_emulated(),
                     "retpolines", retpolines, "spectre_v2", json_text(spectre), "governor",
                     json_text(governor), "jit_enable", json_text(jit_enable), "jit_harden",
                     json_text(jit_harden), "dropbench", DROPBENCH_VERSION);
}
