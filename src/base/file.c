#include "base/file.h"

#include "base/bytes.h"
#include "base/gzip.h"
#include "base/machine.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOST_LINKS = 40, STALE_SECONDS = 24 * 3600 };

static const char PARTIAL[] = ".partial-";

static void close_descriptor(const int *descriptor) {
    if (*descriptor >= 0) {
        close(*descriptor);
    }
}

#define DESCRIPTOR(name) __attribute__((cleanup(close_descriptor))) const int name

static mxb_status read_bytes(const char *path, mxb_place named_at, size_t most_bytes, mxb_text *bytes,
                             mxb_error *error) {
    DESCRIPTOR(file) = open(path, O_RDONLY | O_CLOEXEC);
    struct stat facts;
    if (file < 0 || fstat(file, &facts) != 0) {
        return MXB_BAD_AT(named_at, "cannot read '%s': %s", path, strerror(errno));
    }
    for (size_t expected = (size_t)facts.st_size; expected <= most_bytes; expected = bytes->length) {
        if (bytes->length == 0) {
            MXB_TRY(mxb_require_memory((double)expected, path, "use a smaller file", error));
        }
        if (!mxb_text_reserve(bytes, expected - bytes->length + 1)) {
            return MXB_NO_MEMORY();
        }
        const ssize_t count = read(file, bytes->data + bytes->length, bytes->capacity - bytes->length - 1);
        if (count < 0 && errno != EINTR) {
            return MXB_BAD_AT(named_at, "cannot read '%s': %s", path, strerror(errno));
        }
        bytes->length += count > 0 ? (size_t)count : 0;
        bytes->data[bytes->length] = '\0';
        if (count == 0) {
            return MXB_OK;
        }
    }
    return MXB_BAD_AT(named_at, "'%s' is larger than the limit of %zu MiB for such a file", path, most_bytes >> 20);
}

mxb_status mxb_read_file(const char *path, mxb_place named_at, size_t most_bytes, const mxb_monitor *monitor,
                         mxb_text *bytes, mxb_error *error) {
    MXB_TRY(read_bytes(path, named_at, most_bytes, bytes, error));
    if (!mxb_is_gzip(bytes)) {
        return MXB_OK;
    }
    MXB_TEXT(packed);
    packed = *bytes;
    *bytes = (mxb_text){0};
    MXB_TRY(mxb_gunzip(path, &packed, most_bytes, monitor, bytes, error));
    if (bytes->length > most_bytes) {
        return MXB_BAD_AT(named_at, "'%s' unpacks to more than the limit of %zu MiB for such a file", path,
                          most_bytes >> 20);
    }
    return MXB_OK;
}

bool mxb_has_extension(const char *path, const char *extension) {
    char packed[32];
    mxb_format(packed, sizeof packed, "%s.gz", extension);
    return mxb_ends_with(path, extension) || mxb_ends_with(path, packed);
}

int mxb_read_head(const char *path, char *head, size_t size, size_t *count) {
    DESCRIPTOR(file) = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = file < 0 ? -1 : read(file, head, size);
    *count = length < 0 ? 0 : (size_t)length;
    return length < 0 ? errno : 0;
}

bool mxb_file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool mxb_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *mxb_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* "folder/name" becomes "folder/.name" + suffix. */
static void put_hidden(mxb_text *out, const char *path, const char *suffix) {
    const char *name = mxb_base_name(path);
    mxb_putf(out, "%.*s.%.200s%s", (int)(name - path), path, name, suffix);
}

static void folder_of(const char *path, char folder[PATH_MAX]) {
    mxb_format(folder, PATH_MAX, "%.*s.", (int)(mxb_base_name(path) - path), path);
}

/* Where a path leads once its symbolic links are followed. The file there need not exist. */
typedef struct {
    char path[PATH_MAX];
    int descriptor; /* of this process, if the path names one, as /dev/stdout does; else -1 */
    int fault;      /* an errno value */
} destination;

static destination follow_links(const char *path) {
    destination end = {.descriptor = -1};
    char next[PATH_MAX];
    size_t kept = 0; /* of end.path: the folder from which `path` starts */
    for (int links = 0; links <= MOST_LINKS; links++, path = next) {
        if (kept + strlen(path) >= PATH_MAX) {
            end.fault = ENAMETOOLONG;
            return end;
        }
        mxb_format(end.path + kept, PATH_MAX - kept, "%s", path);
        const ssize_t length = readlink(end.path, next, sizeof next - 1);
        if (length < 0) {
            return end;
        }
        next[length] = '\0';
        char folder[PATH_MAX];
        folder_of(end.path, folder);
        if (mxb_same_file(folder, "/proc/self/fd")) {
            end.descriptor = (int)strtol(mxb_base_name(end.path), NULL, 10);
            return end;
        }
        kept = next[0] == '/' ? 0 : (size_t)(mxb_base_name(end.path) - end.path);
    }
    end.fault = ELOOP;
    return end;
}

bool mxb_is_stream(const char *path) {
    struct stat facts;
    return follow_links(path).descriptor >= 0 ||
           (stat(path, &facts) == 0 && (S_ISFIFO(facts.st_mode) || S_ISCHR(facts.st_mode)));
}

/* A temporary file is ".NAME.partial-HOST-PID-TIME". This is its "HOST-", hashed to keep the name short. */
static mxb_word host_tag(void) {
    char name[HOST_NAME_MAX + 1] = "";
    mxb_word tag;
    gethostname(name, sizeof name - 1);
    mxb_format(tag.text, sizeof tag.text, "%08x-", (unsigned)mxb_hash(name));
    return tag;
}

static int write_all(int file, const char *bytes, size_t count) {
    while (count > 0) {
        const ssize_t written = write(file, bytes, count);
        if (written < 0 && errno != EINTR) {
            return errno;
        }
        bytes += written > 0 ? written : 0;
        count -= written > 0 ? (size_t)written : 0;
    }
    return 0;
}

/* Returns an errno value. */
static int write_and_rename(const char *temporary, const char *path, const void *bytes, size_t count) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY && count > limit.rlim_cur) {
        return EFBIG; /* found here, since writing would raise SIGXFSZ */
    }
    const int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0) {
        return errno;
    }
    struct stat old;
    if (stat(path, &old) == 0) {
        fchmod(file, old.st_mode & 0777);
    }
    int fault = write_all(file, bytes, count);
    if (!fault && fsync(file) != 0 && errno != EINVAL) {
        fault = errno;
    }
    if (close(file) != 0 && !fault) {
        fault = errno;
    }
    if (!fault && rename(temporary, path) != 0) {
        fault = errno;
    }
    if (fault) {
        unlink(temporary);
        return fault;
    }
    char folder[PATH_MAX];
    folder_of(path, folder);
    DESCRIPTOR(directory) = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory >= 0) {
        fsync(directory);
    }
    return 0;
}

static bool is_irregular(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
}

mxb_status mxb_replace_file(const char *path, const void *bytes, size_t count, mxb_error *error) {
    const destination end = follow_links(path);
    int fault = 0;
    if (end.fault) {
        fault = end.fault;
    } else if (end.descriptor >= 0) { /* opened anew, a redirected output would lose its position */
        fault = write_all(end.descriptor, bytes, count);
    } else if (is_irregular(path)) {
        DESCRIPTOR(file) = open(path, O_WRONLY | O_CLOEXEC);
        fault = file < 0 ? errno : write_all(file, bytes, count);
    } else {
        MXB_TEXT(temporary);
        put_hidden(&temporary, end.path, PARTIAL);
        mxb_putf(&temporary, "%s%ld-%.0f", host_tag().text, (long)getpid(), mxb_seconds() * 1e9);
        MXB_TRY(mxb_text_check(&temporary, error));
        fault = write_and_rename(temporary.data, end.path, bytes, count);
    }
    if (fault) {
        const bool intact = mxb_file_exists(path) && !is_irregular(path) && end.descriptor < 0;
        return MXB_FAIL(MXB_SYSTEM, "cannot write '%s': %s%s", path, strerror(fault),
                        intact ? "; the last good file is intact" : "");
    }
    return MXB_OK;
}

/* Holding the lock does not show that a temporary file is abandoned, since locks may be local to each node. Its writer,
 * "HOST-PID-TIME", must be a process of this host that has ended, or it must have lain untouched for a day. */
static bool is_abandoned(int folder, const char *name, const char *writer) {
    const mxb_word host = host_tag();
    if (mxb_starts_with(writer, host.text)) {
        const pid_t process = (pid_t)strtol(writer + strlen(host.text), NULL, 10);
        if (getpgid(process) < 0 && errno == ESRCH) {
            return true;
        }
    }
    struct stat facts;
    return fstatat(folder, name, &facts, 0) == 0 && time(NULL) - facts.st_mtime > STALE_SECONDS;
}

static void remove_leftovers(const char *path) {
    char folder[PATH_MAX];
    char prefix[NAME_MAX + 1];
    folder_of(path, folder);
    mxb_format(prefix, sizeof prefix, ".%.200s%s", mxb_base_name(path), PARTIAL);
    DIR *listing = opendir(folder);
    if (!listing) {
        return;
    }
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        if (mxb_starts_with(entry->d_name, prefix) &&
            is_abandoned(dirfd(listing), entry->d_name, entry->d_name + strlen(prefix))) {
            unlinkat(dirfd(listing), entry->d_name, 0);
        }
    }
    closedir(listing);
}

mxb_status mxb_lock_file(const char *path, mxb_file_lock *lock, mxb_error *error) {
    const destination end = follow_links(path);
    if (is_irregular(path) || end.descriptor >= 0 || !mxb_base_name(end.path)[0]) {
        return MXB_BAD("the output '%s' is not an ordinary file; name a file with -o", path);
    }
    if (end.fault) {
        return MXB_FAIL(MXB_SYSTEM, "cannot write '%s': %s", path, strerror(end.fault));
    }
    put_hidden(&lock->path, end.path, ".lock");
    MXB_TRY(mxb_text_check(&lock->path, error));
    for (;;) {
        const int file = open(lock->path.data, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (file < 0) {
            return MXB_FAIL(MXB_SYSTEM, "cannot write in the folder of '%s': %s", path, strerror(errno));
        }
        if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            close(file);
            return MXB_FAIL(MXB_SYSTEM, "another process is writing '%s'; wait for it, or choose another output", path);
        }
        /* The last holder may have removed the lock file between our opening and locking it. */
        struct stat facts;
        if (fstat(file, &facts) != 0 || facts.st_nlink > 0) {
            lock->descriptor = file;
            remove_leftovers(end.path);
            return MXB_OK;
        }
        close(file);
    }
}

void mxb_unlock_file(mxb_file_lock *lock) {
    if (lock->descriptor >= 0) {
        unlink(lock->path.data);
        close(lock->descriptor);
        lock->descriptor = -1;
    }
    mxb_text_release(&lock->path);
}
