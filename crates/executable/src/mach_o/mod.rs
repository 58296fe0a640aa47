//! Joins a payload to a macOS executable, and signs the result.
//!
//! The locator has a segment of its own, which grows to hold the payload. Only `__LINKEDIT` follows it, with the tables
//! of the dynamic linker and at last the signature. Code never refers to those, so they can move.

mod signature;

use object::macho::{self, LinkeditDataCommand, MachHeader64, Section64, SegmentCommand64};
use object::pod::{self, Pod};
use object::read::macho::{LoadCommandData, LoadCommandVariant, MachHeader, Segment as _};
use object::{LittleEndian, ReadRef, U32};
use strict_launcher::payload::{LOCATOR_BYTES, MACH_O_SEGMENT};

use crate::patch::{identifier, locator};
use signature::Signature;

type Header = MachHeader64<LittleEndian>;
type Command<'a> = LoadCommandData<'a, LittleEndian>;
type Section = Section64<LittleEndian>;

const ORDER: LittleEndian = LittleEndian;
/// That of Apple's processors, and a multiple of Intel's.
const PAGE: u64 = 16 * 1024;
const SIGNATURE_ALIGNMENT: usize = 16;

/// A copy of a segment's command, with the place to write it back to.
struct Segment<'a> {
    offset: u64,
    command: SegmentCommand64<LittleEndian>,
    sections: &'a [Section],
}

pub(crate) fn join(carrier: &[u8], payload: &[u8]) -> Option<Vec<u8>> {
    let commands = commands(carrier)?;
    let text = segment_named(macho::SEG_TEXT, &commands)?;
    let own = segment_named(MACH_O_SEGMENT, &commands)?;
    let mut tables = segment_named(macho::SEG_LINKEDIT, &commands)?;
    let tables_start = tables.command.fileoff.get(ORDER);
    let follows_in_file = own.command.fileoff.get(ORDER) + own.command.filesize.get(ORDER) == tables_start;
    let follows_in_memory =
        own.command.vmaddr.get(ORDER) + own.command.vmsize.get(ORDER) == tables.command.vmaddr.get(ORDER);
    if !follows_in_file || !follows_in_memory {
        return None;
    }
    let old_signature = commands.iter().find(|command| command.cmd() == macho::LC_CODE_SIGNATURE);
    let tables_end = match old_signature {
        Some(command) => command.data::<LinkeditDataCommand<_>>().ok()?.dataoff.get(ORDER).into(),
        None => tables_start + tables.command.filesize.get(ORDER),
    };

    let mut file = carrier.get(..tables_start as usize)?.to_vec();
    let growth = grow(&mut file, own, payload)?;
    file.extend_from_slice(carrier.get(tables_start as usize..tables_end as usize)?);
    file.resize(file.len().next_multiple_of(SIGNATURE_ALIGNMENT), 0);
    for command in &commands {
        move_tables(&mut file, command, u32::try_from(growth).ok()?)?;
    }
    let name = rename(&mut file, &commands, payload)?;

    // The signature covers the commands, so they must tell of it first.
    let signature = Signature::new(&name, u32::try_from(file.len()).ok()?, text.command.filesize.get(ORDER));
    let command = LinkeditDataCommand {
        cmd: U32::new(ORDER, macho::LC_CODE_SIGNATURE),
        cmdsize: U32::new(ORDER, size_of::<LinkeditDataCommand<LittleEndian>>() as u32),
        dataoff: U32::new(ORDER, file.len() as u32),
        datasize: U32::new(ORDER, signature.size()),
    };
    match old_signature {
        Some(old) => overwrite(&mut file, old.offset(), pod::bytes_of(&command)),
        None => add_command(&mut file, pod::bytes_of(&command), &text)?,
    }
    let tables_size = file.len() as u64 + u64::from(signature.size()) - (tables_start + growth);
    tables.command.fileoff.set(ORDER, tables_start + growth);
    tables.command.filesize.set(ORDER, tables_size);
    tables.command.vmaddr.set(ORDER, tables.command.vmaddr.get(ORDER) + growth);
    tables.command.vmsize.set(ORDER, tables_size.next_multiple_of(PAGE));
    overwrite(&mut file, tables.offset, pod::bytes_of(&tables.command));
    signature.append_to(&mut file);
    Some(file)
}

pub(crate) fn has_payload<'a>(file: impl ReadRef<'a>) -> bool {
    let own = commands(file).and_then(|commands| segment_named(MACH_O_SEGMENT, &commands));
    own.is_some_and(|own| own.sections.iter().any(|section| section.size.get(ORDER) > LOCATOR_BYTES as u64))
}

fn commands<'a>(file: impl ReadRef<'a>) -> Option<Vec<Command<'a>>> {
    Header::parse(file, 0).ok()?.load_commands(ORDER, file, 0).ok()?.collect::<Result<_, _>>().ok()
}

fn segment_named<'a>(name: &str, commands: &[Command<'a>]) -> Option<Segment<'a>> {
    commands.iter().find_map(|command| {
        let (segment, rest) = command.segment_64().ok()?.filter(|(segment, _)| segment.name() == name.as_bytes())?;
        Some(Segment { offset: command.offset(), command: *segment, sections: segment.sections(ORDER, rest).ok()? })
    })
}

/// Puts the payload behind the locator, in the segment that the file ends with. Gives the bytes that this has added.
fn grow(file: &mut Vec<u8>, mut own: Segment, payload: &[u8]) -> Option<u64> {
    let &[mut section] = own.sections else { return None };
    let old_length = file.len();
    file.truncate(section.offset.get(ORDER) as usize);
    file.extend(locator(LOCATOR_BYTES as u64, payload));
    file.extend_from_slice(payload);
    let growth = (file.len().saturating_sub(old_length) as u64).next_multiple_of(PAGE);
    file.resize(old_length + growth as usize, 0);
    section.size.set(ORDER, (LOCATOR_BYTES + payload.len()) as u64);
    own.command.filesize.set(ORDER, own.command.filesize.get(ORDER) + growth);
    own.command.vmsize.set(ORDER, own.command.vmsize.get(ORDER) + growth);
    overwrite(file, own.offset, &[pod::bytes_of(&own.command), pod::bytes_of(&section)].concat());
    Some(growth)
}

/// Adds the distance to each offset into `__LINKEDIT` that the command holds.
fn move_tables(file: &mut [u8], command: &Command, distance: u32) -> Option<()> {
    let offsets: Vec<&mut U32<LittleEndian>> = match command.variant().ok()? {
        LoadCommandVariant::LinkeditData(_) => vec![&mut edit::<LinkeditDataCommand<_>>(file, command)?.dataoff],
        LoadCommandVariant::Symtab(_) => {
            let macho::SymtabCommand { symoff, stroff, .. } = edit(file, command)?;
            vec![symoff, stroff]
        }
        LoadCommandVariant::Dysymtab(_) => {
            let macho::DysymtabCommand {
                tocoff, modtaboff, extrefsymoff, indirectsymoff, extreloff, locreloff, ..
            } = edit(file, command)?;
            vec![tocoff, modtaboff, extrefsymoff, indirectsymoff, extreloff, locreloff]
        }
        LoadCommandVariant::DyldInfo(_) => {
            let macho::DyldInfoCommand { rebase_off, bind_off, weak_bind_off, lazy_bind_off, export_off, .. } =
                edit(file, command)?;
            vec![rebase_off, bind_off, weak_bind_off, lazy_bind_off, export_off]
        }
        _ => Vec::new(),
    };
    // A table that is absent has the offset 0.
    for offset in offsets.into_iter().filter(|offset| offset.get(ORDER) != 0) {
        offset.set(ORDER, offset.get(ORDER).checked_add(distance)?);
    }
    Some(())
}

/// Gives the program a UUID of its own, and a name for its signature. Neither depends on the file's name.
fn rename(file: &mut [u8], commands: &[Command], payload: &[u8]) -> Option<String> {
    let command = commands.iter().find(|command| command.cmd() == macho::LC_UUID)?;
    let macho::UuidCommand::<LittleEndian> { uuid, .. } = edit(file, command)?;
    *uuid = identifier(uuid, payload);
    Some(format!("strict-{:032x}", u128::from_be_bytes(*uuid)))
}

/// Linkers for Intel sign nothing, but leave room for this between the commands and the code.
fn add_command(file: &mut [u8], command: &[u8], text: &Segment) -> Option<()> {
    let (header, _) = pod::from_bytes_mut::<Header>(file).ok()?;
    let offset = size_of::<Header>() + header.sizeofcmds.get(ORDER) as usize;
    let code_start = text.sections.iter().map(|section| section.offset.get(ORDER)).min()?;
    header.ncmds.set(ORDER, header.ncmds.get(ORDER) + 1);
    header.sizeofcmds.set(ORDER, header.sizeofcmds.get(ORDER) + command.len() as u32);
    file.get_mut(offset..code_start as usize)?.get_mut(..command.len())?.copy_from_slice(command);
    Some(())
}

/// The carrier's command in the new file.
fn edit<'a, T: Pod>(file: &'a mut [u8], command: &Command) -> Option<&'a mut T> {
    Some(pod::from_bytes_mut(file.get_mut(command.offset() as usize..)?).ok()?.0)
}

fn overwrite(file: &mut [u8], offset: u64, bytes: &[u8]) {
    file[offset as usize..][..bytes.len()].copy_from_slice(bytes);
}
