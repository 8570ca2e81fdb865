//! Matches a regular expression by POSIX's rules, as LLVM does. The regex crates follow Perl's.
//!
//! The match is the leftmost, and of those the longest. Within it each term, from the left, takes as much as the
//! later ones allow. An expression that refers back to a group instead takes its choices in order, as far as they
//! lead to the longest match.
//!
//! The search backtracks, but never takes a fork twice in one state. Without references back it is therefore linear.

use std::ops::Range;

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::ere::{Anchor, Node};

/// Repetitions are written out, up to this many steps.
const MAX_STEPS: usize = 1 << 20;
/// With references back, a search may keep this many states.
const MAX_STATES: usize = 1 << 21;

#[derive(Clone, Copy, Default)]
struct ByteSet([u64; 4]);

impl ByteSet {
    fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte / 64)] |= 1 << (byte % 64);
    }

    fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
    }
}

enum Step {
    Byte(ByteSet),
    Anchor(Anchor),
    /// Goes on, and later tries `other`.
    Fork {
        other: usize,
        number: usize,
    },
    Jump(usize),
    /// Records the place in this entry of [`Marks`].
    Mark(usize),
    /// The text between this entry of [`Marks`] and the next.
    Again(usize),
}

/// The start and the end of each group that something refers back to.
type Marks = SmallVec<[u32; 4]>;

/// The places of a match, and of each group at the top of its expression, by number.
pub struct Match {
    pub whole: Range<usize>,
    pub groups: Vec<(usize, Range<usize>)>,
}

pub struct Regex {
    steps: Vec<Step>,
    ignore_case: bool,
    forks: usize,
    /// The groups that have [`Marks`].
    marked: Vec<usize>,
    /// The step after each term. A group with one alternative is not a term, but holds some.
    term_ends: Vec<usize>,
    /// The steps of each group at the top.
    groups: Vec<(usize, Range<usize>)>,
    /// What every match starts with.
    prefix: Vec<u8>,
}

impl Regex {
    pub fn new(nodes: &[Node], ignore_case: bool) -> Result<Regex, String> {
        let (steps, marked, term_ends, groups, prefix) = Default::default();
        let mut regex = Regex { steps, ignore_case, forks: 0, marked, term_ends, groups, prefix };
        nodes.iter().for_each(|node| regex.mark_references(node));
        let group_number = |node: &Node| if let Node::Group(number, _) = node { Some(*number) } else { None };
        if !regex.marked.is_empty() {
            // Marks are then the only record of where the groups are.
            nodes.iter().filter_map(group_number).for_each(|number| regex.mark_references(&Node::Again(number)));
        }
        for node in nodes {
            let start = regex.steps.len();
            regex.compile(node, true).ok_or("the pattern is too large")?;
            regex.groups.extend(group_number(node).map(|number| (number, start..regex.steps.len())));
        }
        let texts = nodes.iter().map_while(|node| if let Node::Text(text) = node { Some(text) } else { None });
        regex.prefix = texts.filter(|_| !ignore_case).flatten().copied().collect();
        Ok(regex)
    }

    fn mark_references(&mut self, node: &Node) {
        match node {
            Node::Again(number) if !self.marked.contains(number) => self.marked.push(*number),
            Node::Group(_, choices) => choices.iter().flatten().for_each(|node| self.mark_references(node)),
            Node::Repeat { node, .. } => self.mark_references(node),
            _ => {}
        }
    }

    fn mark_of(&self, group: usize) -> Option<usize> {
        self.marked.iter().position(|&number| number == group).map(|index| 2 * index)
    }

    fn compile(&mut self, node: &Node, is_term: bool) -> Option<()> {
        match node {
            Node::Text(text) => text.iter().for_each(|&byte| self.push_set(&[byte], false)),
            Node::Set { bytes, negated } => self.push_set(bytes, *negated),
            Node::Anchor(anchor) => self.steps.push(Step::Anchor(*anchor)),
            Node::Again(number) => self.steps.push(Step::Again(self.mark_of(*number)?)),
            Node::Group(number, choices) => {
                self.steps.extend(self.mark_of(*number).map(Step::Mark));
                self.compile_choices(choices, is_term && choices.len() == 1)?;
                self.steps.extend(self.mark_of(*number).map(|start| Step::Mark(start + 1)));
            }
            Node::Repeat { node, min, max } => self.compile_repeat(node, *min, *max, is_term)?,
        }
        if is_term {
            self.term_ends.push(self.steps.len());
        }
        (self.steps.len() <= MAX_STEPS).then_some(())
    }

    fn compile_choices(&mut self, choices: &[Vec<Node>], are_terms: bool) -> Option<()> {
        let (last, others) = choices.split_last().expect("a group has an alternative");
        let mut jumps = Vec::new();
        for choice in others {
            let fork = self.reserve();
            choice.iter().try_for_each(|node| self.compile(node, false))?;
            jumps.push(self.reserve());
            self.fork_to_here(fork);
        }
        last.iter().try_for_each(|node| self.compile(node, are_terms))?;
        jumps.into_iter().for_each(|jump| self.steps[jump] = Step::Jump(self.steps.len()));
        Some(())
    }

    /// As in LLVM, `x{2,}` is the terms `x` and `x+`, and `x{2,3}` is `x`, `x?` and `x`.
    fn compile_repeat(&mut self, node: &Node, min: u8, max: Option<u8>, is_term: bool) -> Option<()> {
        if max == Some(0) {
            return Some(());
        }
        let skip = (min == 0).then(|| self.reserve());
        let are_terms = is_term && min > 0;
        (1..min).try_for_each(|_| self.compile(node, are_terms))?;
        for _ in min.max(1)..max.unwrap_or(0) {
            let fork = self.reserve();
            self.compile(node, false)?;
            self.fork_to_here(fork);
            self.term_ends.extend(are_terms.then_some(self.steps.len()));
        }
        let start = self.steps.len();
        self.compile(node, are_terms && max.is_some())?;
        if max.is_none() {
            let fork = self.reserve();
            self.steps.push(Step::Jump(start));
            self.fork_to_here(fork);
        }
        skip.into_iter().for_each(|fork| self.fork_to_here(fork));
        Some(())
    }

    /// A step whose target is not known yet.
    fn reserve(&mut self) -> usize {
        self.steps.push(Step::Jump(usize::MAX));
        self.steps.len() - 1
    }

    fn fork_to_here(&mut self, step: usize) {
        self.steps[step] = Step::Fork { other: self.steps.len(), number: self.forks };
        self.forks += 1;
    }

    fn push_set(&mut self, bytes: &[u8], negated: bool) {
        let mut set = ByteSet::default();
        for &byte in bytes.iter().chain(negated.then_some(&b'\n')) {
            set.insert(if self.ignore_case { byte.to_ascii_lowercase() } else { byte });
            set.insert(if self.ignore_case { byte.to_ascii_uppercase() } else { byte });
        }
        self.steps.push(Step::Byte(if negated { ByteSet(set.0.map(|word| !word)) } else { set }));
    }

    /// The first match in `text`, whose ends count as the ends of lines.
    pub fn find(&self, text: &[u8]) -> Result<Option<Match>, String> {
        let (taken, states, pending) = Default::default();
        let mut search = Search { regex: self, text, base: 0, furthest: 0, taken, states, pending };
        let (finder, mut start) = (memchr::memmem::Finder::new(&self.prefix), 0);
        while let Some(skipped) = text.get(start..).and_then(|rest| finder.find(rest)) {
            start += skipped;
            // A state that led to no match from an earlier start leads to none from this one.
            if start > search.furthest || search.states.len() > MAX_STATES / 2 {
                search.forget(start);
            }
            let mut best: Option<(usize, Marks)> = None;
            search.explore(0..self.steps.len(), start, |end, marks| {
                if best.as_ref().is_none_or(|(longest, _)| end > *longest) {
                    best = Some((end, marks.clone()));
                }
            })?;
            if let Some((end, marks)) = best {
                return Ok(Some(Match { whole: start..end, groups: search.groups(start..end, &marks)? }));
            }
            start += 1;
        }
        Ok(None)
    }
}

struct Search<'a> {
    regex: &'a Regex,
    text: &'a [u8],
    /// The first place that `taken` covers, and the last at which a fork was taken.
    base: usize,
    furthest: usize,
    /// A bit for each fork at each place.
    taken: Vec<u64>,
    /// In place of `taken`, where marks are part of a state.
    states: HashSet<(usize, usize, Marks)>,
    pending: Vec<(usize, usize, Marks)>,
}

impl Search<'_> {
    fn forget(&mut self, base: usize) {
        (self.base, self.furthest) = (base, base);
        self.taken.clear();
        if !self.states.is_empty() {
            self.states = HashSet::new();
        }
    }

    /// Whether this is the first time at the fork `number` in this state.
    fn take(&mut self, number: usize, at: usize, marks: &Marks) -> bool {
        self.furthest = self.furthest.max(at);
        if !marks.is_empty() {
            return self.states.insert((number, at, marks.clone()));
        }
        let bit = (at - self.base) * self.regex.forks + number;
        if self.taken.len() <= bit / 64 {
            self.taken.resize(bit / 64 + 1, 0);
        }
        let before = self.taken[bit / 64];
        self.taken[bit / 64] |= 1 << (bit % 64);
        self.taken[bit / 64] != before
    }

    /// Runs `steps` from the place `start`, and calls `arrive` wherever they can end, the preferred way first.
    fn explore(
        &mut self,
        steps: Range<usize>,
        start: usize,
        mut arrive: impl FnMut(usize, &Marks),
    ) -> Result<(), String> {
        let text = self.text;
        self.pending.push((steps.start, start, Marks::from_elem(u32::MAX, 2 * self.regex.marked.len())));
        'ways: while let Some((mut step, mut at, mut marks)) = self.pending.pop() {
            while step != steps.end {
                step += 1;
                match self.regex.steps[step - 1] {
                    Step::Byte(ref set) if text.get(at).is_some_and(|&byte| set.contains(byte)) => at += 1,
                    Step::Anchor(anchor) if holds(anchor, text, at) => {}
                    Step::Fork { other, number } if self.take(number, at, &marks) => {
                        self.pending.push((other, at, marks.clone()));
                    }
                    Step::Jump(target) => step = target,
                    Step::Mark(index) => marks[index] = at as u32,
                    Step::Again(index) => match text.get(marked_range(&marks, index)) {
                        Some(earlier) if text[at..].starts_with(earlier) => at += earlier.len(),
                        _ => continue 'ways,
                    },
                    _ if self.states.len() > MAX_STATES => return Err("the pattern is too costly".into()),
                    _ => continue 'ways,
                }
            }
            arrive(at, &marks);
        }
        Ok(())
    }

    /// Shares out the match `whole` among the groups.
    fn groups(&mut self, whole: Range<usize>, marks: &Marks) -> Result<Vec<(usize, Range<usize>)>, String> {
        let regex = self.regex;
        if !marks.is_empty() {
            let place = |&(number, _): &(usize, _)| Some((number, marked_range(marks, regex.mark_of(number)?)));
            return Ok(regex.groups.iter().filter_map(place).collect());
        }
        // Steps between two terms, and their places in the text.
        let mut borders = vec![(0, whole.start)];
        let last_needed = regex.groups.last().map_or(0, |(_, steps)| steps.end);
        for &next in regex.term_ends.iter().take_while(|&&next| next <= last_needed) {
            let (step, at) = borders[borders.len() - 1];
            borders.push((next, self.longest_end(step..next, at, whole.end)?));
        }
        let place = |step| borders[borders.partition_point(|&(border, _)| border < step)].1;
        Ok(regex.groups.iter().map(|(number, steps)| (*number, place(steps.start)..place(steps.end))).collect())
    }

    /// The last place where `term` can end, from `start`, such that the rest of the expression can end at `end`.
    fn longest_end(&mut self, term: Range<usize>, start: usize, end: usize) -> Result<usize, String> {
        let mut ends = Vec::new();
        self.forget(start);
        self.explore(term.clone(), start, |at, _| ends.extend((at <= end).then_some(at)))?;
        ends.sort_unstable();
        while let [_, .., longest] = ends[..] {
            let mut fits = false;
            self.explore(term.end..self.regex.steps.len(), longest, |at, _| fits |= at == end)?;
            if fits {
                return Ok(longest);
            }
            ends.pop();
        }
        Ok(ends[0])
    }
}

fn marked_range(marks: &Marks, index: usize) -> Range<usize> {
    marks[index] as usize..marks[index + 1] as usize
}

fn holds(anchor: Anchor, text: &[u8], at: usize) -> bool {
    let (before, after) = (text[..at].last(), text.get(at));
    let is_word = |byte: Option<&u8>| byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match anchor {
        Anchor::LineStart => matches!(before, None | Some(b'\n')),
        Anchor::LineEnd => matches!(after, None | Some(b'\n')),
        Anchor::WordStart => !is_word(before) && is_word(after),
        Anchor::WordEnd => is_word(before) && !is_word(after),
    }
}
