#include "base/child.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/interrupt.h"
#include "base/log.h"

struct child {
    char *name;
    GPid pid;
    int status;
    int output;   /* a pipe; -1 after its end */
    int messages; /* standard error: a memory file, so that the child never blocks on it */
    GString *unread;
    bool timed_out;
};

struct launch {
    const struct child_options *options;
    pid_t parent;
};

static void prepare(void *data)
{
    const struct launch *launch = data;

    setpgid(0, 0);
    if (launch->options->setup)
        launch->options->setup(launch->options->data);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != launch->parent)
        _exit(1);
}

static int memory_file(const char *text, GError **error)
{
    scoped_fd int fd = memfd_create("dropbench", MFD_CLOEXEC);
    ssize_t size = text ? (ssize_t)strlen(text) : 0;

    if (fd >= 0 && (size == 0 || pwrite(fd, text, size, 0) == size))
        return g_steal_fd(&fd);
    error_errno(error, STATUS_FAILED, errno, "cannot make a memory file");
    return -1;
}

bool child_find(const char *program, GError **error)
{
    g_autofree char *path = g_find_program_in_path(program);

    return path ||
           error_set(error, STATUS_HOST,
                     "%s is not installed, or not on PATH; install it (`sudo make deps` does)",
                     program);
}

struct child *child_start(const char *const *argv, const struct child_options *options,
                          GError **error)
{
    static const struct child_options defaults;
    struct launch launch = {options ? options : &defaults, getpid()};
    g_autofree char *command = g_strjoinv(" ", (char **)argv);

    if (!child_find(argv[0], error))
        return NULL;
    log_print(LOG_DEBUG, "running %.300s", command);

    g_autoptr(Child) child = g_new(struct child, 1);
    *child = (struct child){g_strdup(argv[0]), 0, -1, -1, -1, g_string_new(NULL), false};
    scoped_fd int input = memory_file(launch.options->input, error);

    if (input < 0 || (child->messages = memory_file(NULL, error)) < 0 ||
        !g_spawn_async_with_pipes_and_fds(launch.options->directory, argv, NULL,
                                          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                              G_SPAWN_CLOEXEC_PIPES,
                                          prepare, &launch, input, -1, child->messages, NULL, NULL,
                                          0, &child->pid, NULL, &child->output, NULL, error))
        return NULL;
    return g_steal_pointer(&child);
}

static bool child_error(const struct child *child, const char *what, GError **error)
{
    char tail[1024] = "";
    off_t size = lseek(child->messages, 0, SEEK_END);
    off_t room = sizeof(tail) - 1;

    if (pread(child->messages, tail, room, MAX(size - room, 0)) <= 0)
        return error_set(error, STATUS_FAILED, "%s %s", child->name, what);
    g_autofree char *text = g_utf8_make_valid(g_strstrip(tail), -1);
    return error_set(error, STATUS_FAILED, "%s %s: %s", child->name, what, text);
}

/* Waits a moment for output, and notes the child's end once its output is all read. */
static bool advance(struct child *child, double deadline, GError **error)
{
    struct pollfd ready = {.fd = child->output, .events = POLLIN};
    char buffer[65536];
    int status;

    if (!interrupt_check(error))
        return false;
    if (poll(&ready, 1, child->output >= 0 ? 20 : 1) > 0) {
        ssize_t size = read(child->output, buffer, sizeof(buffer));

        if (size > 0)
            g_string_append_len(child->unread, buffer, size);
        else if (size == 0)
            fd_close(&child->output);
    } else if (waitpid(child->pid, &status, WNOHANG) == child->pid) {
        child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        /* It may have written between the poll and the wait. */
        for (ssize_t size;
             poll(&ready, 1, 0) > 0 && (size = read(child->output, buffer, sizeof(buffer))) > 0;)
            g_string_append_len(child->unread, buffer, size);
        return true;
    }
    child->timed_out = clock_seconds() > deadline;
    return !child->timed_out || child_error(child, "did not answer in time", error);
}

static bool ended_error(const struct child *child, GError **error)
{
    g_autofree char *what = child->status > 128
                                ? g_strdup_printf("was ended by signal %d", child->status - 128)
                                : g_strdup_printf("ended with status %d", child->status);

    return child_error(child, what, error);
}

char *child_read_line(struct child *child, double seconds, GError **error)
{
    double deadline = clock_seconds() + seconds;
    const char *end;

    while (!(end = memchr(child->unread->str, '\n', child->unread->len))) {
        if (child->status >= 0 ? !ended_error(child, error) : !advance(child, deadline, error))
            return NULL;
    }
    gssize length = end - child->unread->str;
    char *line = g_strndup(child->unread->str, length);

    g_string_erase(child->unread, 0, length + 1);
    return line;
}

bool child_wait(struct child *child, double seconds, char **output, GError **error)
{
    double deadline = clock_seconds() + seconds;
    bool ok = true;

    while (ok && child->status < 0)
        ok = advance(child, deadline, error);
    if (output)
        *output = g_strdup(child->unread->str);
    return ok && (child->status == 0 || ended_error(child, error));
}

bool child_timed_out(const struct child *child)
{
    return child->timed_out;
}

int child_status(const struct child *child)
{
    return child->status;
}

GPid child_pid(const struct child *child)
{
    return child->pid;
}

void child_free(struct child *child)
{
    if (!child)
        return;
    if (child->pid > 0 && child->status < 0) {
        kill(-child->pid, SIGKILL);
        while (waitpid(child->pid, NULL, 0) < 0 && errno == EINTR)
            ;
    }
    fd_close(&child->output);
    fd_close(&child->messages);
    g_string_free(child->unread, true);
    g_free(child->name);
    g_free(child);
}

bool child_run(const char *const *argv, const struct child_options *options, double seconds,
               char **output, GError **error)
{
    g_autoptr(Child) child = child_start(argv, options, error);

    return child && child_wait(child, seconds, output, error);
}
