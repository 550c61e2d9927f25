//! Follows the directives that switch sections, to tell code from data.

use super::cursor::Cursor;
use crate::schedule::{Class, Instruction};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
struct Section<'a> {
    name: &'a str,
    holds_code: bool,
}

pub(super) struct Sections<'a> {
    current: Section<'a>,
    previous: Section<'a>,
    pushed: Vec<[Section<'a>; 2]>,
    /// How many instructions there were at the last switch.
    switched_at: usize,
    /// For each section whose last instruction runs on, the position after that.
    open_ends: FxHashMap<&'a str, usize>,
}

impl<'a> Sections<'a> {
    pub const DIRECTIVES: [&'static str; 9] = [
        "text",
        "data",
        "rodata",
        "bss",
        "section",
        "subsection",
        "pushsection",
        "popsection",
        "previous",
    ];

    pub fn new() -> Self {
        let text = Section {
            name: ".text",
            holds_code: true,
        };
        Self {
            current: text,
            previous: text,
            pushed: Vec::new(),
            switched_at: 0,
            open_ends: FxHashMap::default(),
        }
    }

    pub fn in_code(&self) -> bool {
        self.current.holds_code
    }

    /// Takes one of the [directives](Self::DIRECTIVES) after these instructions. Gives whether the
    /// code still runs in the order that it is written.
    pub fn follow(&mut self, directive: &str, mut rest: Cursor<'a>, code: &[Instruction]) -> bool {
        self.leave(code);
        let name = match directive {
            "section" | "pushsection" => rest.name(),
            "text" => ".text",
            "subsection" => self.current.name,
            _ => "",
        };
        let flags = rest.rest().split('"').nth(1).unwrap_or_default();
        let holds_code = name.starts_with(".text")
            || name == ".hsatext"
            || flags.contains('x')
            || directive == "subsection" && self.in_code();
        let now = [self.current, self.previous];
        if directive == "pushsection" {
            self.pushed.push(now);
        }
        [self.current, self.previous] = match directive {
            "popsection" => self.pushed.pop().unwrap_or(now),
            "previous" => [self.previous, self.current],
            _ => [Section { name, holds_code }, self.current],
        };
        rest.eat(b',');
        let is_subsection = holds_code && matches!(rest.peek(), Some(b'1'..=b'9'));
        let open_end = self.open_ends.get(self.current.name);
        !is_subsection && open_end.is_none_or(|&end| end == code.len())
    }

    fn leave(&mut self, code: &[Instruction]) {
        let own = &code[std::mem::replace(&mut self.switched_at, code.len())..];
        // Nops after the end are padding.
        let last = own.iter().rfind(|it| it.class() != Class::Nop);
        match last.or(own.last()).map(Instruction::class) {
            None => None,
            Some(Class::End | Class::Jump) => self.open_ends.remove(self.current.name),
            Some(_) => self.open_ends.insert(self.current.name, code.len()),
        };
    }
}
