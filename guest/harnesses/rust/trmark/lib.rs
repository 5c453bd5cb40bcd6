// SPDX-License-Identifier: LGPL-2.1-or-later
//! Marks for trrecord. Each is one no-op instruction on x86, and nothing elsewhere.
#![no_std]

use core::arch::asm;

macro_rules! mark {
    ($form:literal $(, $($operands:tt)*)?) => {
        // SAFETY: a no-op. The recorder reads no more than the string that it is given.
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        unsafe {
            asm!(
                concat!(".byte 0x0f, 0x1f, 0x84, ", $form, ", 0, 0, 0, 0"),
                $($($operands)*,)?
                options(nostack, preserves_flags)
            )
        }
    };
}

/// 32-bit code has the high half in EDX, which 64-bit code's recorder ignores.
macro_rules! value_mark {
    ($form:literal, $name:expr, $bits:expr) => {
        mark!($form, in("ecx") $name.as_ptr(), in("edi") $name.len(),
              in("eax") $bits as usize, in("edx") ($bits >> 32) as usize)
    };
}

/// Begins a region of this thread.
#[inline(always)]
pub fn push(name: &str) {
    mark!("0xe6", in("ecx") name.as_ptr(), in("edi") name.len());
}

/// Ends the region that this thread pushed last.
#[inline(always)]
pub fn pop() {
    mark!("0xe7");
}

/// Runs `work` as a region, which a panic ends too. Its result is computed inside.
#[inline(always)]
pub fn region<T>(name: &str, work: impl FnOnce() -> T) -> T {
    struct Open;
    impl Drop for Open {
        #[inline(always)]
        fn drop(&mut self) {
            pop();
        }
    }
    push(name);
    let _open = Open;
    opaque(work())
}

/// Logs a string.
#[inline(always)]
pub fn event(text: &str) {
    mark!("0xe8", in("ecx") text.as_ptr(), in("edi") text.len());
}

/// Logs a number.
#[inline(always)]
pub fn value(name: &str, number: i64) {
    value_mark!("0xe9", name, number);
}

/// Logs a number that has no sign.
#[inline(always)]
pub fn unsigned_value(name: &str, number: u64) {
    value_mark!("0xea", name, number);
}

/// Says that time did not choose the work now being timed.
#[inline(always)]
pub fn fixed_work() {
    mark!("0xeb");
}

/// Makes the compiler compute a value, and forget what it is: `black_box`, which needs Rust 1.66.
#[inline(always)]
pub fn opaque<T>(mut value: T) -> T {
    if core::mem::size_of::<T>() > 0 {
        // SAFETY: only a comment.
        unsafe { asm!("/* {0} */", in(reg) &mut value, options(nostack, preserves_flags)) }
    }
    value
}
