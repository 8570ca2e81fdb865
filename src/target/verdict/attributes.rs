//! The verdicts on attributes, and on the metadata of globals.

use super::{On, Row, harmless, honoured, refused};

const HARDENING: &str = "This hardening is not applied";
const OTHER_PROCESSOR: &str = "For other processors or systems";

#[rustfmt::skip]
pub const FUNCTIONS: &[Row] = &[
    honoured(r#""target-cpu" "target-features" "use-soft-float""#, "For each function; see the tables below"),
    honoured("noimplicitfloat", "Block copies use no vector register"),
    honoured(r#"alignstack "stackrealign""#, "The prologue aligns the stack for the frame and for callees"),
    honoured("naked", "No prologue or epilogue. Code that needs a frame is refused"),
    honoured(r#""frame-pointer""#, "`all` and `reserved` keep one, and the two `non-leaf` values do if the function calls. `ghccc` overrides it"),
    honoured("noredzone", "Nothing is kept below the stack pointer"),
    honoured(r#"ssp sspstrong sspreq "stack-protector-buffer-size""#, "Arrays lie just below a secret, which is checked before each return"),
    honoured(r#""probe-stack" "stack-probe-size""#, "Each new page is touched in order, by inline code whatever routine is named"),
    honoured(r#""irc-signaling-nans""#, "`x * 1.0` and its kin stay, since they quiet a signalling NaN"),
    honoured(r#""no-jump-tables""#, "A `switch` becomes comparisons"),
    honoured(r#""disable-tail-calls""#, "Only `musttail` calls become jumps"),
    honoured(r#"nobuiltin "no-builtins" "no-builtin-bcmp""#, "`bcmp`, the one library function that is ever expanded, is called"),
    honoured(r#""trap-func-name""#, "A trap calls that function"),
    honoured(
        r#""instrument-function-entry" "instrument-function-entry-inlined" "instrument-function-exit" "instrument-function-exit-inlined""#,
        "The hook is called: `mcount` under any of its names, or one of `__cyg_profile_func_*`",
    ),
    honoured(r#""fentry-call""#, "`__fentry__` is called before the prologue").on(On::X86),
    honoured("nocf_check", "The entry has no `endbr`, and the call is `notrack`").on(On::X86),
    honoured(r#""no_caller_saved_registers""#, "The function keeps every register but its result's. Refused under AVX-512").on(On::X86),
    honoured(r#""indirect-tls-seg-refs""#, "The thread pointer is always loaded first").on(On::X86),
    honoured(r#""interrupt""#, "The handler saves what it uses and returns with `eret`. It needs release 2, static code and no floats").on(On::Mips),
    honoured(r#""long-call" "short-call""#, "Static code calls through a register, or with `jal`").on(On::Mips),
    honoured(r#""implicit-section-name""#, "The function goes in that section"),
    honoured(r#""dontcall-error""#, "A direct call of the function is an error"),
    honoured("returns_twice", "No two values of a caller share a slot"),
    honoured("nounwind uwtable", "A function has unwind tables unless it has the first and lacks the second"),
    honoured("prefalign", "The code is aligned to that, in place of the target's choice"),
    honoured("cold", "A call of it moves its block away"),
    honoured("minsize optsize", "The code is not padded, and shares more of its tails. Under `minsize`, division by a constant is a division"),
    honoured("nomerge", "Each such call or trap keeps an address of its own"),
    honoured(r#"denormal_fpenv "denormal-fp-math" "denormal-fp-math-f32""#, "Folds and proofs assume no more than they say. The back end computes no float ahead of time"),
    honoured("strictfp", "Its float operations are the constrained intrinsics. No pass merges, moves or drops a call that has it"),
    harmless(
        r#"allockind allocsize argmemonly builtin convergent inaccessiblememonly inaccessiblemem_or_argmemonly memory mustprogress nocallback nocreateundeforpoison nodivergencesource nofree norecurse noreturn nosync readnone readonly speculatable vscale_range willreturn writeonly "alloc-family" "alloc-variant-zeroed" "modular-format""#,
        "Promises that an optimiser may use",
    ),
    harmless(
        r#"alwaysinline flatten hot inlinehint jumptable noduplicate noinline noipa nooutline noprofile optdebug optforfuzzing optnone skipprofile "tune-cpu" "prefer-vector-width" "min-legal-vector-width" "function-inline-cost" "inline-max-stacksize" "use-sample-profile" "profile-sample-accurate" "sample-profile-suffix-elision-policy" "no-inline-line-tables" "no-realign-stack" "vector-function-abi-variant""#,
        "Advice on speed, size or profiles, which changes no result",
    ),
    harmless(
        r#""approx-func-fp-math" "less-precise-fpmad" "no-infs-fp-math" "no-nans-fp-math" "no-signed-zeros-fp-math" "no-trapping-math" "reciprocal-estimates" "unsafe-fp-math""#,
        "Leave to be inexact, which is not taken",
    ),
    harmless("null_pointer_is_valid", "The back end takes no access to be undefined"),
    harmless("nonlazybind", "Changes only when a symbol is bound"),
    harmless(
        "disable_sanitizer_instrumentation nosanitize_bounds nosanitize_coverage sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type",
        "For the passes that instrument the IR, which a front end runs; llc adds nothing either",
    ),
    harmless("coro_elide_safe coro_only_destroy_when_complete presplitcoroutine", "For the passes that split coroutines, whose intrinsics are refused"),
    harmless(r#""dontcall-warn" "warn-stack-size""#, "They ask for a warning, and change no code"),
    harmless(r#""xray-ignore-loops" "xray-log-args" "xray-skip-entry" "xray-skip-exit" "patchable-function-entry-section""#, "They adjust what is refused"),
    harmless(r#""nomips16" "nomicromips""#, "All code is in the standard encoding").on(On::Mips),
    harmless(
        r#"hybrid_patchable sanitize_memtag "backchain" "branch-protection-pauth-lr" "branch-target-enforcement" "cmse_nonsecure_call" "cmse_nonsecure_entry" "guard_nocf" "guarded-control-stack" "loader-replaceable" "mnop-mcount" "mrecord-mcount" "no-prototype" "no-stack-arg-probe" "packed-stack" "ptrauth-auth-traps" "ptrauth-calls" "ptrauth-indirect-gotos" "ptrauth-returns" "sign-return-address" "sign-return-address-key" "thunk" "uniform-work-group-size""#,
        OTHER_PROCESSOR,
    ),
    refused("safestack shadowcallstack speculative_load_hardening", HARDENING),
    refused("fn_ret_thunk_extern", HARDENING).on(On::X86),
    refused(r#""zero-call-used-regs""#, HARDENING).unless("skip"),
    refused(r#""split-stack""#, "Segmented stacks are not built"),
    refused(r#""patchable-function-entry" "patchable-function-prefix""#, "No room is left for patches").unless("0"),
    refused(r#""patchable-function""#, "No room is left for patches"),
    refused(r#""function-instrument""#, "XRay's tracing is not built").unless("xray-never"),
    honoured(r#""xray-instruction-threshold""#, "One block with fewer instructions is not traced; any other function is refused"),
    refused(r#""no_callee_saved_registers""#, "No caller expects to lose every register").on(On::X86),
    refused(r#""mips16" "micromips""#, "Only the standard encoding is built").on(On::Mips),
];

/// The legaliser refuses these where it lays out a call.
#[cfg(test)]
#[rustfmt::skip]
pub const PARAMETERS: &[Row] = &[
    honoured("byval sret inreg nest signext zeroext", "The argument or result is passed as llc passes it"),
    honoured("align alignstack", "They align `byval` memory, and the caller's stack with it"),
    honoured("elementtype immarg", "They describe an operand of inline assembly or of an intrinsic"),
    harmless("byref noext", "The argument is passed like any other"),
    harmless(
        "allocalign allocptr captures dead_on_return dead_on_unwind dereferenceable dereferenceable_or_null initializes noalias nocapture nofpclass nofree nonnull noundef range readnone readonly returned writable writeonly",
        "Promises that an optimiser may use",
    ),
    refused("inalloca preallocated", "Windows's argument blocks are not built"),
    refused("swiftasync swifterror swiftself", "Swift's registers are not built"),
];

#[cfg(test)]
#[rustfmt::skip]
pub const VARIABLES: &[Row] = &[
    honoured(r#""bss-section" "data-section" "relro-section" "rodata-section""#, "A variable of that kind goes in that section"),
    honoured("code_model", "On x86-64, a `large` variable may lie past 2 GiB"),
    honoured("externally_initialized", "It goes in a section that can be written"),
    harmless("no_sanitize_address no_sanitize_hwaddress sanitize_address_dyninit", "For the passes that instrument the IR"),
    harmless("partition", "The program is linked as one partition"),
    harmless(r#"dllexport dllimport sanitize_memtag "toc-data""#, OTHER_PROCESSOR),
];

#[rustfmt::skip]
pub const METADATA: &[Row] = &[
    honoured("!associated", "The linker keeps or drops the global with the other one"),
    honoured("!dbg", "DWARF, which never changes the code"),
    honoured("!func_sanitize", "The signature lies before the function"),
    harmless("!absolute_symbol !callback !exclude !prof !section_prefix !type !vcall_visibility", "Promises and advice, without which the program runs the same"),
    refused("!kcfi_type", HARDENING),
    refused("!pcsections", "The tables of addresses are not built"),
];
