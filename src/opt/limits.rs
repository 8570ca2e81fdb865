//! Every budget of the optimiser. They count steps and instructions, never time, so the output is the same on any
//! machine. Past one, a pass leaves the code as it is.

// Folding.

/// A fold queues only its neighbours at once. What it changes further off waits for another wave of visits, and a loop
/// that it cuts open for another sweep. There are no more of either than this.
pub const FOLD_ROUNDS: usize = 12;
/// So that folding ends even if rules undo each other.
pub const FOLDS_PER_INSTRUCTION: usize = 16;

/// How many users deep a change makes the rules look again at instructions that they have seen.
pub const CHANGE_REACH: u8 = 1;
/// The insertions that an `extractvalue` or an `extractelement` looks back through.
pub const INSERTS: usize = 128;
/// The length of a constant string that a library call is worked out from.
pub const STRING_BYTES: usize = 1 << 14;

// Stack slots.

/// The size of the dominance frontiers, and of all the phis: a fixed number, and more for each instruction.
pub const PHI_STEPS: usize = 1 << 20;
pub const PHI_STEPS_PER_INSTRUCTION: usize = 32;
/// Past that, a slot is promoted only if its phis are no larger than this for each block that accesses it.
pub const PHI_STEPS_PER_ACCESS: usize = 16;
pub const PROMOTION_ROUNDS: usize = 6;
/// A slot is left whole if it would fall into more pieces.
pub const SLOT_PIECES: usize = 64;
/// The fields, at all levels, of an aggregate that is taken apart.
pub const AGGREGATE_FIELDS: u64 = 40;
/// The scalars that stand for bytes which are only copied.
pub const COPIED_SCALARS: usize = 6;
/// The size of an `alloca` that moves to the entry block, and so takes its room on every path.
pub const HOISTED_SLOT_BYTES: u64 = 4096;

// Memory.

/// The offsets, and the operations inside one index, that an address is followed through.
pub const ADDRESS_STEPS: usize = 6;
/// The offsets, or the choices of phis and selects, that are followed to find a pointer's object.
pub const OBJECT_STEPS: usize = 16;
/// The uses of a pointer that are looked at before it is taken to escape.
pub const ESCAPE_USES: usize = 400;
/// The writes and merges that one search goes back through.
pub const MEMORY_STEPS: usize = 100;
/// The same, for a search that would make phis.
pub const MERGE_STEPS: usize = 20;
/// The instructions or writes that are searched along a straight line.
pub const STRAIGHT_STEPS: usize = 24;
/// The accesses to one address among which a dominating one is sought.
pub const EARLIER_ACCESSES: usize = 16;
/// The places that dead store elimination keeps in mind.
pub const DOOMED_PLACES: usize = 24;

// Conditions.

pub const FACTS_PER_VALUE: usize = 8;
/// How many instructions deep the bounds of a value are worked out.
pub const BOUNDS_DEPTH: u32 = 3;
/// The dominators of a loop whose branches are taken into account.
pub const GUARD_DEPTH: usize = 12;

// Control flow.

/// The edges into a block that a step looks through.
pub const EDGES_PER_BLOCK: usize = 48;
/// The cases of a switch that a step looks through for each of its edges.
pub const CASES_SEARCHED: usize = 256;
pub const VISITS_PER_BLOCK: usize = 24;
/// The instructions of one arm that run whether or not it is taken.
pub const SELECT_ARM: usize = 2;
/// The selects that replace one branch.
pub const SELECTS: usize = 2;
/// The same two, in a loop that searches or merges.
pub const SEARCH_ARM: usize = 4;
pub const SEARCH_SELECTS: usize = 4;
pub const THREADED_INSTRUCTIONS: usize = 6;
/// The edges before a block whose conditions may decide it.
pub const THREADING_EDGES: usize = 4;
/// The steps of threading for each instruction of a function. Copying an instruction takes as many.
pub const THREADING_FUEL: usize = 8;
/// A copied block adds an edge to each successor, whose phis are searched. So many of their edges take one step.
pub const EDGES_PER_THREADING_STEP: usize = 8;
pub const TWIN_INSTRUCTIONS: usize = 8;
pub const TABLE_ROWS: usize = 1024;

// Loops.

/// A loop with this many levels inside it is left alone.
pub const LOOP_LEVELS: usize = 8;
/// Each round can unroll one level of a nest.
pub const LOOP_ROUNDS: usize = 2;
pub const ROTATED_INSTRUCTIONS: usize = 20;
/// The accesses of a loop that each load or store of it is compared with.
pub const LOOP_ACCESSES: usize = 128;
pub const PROMOTED_PLACES: usize = 16;
pub const PROMOTION_EXITS: usize = 8;
pub const COUNTERS: usize = 16;
pub const UNROLLED_TURNS: usize = 32;
/// The size of all the turns together.
pub const UNROLLED_INSTRUCTIONS: usize = 150;
pub const UNSWITCHED_INSTRUCTIONS: usize = 40;
/// The instructions that unrolling and unswitching may add to a function, besides half as many as it has.
pub const LOOP_GROWTH: usize = 400;

// Vectorising.

pub const VECTORIZED_INSTRUCTIONS: usize = 200;
/// The loads and stores of a loop, which are compared in pairs.
pub const VECTORIZED_ACCESSES: usize = 64;
pub const VECTORIZED_CASES: usize = 6;
/// A loop with this many turns is not unrolled if vectors can do them all.
pub const TURNS_FOR_VECTORS: usize = 8;
/// What is checked before a vector loop.
pub const VECTOR_CHECKS: usize = 12;
/// The turns that are done at once.
pub const LANES: u32 = 64;

// Inlining. A cost is about a number of machine instructions, beyond those of the call. Every later pass pays for what
// is inlined, and higher thresholds buy little speed for that.

pub const INLINE_COLD: i64 = 1;
pub const INLINE_SMALL: i64 = 10;
pub const INLINE_PLAIN: i64 = 25;
/// For a callee that is `inlinehint`, or one block.
pub const INLINE_HINTED: i64 = 55;
pub const INLINE_IN_LOOP: i64 = 75;
/// For the only call of a local function, which then goes.
pub const INLINE_ONLY_CALL: i64 = 100;
pub const INLINE_ONLY_CALL_IN_LOOP: i64 = 1000;
/// The blocks of a loop whose calls count as hot.
pub const HOT_LOOP_BLOCKS: usize = 24;
/// A callee that costs more than this many times the threshold is not searched for what its arguments would save.
pub const ESTIMATED_SHARE: i64 = 40;
/// The size of all of a callee's slots, which a recursive caller would hold at every level.
pub const INLINED_FRAME_BYTES: u64 = 1024;
/// How often a function is cleaned up, each time after inlining what the last time uncovered.
pub const REFINING_ROUNDS: usize = 3;
/// How many copies deep a call may be.
pub const INLINING_DEPTH: usize = 12;
/// The instructions that may be inlined into a function, besides [`INLINED_PER_INSTRUCTION`] for each that it has.
pub const INLINED_INTO_ONE: i64 = 20_000;
pub const INLINED_PER_INSTRUCTION: i64 = 8;
/// Past this many edges into a phi that follows a call, each [`EDGES_PER_INLINED`] count as an inlined instruction.
pub const INLINING_FREE_EDGES: usize = 1024;
pub const EDGES_PER_INLINED: usize = 32;
/// How far `alwaysinline` may go past that.
pub const FORCED_INLINING: i64 = 200_000;

// Lint.

/// Walks over a function. One whose values have not settled by then gets no warnings.
pub const LINT_SWEEPS: usize = 64;
/// The blocks that are followed from an `llvm.assume` in search of an `unreachable`.
pub const LINT_JUMPS: usize = 4;
