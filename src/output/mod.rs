//! The files that a compiled module can become: assembly for GNU as or for the simulators, and ELF objects.
//!
//! Each function is printed or encoded by itself, on any thread, and the results are then joined in source order.

pub mod elf;
pub mod gnu;
pub mod simulator;

/// One function, in the form that its file takes.
pub enum Code {
    Printed(gnu::Chunk),
    Encoded(elf::Function),
}

impl Code {
    pub fn printed(self) -> gnu::Chunk {
        let Code::Printed(chunk) = self else { unreachable!("the functions of a file of assembly are printed") };
        chunk
    }

    pub fn encoded(self) -> elf::Function {
        let Code::Encoded(function) = self else { unreachable!("the functions of an object are encoded") };
        function
    }
}

/// A file that modules are added to.
pub enum File {
    Assembly(gnu::Assembly),
    Object(Box<elf::Object>),
}
