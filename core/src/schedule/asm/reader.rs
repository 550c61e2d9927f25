//! Goes through the statements once, and keeps instructions, labels and symbols.

use super::{
    Decoder,
    cursor::Cursor,
    recent::Recent,
    resources::Declarations,
    statements::{Statement, Statements},
    target::Selection,
};
use crate::schedule::{Class, Error, Instruction};
use rustc_hash::FxHashSet;

/// The most instructions that a file may hold.
const MAX_INSTRUCTIONS: usize = 10_000_000;

/// The encodings of `s_nop 0` and `s_code_end`, with which compilers pad the end of the code.
const PADDING: [i64; 2] = [0xbf80_0000, 0xbf9f_0000];

/// A name for the place before an instruction.
#[derive(Clone, Copy)]
pub(super) struct Label<'a> {
    pub name: &'a str,
    pub position: usize,
}

/// What objdump's comment says of an instruction.
#[derive(Clone, Copy)]
pub(super) struct Encoding {
    pub position: usize,
    /// Addresses start again in each section, so they are told apart by a count of the restarts.
    pub address: (u32, u64),
    /// A branch's distance in words.
    pub offset: Option<i16>,
}

/// A file as written, before its branches are resolved.
#[derive(Default)]
pub(super) struct Listing<'a> {
    pub instructions: Vec<Instruction<'a>>,
    /// In order of position.
    pub labels: Vec<Label<'a>>,
    /// Names that directives declare to be functions.
    pub declared: FxHashSet<&'a str>,
    /// In order of position and of address.
    pub encodings: Vec<Encoding>,
    pub resources: Declarations<'a>,
}

/// Whether the current section, and the one before it, hold code.
#[derive(Clone, Copy)]
struct Sections {
    in_code: bool,
    previous: bool,
}

struct Reader<'a> {
    /// The start of an llvm-mc command on this file.
    assembler: String,
    statements: Statements<'a>,
    decoder: Decoder<'a>,
    recent: Recent,
    sections: Sections,
    pushed: Vec<Sections>,
    listing: Listing<'a>,
}

/// Reads the selected text. `file` names it in the commands that errors suggest.
pub(super) fn read<'a>(file: &str, selection: &Selection<'a>) -> Result<Listing<'a>, Error> {
    let mut reader = Reader {
        assembler: assembler(file, selection),
        statements: Statements::new(selection.text, selection.first_line),
        decoder: Decoder::new(selection.gpu.arch),
        sections: Sections {
            in_code: true,
            previous: true,
        },
        pushed: Vec::new(),
        recent: Recent::new(),
        listing: Listing::default(),
    };
    while let Some(statement) = reader.statements.next()? {
        if let Some(earlier) = reader
            .recent
            .find(statement.code, &reader.listing.instructions)
        {
            let instruction = Instruction {
                text: statement.code,
                line: statement.line,
                ..*earlier
            };
            reader.add(instruction, statement.comment)?;
        } else if !reader.objdump_line(statement.code) {
            reader.statement(&statement)?;
        }
    }
    Ok(reader.listing)
}

impl<'a> Reader<'a> {
    /// Takes the lines that objdump prints around the instructions.
    fn objdump_line(&mut self, code: &'a str) -> bool {
        if let Some((_, name)) = code
            .strip_suffix(">:")
            .and_then(|rest| rest.split_once('<'))
        {
            self.label(name);
            return true;
        }
        code == "..."
            || code.ends_with("elf64-amdgpu")
            || code.starts_with("Disassembly of section")
            || code.starts_with('0') && code.contains("R_AMDGPU_")
    }

    fn statement(&mut self, statement: &Statement<'a>) -> Result<(), Error> {
        let mut cursor = Cursor::new(statement.code);
        while cursor.peek().is_some() {
            let text = cursor.rest();
            let name = cursor.name();
            if !name.is_empty() && cursor.eat(b':') {
                self.label(name);
            } else if cursor.eat(b'=') {
                self.set(name, cursor);
                break;
            } else if name.starts_with('.') {
                return self.directive(name, cursor, statement.line);
            } else {
                let instruction = self
                    .decoder
                    .decode_after(name, cursor, text, statement.line)?;
                return self.add(instruction, statement.comment);
            }
        }
        Ok(())
    }

    fn set(&mut self, symbol: &'a str, expression: Cursor<'a>) {
        self.decoder.symbols.set(symbol, expression);
        self.recent.forget_before(self.listing.instructions.len());
    }

    fn label(&mut self, name: &'a str) {
        if self.sections.in_code {
            let position = self.listing.instructions.len();
            self.listing.labels.push(Label { name, position });
        }
    }

    #[inline]
    fn add(&mut self, instruction: Instruction<'a>, comment: &str) -> Result<(), Error> {
        let (line, position) = (instruction.line, self.listing.instructions.len());
        if position == MAX_INSTRUCTIONS {
            let problem = format!("the file is over the limit of {MAX_INSTRUCTIONS} instructions");
            return Err(Error::Syntax { line, problem });
        }
        self.listing.instructions.push(instruction);
        if let Some((address, words)) = objdump_comment(comment) {
            let restarts = match self.listing.encodings.last() {
                Some(last) => last.address.0 + u32::from(address <= last.address.1),
                None => 0,
            };
            let offset = match instruction.class() {
                Class::Branch | Class::Jump => {
                    u32::from_str_radix(Cursor::new(words).word(), 16).ok()
                }
                _ => None,
            };
            let offset = offset.map(|word| word as i16);
            self.listing.encodings.push(Encoding {
                position,
                address: (restarts, address),
                offset,
            });
        }
        Ok(())
    }

    fn directive(&mut self, name: &'a str, mut cursor: Cursor<'a>, line: u32) -> Result<(), Error> {
        if name == ".loc" {
            return Ok(());
        }
        match &name.to_ascii_lowercase()[1..] {
            "set" | "equ" | "equiv" => {
                let symbol = cursor.name();
                cursor.eat(b',');
                self.set(symbol, cursor);
            }
            "type" if !cursor.rest().contains("function") => {}
            "type" | "amdhsa_kernel" | "amdgpu_hsa_kernel" => {
                let function = cursor.name();
                self.listing.declared.insert(function);
                self.listing.resources.open(function);
            }
            other if let Some(field) = other.strip_prefix("amdhsa_") => {
                let value = self.decoder.symbols.evaluate(&mut cursor);
                self.listing.resources.set(field, value.ok());
            }
            "text" => self.switch_section(true),
            "data" | "rodata" | "bss" => self.switch_section(false),
            "section" => self.switch_section(holds_code(cursor)),
            "pushsection" => {
                self.pushed.push(self.sections);
                self.switch_section(holds_code(cursor));
            }
            "popsection" => self.sections = self.pushed.pop().unwrap_or(self.sections),
            "previous" => self.switch_section(self.sections.previous),
            block @ ("amdgpu_metadata"
            | "amd_amdgpu_hsa_metadata"
            | "amdgpu_pal_metadata"
            | "amd_kernel_code_t") => self.skip_block(block, line)?,
            "fill" if self.is_padding(cursor) => {}
            "long" | "int" | "word" | "short" | "hword" | "byte" | "quad" | "octa" | "2byte"
            | "4byte" | "8byte" | "inst" | "fill" | "incbin"
                if self.sections.in_code =>
            {
                let command = format!(
                    "{} -filetype=obj -o flat.o && llvm-objdump -d --mcpu={} flat.o > flat.s",
                    self.assembler, self.decoder.arch,
                );
                return Err(Error::NotFlat {
                    line,
                    directive: name.to_owned(),
                    command,
                });
            }
            other
                if matches!(other, "macro" | "rept" | "rep" | "irp" | "irpc" | "include")
                    || other.starts_with("if") =>
            {
                let command = format!("{} -o flat.s", self.assembler);
                return Err(Error::NotFlat {
                    line,
                    directive: name.to_owned(),
                    command,
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn skip_block(&mut self, name: &str, line: u32) -> Result<(), Error> {
        if name == "amdgpu_metadata" {
            self.listing.resources.read_metadata(self.statements.rest());
        }
        if self.statements.skip_block(&format!(".end_{name}")) {
            return Ok(());
        }
        let problem = format!("`.{name}` has no `.end_{name}`");
        Err(Error::Syntax { line, problem })
    }

    fn switch_section(&mut self, in_code: bool) {
        self.sections = Sections {
            in_code,
            previous: self.sections.in_code,
        };
    }

    /// Whether `.fill count, size, value` only pads after code that has ended.
    fn is_padding(&self, cursor: Cursor<'a>) -> bool {
        let value = cursor.rest().splitn(3, ',').nth(2).unwrap_or_default();
        let value = self.decoder.symbols.evaluate(&mut Cursor::new(value));
        let last = self.listing.instructions.last();
        value.is_ok_and(|value| PADDING.contains(&value))
            && last.is_none_or(|last| {
                matches!(
                    last.class(),
                    Class::End | Class::Jump | Class::Call | Class::Control
                )
            })
    }
}

fn assembler(file: &str, selection: &Selection) -> String {
    let mut command = format!(
        "llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={}",
        selection.gpu.arch
    );
    if !selection.attributes.is_empty() {
        command += &format!(" -mattr={}", selection.attributes.join(","));
    }
    match file
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-+".contains(c))
    {
        true => format!("{command} {file}"),
        false => format!("{command} '{}'", file.replace('\'', r"'\''")),
    }
}

/// Whether the arguments of `.section` name code or flag it as executable.
fn holds_code(mut cursor: Cursor<'_>) -> bool {
    let name = cursor.name();
    let flags = cursor.rest().split('"').nth(1).unwrap_or_default();
    name.starts_with(".text") || name == ".hsatext" || flags.contains('x')
}

/// The address and the rest of `// 00000000033C: BF850184`.
fn objdump_comment(comment: &str) -> Option<(u64, &str)> {
    let (address, rest) = comment.strip_prefix("// ")?.split_at_checked(12)?;
    Some((
        u64::from_str_radix(address, 16).ok()?,
        rest.strip_prefix(": ")?,
    ))
}
