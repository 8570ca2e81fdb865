/* The calls on one open file or folder. */
enum { IOVEC_BYTES = 8, MAX_VECTORS = 1024, FILESTAT_BYTES = 64, DIRENT_BYTES = 24 };

/* Whether a stream that only the guest takes for non-blocking would have it wait. */
static int would_block(const descriptor *file, int writes) {
    struct pollfd watched = {.fd = file->host, .events = writes ? POLLOUT : POLLIN};
    return file->is_stream && file->flags & FLAG_NONBLOCK && !RETRY(poll(&watched, 1, 0));
}

/* Reads or writes in one system call, at `offset` if `rights` has FD_SEEK. As in POSIX, it may move fewer bytes than
 * were asked for, and does if there are more buffers or bytes than the system takes at once. */
static uint32_t transfer(uint32_t fd, uint64_t rights, uint32_t vectors, uint32_t count, uint64_t offset, uint32_t out) {
    static struct iovec buffers[MAX_VECTORS];
    FIND(file, fd, rights);
    const uint8_t *vector = guest(vectors, IOVEC_BYTES * (uint64_t)count);
    int used = 0, writes = !!(rights & FD_WRITE);
    if (!vector || !guest(out, 4)) return WASI_EFAULT;
    /* A stream that is ready has room for this much, and would wait for more. */
    int may_wait = writes && file->is_stream && file->flags & FLAG_NONBLOCK && file->type != TYPE_REGULAR_FILE;
    for (uint32_t room = may_wait ? PIPE_BUF : INT32_MAX; count && room && used < MAX_VECTORS; count--, vector += IOVEC_BYTES) {
        uint32_t size = (uint32_t)get(vector + 4, 4);
        uint8_t *bytes = guest((uint32_t)get(vector, 4), size);
        if (!bytes) return WASI_EFAULT;
        if (size > room) size = room;
        if (size) buffers[used++] = (struct iovec){bytes, size};
        room -= size;
    }
    if (offset > INT64_MAX) return WASI_EINVAL;
    if (used && would_block(file, writes)) return WASI_EAGAIN;
    ssize_t moved = rights & FD_SEEK ? RETRY((writes ? pwritev : preadv)(file->host, buffers, used, (off_t)offset))
                                     : RETRY((writes ? writev : readv)(file->host, buffers, used));
    return moved < 0 ? guest_error(errno) : put(out, 4, (uint64_t)moved);
}

uint32_t WASI(fd_read)(uint32_t fd, uint32_t vectors, uint32_t count, uint32_t out) {
    return transfer(fd, FD_READ, vectors, count, 0, out);
}

uint32_t WASI(fd_write)(uint32_t fd, uint32_t vectors, uint32_t count, uint32_t out) {
    return transfer(fd, FD_WRITE, vectors, count, 0, out);
}

uint32_t WASI(fd_pread)(uint32_t fd, uint32_t vectors, uint32_t count, uint64_t offset, uint32_t out) {
    return transfer(fd, FD_READ | FD_SEEK, vectors, count, offset, out);
}

uint32_t WASI(fd_pwrite)(uint32_t fd, uint32_t vectors, uint32_t count, uint64_t offset, uint32_t out) {
    return transfer(fd, FD_WRITE | FD_SEEK, vectors, count, offset, out);
}

enum { FROM_START, FROM_HERE, FROM_END };

uint32_t WASI(fd_seek)(uint32_t fd, uint64_t offset, uint32_t whence, uint32_t out) {
    static const int origins[] = {[FROM_START] = SEEK_SET, [FROM_HERE] = SEEK_CUR, [FROM_END] = SEEK_END};
    FIND(file, fd, 0);
    if (!(file->rights & (FD_SEEK | (whence == FROM_HERE && !offset ? FD_TELL : 0)))) return WASI_ENOTCAPABLE;
    if (whence >= COUNT(origins)) return WASI_EINVAL;
    if (!guest(out, 8)) return WASI_EFAULT;
    off_t place = lseek(file->host, (off_t)offset, origins[whence]);
    return place < 0 ? guest_error(errno) : put(out, 8, (uint64_t)place);
}

uint32_t WASI(fd_tell)(uint32_t fd, uint32_t out) { return WASI(fd_seek)(fd, 0, FROM_HERE, out); }

uint32_t WASI(fd_sync)(uint32_t fd) {
    FIND(file, fd, FD_SYNC);
    return SYSTEM(fsync(file->host));
}

uint32_t WASI(fd_datasync)(uint32_t fd) {
    FIND(file, fd, FD_DATASYNC);
    return SYSTEM(fdatasync(file->host));
}

uint32_t WASI(fd_advise)(uint32_t fd, uint64_t offset, uint64_t size, uint32_t advice) {
    static const int kinds[] = {POSIX_FADV_NORMAL,   POSIX_FADV_SEQUENTIAL, POSIX_FADV_RANDOM,
                                POSIX_FADV_WILLNEED, POSIX_FADV_DONTNEED,   POSIX_FADV_NOREUSE};
    FIND(file, fd, FD_ADVISE);
    if (advice >= COUNT(kinds)) return WASI_EINVAL;
    return guest_error(posix_fadvise(file->host, (off_t)offset, (off_t)size, kinds[advice]));
}

uint32_t WASI(fd_allocate)(uint32_t fd, uint64_t offset, uint64_t size) {
    FIND(file, fd, FD_ALLOCATE);
    int error;
    do error = posix_fallocate(file->host, (off_t)offset, (off_t)size);
    while (error == EINTR);
    return guest_error(error);
}

static uint32_t put_filestat(const struct stat *status, uint32_t out) {
    const uint64_t fields[] = {status->st_dev, status->st_ino, guest_type(status->st_mode), status->st_nlink,
                               (uint64_t)status->st_size, guest_time(status->st_atim), guest_time(status->st_mtim),
                               guest_time(status->st_ctim)};
    uint8_t *bytes = guest(out, FILESTAT_BYTES);
    if (!bytes) return WASI_EFAULT;
    for (size_t index = 0; index < COUNT(fields); index++) set(bytes + 8 * index, 8, fields[index]);
    return WASI_SUCCESS;
}

uint32_t WASI(fd_filestat_get)(uint32_t fd, uint32_t out) {
    FIND(file, fd, FD_FILESTAT_GET);
    struct stat status;
    TRY(SYSTEM(fstat(file->host, &status)));
    return put_filestat(&status, out);
}

uint32_t WASI(fd_filestat_set_size)(uint32_t fd, uint64_t size) {
    FIND(file, fd, FD_FILESTAT_SET_SIZE);
    return SYSTEM(ftruncate(file->host, (off_t)size));
}

/* The times of access and of change. `flags` has two bits for each: set it to the time given, or to now. */
static uint32_t host_times(uint64_t accessed, uint64_t changed, uint32_t flags, struct timespec times[2]) {
    enum { GIVEN = 1, NOW = 2 };
    for (int index = 0; index < 2; index++, flags >>= 2) {
        if (flags & GIVEN && flags & NOW) return WASI_EINVAL;
        times[index] = host_time(index ? changed : accessed);
        if (!(flags & GIVEN)) times[index].tv_nsec = flags & NOW ? UTIME_NOW : UTIME_OMIT;
    }
    return flags ? WASI_EINVAL : WASI_SUCCESS;
}

uint32_t WASI(fd_filestat_set_times)(uint32_t fd, uint64_t accessed, uint64_t changed, uint32_t flags) {
    FIND(file, fd, FD_FILESTAT_SET_TIMES);
    struct timespec times[2];
    TRY(host_times(accessed, changed, flags, times));
    return SYSTEM(futimens(file->host, times));
}

/* Adds an entry to the listing, which has `room` bytes. Its cookie is where the next one starts. */
static uint32_t list_entry(descriptor *folder, size_t *room, const struct dirent *entry) {
    size_t length = strlen(entry->d_name), end = folder->listing_bytes + DIRENT_BYTES + length;
    struct stat status = {.st_mode = DTTOIF(entry->d_type)};
    if (entry->d_type == DT_UNKNOWN) fstatat(folder->host, entry->d_name, &status, AT_SYMLINK_NOFOLLOW);
    if (end > *room) {
        uint8_t *larger = realloc(folder->listing, *room = 2 * end);
        if (!larger) return WASI_ENOMEM;
        folder->listing = larger;
    }
    uint8_t *bytes = folder->listing + folder->listing_bytes;
    set(bytes, 8, end);
    set(bytes + 8, 8, entry->d_ino);
    set(bytes + 16, 4, length);
    set(bytes + 20, 4, guest_type(status.st_mode));
    memcpy(bytes + DIRENT_BYTES, entry->d_name, length);
    folder->listing_bytes = end;
    return WASI_SUCCESS;
}

/* Reads the whole folder, so that a guest which removes each entry as it comes misses none. */
static uint32_t list_folder(descriptor *folder) {
    int host = RETRY(openat(folder->host, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (host < 0) return guest_error(errno);
    DIR *entries = fdopendir(host);
    if (!entries) return close(host), WASI_ENOMEM;
    uint32_t error = WASI_SUCCESS;
    size_t room = folder->listing_bytes = 0;
    for (const struct dirent *entry; !error && (errno = 0, entry = readdir(entries));)
        error = list_entry(folder, &room, entry);
    if (!error) error = guest_error(errno);
    closedir(entries);
    return error;
}

/* The last entry is cut short if the buffer ends in it. A buffer that is not filled shows the end of the folder. */
uint32_t WASI(fd_readdir)(uint32_t fd, uint32_t buffer, uint32_t room, uint64_t cookie, uint32_t out) {
    FIND(folder, fd, FD_READDIR);
    uint8_t *bytes = guest(buffer, room);
    if (!bytes || !guest(out, 4)) return WASI_EFAULT;
    if (!cookie || !folder->listing) TRY(list_folder(folder));
    size_t size = cookie < folder->listing_bytes ? folder->listing_bytes - (size_t)cookie : 0;
    if (size > room) size = room;
    if (size) memcpy(bytes, folder->listing + cookie, size);
    return put(out, 4, size);
}
