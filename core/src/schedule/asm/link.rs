//! Cuts a listing into functions, and finds where each branch and call goes.

use super::{
    Function,
    cursor::Cursor,
    indirect::{self, Destinations, TakenAddress, Targets},
    objdump::Address,
    reader::{Label, Listing},
};
use crate::schedule::{Class, Error, isa::Traits};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// How many instructions after `s_getpc` an address may take to complete, or a long branch to jump.
const LONG_BRANCH_WINDOW: usize = 12;

/// Where control goes in a listing.
pub(super) struct Links<'a> {
    pub targets: Targets<'a>,
    pub destinations: Destinations,
    pub functions: Vec<Function<'a>>,
}

/// Resolves branches and calls. A long branch becomes a [`Class::Jump`].
pub(super) fn link<'a>(listing: &mut Listing<'a>) -> Result<Links<'a>, Error> {
    let declared = listing
        .labels
        .iter()
        .filter(|label| listing.declared.contains(label.name));
    let mut linker = Linker {
        listing,
        starts: declared.copied().collect(),
        places: FxHashMap::default(),
    };
    for label in &listing.labels {
        linker
            .places
            .entry(label.name)
            .or_default()
            .push(label.position);
    }
    let (mut targets, mut destinations) = (Targets::default(), Destinations::default());
    let mut addresses = Vec::new();
    for (position, instruction) in listing.instructions.iter().enumerate() {
        let is_indirect = instruction.operation.is(Traits::INDIRECT);
        match instruction.class() {
            Class::Branch | Class::Jump => {
                targets.extend(linker.direct(position).map(|label| (position, label)));
            }
            Class::End if is_indirect => {
                targets.extend(linker.long_branch(position).map(|label| (position, label)));
            }
            Class::Call if !is_indirect => {
                let callee = linker.direct(position);
                destinations
                    .known
                    .extend(callee.map(|label| (position, vec![label.position])));
            }
            _ if instruction.operation.is(Traits::GETS_PC) => {
                let named = linker.taken_address(position).map(|taken| taken.1);
                addresses.extend(named.or_else(|| linker.computed_address(position)));
            }
            _ => {}
        }
    }
    let starts = match linker.starts.is_empty() {
        true => undeclared_starts(listing, &targets),
        false => linker.starts,
    };
    for &position in targets.keys() {
        let class = &mut listing.instructions[position].operation.opcode.class;
        if *class == Class::End {
            *class = Class::Jump;
        }
    }
    let instructions = &listing.instructions;
    indirect::follow(instructions, &targets, &addresses, &mut destinations).map_err(|at| {
        Error::Syntax {
            line: instructions[at].line,
            problem: "too many addresses of code are live at once to follow their calls".to_owned(),
        }
    })?;
    Ok(Links {
        targets,
        destinations,
        functions: functions(listing, starts),
    })
}

struct Linker<'l, 'a> {
    listing: &'l Listing<'a>,
    /// The labels that are declared as functions.
    starts: Vec<Label<'a>>,
    /// Everywhere that a name is defined, in order.
    places: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> Linker<'_, 'a> {
    /// The target of a branch, or of `s_call`, whose last operand it is.
    fn direct(&self, position: usize) -> Option<Label<'a>> {
        let object = &self.listing.object;
        if object.is_relocated(position) {
            return self.at(object.relocated(position)?.0);
        }
        self.by_offset(position).or_else(|| {
            let instruction = &self.listing.instructions[position];
            let mut cursor = Cursor::new(instruction.text);
            cursor.word();
            if instruction.class() == Class::Call {
                cursor = Cursor::new(cursor.rest().rsplit_once(',')?.1);
            }
            let name = cursor.name();
            cursor
                .peek()
                .is_none()
                .then(|| self.by_name(name, position))?
        })
    }

    /// Follows the offset that objdump shows.
    fn by_offset(&self, position: usize) -> Option<Label<'a>> {
        let encoding = self.listing.object.encoding(position)?;
        self.at(encoding.address.plus(4 + 4 * i64::from(encoding.words?))?)
    }

    fn at(&self, address: Address) -> Option<Label<'a>> {
        let labels = &self.listing.labels;
        let position = self.listing.object.position(address)?;
        let label = labels.binary_search_by_key(&position, |label| label.position);
        Some(label.map_or(Label { name: "", position }, |found| labels[found]))
    }

    /// Follows a label. Files that were joined may repeat one, once in each function.
    fn by_name(&self, name: &'a str, from: usize) -> Option<Label<'a>> {
        let position = match name.as_bytes() {
            [b'0'..=b'9', .., direction @ (b'b' | b'f')] => {
                let places = self.places.get(&name[..name.len() - 1])?;
                let after = places.partition_point(|&place| place <= from);
                *places.get(after.checked_sub(usize::from(*direction == b'b'))?)?
            }
            _ => match self.places.get(name)?.as_slice() {
                [only] => *only,
                places => {
                    let next = self.starts.partition_point(|start| start.position <= from);
                    let start = next
                        .checked_sub(1)
                        .map_or(0, |own| self.starts[own].position);
                    let end = self
                        .starts
                        .get(next)
                        .map_or(usize::MAX, |next| next.position);
                    let inside = &places[places.partition_point(|&place| place < start)..];
                    *inside
                        .iter()
                        .take_while(|&&place| place < end)
                        .exactly_one()
                        .ok()?
                }
            },
        };
        Some(Label { name, position })
    }

    fn starts_with(&self, position: usize, prefix: &str) -> bool {
        let start = self.listing.instructions[position].text.get(..prefix.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    }

    /// Follows `s_getpc`, an addition of a distance, and `s_setpc`, as compilers and Tensile write.
    fn long_branch(&self, position: usize) -> Option<Label<'a>> {
        let instructions = &self.listing.instructions;
        let mut window = position.saturating_sub(LONG_BRANCH_WINDOW)..position;
        let origin = window.rfind(|&at| instructions[at].operation.is(Traits::GETS_PC))?;
        let (
            label,
            TakenAddress {
                registers, ready, ..
            },
        ) = self.taken_address(origin)?;
        // A jump into a table adds an index as well.
        let between = instructions.get(ready + 1..position).unwrap_or_default();
        let mut written = between.iter().flat_map(|each| each.operation.results());
        let is_kept = !written.any(|result| result.overlaps(registers));
        (is_kept && instructions[position].operation.operands[0] == registers).then_some(label)
    }

    /// The address that the `s_getpc` at `origin` and the additions after it make.
    fn taken_address(&self, origin: usize) -> Option<(Label<'a>, TakenAddress)> {
        let instructions = &self.listing.instructions;
        let registers = instructions[origin].operation.operands[0];
        let window = origin..instructions.len().min(origin + LONG_BRANCH_WINDOW);
        let writes = |at: usize| instructions[at].operation.operands[0].overlaps(registers);
        let low = (window.clone()).find(|&at| self.starts_with(at, "s_add_") && writes(at));
        // Tensile makes the distance in another register first.
        let distance = (window.clone()).find(|&at| self.starts_with(at, "s_add_"));
        let label = (low.into_iter().chain(distance)).find_map(|at| self.sum(origin, at))?;
        let high = window
            .clone()
            .find(|&at| self.starts_with(at, "s_addc_") && writes(at));
        let borrow = || window.clone().find(|&at| self.starts_with(at, "s_subb_"));
        let address = TakenAddress {
            target: Some(label.position),
            registers,
            ready: high.or_else(borrow).or(low)?,
        };
        Some((label, address))
    }

    /// The address of an `s_getpc` that has a register added to it, as for a jump into a table.
    fn computed_address(&self, origin: usize) -> Option<TakenAddress> {
        let instructions = &self.listing.instructions;
        let registers = instructions[origin].operation.operands[0];
        let mut window = origin + 1..instructions.len().min(origin + LONG_BRANCH_WINDOW);
        let ready =
            window.find(|&at| instructions[at].operation.operands[0].overlaps(registers))?;
        let added = &instructions[ready].operation.sources()[..2];
        added
            .iter()
            .all(|it| it.count() > 0)
            .then_some(TakenAddress {
                target: None,
                registers,
                ready,
            })
    }

    /// The place that an addition gives, as a distance from the end of the `s_getpc` at `origin`.
    fn sum(&self, origin: usize, addition: usize) -> Option<Label<'a>> {
        let object = &self.listing.object;
        let base = || object.encoding(origin)?.address.plus(4);
        if object.is_relocated(addition) {
            // The linker will write the distance from the field itself.
            let (symbol, field) = object.relocated(addition)?;
            return self.at(symbol.plus(base()?.offset.checked_signed_diff(field)?)?);
        }
        let sources = self.listing.instructions[addition].text.split(',').skip(1);
        let words = sources.map(|source| {
            let source = source.trim_start_matches([' ', '\t', '(']);
            let word = Cursor::new(source.trim_start_matches("lit(")).word();
            match source.starts_with('-') {
                true => source,
                false => word.split('@').next().unwrap_or(word),
            }
        });
        let named = words.clone().find_map(|word| self.by_name(word, origin));
        named.or_else(|| {
            // Disassembly has the distance as a number, and Tensile adds a second one.
            let bytes: i64 = words.filter_map(literal).map(i64::from).sum1()?;
            self.at(base()?.plus(bytes).filter(|_| bytes != 0)?)
        })
    }
}

/// A 32-bit constant as objdump prints it.
fn literal(word: &str) -> Option<i32> {
    match word.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok().map(u32::cast_signed),
        None => word.parse().ok(),
    }
}

/// With no declarations, a function starts at a label that no earlier code runs into or branches
/// across.
fn undeclared_starts<'a>(listing: &Listing<'a>, targets: &Targets<'a>) -> Vec<Label<'a>> {
    let spans = targets
        .iter()
        .map(|(&from, to)| (from.min(to.position), from.max(to.position)));
    let mut spans = spans.sorted_unstable().peekable();
    let (mut spanned_until, mut scanned, mut ended) = (0, 0, true);
    let mut starts = Vec::new();
    for &label in listing
        .labels
        .iter()
        .filter(|label| !label.name.starts_with(".L"))
    {
        while let Some((_, last)) = spans.next_if(|span| span.0 < label.position) {
            spanned_until = spanned_until.max(last + 1);
        }
        let mut since = listing.instructions[scanned..label.position].iter();
        if let Some(last) = since.rfind(|instruction| instruction.class() != Class::Nop) {
            ended = matches!(last.class(), Class::End | Class::Jump);
        }
        scanned = label.position;
        if ended && label.position >= spanned_until {
            starts.push(label);
        }
    }
    starts
}

fn functions<'a>(listing: &Listing<'a>, starts: Vec<Label<'a>>) -> Vec<Function<'a>> {
    let unnamed = Label {
        name: "listing",
        position: 0,
    };
    let end = Label {
        name: "",
        position: listing.instructions.len(),
    };
    let starts = starts.into_iter().dedup_by(|a, b| a.position == b.position);
    let bounds = std::iter::once(unnamed)
        .chain(starts)
        .chain([end])
        .tuple_windows();
    bounds
        .filter(|(start, next)| start.position < next.position)
        .map(|(start, next)| Function {
            name: start.name,
            range: start.position..next.position,
        })
        .collect()
}
