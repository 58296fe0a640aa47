//! Jobs, which hold a process and all that it starts, and the end of another process.

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::null;

use windows_sys::Win32::Foundation::{ERROR_INVALID_PARAMETER, HANDLE, NTSTATUS, WAIT_OBJECT_0};
use windows_sys::Win32::System::JobObjects::{AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject};
use windows_sys::Win32::System::Threading::{CREATE_SUSPENDED, OpenProcess, PROCESS_SYNCHRONIZE, WaitForSingleObject};

// The standard library does not give out the handle of a child's first thread, which `ResumeThread` would need.
#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// A tool and all the processes that it has started. They go on when this is dropped.
pub(crate) struct Family(OwnedHandle);

impl Family {
    /// The tool waits until it is in the job, or it could start others before.
    pub fn start(command: &mut Command) -> io::Result<(Child, Family)> {
        // SAFETY: the handle is new, and so ours.
        let job = unsafe { own(CreateJobObjectW(null(), null())) }?;
        let mut child = command.creation_flags(CREATE_SUSPENDED).spawn()?;
        // SAFETY: both handles are open. If a job around this process forbids another, only the tool can be ended.
        let status = unsafe {
            AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle());
            NtResumeProcess(child.as_raw_handle())
        };
        if status < 0 {
            _ = child.kill();
            return Err(io::Error::other(format!("the process does not start (status {status:#x})")));
        }
        Ok((child, Family(job)))
    }

    pub fn kill(&self, _tool: &mut Child) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

pub(crate) fn has_ended(id: u32) -> bool {
    // SAFETY: the handle is new, and so ours.
    match unsafe { own(OpenProcess(PROCESS_SYNCHRONIZE, 0, id)) } {
        // SAFETY: the handle is open.
        Ok(process) => unsafe { WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_OBJECT_0 },
        Err(error) => error.raw_os_error() == Some(ERROR_INVALID_PARAMETER.cast_signed()),
    }
}

/// # Safety
/// The handle is null after a failed call, or else nobody owns it yet.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    // SAFETY: as the caller promises.
    unsafe { HandleOrNull::from_raw_handle(handle) }.try_into().map_err(|_| io::Error::last_os_error())
}
