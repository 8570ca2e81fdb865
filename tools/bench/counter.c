/* A qemu plugin that counts the instructions of a single-threaded guest. Debian does not ship qemu-plugin.h. */
#include <stdio.h>

typedef unsigned long long plugin_id;
struct block;
extern size_t qemu_plugin_tb_n_insns(const struct block *);
extern void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, void (*)(plugin_id, struct block *));
extern void qemu_plugin_register_vcpu_tb_exec_cb(struct block *, void (*)(unsigned, void *), int flags, void *);
extern void qemu_plugin_register_atexit_cb(plugin_id, void (*)(plugin_id, void *), void *);

const int qemu_plugin_version = PLUGIN_API;
static unsigned long long total;

static void on_entry(unsigned cpu, void *length) { total += (size_t)length; }

static void on_new_block(plugin_id plugin, struct block *block) {
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_entry, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void on_guest_exit(plugin_id plugin, void *unused) { fprintf(stderr, "instructions: %llu\n", total); }

int qemu_plugin_install(plugin_id plugin, const void *about_qemu, int count, char **arguments) {
    qemu_plugin_register_atexit_cb(plugin, on_guest_exit, 0);
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_new_block);
    return 0;
}
