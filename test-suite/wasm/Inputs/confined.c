/* Tries each call on paths that lead out of the granted folder. With an argument, reads through two names that another
 * process keeps turning into links. */
#include "expect.h"

static void refused(const char *path) {
    __wasi_fd_t fd;
    __wasi_filestat_t status;
    FAILS(NOTCAPABLE, path_open(BOX, FOLLOW, path, CREATE | __WASI_OFLAGS_TRUNC, WRITE, 0, 0, &fd));
    FAILS(NOTCAPABLE, path_filestat_get(BOX, FOLLOW, path, &status));
    FAILS(NOTCAPABLE, path_filestat_set_times(BOX, FOLLOW, path, 0, 0, __WASI_FSTFLAGS_MTIM));
    FAILS(NOTCAPABLE, path_link(BOX, FOLLOW, path, BOX, "copy"));
}

static void refused_as_entry(const char *path) {
    __wasi_size_t count;
    refused(path);
    FAILS(NOTCAPABLE, path_create_directory(BOX, path));
    FAILS(NOTCAPABLE, path_remove_directory(BOX, path));
    FAILS(NOTCAPABLE, path_unlink_file(BOX, path));
    FAILS(NOTCAPABLE, path_rename(BOX, path, BOX, "copy"));
    FAILS(NOTCAPABLE, path_rename(BOX, "sub/note", BOX, path));
    FAILS(NOTCAPABLE, path_link(BOX, 0, "sub/note", BOX, path));
    FAILS(NOTCAPABLE, path_symlink("note", BOX, path));
    FAILS(NOTCAPABLE, path_readlink(BOX, path, (uint8_t[9]){0}, 9, &count));
}

/* The first letter of the file, or 0. */
static char first_letter(const char *path) {
    __wasi_fd_t fd;
    __wasi_size_t count;
    uint8_t letter;
    if (__wasi_path_open(BOX, FOLLOW, path, 0, READ, 0, 0, &fd)) return 0;
    OK(fd_read(fd, &(__wasi_iovec_t){&letter, 1}, 1, &count));
    OK(fd_close(fd));
    return letter;
}

static void race(void) {
    const char *paths[] = {"folder/note", "file", "folder/../sub/note"};
    for (int read = 0, stopped = 0, turn = 0; read < 3000 || stopped < 3000; turn++) {
        char letter = first_letter(paths[turn % 3]);
        if (letter) EXPECT('i', letter);
        ++*(letter ? &read : &stopped);
    }
}

int main(int argc, char **argv) {
    const char *outside[] = {"..", "../outside/note", "sub/../../outside/note", "./../box/sub/note", "/sub/note",
                             "up/note", "absolute/note", "sub/chain/note", "up/new"};
    __wasi_fd_t fd, inner;
    __wasi_filestat_t status;
    if (argc > 1) return race(), puts("confined") < 0;
    for (unsigned i = 0; i < sizeof outside / sizeof *outside; i++) refused_as_entry(outside[i]);
    refused("up");
    refused("dangling");
    FAILS(NOTCAPABLE, path_filestat_get(BOX, 0, "up/", &status));
    FAILS(NOTDIR, path_remove_directory(BOX, "up/"));
    FAILS(NOTDIR, path_rename(BOX, "up/", BOX, "copy"));
    FAILS(EXIST, path_create_directory(BOX, "dangling/"));
    FAILS(EXIST, path_open(BOX, FOLLOW, "dangling", CREATE | __WASI_OFLAGS_EXCL, WRITE, 0, 0, &fd));
    FAILS(NOTCAPABLE, path_symlink("/sub", BOX, "copy"));
    EXPECT('i', first_letter("sub/home/sub/../sub/note"));
    OK(path_open(BOX, FOLLOW, "sub", __WASI_OFLAGS_DIRECTORY, READ, 0, 0, &inner));
    FAILS(NOTCAPABLE, path_open(inner, FOLLOW, "..", 0, READ, 0, 0, &fd));
    puts("confined");
}
