//! The bytes that `strict build` has joined to the running executable.
//!
//! The system maps them with the rest of the file, and a small section says where. So looking for them reads one word.

/// The section that holds two little-endian 64-bit numbers: the distance in memory from itself to the payload, and the
/// payload's length. Both are 0 while there is none. It is ordinary data, which `patchelf` and its like never move.
pub const ELF_LOCATOR: &str = ".strict.locator";
/// The same on Windows, where a name has eight bytes.
pub const PE_LOCATOR: [u8; 8] = *b".strloc\0";
/// On macOS it is alone in this segment, and grows to hold the payload.
pub const MACH_O_SEGMENT: &str = "__STRICT";
pub const LOCATOR_BYTES: usize = 16;
/// The owner of an empty note, whose entry in ELF's table of segments is there for the payload to take.
pub const NOTE_NAME: [u8; 8] = *b"Strict\0\0";

#[cfg_attr(target_os = "linux", unsafe(link_section = ".strict.locator"))]
#[cfg_attr(windows, unsafe(link_section = ".strloc"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__STRICT,__payload"))]
static mut LOCATOR: [[u8; 8]; 2] = [[0; 8]; 2];

/// Its alignment differs from that of the build id, so the linker gives the two separate segments.
#[repr(C, align(8))]
struct Note {
    name_size: u32,
    description_size: u32,
    kind: u32,
    name: [u8; 8],
    padding: u32,
}

#[cfg_attr(target_os = "linux", unsafe(link_section = ".note.strict"))]
static NOTE: Note = Note { name_size: 7, description_size: 0, kind: 1, name: NOTE_NAME, padding: 0 };

pub fn own() -> Option<&'static [u8]> {
    // Only an executable that looks for a payload needs the note.
    std::hint::black_box(&NOTE);
    let locator = &raw const LOCATOR;
    // SAFETY: nothing writes this static. The read is volatile since the file was changed after compiling.
    let [distance, length] = unsafe { locator.read_volatile() }.map(|bytes| u64::from_le_bytes(bytes) as usize);
    let start = std::ptr::with_exposed_provenance(locator.addr() + distance);
    // SAFETY: whoever filled in the locator has had the system map so many bytes at this distance.
    (length > 0).then(|| unsafe { std::slice::from_raw_parts(start, length) })
}
