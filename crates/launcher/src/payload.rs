//! The bytes that `strict build` has joined to the running executable.
//!
//! The system maps them with the rest of the file, and a small section says where. So looking for them reads one word.

/// Whether executables on this kind of computer can carry a payload.
pub const IS_SUPPORTED: bool = cfg!(all(target_os = "linux", target_pointer_width = "64", target_endian = "little"));

/// The section that holds two little-endian 64-bit numbers: the distance in memory from itself to the payload, and the
/// payload's length. Both are 0 while there is none. It is ordinary data, which `patchelf` and its like never move.
pub const LOCATOR_SECTION: &str = ".strict.locator";
/// The owner of an empty note, whose entry in the table of segments is there for the payload to take.
pub const NOTE_NAME: [u8; 8] = *b"Strict\0\0";

#[cfg_attr(target_os = "linux", unsafe(link_section = ".strict.locator"))]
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
    // SAFETY: whoever filled in the locator has added a read-only segment of this length at this distance.
    (length > 0).then(|| unsafe { std::slice::from_raw_parts(start, length) })
}
