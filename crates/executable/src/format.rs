//! The file formats of executables.

use strict_runtime::native::System;

use crate::{elf, mach_o, pe};

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Elf,
    Pe,
    MachO,
}

impl Format {
    /// How much of a file tells its format.
    pub const MAGIC_BYTES: u64 = 4;

    pub fn of_system(system: System) -> Format {
        match system {
            System::Linux => Format::Elf,
            System::Windows => Format::Pe,
            System::MacOs => Format::MachO,
        }
    }

    pub fn of_file(start: &[u8]) -> Option<Format> {
        if start.starts_with(&object::elf::ELFMAG) {
            Some(Format::Elf)
        } else if start.starts_with(&object::pe::IMAGE_DOS_SIGNATURE.to_le_bytes()) {
            Some(Format::Pe)
        } else if start.starts_with(&object::macho::MH_MAGIC_64.to_le_bytes()) {
            Some(Format::MachO)
        } else {
            None
        }
    }

    /// Gives nothing if the carrier is not laid out as its linker left it.
    pub fn join(self, carrier: &[u8], payload: &[u8]) -> Option<Vec<u8>> {
        match self {
            Format::Elf => elf::join(carrier, payload),
            Format::Pe => pe::join(carrier, payload),
            Format::MachO => mach_o::join(carrier, payload),
        }
    }

    /// Whether this is an executable that `join` has made.
    pub fn has_payload(self, file: &[u8]) -> bool {
        match self {
            Format::Elf => elf::has_payload(file),
            Format::Pe => pe::has_payload(file),
            Format::MachO => mach_o::has_payload(file),
        }
    }
}
