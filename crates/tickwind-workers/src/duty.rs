//! Keeping a server's other threads from interrupting its ticks.

/// What a thread is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    /// It runs ticks, and may interrupt others to begin on time.
    Ticks,
    /// When it wakes and no core is free, it waits for its turn. Its share of the processor is the same.
    Background,
}

impl Duty {
    /// Gives it to this thread, and to those that this one then starts. Only Linux heeds it, and not for a
    /// program that was started as a real-time or an idle one.
    #[allow(unsafe_code, reason = "the standard library has no call for it")]
    pub fn take_up(self) {
        #[cfg(target_os = "linux")]
        // SAFETY: all zeros is a valid `sched_param`, which outlives both calls. If they fail, nothing changes.
        unsafe {
            use libc::{SCHED_BATCH, SCHED_OTHER};
            let (thread, mut policy, mut rest) = (libc::pthread_self(), -1, std::mem::zeroed());
            libc::pthread_getschedparam(thread, &raw mut policy, &raw mut rest);
            if matches!(policy, SCHED_OTHER | SCHED_BATCH) {
                let policy = if self == Self::Ticks { SCHED_OTHER } else { SCHED_BATCH };
                libc::pthread_setschedparam(thread, policy, &raw const rest);
            }
        }
    }
}
