//! The file formats of executables.

use object::ReadRef;
use strict_runtime::native::System;

use crate::patch::Patch;
use crate::{elf, mach_o, pe};

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Elf,
    Pe,
    MachO,
}

impl Format {
    pub fn of_system(system: System) -> Format {
        match system {
            System::Linux => Format::Elf,
            System::Windows => Format::Pe,
            System::MacOs => Format::MachO,
        }
    }

    /// Gives nothing if the carrier is not laid out as its linker left it.
    pub fn join(self, carrier: &[u8], payload: &[u8]) -> Option<Patch> {
        match self {
            Format::Elf => elf::join(carrier, payload),
            Format::Pe => pe::join(carrier, payload),
            Format::MachO => mach_o::join(carrier, payload).map(Patch::whole),
        }
    }
}

/// Whether this is an executable that `join` has made, in any format.
pub(crate) fn has_payload<'a>(file: impl ReadRef<'a>) -> bool {
    elf::has_payload(file) || pe::has_payload(file) || mach_o::has_payload(file)
}
