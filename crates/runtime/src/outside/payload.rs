//! The bytes that `strict build` has joined to the running executable.
//!
//! The system maps them with the rest of the file, and an ELF note says where. So looking for them reads one word.

/// Whether executables on this kind of computer can carry a payload.
pub const IS_SUPPORTED: bool = cfg!(all(target_os = "linux", target_pointer_width = "64", target_endian = "little"));

/// The owner of the note. Its description is two little-endian 64-bit numbers: the distance in memory from the
/// description to the payload, and the payload's length. Both are 0 while there is none.
pub const NOTE_NAME: [u8; 8] = *b"Strict\0\0";

#[repr(C)]
struct Note {
    name_size: u32,
    description_size: u32,
    kind: u32,
    name: [u8; 8],
    description: [[u8; 8]; 2],
}

#[cfg_attr(target_os = "linux", unsafe(link_section = ".note.strict"))]
static NOTE: Note = Note { name_size: 7, description_size: 16, kind: 1, name: NOTE_NAME, description: [[0; 8]; 2] };

pub fn own() -> Option<&'static [u8]> {
    let description = &raw const NOTE.description;
    // SAFETY: this reads a static. It is volatile since the file was changed after compiling.
    let [distance, length] = unsafe { description.read_volatile() }.map(|bytes| u64::from_le_bytes(bytes) as usize);
    let start = std::ptr::with_exposed_provenance(description.addr() + distance);
    // SAFETY: whoever filled in the note has added a read-only segment of this length at this distance.
    (length > 0).then(|| unsafe { std::slice::from_raw_parts(start, length) })
}
