/* The calls that take a path. None lets the system follow a link. */
enum { SYMLINK_FOLLOW = 1, OPEN_CREATE = 1, OPEN_DIRECTORY = 2, OPEN_EXCLUSIVE = 4, OPEN_TRUNCATE = 8, ALL_OPEN = 15 };

static last_link by_lookup(uint32_t flags) { return flags & SYMLINK_FOLLOW ? FOLLOW : INSPECT; }

/* Of the rights asked for, only reading and writing count: programs are written for hosts that ignore the rest. The
 * new descriptor has all that the folder hands on and that suit the file. */
uint32_t WASI(path_open)(uint32_t fd, uint32_t lookup, uint32_t path, uint32_t length, uint32_t how, uint64_t asked,
                         uint64_t inherited UNUSED, uint32_t flags, uint32_t out) {
    uint64_t needed = PATH_OPEN | (how & OPEN_CREATE ? PATH_CREATE_FILE : 0) |
                      (how & OPEN_TRUNCATE ? PATH_FILESTAT_SET_SIZE : 0);
    FIND(folder, fd, needed);
    if (how > ALL_OPEN || flags > ALL_FLAGS || (how & OPEN_CREATE && how & OPEN_DIRECTORY)) return WASI_EINVAL;
    if (asked & (FD_READ | FD_WRITE) & ~folder->inherited) return WASI_ENOTCAPABLE;
    if (!guest(out, 4)) return WASI_EFAULT;
    const uint8_t *text = guest(path, length);
    if (how & OPEN_CREATE && text && length && text[length - 1] == '/') return WASI_EISDIR;
    int is_exclusive = how & OPEN_CREATE && how & OPEN_EXCLUSIVE;
    PLACE(at);
    TRY(resolve(&at, fd, needed, path, length, is_exclusive ? INSPECT : by_lookup(lookup)));
    int mode = !(asked & FD_WRITE) ? O_RDONLY : asked & FD_READ ? O_RDWR : O_WRONLY;
    mode |= (how & OPEN_CREATE ? O_CREAT : 0) | (how & OPEN_DIRECTORY ? O_DIRECTORY : 0) | (is_exclusive ? O_EXCL : 0) |
            (how & OPEN_TRUNCATE ? O_TRUNC : 0) | host_flags(flags);
    int host = past_streams(RETRY(openat(folder_of(&at), at.name, mode | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC, 0666)));
    if (host < 0) return guest_error(errno);
    uint64_t withheld = (asked & FD_READ ? 0 : FD_READ) | (asked & FD_WRITE ? 0 : WRITING_RIGHTS);
    descriptor file = describe(host, folder->inherited & ~withheld, folder->inherited);
    if (!file.is_open) return close(host), WASI_EIO;
    file.flags = (uint8_t)flags;
    uint32_t opened = add_descriptor(file);
    return opened ? put(out, 4, opened) : WASI_ENOMEM;
}

uint32_t WASI(path_filestat_get)(uint32_t fd, uint32_t lookup, uint32_t path, uint32_t length, uint32_t out) {
    struct stat status;
    PLACE(at);
    TRY(resolve(&at, fd, PATH_FILESTAT_GET, path, length, by_lookup(lookup)));
    TRY(SYSTEM(fstatat(folder_of(&at), at.name, &status, AT_SYMLINK_NOFOLLOW)));
    return put_filestat(&status, out);
}

uint32_t WASI(path_filestat_set_times)(uint32_t fd, uint32_t lookup, uint32_t path, uint32_t length, uint64_t accessed,
                                       uint64_t changed, uint32_t flags) {
    struct timespec times[2];
    PLACE(at);
    TRY(host_times(accessed, changed, flags, times));
    TRY(resolve(&at, fd, PATH_FILESTAT_SET_TIMES, path, length, by_lookup(lookup)));
    return SYSTEM(utimensat(folder_of(&at), at.name, times, AT_SYMLINK_NOFOLLOW));
}

uint32_t WASI(path_create_directory)(uint32_t fd, uint32_t path, uint32_t length) {
    PLACE(at);
    TRY(resolve(&at, fd, PATH_CREATE_DIRECTORY, path, length, CHANGE));
    return SYSTEM(mkdirat(folder_of(&at), at.name, 0777));
}

uint32_t WASI(path_remove_directory)(uint32_t fd, uint32_t path, uint32_t length) {
    PLACE(at);
    TRY(resolve(&at, fd, PATH_REMOVE_DIRECTORY, path, length, CHANGE));
    return SYSTEM(unlinkat(folder_of(&at), at.name, AT_REMOVEDIR));
}

uint32_t WASI(path_unlink_file)(uint32_t fd, uint32_t path, uint32_t length) {
    PLACE(at);
    TRY(resolve(&at, fd, PATH_UNLINK_FILE, path, length, CHANGE));
    return SYSTEM(unlinkat(folder_of(&at), at.name, 0));
}

uint32_t WASI(path_rename)(uint32_t fd, uint32_t path, uint32_t length, uint32_t new_fd, uint32_t new_path,
                           uint32_t new_length) {
    PLACE(from);
    PLACE(to);
    TRY(resolve(&from, fd, PATH_RENAME_SOURCE, path, length, CHANGE));
    TRY(resolve(&to, new_fd, PATH_RENAME_TARGET, new_path, new_length, CHANGE));
    return SYSTEM(renameat(folder_of(&from), from.name, folder_of(&to), to.name));
}

uint32_t WASI(path_link)(uint32_t fd, uint32_t lookup, uint32_t path, uint32_t length, uint32_t new_fd,
                         uint32_t new_path, uint32_t new_length) {
    PLACE(from);
    PLACE(to);
    TRY(resolve(&from, fd, PATH_LINK_SOURCE, path, length, by_lookup(lookup)));
    TRY(resolve(&to, new_fd, PATH_LINK_TARGET, new_path, new_length, CHANGE));
    return SYSTEM(linkat(folder_of(&from), from.name, folder_of(&to), to.name, 0));
}

/* A link may be made to any relative path. What it leads to is judged when it is followed. */
uint32_t WASI(path_symlink)(uint32_t target, uint32_t target_length, uint32_t fd, uint32_t path, uint32_t length) {
    char text[PATH_MAX];
    PLACE(at);
    TRY(resolve(&at, fd, PATH_SYMLINK, path, length, CHANGE));
    TRY(read_path(target, target_length, text));
    return SYSTEM(symlinkat(text, folder_of(&at), at.name));
}

uint32_t WASI(path_readlink)(uint32_t fd, uint32_t path, uint32_t length, uint32_t buffer, uint32_t room, uint32_t out) {
    char text[PATH_MAX];
    uint8_t *bytes = guest(buffer, room);
    PLACE(at);
    TRY(resolve(&at, fd, PATH_READLINK, path, length, INSPECT));
    if (!bytes || !guest(out, 4)) return WASI_EFAULT;
    ssize_t size = RETRY(readlinkat(folder_of(&at), at.name, text, sizeof text));
    if (size < 0) return guest_error(errno);
    if ((size_t)size < room) room = (uint32_t)size;
    memcpy(bytes, text, room);
    return put(out, 4, room);
}
