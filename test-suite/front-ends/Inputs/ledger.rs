//! Traits, iterators, collections, wide integers, threads and a caught panic.

use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::fmt;
use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};

#[derive(Debug, Clone, PartialEq)]
enum Entry {
    Deposit { account: String, cents: i64 },
    Transfer(String, String, u32),
    Interest(f64),
}

#[derive(Debug)]
enum Fault {
    Number(std::num::ParseIntError),
    Unknown(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Fault::Number(why) => write!(out, "bad number: {why}"),
            Fault::Unknown(line) => write!(out, "what is {line:?}?"),
        }
    }
}

fn parse(line: &str) -> Result<Entry, Fault> {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["put", account, cents] => {
            Ok(Entry::Deposit { account: account.into(), cents: cents.parse().map_err(Fault::Number)? })
        }
        ["move", from, to, cents] => Ok(Entry::Transfer(from.into(), to.into(), cents.parse().map_err(Fault::Number)?)),
        ["grow", rate] => Ok(Entry::Interest(rate.parse().unwrap_or(0.0))),
        _ => Err(Fault::Unknown(line.to_uppercase())),
    }
}

struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("dropped {}", self.0);
    }
}

thread_local!(static CALLS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });

fn power(mut base: u128, mut exponent: u64, modulus: u128) -> u128 {
    let mut result = 1;
    while exponent > 0 {
        CALLS.set(CALLS.get() + 1);
        if exponent & 1 == 1 {
            result = result * base % modulus;
        }
        (base, exponent) = (base * base % modulus, exponent >> 1);
    }
    result
}

fn main() {
    let text = "put ann 1200\nput bob 75\nmove ann cy 300\ngrow 0.035\nput bob x\nsteal größe\nmove cy bob 11";
    let mut books: HashMap<String, i64> = HashMap::new();
    for line in text.lines() {
        match parse(black_box(line)) {
            Ok(Entry::Deposit { account, cents }) => *books.entry(account).or_default() += cents,
            Ok(Entry::Transfer(from, to, cents)) => {
                *books.entry(from).or_default() -= i64::from(cents);
                *books.entry(to).or_default() += i64::from(cents);
            }
            Ok(Entry::Interest(rate)) => books.values_mut().for_each(|sum| *sum += (*sum as f64 * rate).round() as i64),
            Err(fault) => println!("{fault}"),
        }
    }
    println!("{:#?}", books.iter().collect::<BTreeMap<_, _>>());

    let mut numbers: Vec<u32> = (1..2000u32).map(|n| n.wrapping_mul(0x9e37_79b9).rotate_left(n % 31) >> 7).collect();
    let heap: BinaryHeap<_> = numbers.iter().copied().filter(|n| n.count_ones() % 3 == 0).collect();
    numbers.sort_unstable();
    println!("{:?} {:?} {}", heap.peek(), &numbers[..3], numbers.iter().map(|&n| u64::from(n)).sum::<u64>());
    let bytes: Vec<u8> = numbers.iter().map(|&n| (n as u8).saturating_add(40)).collect();
    println!("{:?} {}", bytes.iter().max(), bytes.iter().filter(|byte| byte.is_ascii_alphabetic()).count());

    let steps: Vec<Box<dyn Fn(f32) -> f32>> = vec![Box::new(f32::sqrt), Box::new(|x| x.mul_add(x, -9.5).max(0.25))];
    println!("{:.4} {}", steps.iter().fold(black_box(17.0), |x, step| step(x)), black_box(-3e20_f64) as i32);
    println!("{} in {} steps", power(black_box(3), 1 << 40, (1 << 61) - 1), CALLS.get());

    let (total, log, (sender, receiver)) = (Arc::new(AtomicU64::new(0)), Mutex::new(Vec::new()), mpsc::channel());
    std::thread::scope(|scope| {
        for id in 0..4u64 {
            let (total, log, sender) = (total.clone(), &log, sender.clone());
            scope.spawn(move || {
                (0..1000).for_each(|n| _ = total.fetch_add(n * id, Ordering::Relaxed));
                log.lock().unwrap().push(id);
                sender.send(id * id).unwrap();
            });
        }
    });
    println!("{total:?} {} {}", log.lock().unwrap().len(), receiver.try_iter().sum::<u64>());

    std::panic::set_hook(Box::new(|_| println!("panicking")));
    let caught = std::panic::catch_unwind(|| {
        let _guard = Noisy("while unwinding");
        numbers[black_box(5000)]
    });
    println!("{:?}", caught.unwrap_err().downcast_ref::<String>());
}
