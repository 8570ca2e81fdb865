//! Where the time goes, for `-time-passes`. Each thread has a timer of its own, and they are added up at the end.

use std::fmt::Write;
use std::time::{Duration, Instant};

/// A stopwatch that books each lap to a named phase. The default one is off, and costs a branch per lap.
#[derive(Default)]
pub struct Timer {
    lap_start: Option<Instant>,
    phases: Vec<(&'static str, Duration)>,
}

impl Timer {
    pub fn new(enabled: bool) -> Timer {
        Timer { lap_start: enabled.then(Instant::now), phases: Vec::new() }
    }

    pub fn is_enabled(&self) -> bool {
        self.lap_start.is_some()
    }

    /// Books the time since the last lap to `phase`, which has just ended.
    #[inline]
    pub fn lap(&mut self, phase: &'static str) {
        if let Some(start) = self.lap_start {
            let now = Instant::now();
            self.add(phase, now - start);
            self.lap_start = Some(now);
        }
    }

    /// Takes over the laps of a worker, in place of the time that this thread spent waiting for it.
    pub fn absorb(&mut self, worker: Timer) {
        worker.phases.into_iter().for_each(|(phase, time)| self.add(phase, time));
        self.lap_start = self.lap_start.map(|_| Instant::now());
    }

    fn add(&mut self, phase: &'static str, time: Duration) {
        match self.phases.iter_mut().find(|(name, _)| *name == phase) {
            Some((_, total)) => *total += time,
            None => self.phases.push((phase, time)),
        }
    }

    /// A table of the phases, the slowest first. `wall` is how long the whole run took.
    pub fn table(&self, wall: Duration) -> String {
        let mut rows = self.phases.clone();
        rows.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        let total: Duration = rows.iter().map(|(_, time)| time).sum();
        rows.push(("Total", total));
        let rule = format!("==={}===", "-".repeat(73));
        let mut text = format!("{rule}\n{:>54}\n{rule}\n", "Pass execution timing report");
        let (total, wall) = (total.as_secs_f64(), wall.as_secs_f64());
        let _ = writeln!(text, "  Total Execution Time: {total:.4} seconds on all threads ({wall:.4} wall clock)\n");
        text += "   ---Wall Time---  --- Name ---\n";
        for (name, time) in rows {
            let seconds = time.as_secs_f64();
            let _ = writeln!(text, "{seconds:9.4} ({:5.1}%)  {name}", 100.0 * seconds / total.max(1e-9));
        }
        text
    }
}
