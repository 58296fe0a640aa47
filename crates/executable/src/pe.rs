//! Joins a payload to a Windows executable as its last section.

use object::pe::{self, ImageDataDirectory, ImageDosHeader, ImageNtHeaders64, ImageSectionHeader};
use object::read::pe::ImageNtHeaders;
use object::{LittleEndian, ReadRef, U32, pod};
use strict_launcher::payload::PE_LOCATOR;

use crate::patch::{Patch, locator};

const ORDER: LittleEndian = LittleEndian;
const PAYLOAD_SECTION: [u8; 8] = *b".strict\0";

struct Headers<'a> {
    offset: u64,
    main: ImageNtHeaders64,
    sections_offset: u64,
    sections: &'a [ImageSectionHeader],
}

impl<'a> Headers<'a> {
    fn of(file: impl ReadRef<'a>) -> Option<Headers<'a>> {
        let offset = ImageDosHeader::parse(file).ok()?.nt_headers_offset().into();
        let mut sections_offset = offset;
        let (main, _) = ImageNtHeaders64::parse(file, &mut sections_offset).ok()?;
        let sections = main.sections(file, sections_offset).ok()?.iter().as_slice();
        Some(Headers { offset, main: *main, sections_offset, sections })
    }
}

/// Leaves out symbols, sections for debuggers, and any signature, which would no longer hold.
pub(crate) fn join(carrier: &[u8], payload: &[u8]) -> Option<Patch> {
    let Headers { offset, mut main, sections_offset, sections: old } = Headers::of(carrier)?;
    let optional = &mut main.optional_header;
    let (in_file, in_memory) = (optional.file_alignment.get(ORDER), optional.section_alignment.get(ORDER));
    // Only the sections for debuggers have long names, which stand among the symbols.
    let mut sections = old[..=old.iter().rposition(|section| !section.name.starts_with(b"/"))?].to_vec();
    let locator_section = *sections.iter().find(|section| section.name == PE_LOCATOR)?;
    let loaded_bytes = sections.iter().map(end_in_file).max()?;
    let length = u32::try_from(payload.len()).ok()?;
    let added = ImageSectionHeader {
        name: PAYLOAD_SECTION,
        virtual_address: U32::new(ORDER, end_in_memory(sections.last()?).next_multiple_of(in_memory)),
        virtual_size: U32::new(ORDER, length),
        pointer_to_raw_data: U32::new(ORDER, loaded_bytes.next_multiple_of(in_file)),
        size_of_raw_data: U32::new(ORDER, length.next_multiple_of(in_file)),
        characteristics: U32::new(ORDER, pe::IMAGE_SCN_CNT_INITIALIZED_DATA | pe::IMAGE_SCN_MEM_READ),
        ..ImageSectionHeader::default()
    };
    sections.push(added);
    if sections_offset + size_of_val(&sections[..]) as u64 > optional.size_of_headers.get(ORDER).into() {
        return None;
    }

    optional.size_of_image.set(ORDER, end_in_memory(&added).next_multiple_of(in_memory));
    let data_bytes = optional.size_of_initialized_data.get(ORDER) + added.size_of_raw_data.get(ORDER);
    optional.size_of_initialized_data.set(ORDER, data_bytes);
    // Only drivers need one.
    optional.check_sum.set(ORDER, 0);
    main.file_header.number_of_sections.set(ORDER, sections.len() as u16);
    main.file_header.pointer_to_symbol_table.set(ORDER, 0);
    main.file_header.number_of_symbols.set(ORDER, 0);

    let mut file = Patch::keeping(carrier.get(..loaded_bytes as usize)?);
    file.pad_to(added.pointer_to_raw_data.get(ORDER) as usize);
    file.append(payload);
    file.pad_to(end_in_file(&added) as usize);
    let distance = added.virtual_address.get(ORDER) - locator_section.virtual_address.get(ORDER);
    file.overwrite(locator_section.pointer_to_raw_data.get(ORDER).into(), &locator(distance.into(), payload));
    file.overwrite(offset, pod::bytes_of(&main));
    let signature = size_of_val(&main) + pe::IMAGE_DIRECTORY_ENTRY_SECURITY * size_of::<ImageDataDirectory>();
    file.overwrite(offset + signature as u64, &[0; size_of::<ImageDataDirectory>()]);
    file.overwrite(sections_offset, &vec![0; size_of_val(old)]);
    file.overwrite(sections_offset, pod::bytes_of_slice(&sections));
    Some(file)
}

pub(crate) fn has_payload<'a>(file: impl ReadRef<'a>) -> bool {
    Headers::of(file).is_some_and(|headers| headers.sections.iter().any(|section| section.name == PAYLOAD_SECTION))
}

fn end_in_file(section: &ImageSectionHeader) -> u32 {
    section.pointer_to_raw_data.get(ORDER) + section.size_of_raw_data.get(ORDER)
}

fn end_in_memory(section: &ImageSectionHeader) -> u32 {
    section.virtual_address.get(ORDER) + section.virtual_size.get(ORDER)
}
