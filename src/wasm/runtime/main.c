/* Runs the module named main as a command. A host's own main takes the place of this one. */
WEAK void wasm_instantiate_main(void);
WEAK void wasm_func_main___start(void);

WEAK int main(int argc UNUSED, char **argv) {
    irc_wasi_set_arguments(argv);
    if (!wasm_instantiate_main) stop("error", "no module named main is linked in");
    wasm_instantiate_main();
    if (wasm_func_main___start) wasm_func_main___start();
    return 0;
}
