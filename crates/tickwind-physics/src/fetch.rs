//! Asking for memory early, so that the waits for many lines of it overlap.

const LINE: usize = 64;

/// Has the processor start to fetch two lines from any address, if it can be asked to.
#[inline(always)]
pub(crate) fn hint(start: *const u8) {
    hint_line(start);
    hint_line(start.wrapping_add(LINE));
}

/// Starts to fetch all of a value. Where there is no way to ask, as in wasm, it reads a byte of each line.
/// Little can overtake such a read, so call this for many values in a row.
#[inline(always)]
pub(crate) fn fetch<T: ?Sized>(value: &T) {
    let (start, size) = (std::ptr::from_ref(value).cast::<u8>(), size_of_val(value));
    let Some(last) = size.checked_sub(1) else { return };
    let mut offset = 0;
    loop {
        let byte = start.wrapping_add(offset.min(last));
        hint_line(byte);
        #[cfg(not(target_arch = "x86_64"))]
        #[allow(unsafe_code, reason = "any other read would be optimised away")]
        // SAFETY: the byte is within `value`, and it may be padding.
        unsafe {
            byte.cast::<std::mem::MaybeUninit<u8>>().read_volatile();
        }
        if offset >= last {
            return;
        }
        offset += LINE;
    }
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn hint_line(byte: *const u8) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code, reason = "the standard library has no safe way to ask")]
    // SAFETY: every x86-64 processor has the instruction, which takes any address and reads nothing.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(byte.cast());
    }
}
