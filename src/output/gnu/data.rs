//! Data, as directives. Neighbouring numbers of one size share a line, with any short run of zeros between them.

use super::writer::Writer;
use crate::machine::{Address, Base, Data, Item, Place, Text};

const PER_LINE: u32 = 16;

pub fn print_data(data: &Data, writer: &mut Writer) {
    let mut printer = Printer { writer, zeros: 0, line: None };
    data.items().for_each(|item| printer.item(item));
    printer.flush();
}

struct Printer<'a, 'w> {
    writer: &'a mut Writer<'w>,
    /// Zero bytes not yet printed.
    zeros: u64,
    /// The size and count of the entries on the last line, if it is still open.
    line: Option<(u64, u32)>,
}

impl<'w> Printer<'_, 'w> {
    fn item(&mut self, item: Item<&[u8]>) {
        match item {
            Item::Zeros(count) => self.zeros += count,
            Item::Numbers(size, bytes) => bytes.chunks(size.into()).for_each(|bytes| self.number(bytes)),
            Item::Text(bytes) => self.string(bytes),
            Item::Address(address) => self.address(address),
            Item::Distance(to, from) => {
                _ = self.flush().text("\t.uleb128\t").place(to).text("-").place(from).text("\n")
            }
            Item::Label(place) => _ = self.flush().place(place).text(":\n"),
        }
    }

    /// Ends the line, and prints the zeros that are due.
    fn flush(&mut self) -> &mut Writer<'w> {
        if self.line.take().is_some() {
            self.writer.text("\n");
        }
        if self.zeros > 0 {
            let directive = if self.writer.is_gnu() { "\t.zero\t" } else { "\t.space\t" };
            self.writer.out.put(directive).number(std::mem::take(&mut self.zeros)).put("\n");
        }
        self.writer
    }

    /// Starts an entry of `size` bytes, whose text the caller writes.
    fn entry(&mut self, size: u64) -> &mut Writer<'w> {
        match &mut self.line {
            Some((open, count))
                if *open == size && *count < PER_LINE && self.zeros.is_multiple_of(size) && self.zeros <= 4 * size =>
            {
                let zeros = std::mem::take(&mut self.zeros) / size;
                *count += 1 + zeros as u32;
                (0..zeros).fold(&mut *self.writer, |out, _| out.text(", 0")).text(", ")
            }
            _ => {
                let directive = self.flush().symbols.style.directive(size);
                self.line = Some((size, 1));
                self.writer.text(directive)
            }
        }
    }

    /// Numbers are signed, since MARS warns of a byte that is not.
    fn number(&mut self, bytes: &[u8]) {
        let add = |value: i64, &byte: &u8| value << 8 | i64::from(byte);
        let value =
            if self.writer.symbols.style.big_endian { bytes.iter().fold(0, add) } else { bytes.iter().rfold(0, add) };
        let unused = 64 - 8 * bytes.len();
        self.entry(bytes.len() as u64).int(value << unused >> unused);
    }

    fn string(&mut self, bytes: &[u8]) {
        let (text, is_gnu) = (bytes.strip_suffix(b"\0").unwrap_or(bytes), self.flush().is_gnu());
        // The simulators agree on no escape but `\n`, and MARS takes `#` for a comment even in a string.
        let portable = |byte: &u8| matches!(byte, b' '..=b'~' | b'\n') && !b"\"\\#".contains(byte);
        let directive = match (text.len() < bytes.len(), is_gnu) {
            _ if !is_gnu && !text.iter().all(portable) => return self.item(Item::Numbers(1, bytes)),
            (false, _) => "\t.ascii\t",
            (true, true) => "\t.asciz\t",
            (true, false) => "\t.asciiz\t",
        };
        self.writer.out.put(directive).quoted(text).put("\n");
    }

    fn address(&mut self, Address { place, base, offset, size }: Address) {
        // Each entry of a function's tables has a line to itself.
        if matches!(place, Place::Label(_)) || base == Base::Here {
            self.flush();
        }
        let out = if base == Base::GlobalPointer { self.flush().text("\t.gpword\t") } else { self.entry(size.into()) };
        out.place(place);
        match base {
            Base::Zero => out,
            Base::Place(base) => out.text("-").place(base),
            Base::Here => out.text("-."),
            Base::GlobalPointer => out.text("\n"),
        }
        .offset(offset);
    }
}
