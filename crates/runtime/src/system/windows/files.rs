//! What Windows knows of a file besides its content.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Component, Path, Prefix};

use windows_sys::Win32::Foundation::{ERROR_MORE_DATA, ERROR_SHARING_VIOLATION, INVALID_HANDLE_VALUE};
use windows_sys::Win32::Security::{DACL_SECURITY_INFORMATION, GetKernelObjectSecurity, OWNER_SECURITY_INFORMATION};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, DELETE, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_STREAM_INFO,
    FileStreamInfo, FindClose, FindFirstFileW, GetFileInformationByHandle, GetFileInformationByHandleEx,
    WIN32_FIND_DATAW,
};

use super::check;

/// The path must lead somewhere, and so has no wildcards.
pub(crate) fn listed_name(path: &Path) -> Option<OsString> {
    // Only a verbatim path may be long.
    let verbatim = path.with_file_name(".").canonicalize().ok()?.join(path.file_name()?);
    let wide: Vec<u16> = verbatim.as_os_str().encode_wide().chain([0]).collect();
    let mut found = WIN32_FIND_DATAW::default();
    // SAFETY: the path ends in a zero, and the search is closed once.
    unsafe {
        let search = FindFirstFileW(wide.as_ptr(), &mut found);
        if search == INVALID_HANDLE_VALUE {
            return None;
        }
        FindClose(search);
    }
    found.cFileName.split(|&unit| unit == 0).next().map(OsString::from_wide)
}

/// Such as `NUL` and `CON`.
pub(crate) fn is_device(path: &Path) -> bool {
    let opened = std::path::absolute(path).unwrap_or_default();
    matches!(opened.components().next(), Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::DeviceNS(_)))
}

/// Whether another program has the file open, and forbids what was tried.
pub(crate) fn is_in_use(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_SHARING_VIOLATION.cast_signed())
}

/// Asks for the right to delete, and does not use it.
pub(crate) fn check_removable(path: &Path) -> io::Result<()> {
    let folder_or_link = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
    File::options().access_mode(DELETE).custom_flags(folder_or_link).open(path).map(drop)
}

/// The volume and the number in it, and how many names the file has.
pub(crate) fn identity_and_links(file: &File) -> io::Result<([u32; 3], u32)> {
    let mut found = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open.
    check(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut found) })?;
    Ok(([found.dwVolumeSerialNumber, found.nFileIndexHigh, found.nFileIndexLow], found.nNumberOfLinks))
}

/// Of a link itself.
pub(crate) fn identity(path: &Path) -> io::Result<[u32; 3]> {
    let folder_or_link = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
    let file = File::options().access_mode(0).custom_flags(folder_or_link).open(path)?;
    Ok(identity_and_links(&file)?.0)
}

/// The owner and the access control list. Empty where the file system has none.
pub(crate) fn security(file: &File) -> Vec<u8> {
    let (parts, mut length) = (OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, 0);
    // SAFETY: the handle is open, and the buffer is as long as the call is told.
    unsafe {
        GetKernelObjectSecurity(file.as_raw_handle(), parts, std::ptr::null_mut(), 0, &mut length);
        let mut bytes = vec![0; length as usize];
        GetKernelObjectSecurity(file.as_raw_handle(), parts, bytes.as_mut_ptr().cast(), length, &mut length);
        bytes
    }
}

/// Whether the file has content besides its usual one, such as the mark of a download.
pub(crate) fn has_named_streams(file: &File) -> bool {
    // Room for the entry of the usual stream, and no other.
    let mut entries = [FILE_STREAM_INFO::default(); 2];
    let (start, size) = (entries.as_mut_ptr().cast(), size_of_val(&entries) as u32);
    // SAFETY: the handle is open, and the buffer is as long as the call is told.
    match check(unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileStreamInfo, start, size) }) {
        Ok(()) => entries[0].NextEntryOffset != 0,
        Err(error) => error.raw_os_error() == Some(ERROR_MORE_DATA.cast_signed()),
    }
}
