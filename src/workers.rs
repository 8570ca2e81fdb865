//! Runs independent jobs on several threads, and gives back results in an order that timing cannot change.

use std::cmp::Reverse;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Twice a main thread's usual stack, so that whatever runs on one thread runs on many.
const STACK_BYTES: usize = 16 << 20;
/// Starting a thread costs about as much as working through this many bytes of IR.
const BYTES_PER_THREAD: usize = 8 << 10;

/// `threads`, or for 0 the number of cores that the process may use.
pub fn thread_count(threads: usize) -> usize {
    if threads == 0 { thread::available_parallelism().map_or(1, usize::from) } else { threads }
}

/// Runs `work` on every job, on at most `threads` threads; 0 means one per core.
///
/// Each thread has a state of its own from `new_state`. The jobs with the most `bytes` start first, so that no thread
/// is left with a large one at the end. Returns the results in the order of `jobs`, and the states.
pub fn run_jobs<J: Sync, S: Send, T: Send>(
    jobs: &[J],
    threads: usize,
    bytes: impl Fn(&J) -> usize,
    new_state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &J) -> T + Sync,
) -> (Vec<T>, Vec<S>) {
    let useful = jobs.len().min(jobs.iter().map(&bytes).sum::<usize>() / BYTES_PER_THREAD);
    let threads = if useful > 1 { thread_count(threads).min(useful) } else { 1 };
    if threads <= 1 {
        let mut state = new_state();
        return (jobs.iter().map(|job| work(&mut state, job)).collect(), vec![state]);
    }
    let mut order: Vec<usize> = (0..jobs.len()).collect();
    order.sort_by_key(|&index| Reverse(bytes(&jobs[index])));
    let next = AtomicUsize::new(0);
    let drain = || {
        let mut state = new_state();
        let taken = std::iter::from_fn(|| order.get(next.fetch_add(1, Ordering::Relaxed)));
        let results: Vec<_> = taken.map(|&index| (index, work(&mut state, &jobs[index]))).collect();
        (results, state)
    };
    let (results, states): (Vec<_>, Vec<_>) = thread::scope(|scope| {
        // If the system refuses a thread, the others take its share.
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain).ok();
        let others: Vec<_> = (1..threads).map_while(spawn).collect();
        let own = drain();
        let joined = others.into_iter().map(|other| other.join().unwrap_or_else(|p| std::panic::resume_unwind(p)));
        std::iter::once(own).chain(joined).unzip()
    });
    let mut slots: Vec<Option<T>> = jobs.iter().map(|_| None).collect();
    for (index, result) in results.into_iter().flatten() {
        slots[index] = Some(result);
    }
    (slots.into_iter().map(|slot| slot.expect("every job is taken once")).collect(), states)
}

/// Like [`run_jobs`], but `work` gets each job to keep, and only the results are returned.
pub fn consume_jobs<J: Send, S: Send, T: Send>(
    jobs: Vec<J>,
    threads: usize,
    bytes: impl Fn(&J) -> usize,
    new_state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, J) -> T + Sync,
) -> Vec<T> {
    let slots: Vec<_> = jobs.into_iter().map(|job| (bytes(&job), Mutex::new(Some(job)))).collect();
    let take = |slot: &Mutex<Option<J>>| slot.lock().ok().and_then(|mut job| job.take()).expect("each job runs once");
    run_jobs(&slots, threads, |slot| slot.0, new_state, |state, slot| work(state, take(&slot.1))).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_the_jobs() {
        let jobs: Vec<usize> = (0..500).map(|index| index * 7919 % 1000).collect();
        let count_and_double = |count: &mut usize, job: &usize| {
            *count += 1;
            job * 2
        };
        let (results, counts) = run_jobs(&jobs, 4, |&job| job, || 0, count_and_double);
        assert_eq!(results, jobs.iter().map(|job| job * 2).collect::<Vec<_>>());
        assert_eq!((counts.len(), counts.iter().sum::<usize>()), (4, 500));
    }

    #[test]
    fn a_small_input_stays_on_the_calling_thread() {
        let (threads, _) = run_jobs(&[100, 200], 4, |&job| job, || (), |(), _| thread::current().id());
        assert_eq!(threads, [thread::current().id(); 2]);
    }
}
