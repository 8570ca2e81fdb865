//! The clocks.

use std::time::{Duration, Instant, SystemTime};

use super::*;
use crate::ir::ApFloat;
use crate::run::memory::Intent;

/// The start of the year 2000, and how far a fixed clock moves each time that it is read.
const FIXED_START: Duration = Duration::from_secs(946_684_800);
const TICK: Duration = Duration::from_millis(1);

pub const TABLE: Table = &[
    ("time __time64 _time64", |call| {
        let (place, seconds) = (call.pointer(0)?, call.library().clock.now().as_secs() as i64);
        if place.bits != 0 {
            // The module may have been written for a target with a shorter `time_t`.
            let declared = call.result.int_bits().map_or(4, |bits| u64::from(bits / 8).clamp(1, 8));
            let own = declared.max(call.long_bytes());
            let fits = call.machine.memory.place(&place, own, 0, Intent::Write).is_some();
            call.put(place, if fits { own } else { declared }, seconds)?;
        }
        Ok(Reply::Int(seconds))
    }),
    ("clock", |call| Ok(Reply::size(call.library().clock.elapsed().as_micros()))),
    ("difftime __difftime64", |call| Ok(Reply::Float(ApFloat::from_f64(call.long(0)? as f64 - call.long(1)? as f64)))),
    ("gettimeofday __gettimeofday", |call| {
        put_time(call, call.pointer(0)?, call.long_bytes(), Duration::subsec_micros)
    }),
    ("__gettimeofday64", |call| put_time(call, call.pointer(0)?, 8, Duration::subsec_micros)),
    ("clock_gettime", |call| put_time(call, call.pointer(1)?, call.long_bytes(), Duration::subsec_nanos)),
    ("__clock_gettime64", |call| put_time(call, call.pointer(1)?, 8, Duration::subsec_nanos)),
];

pub struct Clock {
    /// `None` for a fixed clock.
    started: Option<Instant>,
    date: Duration,
    readings: u32,
    /// What `starttime` saw.
    pub mark: Duration,
}

impl Clock {
    pub fn new(is_fixed: bool) -> Clock {
        let date = if is_fixed { FIXED_START } else { SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() };
        Clock { started: (!is_fixed).then(Instant::now), date, readings: 0, mark: Duration::ZERO }
    }

    pub fn elapsed(&mut self) -> Duration {
        self.readings = self.readings.saturating_add(1);
        self.started.map_or(TICK * self.readings, |started| started.elapsed())
    }

    fn now(&mut self) -> Duration {
        self.date + self.elapsed()
    }
}

/// Stores the seconds and their `fraction`, in fields of `size` bytes.
fn put_time(call: &mut HostCall, place: Slot, size: u64, fraction: fn(&Duration) -> u32) -> Flow<Reply> {
    let now = call.library().clock.now();
    if place.bits != 0 {
        call.put(place, size, now.as_secs() as i64)?;
        call.put(place.plus(size), size, fraction(&now).into())?;
    }
    Ok(Reply::Int(0))
}
