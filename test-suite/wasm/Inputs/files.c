/* Uses every call on files and folders in an empty granted folder, and leaves it empty. */
#include "expect.h"

static __wasi_size_t count;
static __wasi_filesize_t place;
static __wasi_filestat_t status;
static char text[64];
#define FROM(string) &(__wasi_ciovec_t){(const uint8_t *)string, sizeof string - 1}, 1
#define INTO(size) &(__wasi_iovec_t){memset(text, 0, sizeof text), size}, 1

static __wasi_fd_t opened(const char *path, int how, __wasi_rights_t rights, int flags) {
    __wasi_fd_t fd;
    OK(path_open(BOX, FOLLOW, path, how, rights, 0, flags, &fd));
    return fd;
}

static void granted(void) {
    __wasi_prestat_t folder;
    OK(fd_prestat_get(BOX, &folder));
    EXPECT(__WASI_PREOPENTYPE_DIR, folder.tag);
    EXPECT(5, folder.u.dir.pr_name_len);
    FAILS(NAMETOOLONG, fd_prestat_dir_name(BOX, (uint8_t *)text, 4));
    OK(fd_prestat_dir_name(BOX, (uint8_t *)text, 5));
    EXPECT(0, strcmp(text, "/data"));
    FAILS(BADF, fd_prestat_get(BOX + 1, &folder));
    FAILS(NOTCAPABLE, fd_filestat_set_size(1, 0));
    FAILS(NOTSOCK, sock_shutdown(1, 1));
}

static void contents(void) {
    __wasi_fd_t fd = opened("a", CREATE | __WASI_OFLAGS_EXCL, READ | WRITE, 0), other;
    __wasi_ciovec_t parts[] = {{(const uint8_t *)"hello", 5}, {0, 0}, {(const uint8_t *)" world", 6}};
    OK(fd_write(fd, parts, 3, &count));
    EXPECT(11, count);
    OK(fd_pwrite(fd, FROM("W"), 6, &count));
    OK(fd_seek(fd, -5, __WASI_WHENCE_END, &place));
    OK(fd_read(fd, INTO(60), &count));
    EXPECT(0, strcmp(text, "World"));
    OK(fd_read(fd, INTO(60), &count));
    EXPECT(0, count);
    FAILS(INVAL, fd_seek(fd, -12, __WASI_WHENCE_CUR, &place));
    FAILS(INVAL, fd_seek(fd, 0, 3, &place));
    FAILS(FAULT, fd_seek(fd, 0, __WASI_WHENCE_SET, (void *)-8));
    OK(fd_tell(fd, &place));
    EXPECT(11, place);
    /* Offsets and sizes have 64 bits on every target. */
    OK(fd_pwrite(fd, FROM("far"), 5ull << 30, &count));
    OK(fd_pread(fd, INTO(60), (5ull << 30) + 1, &count));
    EXPECT(0, strcmp(text, "ar"));
    OK(fd_filestat_get(fd, &status));
    EXPECT((5ull << 30) + 3, status.size);
    OK(fd_filestat_set_size(fd, 2));
    OK(fd_allocate(fd, 1, 3));
    OK(fd_advise(fd, 0, 4, __WASI_ADVICE_NOREUSE));
    OK(fd_sync(fd));
    OK(fd_datasync(fd));
    OK(fd_fdstat_set_flags(fd, __WASI_FDFLAGS_APPEND));
    OK(fd_write(fd, FROM("!"), &count));
    OK(fd_pread(fd, INTO(60), 0, &count));
    EXPECT(0, count - 5 | memcmp(text, "he\0\0!", 5));
    FAILS(EXIST, path_open(BOX, FOLLOW, "a", CREATE | __WASI_OFLAGS_EXCL, READ, 0, 0, &other));
    FAILS(NOTDIR, path_open(BOX, FOLLOW, "a/", 0, READ, 0, 0, &other));
    FAILS(NOTDIR, path_open(fd, FOLLOW, "b", 0, READ, 0, 0, &other));
    FAILS(NOENT, path_open(BOX, FOLLOW, "", 0, READ, 0, 0, &other));
    OK(fd_close(fd));
    FAILS(BADF, fd_close(fd));
}

static void descriptors(void) {
    __wasi_fd_t reader = opened("a", 0, READ, 0), writer = opened("a", __WASI_OFLAGS_TRUNC, WRITE, __WASI_FDFLAGS_SYNC);
    __wasi_fdstat_t about;
    FAILS(BADF, fd_write(reader, FROM("x"), &count));
    FAILS(BADF, fd_read(writer, INTO(1), &count));
    FAILS(BADF, fd_renumber(writer, 99));
    OK(fd_renumber(writer, reader));
    FAILS(BADF, fd_fdstat_get(writer, &about));
    OK(fd_fdstat_get(reader, &about));
    EXPECT(__WASI_FILETYPE_REGULAR_FILE, about.fs_filetype);
    EXPECT(__WASI_FDFLAGS_SYNC, about.fs_flags);
    EXPECT(WRITE, about.fs_rights_base & (READ | WRITE | __WASI_RIGHTS_PATH_OPEN));
    OK(fd_fdstat_set_rights(reader, WRITE | __WASI_RIGHTS_FD_TELL, 0));
    OK(fd_tell(reader, &place));
    FAILS(NOTCAPABLE, fd_seek(reader, 1, __WASI_WHENCE_SET, &place));
    FAILS(NOTCAPABLE, fd_fdstat_set_rights(reader, about.fs_rights_base, 0));
    OK(fd_close(reader));
}

static void links_and_times(void) {
    const __wasi_timestamp_t early = 1000000123456789, late = 4000000000000000001;
    __wasi_fd_t fd = opened("a", 0, READ, 0);
    OK(path_symlink("a", BOX, "soft"));
    OK(path_link(BOX, FOLLOW, "soft", BOX, "hard"));
    OK(fd_filestat_set_times(fd, early, 0, __WASI_FSTFLAGS_ATIM | __WASI_FSTFLAGS_MTIM_NOW));
    OK(path_filestat_set_times(BOX, FOLLOW, "soft", 0, late, __WASI_FSTFLAGS_MTIM));
    FAILS(INVAL, fd_filestat_set_times(fd, 0, 0, __WASI_FSTFLAGS_ATIM | __WASI_FSTFLAGS_ATIM_NOW));
    OK(path_filestat_get(BOX, 0, "hard", &status));
    EXPECT(2, status.nlink);
    EXPECT(0, status.size);
    EXPECT(early, status.atim);
    EXPECT(late, status.mtim);
    OK(path_filestat_get(BOX, 0, "soft", &status));
    EXPECT(__WASI_FILETYPE_SYMBOLIC_LINK, status.filetype);
    OK(fd_close(fd));
    FAILS(LOOP, path_open(BOX, 0, "soft", 0, READ, 0, 0, &fd));
    OK(path_symlink("./circle", BOX, "circle"));
    FAILS(LOOP, path_open(BOX, FOLLOW, "circle", 0, READ, 0, 0, &fd));
    OK(path_readlink(BOX, "circle", memset(text, 0, sizeof text), 4, &count));
    EXPECT(0, count - 4 | strcmp(text, "./ci"));
    FAILS(INVAL, path_readlink(BOX, "a", (uint8_t *)text, 4, &count));
    for (const char **name = (const char *[]){"a", "soft", "hard", "circle", 0}; *name; name++)
        OK(path_unlink_file(BOX, *name));
}

/* Entries are read into a buffer that cuts the second one short, and each is removed as it comes. */
static void folders(void) {
    uint8_t buffer[sizeof(__wasi_dirent_t) + 20];
    __wasi_dirent_t entry = {0};
    int files = 0, dots = 0;
    OK(path_create_directory(BOX, "old/"));
    FAILS(EXIST, path_create_directory(BOX, "old"));
    for (int i = 0; i < 100; i++) sprintf(text, "old/../old//file%d", i), OK(fd_close(opened(text, CREATE, WRITE, 0)));
    OK(path_rename(BOX, "old/", BOX, "new"));
    FAILS(NOTEMPTY, path_remove_directory(BOX, "new"));
    FAILS(ISDIR, path_unlink_file(BOX, "new"));
    FAILS(NOTDIR, path_unlink_file(BOX, "new/file0/"));
    FAILS(ISDIR, path_open(BOX, 0, "absent/", CREATE, WRITE, 0, 0, &(__wasi_fd_t){0}));
    __wasi_fd_t folder = opened("new", __WASI_OFLAGS_DIRECTORY, READ, 0);
    while (OK(fd_readdir(folder, buffer, sizeof buffer, entry.d_next, &count)), count) {
        memcpy(&entry, buffer, sizeof entry);
        memcpy(memset(text, 0, sizeof text), buffer + sizeof entry, entry.d_namlen);
        if (entry.d_type == __WASI_FILETYPE_DIRECTORY && ++dots) continue;
        OK(path_filestat_get(folder, 0, text, &status));
        EXPECT(status.ino, entry.d_ino);
        OK(path_unlink_file(folder, text));
        files++;
    }
    EXPECT(100, files);
    EXPECT(2, dots);
    OK(fd_close(folder));
    OK(path_remove_directory(BOX, "new//"));
}

int main(void) {
    granted();
    contents();
    descriptors();
    links_and_times();
    folders();
    puts("all is well");
}
