//! A parsed file.

use super::{
    expansion::{Expansion, Origin, Site},
    indirect::Destinations,
    link,
    objdump::Object,
    reader,
    resources::{Declarations, Resources},
    target,
};
use crate::schedule::{Class, Error, Gpu, Instruction};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::ops::Range;

/// A kernel or a function.
pub(crate) struct Function<'a> {
    pub name: &'a str,
    /// Its instructions' positions.
    pub range: Range<usize>,
}

/// An opcode that the table lacks for the target. It takes one slot and causes no hazard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct UnknownOpcode {
    /// As written.
    pub opcode: String,
    /// How many instructions use it.
    pub count: usize,
    /// The line of the first.
    pub line: u32,
}

/// The instructions of a file, with its target, functions and branches.
///
/// It reads the output of clang, hipcc, Triton and `llvm-objdump -d`, Tensile's style, and bare
/// listings.
///
/// ```
/// use cyclecast::schedule::{Arch, Program};
///
/// let text = ".set vgprA, 8
///             v_mfma_f32_16x16x16f16 acc[0:3], v[vgprA:vgprA+1], v[2:3], acc[0:3] // alias";
/// let program = Program::parse(text, Some(Arch::Gfx942.into()))?;
/// assert_eq!(program.instructions()[0].passes(), 4);
/// # Ok::<(), cyclecast::schedule::Error>(())
/// ```
pub struct Program<'a> {
    file: &'a str,
    gpu: Gpu,
    instructions: Vec<Instruction<'a>>,
    targets: super::indirect::Targets<'a>,
    destinations: Destinations,
    object: Object<'a>,
    /// For source that an assembler expanded: its marks, and those in force at each instruction.
    expansion: Option<(&'a Expansion, Vec<Site>)>,
    resources: Declarations<'a>,
    pub(crate) functions: Vec<Function<'a>>,
}

impl<'a> Program<'a> {
    /// Parses text for `gpu`, or else for the target that the text names.
    pub fn parse(text: &'a str, gpu: Option<Gpu>) -> Result<Self, Error> {
        Self::parse_named("kernel.s", text, gpu)
    }

    /// The same, with the name by which reports and errors speak of the file.
    pub fn parse_named(file: &'a str, text: &'a str, gpu: Option<Gpu>) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}');
        if text.trim_ascii().is_empty() {
            return Err(Error::NoInstructions);
        }
        if !text.contains('\n') && text.trim_ascii().contains('\r') {
            let problem = "lines end in CR alone: save the file with LF or CRLF".to_owned();
            return Err(Error::Syntax { line: 1, problem });
        }
        let selection = target::select(text, gpu)?;
        let mut listing = reader::read(file, &selection)?;
        let is_gpu_code = |instruction: &Instruction| {
            instruction.is_understood() || instruction.class() != Class::Control
        };
        if !listing.instructions.iter().any(is_gpu_code) {
            return Err(Error::NoInstructions);
        }
        let links = link::link(&mut listing)?;
        Ok(Self {
            file,
            gpu: selection.gpu,
            instructions: listing.instructions,
            targets: links.targets,
            destinations: links.destinations,
            object: listing.object,
            expansion: None,
            resources: listing.resources,
            functions: links.functions,
        })
    }

    /// Parses the disassembly of an [`Expansion`]. Instructions have the lines of the source, so
    /// those of one macro call, repetition or included file share a line.
    pub fn parse_expanded(
        file: &'a str,
        disassembly: &'a str,
        expansion: &'a Expansion,
    ) -> Result<Self, Error> {
        let mut program = Self::parse_named(file, disassembly, Some(expansion.gpu()))?;
        let sites = expansion.place(&program.object, &mut program.instructions);
        program.expansion = Some((expansion, sites));
        Ok(program)
    }

    /// The file's name.
    pub fn file(&self) -> &'a str {
        self.file
    }

    /// The target that it was decoded for.
    pub fn gpu(&self) -> Gpu {
        self.gpu
    }

    /// Every instruction, from top to bottom.
    pub fn instructions(&self) -> &[Instruction<'a>] {
        &self.instructions
    }

    /// The opcodes that were not understood, in order of first use.
    pub fn unknown_opcodes(&self) -> Vec<UnknownOpcode> {
        unknown_opcodes(&self.instructions)
    }

    /// The instruction on a line, or the last of several.
    pub fn at_line(&self, line: u32) -> Option<&Instruction<'a>> {
        let after = self.instructions.partition_point(|each| each.line <= line);
        let last = self.instructions[..after].last();
        last.filter(|last| last.line == line)
    }

    /// What the file declares of a kernel.
    pub(crate) fn resources(&self, kernel: &str) -> Resources {
        self.resources.of(kernel)
    }

    /// The line to show for the instruction at `position`, and what else is known of its place.
    pub(crate) fn origin(&self, position: usize) -> (u32, Origin<'a>) {
        let line = self.instructions[position].line;
        if let Some((expansion, sites)) = &self.expansion {
            return (expansion.origin(sites[position])).unwrap_or((line, Origin::default()));
        }
        let encoding = self.object.encoding(position);
        let origin = Origin {
            address: encoding.map(|encoding| encoding.address.offset),
            ..Origin::default()
        };
        (line, origin)
    }

    /// The positions in this file that the call, or the jump through a register, may go to.
    pub(crate) fn destinations(&self, position: usize) -> &[usize] {
        self.destinations
            .known
            .get(&position)
            .map_or(&[], Vec::as_slice)
    }

    /// Whether it may also go to a place in this file that cannot be worked out.
    pub(crate) fn has_computed_destination(&self, position: usize) -> bool {
        self.destinations.computed.contains(&position)
    }

    /// The position that the instruction at `position` may branch to.
    #[inline]
    pub(crate) fn target(&self, position: usize) -> Result<Option<usize>, Error> {
        let instruction = &self.instructions[position];
        if !matches!(instruction.class(), Class::Branch | Class::Jump) {
            return Ok(None);
        }
        let label = self
            .targets
            .get(&position)
            .ok_or_else(|| Error::UnresolvedBranch {
                line: instruction.line,
                branch: super::cursor::excerpt(instruction.text),
            })?;
        Ok(Some(label.position))
    }

    /// The name by which the branch at `position` knows its target, unless that is only a number.
    pub(crate) fn target_name(&self, position: usize) -> Option<&'a str> {
        let name = self.targets.get(&position)?.name;
        name.starts_with(|c: char| !c.is_ascii_digit())
            .then_some(name)
    }
}

pub(crate) fn unknown_opcodes(instructions: &[Instruction]) -> Vec<UnknownOpcode> {
    let mut seen = FxHashMap::<&str, UnknownOpcode>::default();
    for instruction in instructions
        .iter()
        .filter(|instruction| !instruction.is_understood())
    {
        let opcode = instruction.mnemonic();
        let first = || UnknownOpcode {
            opcode: opcode.to_owned(),
            count: 0,
            line: instruction.line,
        };
        seen.entry(opcode).or_insert_with(first).count += 1;
    }
    seen.into_values()
        .sorted_by_key(|unknown| unknown.line)
        .collect()
}

/// The line with which every report ends.
pub(crate) fn unknown_opcodes_note(unknown: &[UnknownOpcode]) -> String {
    const SHOWN: usize = 20;
    let total: usize = unknown.iter().map(|entry| entry.count).sum();
    let mut note = format!("Instructions not understood: {total}.");
    if total > 0 {
        note += " Each counts as one slot, and its registers are not checked.";
    }
    for entry in unknown.iter().take(SHOWN) {
        note += &format!(
            "\n  {} x {}, first at line {}",
            entry.count, entry.opcode, entry.line
        );
    }
    if unknown.len() > SHOWN {
        note += &format!("\n  and {} more opcodes", unknown.len() - SHOWN);
    }
    note
}
