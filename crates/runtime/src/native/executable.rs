//! Memory that holds code. It is never writable and executable at once.

use std::io;

use memmap2::{Mmap, MmapMut};

pub(super) struct Executable(Mmap);

impl Executable {
    pub fn new(code: &[u8]) -> io::Result<Executable> {
        let mut memory = MmapMut::map_anon(code.len())?;
        memory.copy_from_slice(code);
        // An Arm processor does not notice by itself that instructions were written as data.
        #[cfg(target_arch = "aarch64")]
        // SAFETY: the range is that of the mapping.
        unsafe { icache_coherence::clear_cache(memory.as_ptr().cast(), memory.len()) }.map_err(io::Error::other)?;
        memory.make_exec().map(Executable)
    }

    pub fn address(&self, offset: u32) -> usize {
        self.0.as_ptr() as usize + offset as usize
    }
}
