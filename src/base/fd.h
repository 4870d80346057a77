#pragma once

#include <unistd.h>

static inline void fd_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* `scoped_fd int fd = open(...)` is closed at the end of its scope; g_steal_fd() hands it on. */
#define scoped_fd __attribute__((cleanup(fd_close)))
