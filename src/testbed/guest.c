/* virtme-ng makes the initramfs and QEMU's command line. We start QEMU ourselves, so that it dies
 * with this process. The job, its output and its status are files in a folder shared by 9p. */
#include "testbed/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/child.h"
#include "base/fd.h"
#include "base/file.h"
#include "base/log.h"

/* Where packaging/deps puts virtme-ng on releases that have no package of it. */
#define VIRTME_BIN "/opt/dropbench/virtme-ng/bin"
#define JOB "/run/dropbench-job"
#define MOUNT "mount -t 9p -o trans=virtio,version=9p2000.L,msize=524288"

enum {
    PREPARE_SECONDS = 300,
    CONSOLE_LINES = 12
};

bool guest_has_kvm(void)
{
#if defined(__x86_64__)
    /* Some cloud hosts offer /dev/kvm without the CPU's support, and guests hang there. */
    g_autofree char *info = file_read_setting("/proc/cpuinfo");

    if (!info || !g_regex_match_simple("^flags.* (vmx|svm)\\b", info, G_REGEX_MULTILINE, 0))
        return false;
#endif
    scoped_fd int kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);

    return kvm >= 0;
}

static char *search_path(void)
{
    return g_strconcat(g_getenv("PATH") ?: "/usr/bin:/bin", ":/usr/sbin:/sbin", NULL);
}

static char **kernel_options(const char *cmdline, GError **error)
{
    char **words = NULL;

    if (cmdline[strspn(cmdline, " \t\r\n")] == '\0')
        return g_new0(char *, 1);
    if (!g_shell_parse_argv(cmdline, NULL, &words, NULL))
        error_set(error, STATUS_USAGE, "the kernel command line \"%s\" has an open quote", cmdline);
    return words;
}

bool guest_check(const struct guest *guest, GError **error)
{
    g_autofree char *config = g_build_filename(guest->kernel, ".config", NULL);
    g_autofree char *virtme = g_find_program_in_path("virtme-run");
    g_auto(GStrv) options = kernel_options(guest->cmdline, error);

    if (!options)
        return false;
    if (access(guest->kernel, R_OK) != 0)
        return error_errno(error, STATUS_USAGE, errno, "cannot read the kernel %s", guest->kernel);
    if (g_file_test(guest->kernel, G_FILE_TEST_IS_DIR) && access(config, R_OK) != 0)
        return error_set(error, STATUS_USAGE,
                         "%s has no .config; give a kernel image, or a tree that has been built",
                         guest->kernel);
    if (!virtme && access(VIRTME_BIN "/virtme-run", X_OK) != 0)
        return error_set(error, STATUS_HOST,
                         "virtme-ng is not installed; install it and QEMU "
                         "(`sudo make deps matrix` does)");
    if (access("/lib/modules", F_OK) != 0)
        return error_set(error, STATUS_HOST,
                         "a guest mounts its modules on /lib/modules; make that folder "
                         "(`sudo make deps matrix` does)");
    return true;
}

static void append_words(GString *script, const char *code, const char *const *words)
{
    g_string_append(script, code);
    for (; *words; words++) {
        g_autofree char *quoted = g_shell_quote(*words);

        g_string_append_printf(script, " %s", quoted);
    }
    g_string_append_c(script, '\n');
}

static void append_variable(GString *script, const char *name, const char *value)
{
    g_autofree char *assignment = g_strconcat(name, "=", value, NULL);

    append_words(script, "export", (const char *[]){assignment, NULL});
}

static bool write_job(const struct guest *guest, const char *const *argv, const char *folder,
                      GError **error)
{
    g_autofree char *job = g_build_filename(folder, "job", NULL);
    g_autofree char *link = g_build_filename(folder, "out", NULL);
    g_autofree char *out = guest->out ? g_canonicalize_filename(guest->out, NULL) : NULL;
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *current = g_get_current_dir();
    g_autofree char *path = search_path();
    /* virtme-ng hides these folders, and inputs may be in them. */
    g_autoptr(GString) script = g_string_new("umount -lq /var/tmp /var/cache /var/log\nset -e\n");

    append_variable(script, "PATH", path);
    append_variable(script, "TMPDIR", "/dev/shm");
    append_variable(script, "DROPBENCH", self);
    if (guest->emulate)
        append_variable(script, "DROPBENCH_EMULATED", "1");
    if (out) {
        if (symlink(out, link) != 0)
            return error_errno(error, STATUS_FAILED, errno, "cannot make %s", link);
        append_words(script, "mkdir -p", (const char *[]){out, NULL});
        append_words(script, MOUNT " out", (const char *[]){out, NULL});
    }
    append_words(script, "cd", (const char *[]){current, NULL});
    append_words(script, "exec", argv);
    return file_write(job, script->str, -1, error);
}

static char **virtme_command(const struct guest *guest, const char *folder)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_auto(GStrv) options = kernel_options(guest->cmdline, NULL);
    g_autofree char *kernel = g_canonicalize_filename(guest->kernel, NULL);
    g_autofree char *inherited = search_path();
    g_autofree char *path = g_strconcat("PATH=", inherited, ":" VIRTME_BIN, NULL);
    g_autofree char *scratch = g_strconcat("TMPDIR=", folder, NULL);
    g_autofree char *name = g_strconcat(g_get_host_name(), "-guest", NULL);
    g_autofree char *memory = g_strdup_printf("%uM", guest->megabytes);
    /* An emulated guest with two CPUs can lock up while programs are swapped under load, which
     * makes the kernel patch code that the other CPU is running. */
    g_autofree char *cpus =
        g_strdup_printf("%u", guest->emulate ? 1 : CLAMP(g_get_num_processors(), 2, 4));

    g_strv_builder_add_many(
        words, "env", path, scratch, "virtme-run", "--dry-run", "--show-command",
        g_file_test(kernel, G_FILE_TEST_IS_DIR) ? "--kdir" : "--kimg", kernel, "--mods=auto",
        "--force-9p", "--force-initramfs", "--save-initramfs=initramfs", "--name", name, "--memory",
        memory, "--cpus", cpus, "--show-boot-console", "--kopt=loglevel=4", "--kopt=oops=panic",
        "--qemu-opt=-virtfs", "--qemu-opt=local,path=.,mount_tag=job,security_model=none",
        "--script-sh=mkdir " JOB " && " MOUNT " job " JOB " && cd " JOB
        " && { sh job </dev/null >stdout 2>stderr; echo $? >status; }",
        NULL);
    if (guest->out)
        g_strv_builder_add_many(words, "--qemu-opt=-virtfs",
                                "--qemu-opt=local,path=out,mount_tag=out,security_model=none",
                                NULL);
    if (guest->emulate)
        g_strv_builder_add(words, "--disable-kvm");
    for (char **option = options; *option; option++) {
        g_autofree char *word = g_strconcat("--kopt=", *option, NULL);

        g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

static char **qemu_command(const struct guest *guest, const char *folder, GError **error)
{
    g_auto(GStrv) virtme = virtme_command(guest, folder);
    g_autofree char *output = NULL;
    g_autoptr(GError) cause = NULL;
    char **qemu = NULL;

    if (!child_run((const char *const *)virtme, &(struct child_options){.directory = folder},
                   PREPARE_SECONDS, &output, &cause)) {
        error_set(error, error_status(cause), "virtme-ng cannot prepare the guest: %s",
                  cause->message + (g_str_has_prefix(cause->message, "env ") ? 4 : 0));
        return NULL;
    }
    const char *last_line = strrchr(g_strchomp(output), '\n');

    g_shell_parse_argv(last_line ? last_line : output, NULL, &qemu, error);
    return qemu;
}

static char *read_part(const char *folder, const char *name, gsize *size)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text;

    return g_file_get_contents(path, &text, size, NULL) ? text : g_strdup("");
}

static void pass_on(const char *folder, const char *name, FILE *stream)
{
    gsize size = 0;
    g_autofree char *text = read_part(folder, name, &size);

    fwrite(text, 1, size, stream);
    fflush(stream);
}

/* The console from the first sign of a crash, or else its end. */
static char *console_excerpt(const char *folder)
{
    g_autofree char *raw = read_part(folder, "console", NULL);
    g_autofree char *text = g_utf8_make_valid(g_strstrip(raw), -1);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GString *excerpt = g_string_new(NULL);
    int count = (int)g_strv_length(lines), first = 0;

    while (first < count - CONSOLE_LINES &&
           !g_regex_match_simple("Kernel panic|BUG|Oops", lines[first], 0, 0))
        first++;
    for (int i = first; i < MIN(count, first + CONSOLE_LINES); i++)
        g_string_append_printf(excerpt, "\n  | %s", g_strchomp(lines[i]));
    return g_string_free(excerpt, false);
}

/* QEMU writes its own messages and the guest's console to standard error. */
static void capture_console(void *data)
{
    dup2(open("console", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), STDERR_FILENO);
}

static bool boot(const struct guest *guest, const char *folder, GError **error)
{
    const struct child_options options = {.directory = folder, .setup = capture_console};
    g_auto(GStrv) command = qemu_command(guest, folder, error);
    g_autoptr(Child) qemu =
        command ? child_start((const char *const *)command, &options, error) : NULL;
    g_autoptr(GError) cause = NULL;

    if (!qemu)
        return false;
    child_wait(qemu, guest->deadline, NULL, &cause);
    log_progress_clear();
    pass_on(folder, "stdout", stdout);
    pass_on(folder, "stderr", stderr);
    if (error_status(cause) == STATUS_INTERRUPTED)
        return error_set(error, STATUS_INTERRUPTED, "%s", cause->message);

    g_autofree char *status = read_part(folder, "status", NULL);
    g_autofree char *console = console_excerpt(folder);
    guint64 code;

    if (g_ascii_string_to_unsigned(g_strchomp(status), 10, 0, 255, &code, NULL))
        return code == 0 || error_set(error, (enum status)code, "ended with status %d", (int)code);
    if (child_timed_out(qemu))
        return error_set(error, STATUS_FAILED,
                         "not done after %g s; it hangs, or needs a longer --deadline%s",
                         guest->deadline, console);
    return error_set(error, STATUS_FAILED, "%s%s",
                     cause ? "QEMU failed" : "the guest crashed before the command ended", console);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    return remove(path);
}

bool guest_run(const struct guest *guest, const char *const *argv, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("dropbench-guest-XXXXXX", error);

    if (!folder)
        return false;
    bool ok = write_job(guest, argv, folder, error) && boot(guest, folder, error);

    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return ok;
}
