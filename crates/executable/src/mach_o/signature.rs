//! The ad hoc signature without which macOS starts nothing on Apple's processors: a hash of each page, and no key.
//!
//! It has the form that Apple's linker writes, so `strip` renews it and `codesign` replaces it.

use object::macho::{
    self, CsBlobIndex, CsCodeDirectoryV0, CsCodeDirectoryV1, CsCodeDirectoryV2, CsCodeDirectoryV3, CsCodeDirectoryV4,
    CsSuperBlob,
};
use object::pod;
use sha2::{Digest, Sha256};

const PAGE: u32 = 4096;
const HASH_BYTES: u32 = 32;
/// A signature is a table of parts. This one has only the code directory.
const TABLE_BYTES: u32 = (size_of::<CsSuperBlob>() + size_of::<CsBlobIndex>()) as u32;
/// Of scattered pages, a team and files above 4 GB.
const UNUSED_BYTES: usize =
    size_of::<CsCodeDirectoryV1>() + size_of::<CsCodeDirectoryV2>() + size_of::<CsCodeDirectoryV3>();
const DIRECTORY_HEADER_BYTES: u32 =
    (size_of::<CsCodeDirectoryV0>() + UNUSED_BYTES + size_of::<CsCodeDirectoryV4>()) as u32;

pub(super) struct Signature<'a> {
    name: &'a str,
    signed_bytes: u32,
    /// Of the segment with the code, which starts the file.
    text_bytes: u64,
}

impl Signature<'_> {
    pub fn new(name: &str, signed_bytes: u32, text_bytes: u64) -> Signature<'_> {
        Signature { name, signed_bytes, text_bytes }
    }

    pub fn size(&self) -> u32 {
        TABLE_BYTES + self.hashes_offset() + self.pages() * HASH_BYTES
    }

    pub fn append_to(&self, file: &mut Vec<u8>) {
        assert_eq!(file.len(), self.signed_bytes as usize);
        let hashes: Vec<u8> = file.chunks(PAGE as usize).flat_map(Sha256::digest).collect();
        let table = CsSuperBlob {
            magic: macho::CSMAGIC_EMBEDDED_SIGNATURE.into(),
            length: self.size().into(),
            count: 1.into(),
        };
        let entry = CsBlobIndex { slot: macho::CSSLOT_CODEDIRECTORY.into(), offset: TABLE_BYTES.into() };
        let directory = CsCodeDirectoryV0 {
            magic: macho::CSMAGIC_CODEDIRECTORY.into(),
            length: (self.size() - TABLE_BYTES).into(),
            version: macho::CS_SUPPORTSEXECSEG.into(),
            flags: (macho::CS_ADHOC | macho::CS_LINKER_SIGNED).into(),
            hash_offset: self.hashes_offset().into(),
            ident_offset: DIRECTORY_HEADER_BYTES.into(),
            n_special_slots: 0.into(),
            n_code_slots: self.pages().into(),
            code_limit: self.signed_bytes.into(),
            hash_size: HASH_BYTES as u8,
            hash_type: macho::CS_HASHTYPE_SHA256,
            platform: 0,
            page_size: PAGE.ilog2() as u8,
            spare2: 0.into(),
        };
        let text = CsCodeDirectoryV4 {
            exec_seg_base: 0.into(),
            exec_seg_limit: self.text_bytes.into(),
            exec_seg_flags: macho::CS_EXECSEG_MAIN_BINARY.into(),
        };
        file.extend(pod::bytes_of(&table));
        file.extend(pod::bytes_of(&entry));
        file.extend(pod::bytes_of(&directory));
        file.extend([0; UNUSED_BYTES]);
        file.extend(pod::bytes_of(&text));
        file.extend(self.name.bytes().chain([0]));
        file.extend(hashes);
    }

    fn pages(&self) -> u32 {
        self.signed_bytes.div_ceil(PAGE)
    }

    /// Within the code directory.
    fn hashes_offset(&self) -> u32 {
        DIRECTORY_HEADER_BYTES + self.name.len() as u32 + 1
    }
}
