/* Finds what a path names, without ever leaving the folder that it starts from.
 *
 * The system is given one name at a time, with an open folder, and never follows a link: a link is read, and its text
 * takes its place in the path. The system never sees `..` either, which goes back to the folder that was open before.
 * So each step enters an entry of a folder that was reached the same way, whatever another process renames meanwhile.
 * The call that acts on the last name must not follow a link, since the name may have become one by then. */
enum { MAX_LINKS = 40, MAX_DEPTH = PATH_MAX / 2 };

/* What becomes of a link that is the last name. */
typedef enum {
    FOLLOW,
    /* It is followed only if a slash comes after it. */
    INSPECT,
    /* The call makes, removes or renames an entry. Such a call follows no link, so it can be given the slash too. */
    CHANGE,
} last_link;

/* An entry of a folder, which may not exist. */
typedef struct {
    /* The folders on the way to it, of which all but the first were opened for this. */
    int folders[MAX_DEPTH], depth;
    char path[PATH_MAX], *name;
} place;

static int folder_of(const place *at) { return at->folders[at->depth]; }

static void close_place(place *at) {
    while (at->depth) close(at->folders[at->depth--]);
}

/* Declares `name` as a place that is closed when the function returns. */
#define PLACE(name) __attribute__((cleanup(close_place))) place name; name.depth = 0

/* Copies a string of the guest's, which must lead nowhere by itself. */
static uint32_t read_path(uint32_t address, uint32_t length, char path[PATH_MAX]) {
    const uint8_t *text = guest(address, length);
    if (!text) return WASI_EFAULT;
    if (length >= PATH_MAX) return WASI_ENAMETOOLONG;
    if (memchr(text, 0, length)) return WASI_EINVAL;
    memcpy(path, text, length);
    path[length] = 0;
    return !length ? WASI_ENOENT : path[0] == '/' ? WASI_ENOTCAPABLE : WASI_SUCCESS;
}

/* If `name` is a link, starts the path again with its text and then `rest`, and sets `is_link`. */
static uint32_t expand_link(place *at, const char *name, const char *rest, int *is_link) {
    char target[PATH_MAX];
    ssize_t length = RETRY(readlinkat(folder_of(at), name, target, sizeof target));
    if (!(*is_link = length > 0)) return WASI_SUCCESS;
    if (target[0] == '/') return WASI_ENOTCAPABLE;
    if ((size_t)length + strlen(rest) >= PATH_MAX) return WASI_ENAMETOOLONG;
    memmove(at->path + length, rest, strlen(rest) + 1);
    at->name = memcpy(at->path, target, (size_t)length);
    return WASI_SUCCESS;
}

/* Goes into the folder `name`, or expands it if it is a link. */
static uint32_t enter(place *at, const char *name, char *rest, int *is_link) {
    at->name = rest + strspn(rest, "/");
    if (!strcmp(name, ".")) return WASI_SUCCESS;
    if (!strcmp(name, "..")) return at->depth ? close(at->folders[at->depth--]), WASI_SUCCESS : WASI_ENOTCAPABLE;
    if (at->depth + 1 == MAX_DEPTH) return WASI_ENAMETOOLONG;
    int folder = RETRY(openat(folder_of(at), name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)), cause = errno;
    if (folder >= 0) return at->folders[++at->depth] = folder, WASI_SUCCESS;
    TRY(expand_link(at, name, rest, is_link));
    return *is_link ? WASI_SUCCESS : guest_error(cause);
}

/* Resolves the guest's path from its folder `fd`, which must have `rights`. */
static uint32_t resolve(place *at, uint32_t fd, uint64_t rights, uint32_t address, uint32_t length, last_link last) {
    FIND(start, fd, rights);
    TRY(read_path(address, length, at->name = at->path));
    at->folders[0] = start->host;
    for (int links = 0, is_link = 0; *at->name; links += is_link) {
        char name[NAME_MAX + 1], *rest = at->name + strcspn(at->name, "/");
        size_t size = (size_t)(rest - at->name);
        if (links > MAX_LINKS) return WASI_ELOOP;
        if (size > NAME_MAX) return WASI_ENAMETOOLONG;
        memcpy(name, at->name, size);
        name[size] = 0;
        is_link = 0;
        int is_last = strcmp(name, "..") && !rest[last == CHANGE ? strspn(rest, "/") : 0];
        if (!is_last) TRY(enter(at, name, rest, &is_link));
        else if (last == FOLLOW) TRY(expand_link(at, name, rest, &is_link));
        if (is_last && !is_link) return WASI_SUCCESS;
    }
    at->name = strcpy(at->path, ".");
    return WASI_SUCCESS;
}
