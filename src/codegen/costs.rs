//! What the allocator and the layout trade against each other: running an instruction, and having it at all.
//!
//! The unit is one plain instruction, run once for each call of the function.

/// What a function's code is chosen for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Goal {
    #[default]
    Fast,
    /// `optsize`: an instruction must save many runs of another.
    Small,
    /// `minsize`: even a slow instruction is taken if it is shorter.
    Smallest,
}

/// What things cost on one target.
#[derive(Clone, Copy)]
pub struct Costs {
    /// A taken conditional branch, where an unconditional jump costs 1.
    pub taken_branch: f32,
    /// Saving and restoring one register.
    pub save: f32,
    /// The size of the instruction that restores it, where a plain one has 1.
    pub restore_size: f32,
    /// The bytes of a plain instruction, whether or not it runs.
    pub bulk: f32,
}

impl Costs {
    /// The same, in a function with this goal.
    pub fn toward(self, goal: Goal) -> Costs {
        if goal == Goal::Fast { self } else { Costs { bulk: 30.0, ..self } }
    }

    /// An instruction that runs this often.
    #[inline]
    pub fn price(&self, frequency: f32) -> f32 {
        frequency + self.bulk
    }

    /// One more saved register, in a function whose prologues run this often.
    pub fn of_saving(&self, frequency: f32) -> f32 {
        self.save * frequency + 2.0 * self.restore_size * self.bulk
    }
}
