//! The variables of `[[NAME]]` and `[[#NAME]]`: what reading the checks tells of them, and their values.

use std::collections::{HashMap, HashSet};

use num_bigint::BigInt;

use super::numeric::{Block, Format};

/// The variables that the checks have mentioned so far. A name is for text or for numbers, never both.
#[derive(Default)]
pub struct Names {
    texts: HashSet<String>,
    /// Each one's format, and the line of the definition that introduced it.
    numbers: HashMap<String, (Format, Option<usize>)>,
}

#[derive(Clone, Default)]
pub struct Variables {
    pub texts: HashMap<String, Vec<u8>>,
    pub numbers: HashMap<String, BigInt>,
}

/// `name`, if it can name a variable.
pub fn variable_name(name: &[u8]) -> Result<String, String> {
    let (bare, name) = (name.strip_prefix(b"$").unwrap_or(name), String::from_utf8_lossy(name));
    let is_valid = bare.first().is_some_and(|first| !first.is_ascii_digit())
        && bare.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_valid { Ok(name.into()) } else { Err(format!("`{name}` is not a valid variable name")) }
}

impl Names {
    pub fn define_text(&mut self, name: &str) -> Result<(), String> {
        if self.numbers.contains_key(name) {
            return Err(format!("`{name}` already names a number"));
        }
        self.texts.insert(name.to_owned());
        Ok(())
    }

    pub fn define_number(&mut self, name: &str, format: Format, line: Option<usize>) -> Result<(), String> {
        if self.texts.contains(name) {
            return Err(format!("`{name}` already names a text"));
        }
        let (earlier, _) = *self.numbers.entry(name.to_owned()).or_insert((format, line));
        if earlier == format { Ok(()) } else { Err(format!("`{name}` had another format before")) }
    }

    /// The format of the number `name`, which `line` uses.
    pub fn use_number(&mut self, name: &str, line: Option<usize>) -> Result<Format, String> {
        let (format, defined) = *self.numbers.entry(name.to_owned()).or_default();
        if line.is_some() && defined == line {
            return Err(format!("the number `{name}` cannot be used in the directive that defines it"));
        }
        Ok(format)
    }
}

impl Variables {
    /// Takes the value of a `-D` flag.
    pub fn define(&mut self, definition: &[u8], names: &mut Names) -> Result<(), String> {
        let (name, value) = super::split_once(definition, b"=").ok_or("expected `NAME=VALUE`")?;
        if let Some(name) = name.strip_prefix(b"#") {
            let block = Block::parse(&[name, b":", value].concat(), None, names)?;
            let number = block.evaluate(self)?.ok_or("expected a number after `=`")?;
            self.numbers.extend(block.defines.map(|name| (name, number)));
        } else {
            let name = variable_name(name)?;
            names.define_text(&name)?;
            // As in FileCheck, the first of two texts stands.
            self.texts.entry(name).or_insert_with(|| value.to_owned());
        }
        Ok(())
    }

    /// Forgets all but the variables whose names start with `$`.
    pub fn leave_scope(&mut self) {
        self.texts.retain(|name, _| name.starts_with('$'));
        self.numbers.retain(|name, _| name.starts_with('$'));
    }
}
