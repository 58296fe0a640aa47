//! Joins a payload to an ELF executable as a segment, which the system maps, and as a section, which `strip` keeps.
//!
//! The table of segments cannot grow, so the new one takes the entry of a note that the launcher has for this purpose.

use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::{LittleEndian, ReadRef, U32, U64, pod};
use strict_launcher::payload::{ELF_LOCATOR, NOTE_NAME};

use crate::patch::{Patch, identifier, locator};

type Header = FileHeader64<LittleEndian>;
type Segment = ProgramHeader64<LittleEndian>;
type Section = SectionHeader64<LittleEndian>;

const ORDER: LittleEndian = LittleEndian;
const PAYLOAD_SECTION: &str = ".strict";
const PAYLOAD_ALIGNMENT: u64 = 16;

/// Leaves out all that the carrier does not load, such as symbols. Gives nothing if it has no note or no locator.
pub(crate) fn join(carrier: &[u8], payload: &[u8]) -> Option<Patch> {
    let mut header = *Header::parse(carrier).ok()?;
    let mut segments = header.program_headers(ORDER, carrier).ok()?.to_vec();
    let spare = segments.iter().position(|segment| has_spare_note(segment, carrier))?;
    let locator_section = section_named(ELF_LOCATOR, carrier)?;
    let loaded_bytes = segments.iter().map(|segment| segment.p_offset(ORDER) + segment.p_filesz(ORDER)).max()?;
    let added = segment_after(&segments, loaded_bytes.next_multiple_of(PAYLOAD_ALIGNMENT), payload.len() as u64)?;
    segments.remove(spare);
    segments.insert(segments.iter().rposition(is_loaded)? + 1, added);

    let mut file = Patch::keeping(carrier.get(..loaded_bytes as usize)?);
    file.pad_to(added.p_offset(ORDER) as usize);
    file.append(payload);
    let distance = added.p_vaddr(ORDER) - locator_section.sh_addr(ORDER);
    file.overwrite(locator_section.sh_offset(ORDER), &locator(distance, payload));
    if let Some((offset, id)) = build_id(carrier, payload) {
        file.overwrite(offset, &id);
    }
    file.overwrite(header.e_phoff(ORDER), pod::bytes_of_slice(&segments));
    append_sections(&mut file, &mut header, carrier, &added)?;
    file.overwrite(0, pod::bytes_of(&header));
    Some(file)
}

pub(crate) fn has_payload<'a>(file: impl ReadRef<'a>) -> bool {
    section_named(PAYLOAD_SECTION, file).is_some()
}

fn section_named<'a>(name: &str, file: impl ReadRef<'a>) -> Option<&'a Section> {
    let sections = Header::parse(file).ok()?.sections(ORDER, file).ok()?;
    Some(sections.section_by_name(ORDER, name.as_bytes())?.1)
}

fn has_spare_note(segment: &Segment, carrier: &[u8]) -> bool {
    let Ok(Some(notes)) = segment.notes(ORDER, carrier) else { return false };
    notes.map_while(Result::ok).any(|note| note.name().iter().eq(NOTE_NAME.iter().take_while(|&&byte| byte != 0)))
}

/// Where the carrier's build id lies, and one that also depends on the payload.
fn build_id(carrier: &[u8], payload: &[u8]) -> Option<(u64, Vec<u8>)> {
    let note = section_named(".note.gnu.build-id", carrier)?.notes(ORDER, carrier).ok()??.next().ok()??;
    let old = note.desc();
    let id = identifier(old, payload).into_iter().cycle().take(old.len()).collect();
    Some(((old.as_ptr().addr() - carrier.as_ptr().addr()) as u64, id))
}

fn is_loaded(segment: &Segment) -> bool {
    segment.p_type(ORDER) == elf::PT_LOAD
}

/// A read-only segment on a page of its own above all others.
fn segment_after(segments: &[Segment], offset: u64, length: u64) -> Option<Segment> {
    let last = segments.iter().filter(|segment| is_loaded(segment)).max_by_key(|segment| segment.p_vaddr(ORDER))?;
    let page = last.p_align(ORDER).max(1);
    let address = (last.p_vaddr(ORDER) + last.p_memsz(ORDER)).next_multiple_of(page) + offset % page;
    Some(Segment {
        p_flags: U32::new(ORDER, elf::PF_R),
        p_offset: U64::new(ORDER, offset),
        p_vaddr: U64::new(ORDER, address),
        p_paddr: U64::new(ORDER, address),
        p_filesz: U64::new(ORDER, length),
        p_memsz: U64::new(ORDER, length),
        ..*last
    })
}

/// Writes a new table: the carrier's loaded sections at their old positions, the payload, and the names.
fn append_sections(file: &mut Patch, header: &mut Header, carrier: &[u8], payload: &Segment) -> Option<()> {
    let is_loaded = |section: &Section| section.sh_flags(ORDER).contains(elf::SHF_ALLOC);
    let old = header.section_headers(ORDER, carrier).ok()?;
    let Some(last_loaded) = old.iter().rposition(is_loaded) else { return Some(()) };
    let mut names = old.get(header.shstrndx(ORDER, carrier).ok()? as usize)?.data(ORDER, carrier).ok()?.to_vec();
    let blank = old[0];
    let mut sections: Vec<_> =
        old[..=last_loaded].iter().map(|section| if is_loaded(section) { *section } else { blank }).collect();
    let mut named = |name: &str, kind: elf::SectionType| {
        let sh_name = U32::new(ORDER, names.len() as u32);
        names.extend(name.bytes().chain([0]));
        Section { sh_name, sh_type: U32::new(ORDER, kind), sh_addralign: U64::new(ORDER, 1), ..blank }
    };
    sections.push(Section {
        sh_flags: U64::new(ORDER, elf::SHF_ALLOC),
        sh_addr: payload.p_vaddr,
        sh_offset: payload.p_offset,
        sh_size: payload.p_filesz,
        ..named(PAYLOAD_SECTION, elf::SHT_PROGBITS)
    });
    let of_names = named(".shstrtab", elf::SHT_STRTAB);
    let [sh_offset, sh_size] = [file.size(), names.len()].map(|bytes| U64::new(ORDER, bytes as u64));
    sections.push(Section { sh_offset, sh_size, ..of_names });
    file.append(&names);
    file.pad_to(file.size().next_multiple_of(size_of::<u64>()));
    header.e_shoff.set(ORDER, file.size() as u64);
    header.e_shnum.set(ORDER, sections.len() as u16);
    header.e_shstrndx.set(ORDER, elf::SymbolSection(sections.len() as u16 - 1));
    file.append(pod::bytes_of_slice(&sections));
    Some(())
}
