//! Passes control to native code, and takes it back at once on a stop.
//!
//! A stop skips every frame since `enter`. Those of native code own nothing but values, which a stop abandons, and
//! the runtime's functions leave only as their last act. So code needs no check after a call that cannot raise.

pub(super) use processor::{enter, leave};

#[cfg(target_arch = "x86_64")]
mod processor {
    use std::arch::asm;

    /// Calls `code` with the machine in its register, after writing to `way_back` what `leave` needs.
    ///
    /// # Safety
    /// The code is an entry of the machine's image, whose arguments are in place.
    pub unsafe fn enter(code: usize, machine: *mut u8, way_back: *mut usize) {
        // SAFETY: every register is declared as changed or is restored, and the stack stays aligned.
        unsafe {
            asm!(
                "push rbx",
                "push rbp",
                "lea rax, [rip + 2f]",
                "push rax",
                "push rax",
                "mov [rsi], rsp",
                "call rdi",
                "2:",
                "add rsp, 16",
                "pop rbp",
                "pop rbx",
                in("rdi") code,
                in("rsi") way_back,
                inout("r15") machine => _,
                out("r12") _,
                out("r13") _,
                out("r14") _,
                clobber_abi("sysv64"),
            );
        }
    }

    /// # Safety
    /// The `enter` that wrote `way_back` is running on this thread, and no frame since then has anything to drop.
    pub unsafe fn leave(way_back: usize) -> ! {
        // SAFETY: `enter` is still running, and has left its address at the top of this stack.
        unsafe { asm!("mov rsp, {}", "jmp [rsp]", in(reg) way_back, options(noreturn)) }
    }
}

#[cfg(target_arch = "aarch64")]
mod processor {
    use std::arch::asm;

    /// Calls `code` with the machine in its register, after writing to `way_back` what `leave` needs.
    ///
    /// # Safety
    /// The code is an entry of the machine's image, whose arguments are in place.
    pub unsafe fn enter(code: usize, machine: *mut u8, way_back: *mut usize) {
        // SAFETY: every register is declared as changed or is restored, and the stack stays aligned.
        unsafe {
            asm!(
                "stp x19, x29, [sp, #-16]!",
                "adr x2, 2f",
                "str x2, [sp, #-16]!",
                "mov x2, sp",
                "str x2, [x1]",
                // Another thread may have loaded the code, and only this discards instructions that were fetched before.
                "isb",
                "blr x0",
                "2:",
                "add sp, sp, #16",
                "ldp x19, x29, [sp], #16",
                in("x0") code,
                in("x1") way_back,
                inout("x21") machine => _,
                out("x20") _, out("x22") _, out("x23") _, out("x24") _,
                out("x25") _, out("x26") _, out("x27") _, out("x28") _,
                clobber_abi("C"),
            );
        }
    }

    /// # Safety
    /// The `enter` that wrote `way_back` is running on this thread, and no frame since then has anything to drop.
    pub unsafe fn leave(way_back: usize) -> ! {
        // SAFETY: `enter` is still running, and has left its address at the top of this stack.
        unsafe { asm!("mov sp, x0", "ldr x0, [sp]", "br x0", in("x0") way_back, options(noreturn)) }
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod processor {
    pub unsafe fn enter(_code: usize, _machine: *mut u8, _way_back: *mut usize) {
        unreachable!("no image is loaded on this processor")
    }

    pub unsafe fn leave(_way_back: usize) -> ! {
        unreachable!("no image is loaded on this processor")
    }
}
