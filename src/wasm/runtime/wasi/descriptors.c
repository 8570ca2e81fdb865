/* The guest's file descriptors and their rights. It starts with the standard streams and the granted folders, and
 * reaches no descriptor of the host's by its number. */
enum {
    FD_DATASYNC = 1 << 0, FD_READ = 1 << 1, FD_SEEK = 1 << 2, FD_FDSTAT_SET_FLAGS = 1 << 3, FD_SYNC = 1 << 4,
    FD_TELL = 1 << 5, FD_WRITE = 1 << 6, FD_ADVISE = 1 << 7, FD_ALLOCATE = 1 << 8, PATH_CREATE_DIRECTORY = 1 << 9,
    PATH_CREATE_FILE = 1 << 10, PATH_LINK_SOURCE = 1 << 11, PATH_LINK_TARGET = 1 << 12, PATH_OPEN = 1 << 13,
    FD_READDIR = 1 << 14, PATH_READLINK = 1 << 15, PATH_RENAME_SOURCE = 1 << 16, PATH_RENAME_TARGET = 1 << 17,
    PATH_FILESTAT_GET = 1 << 18, PATH_FILESTAT_SET_SIZE = 1 << 19, PATH_FILESTAT_SET_TIMES = 1 << 20,
    FD_FILESTAT_GET = 1 << 21, FD_FILESTAT_SET_SIZE = 1 << 22, FD_FILESTAT_SET_TIMES = 1 << 23, PATH_SYMLINK = 1 << 24,
    PATH_REMOVE_DIRECTORY = 1 << 25, PATH_UNLINK_FILE = 1 << 26, POLL_FD_READWRITE = 1 << 27,

    PATH_RIGHTS = PATH_CREATE_DIRECTORY | PATH_CREATE_FILE | PATH_LINK_SOURCE | PATH_LINK_TARGET | PATH_OPEN |
                  PATH_READLINK | PATH_RENAME_SOURCE | PATH_RENAME_TARGET | PATH_FILESTAT_GET | PATH_FILESTAT_SET_SIZE |
                  PATH_FILESTAT_SET_TIMES | PATH_SYMLINK | PATH_REMOVE_DIRECTORY | PATH_UNLINK_FILE,
    COMMON_RIGHTS = FD_DATASYNC | FD_SYNC | FD_FDSTAT_SET_FLAGS | FD_FILESTAT_GET,
    FOLDER_RIGHTS = COMMON_RIGHTS | PATH_RIGHTS | FD_READDIR | FD_FILESTAT_SET_TIMES,
    /* A stream that is a file cannot be cut short or given other times. */
    STREAM_RIGHTS = COMMON_RIGHTS | FD_SEEK | FD_TELL | FD_ADVISE | POLL_FD_READWRITE,
    WRITING_RIGHTS = FD_WRITE | FD_ALLOCATE | FD_FILESTAT_SET_SIZE,
    FILE_RIGHTS = STREAM_RIGHTS | FD_READ | WRITING_RIGHTS | FD_FILESTAT_SET_TIMES,
};
enum { FLAG_APPEND = 1, FLAG_DSYNC = 2, FLAG_NONBLOCK = 4, FLAG_RSYNC = 8, FLAG_SYNC = 16, ALL_FLAGS = 31 };
enum { TYPE_UNKNOWN, TYPE_BLOCK_DEVICE, TYPE_CHARACTER_DEVICE, TYPE_DIRECTORY, TYPE_REGULAR_FILE, TYPE_LINK = 7 };
enum { STREAMS = 3, FDSTAT_BYTES = 24, PRESTAT_BYTES = 8 };

typedef struct {
    int host;
    /* A stream is the host's: the guest neither closes it nor changes its flags. */
    uint8_t is_open, is_stream, type, flags;
    uint64_t rights, inherited;
    /* The guest's name for a granted folder. */
    char *name;
    /* A folder's entries as fd_readdir gives them. */
    uint8_t *listing;
    size_t listing_bytes;
} descriptor;

static descriptor *descriptors;
static uint32_t descriptor_count;
/* Whether the host has chosen the folders, or IRC_WASI_DIRS has been read. */
static int has_folders;

static uint8_t guest_type(mode_t mode) {
    switch (mode & S_IFMT) {
    case S_IFBLK: return TYPE_BLOCK_DEVICE;
    case S_IFCHR: return TYPE_CHARACTER_DEVICE;
    case S_IFDIR: return TYPE_DIRECTORY;
    case S_IFREG: return TYPE_REGULAR_FILE;
    case S_IFLNK: return TYPE_LINK;
    default: return TYPE_UNKNOWN;
    }
}

/* `host`, or a copy of it if it has taken the number of a closed stream, to which the host may still write. */
static int past_streams(int host) {
    if (host < 0 || host >= STREAMS) return host;
    int copy = fcntl(host, F_DUPFD_CLOEXEC, STREAMS), cause = errno;
    close(host);
    errno = cause;
    return copy;
}

/* The descriptor for `host`, with those of `rights` that suit its type. It is not open if `host` is not. */
static descriptor describe(int host, uint64_t rights, uint64_t inherited) {
    struct stat status;
    if (fstat(host, &status)) return (descriptor){.host = -1};
    descriptor made = {.host = host, .is_open = 1, .type = guest_type(status.st_mode), .rights = rights & FILE_RIGHTS};
    if (made.type == TYPE_DIRECTORY) made.rights = rights & FOLDER_RIGHTS, made.inherited = inherited;
    /* The guest's C library takes a character device that cannot seek for a terminal. */
    if (made.type == TYPE_CHARACTER_DEVICE && isatty(host)) made.rights &= ~(uint64_t)(FD_SEEK | FD_TELL);
    return made;
}

static void open_streams(void) {
    if (descriptors) return;
    if (!(descriptors = calloc(STREAMS, sizeof *descriptors))) stop("error", "cannot allocate the module's streams");
    for (int host = 0; host < STREAMS; host++) {
        descriptor *stream = &descriptors[descriptor_count++];
        int flags = fcntl(host, F_GETFL);
        *stream = describe(host, STREAM_RIGHTS | (host ? FD_WRITE : FD_READ), 0);
        stream->is_stream = 1;
        stream->flags = (flags & O_APPEND ? FLAG_APPEND : 0) | (flags & O_NONBLOCK ? FLAG_NONBLOCK : 0);
    }
}

static void release(descriptor *file) {
    if (!file->is_stream) close(file->host);
    free(file->name);
    free(file->listing);
    *file = (descriptor){.host = -1};
}

/* Gives `file` the lowest free number after the streams', and moves the table. Returns 0 if there is no memory. */
static uint32_t add_descriptor(descriptor file) {
    uint32_t fd = STREAMS;
    while (fd < descriptor_count && descriptors[fd].is_open) fd++;
    if (fd == descriptor_count) {
        descriptor *larger = realloc(descriptors, (fd + 1) * sizeof *larger);
        if (!larger) return release(&file), 0;
        descriptors = larger, descriptor_count++;
    }
    descriptors[fd] = file;
    return fd;
}

int irc_wasi_grant(const char *host_path, const char *guest_path) {
    open_streams();
    has_folders = 1;
    int host = past_streams(RETRY(open(host_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)));
    if (host < 0) return -1;
    descriptor folder = describe(host, FOLDER_RIGHTS, FOLDER_RIGHTS | FILE_RIGHTS);
    if (!(folder.name = strdup(guest_path))) return close(host), -1;
    return add_descriptor(folder) ? 0 : -1;
}

/* Grants each HOST::GUEST or HOST of IRC_WASI_DIRS, unless the host has chosen. */
static void grant_listed_folders(void) {
    static char message[PATH_MAX];
    const char *listed = has_folders ? NULL : secure_getenv("IRC_WASI_DIRS");
    char *list = strdup(listed ? listed : ""), *rest;
    if (!list) stop("error", "cannot allocate the module's folders");
    has_folders = 1;
    for (char *host = strtok_r(list, ",", &rest); host; host = strtok_r(NULL, ",", &rest)) {
        char *separator = strstr(host, "::"), *name = separator ? separator + 2 : host;
        if (separator) *separator = 0;
        if (*name && !irc_wasi_grant(host, name)) continue;
        const char *cause = *name ? strerror(errno) : "no name follows the `::`";
        snprintf(message, sizeof message, "IRC_WASI_DIRS: cannot grant the folder `%s`: %s", host, cause);
        stop("error", message);
    }
    free(list);
}

void irc_wasm_attach_wasi(const irc_wasm_memory *memory) {
    if (guest_memory && memory && guest_memory != memory) stop("error", "modules that import WASI must share one memory");
    if (memory) guest_memory = memory;
    open_streams();
    grant_listed_folders();
}

/* Finds the descriptor `fd`, which must have all of `rights`. */
static uint32_t find(uint32_t fd, uint64_t rights, descriptor **found) {
    if (fd >= descriptor_count || !descriptors[fd].is_open) return WASI_EBADF;
    descriptor *file = *found = &descriptors[fd];
    uint64_t missing = rights & ~file->rights;
    if (missing & (PATH_RIGHTS | FD_READDIR) && file->type != TYPE_DIRECTORY) return WASI_ENOTDIR;
    if (missing & FD_READ && file->type == TYPE_DIRECTORY) return WASI_EISDIR;
    return missing & (FD_READ | FD_WRITE) ? WASI_EBADF : missing ? WASI_ENOTCAPABLE : WASI_SUCCESS;
}

/* Declares `name` as the descriptor `fd`, or returns the error from the function. */
#define FIND(name, fd, rights) descriptor *name = NULL; TRY(find(fd, rights, &name))

uint32_t WASI(fd_close)(uint32_t fd) {
    FIND(file, fd, 0);
    release(file);
    return WASI_SUCCESS;
}

uint32_t WASI(fd_renumber)(uint32_t fd, uint32_t to) {
    FIND(file, fd, 0);
    FIND(replaced, to, 0);
    if (file == replaced) return WASI_SUCCESS;
    release(replaced);
    *replaced = *file;
    *file = (descriptor){.host = -1};
    return WASI_SUCCESS;
}

uint32_t WASI(fd_fdstat_get)(uint32_t fd, uint32_t out) {
    FIND(file, fd, 0);
    uint8_t *status = guest(out, FDSTAT_BYTES);
    if (!status) return WASI_EFAULT;
    set(status, 2, file->type);
    set(status + 2, 6, file->flags);
    set(status + 8, 8, file->rights);
    set(status + 16, 8, file->inherited);
    return WASI_SUCCESS;
}

static int host_flags(uint32_t flags) {
    return (flags & FLAG_APPEND ? O_APPEND : 0) | (flags & FLAG_DSYNC ? O_DSYNC : 0) |
           (flags & FLAG_NONBLOCK ? O_NONBLOCK : 0) | (flags & (FLAG_RSYNC | FLAG_SYNC) ? O_SYNC : 0);
}

uint32_t WASI(fd_fdstat_set_flags)(uint32_t fd, uint32_t flags) {
    FIND(file, fd, FD_FDSTAT_SET_FLAGS);
    if (flags > ALL_FLAGS) return WASI_EINVAL;
    if (file->is_stream) flags |= file->flags & FLAG_APPEND;
    if ((flags ^ file->flags) & ~(FLAG_NONBLOCK | (file->is_stream ? 0u : FLAG_APPEND))) return WASI_ENOTSUP;
    if (!file->is_stream) TRY(SYSTEM(fcntl(file->host, F_SETFL, host_flags(flags))));
    file->flags = (uint8_t)flags;
    return WASI_SUCCESS;
}

uint32_t WASI(fd_fdstat_set_rights)(uint32_t fd, uint64_t rights, uint64_t inherited) {
    FIND(file, fd, 0);
    if (rights & ~file->rights || inherited & ~file->inherited) return WASI_ENOTCAPABLE;
    file->rights = rights, file->inherited = inherited;
    return WASI_SUCCESS;
}

/* EBADF is how the guest's C library learns that it has seen the last folder. */
uint32_t WASI(fd_prestat_get)(uint32_t fd, uint32_t out) {
    FIND(folder, fd, 0);
    return folder->name ? put(out, PRESTAT_BYTES, (uint64_t)strlen(folder->name) << 32) : WASI_EBADF;
}

uint32_t WASI(fd_prestat_dir_name)(uint32_t fd, uint32_t out, uint32_t room) {
    FIND(folder, fd, 0);
    uint8_t *name = guest(out, room);
    if (!folder->name) return WASI_EBADF;
    if (!name) return WASI_EFAULT;
    if (room < strlen(folder->name)) return WASI_ENAMETOOLONG;
    memcpy(name, folder->name, strlen(folder->name));
    return WASI_SUCCESS;
}

/* The guest has no socket. */
static uint32_t no_socket(uint32_t fd) {
    FIND(file, fd, 0);
    return WASI_ENOTSOCK;
}

uint32_t WASI(sock_accept)(uint32_t fd, uint32_t flags UNUSED, uint32_t out UNUSED) { return no_socket(fd); }
uint32_t WASI(sock_shutdown)(uint32_t fd, uint32_t how UNUSED) { return no_socket(fd); }

uint32_t WASI(sock_send)(uint32_t fd, uint32_t vectors UNUSED, uint32_t count UNUSED, uint32_t flags UNUSED,
                         uint32_t total_out UNUSED) {
    return no_socket(fd);
}

uint32_t WASI(sock_recv)(uint32_t fd, uint32_t vectors UNUSED, uint32_t count UNUSED, uint32_t flags UNUSED,
                         uint32_t total_out UNUSED, uint32_t flags_out UNUSED) {
    return no_socket(fd);
}
