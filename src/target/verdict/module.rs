//! The verdicts on module flags and triples. `~` stands for a space within a name.

use super::{On, Row, harmless, honoured, refused};

#[rustfmt::skip]
pub const FLAGS: &[Row] = &[
    honoured(r#""Code~Model" "Large~Data~Threshold""#, "The small, kernel, medium and large models of x86-64. 32-bit code reaches everything"),
    honoured(r#""PIE~Level""#, "An executable gets the faster thread-local models"),
    honoured(r#""override-stack-alignment""#, "What a function assumes on entry and keeps for its callees. On MIPS, less than 8 is refused"),
    honoured(r#""NumRegisterParameters""#, "On i686, calls of the C library pass that many words in registers").on(On::X86),
    honoured(
        r#""stack-protector-guard" "stack-protector-guard-offset" "stack-protector-guard-reg" "stack-protector-guard-symbol""#,
        "Where the secret is",
    ).on(On::X86),
    honoured(r#""cf-protection-branch" "cf-protection-return""#, "`endbr` at each indirect target, and the note for the linker").on(On::X86),
    harmless(r#""PIC~Level" "RtLibUseGOT" "SemanticInterposition" "direct-access-external-data""#, "`-relocation-model` and `dso_local` decide how a symbol is reached"),
    harmless(r#""frame-pointer" "uwtable""#, "For functions that a pass adds; the others have attributes"),
    harmless(r#""CodeView" "CodeViewGHash" "DWARF64" "Debug~Info~Version" "Dwarf~Version" "debug-info-assignment-tracking""#, "The form of debug information, which never changes the code"),
    harmless(r#""wchar_size" "short_enum" "min_enum_size" "MaxTLSAlign" "StrictVTablePointers" "openmp""#, "They record what the front end did"),
    harmless(
        r#""CG~Profile" "CFI~Canonical~Jump~Tables" "CSProfileSummary" "Cross-DSO~CFI" "EnableSplitLTOUnit" "MemProfProfileFilename" "ProfileSummary" "ThinLTO" "UnifiedLTO" "Virtual~Function~Elim" "alloc-token-mode" "cfi-normalize-integers""#,
        "For profiles, link-time optimisation and passes over the IR",
    ),
    harmless(r#""SkipRaxSetup""#, "Leave to drop an instruction, which is not taken").on(On::X86),
    harmless(r#""function_return_thunk_extern" "indirect_branch_cs_prefix" "kcfi-arity" "kcfi-hash" "kcfi-offset""#, "They adjust what is refused"),
    harmless(
        r#""SDK~Version" "branch-target-enforcement" "cfguard" "eh-asynch" "ehcontguard" "guarded-control-stack" "import-call-optimization" "ms-kernel" "probe-stack" "sign-return-address" "stack-probe-size" "winx64-eh-unwindv2""#,
        "For other processors or systems",
    ),
    refused(r#""kcfi""#, "This hardening is not applied"),
    refused(r#""target-abi""#, "Only O32 is built").on(On::Mips).unless("o32"),
    refused(r#""Objective-C~Image~Info~Section""#, "The section is not built"),
];

#[rustfmt::skip]
pub const SYSTEMS: &[Row] = &[
    honoured("linux gnu musl kfreebsd hurd", "On x86 the stack protector's secret is in the thread's control block, and the stack is aligned to 16 bytes"),
    honoured(
        "none elf unknown freebsd netbsd dragonfly rtems hermit",
        "The secret is `__stack_chk_guard`, and i686 code assumes a stack that is aligned to 4 bytes. So for any system that LLVM does not know",
    ),
    refused(
        "apple darwin macos ios tvos watchos xros visionos bridgeos driverkit macho windows win32 mingw cygwin cygnus msvc itanium uefi coff aix zos wasi emscripten",
        "Only ELF is built",
    ),
    refused("gnux32 muslx32 gnuabi muslabi code16 elfiamcu", "Another ABI of the same processor"),
    refused("android ohos liteos openbsd fuchsia solaris haiku nacl ps4 ps5", "Their own stack protectors, thread-local storage or tables are not built"),
];
