//! Clears away temporary files and child processes before a signal ends the tool. It then ends by that signal, so that
//! a shell or `make` sees an interruption.

pub use system::{catch, end_if_caught};

#[cfg(unix)]
mod system {
    use std::ffi::c_int;
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::{Arc, LazyLock};

    use signal_hook::consts::*;
    use signal_hook::iterator::Signals;

    /// Those that end a process, and are not faults of its own.
    const ENDING: [c_int; 9] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ];

    /// The signal that has come, or 0.
    static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

    /// As under `nohup`, or in a script's background job.
    fn is_ignored(signal: c_int) -> bool {
        // SAFETY: `sigaction` is plain data, and with no new action the call only fills it in.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
        }
    }

    /// Starts to wait for signals. Without a thread or a descriptor to spare for that, they keep their usual effect.
    pub fn catch() {
        let Ok(mut signals) = Signals::new([0; 0]) else { return };
        let handle = signals.handle();
        let wait = move || {
            if let Some(signal) = signals.forever().next() {
                end(signal)
            }
        };
        if std::thread::Builder::new().spawn(wait).is_ok() {
            for signal in ENDING.into_iter().filter(|&signal| !is_ignored(signal)) {
                let note = |()| signal_hook::flag::register_usize(signal, CAUGHT.clone(), signal as usize);
                let _ = handle.add_signal(signal).and_then(note);
            }
        }
    }

    /// Keeps the work from ending with a status of its own while the waiting thread has yet to wake.
    pub fn end_if_caught() {
        match CAUGHT.load(Ordering::SeqCst) {
            0 => {}
            signal => end(signal as c_int),
        }
    }

    fn end(signal: c_int) -> ! {
        irc::internal::leftovers::clear();
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        std::process::exit(128 + signal)
    }
}

#[cfg(not(unix))]
mod system {
    /// `STATUS_CONTROL_C_EXIT`.
    const INTERRUPTED: i32 = 0xC000_013A_u32.cast_signed();

    /// Starts to wait for Ctrl-C. If that fails, it keeps its usual effect.
    pub fn catch() {
        let _ = ctrlc::set_handler(|| {
            irc::internal::leftovers::clear();
            std::process::exit(INTERRUPTED)
        });
    }

    pub fn end_if_caught() {}
}
