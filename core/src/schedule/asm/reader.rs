//! Goes through the statements once, and keeps instructions, labels and symbols.

use super::{
    Decoder,
    cursor::Cursor,
    objdump::{self, Line, Object},
    recent::Recent,
    resources::Declarations,
    sections::Sections,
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

/// Directives that open a block which is not assembly.
pub(super) const OPAQUE_BLOCKS: [&str; 4] = [
    "amdgpu_metadata",
    "amd_amdgpu_hsa_metadata",
    "amdgpu_pal_metadata",
    "amd_kernel_code_t",
];

/// Whether a directive, named without its dot, writes bytes that may be machine code.
pub(super) fn is_raw(directive: &str) -> bool {
    const RAW: [&str; 19] = [
        "long", "int", "word", "short", "hword", "byte", "quad", "octa", "2byte", "4byte", "8byte",
        "inst", "fill", "incbin", "ascii", "asciz", "string", "float", "double",
    ];
    RAW.contains(&directive) || directive.starts_with("dc")
}

/// A file as written, before its branches are resolved.
#[derive(Default)]
pub(super) struct Listing<'a> {
    pub instructions: Vec<Instruction<'a>>,
    /// In order of position.
    pub labels: Vec<Label<'a>>,
    /// Names that directives declare to be functions.
    pub declared: FxHashSet<&'a str>,
    pub object: Object<'a>,
    pub resources: Declarations<'a>,
}

struct Reader<'a> {
    /// The start of an llvm-mc command on this file.
    assembler: String,
    statements: Statements<'a>,
    decoder: Decoder<'a>,
    recent: Recent,
    sections: Sections<'a>,
    listing: Listing<'a>,
}

/// Reads the selected text. `file` names it in the commands that errors suggest.
pub(super) fn read<'a>(file: &str, selection: &Selection<'a>) -> Result<Listing<'a>, Error> {
    let mut reader = Reader {
        assembler: assembler(file, selection),
        statements: Statements::new(selection.text, selection.first_line),
        decoder: Decoder::new(selection.gpu.arch),
        sections: Sections::new(),
        recent: Recent::new(),
        listing: Listing::default(),
    };
    let lines = bytecount::count(selection.text.as_bytes(), b'\n');
    (reader.listing.instructions)
        .reserve(lines.min(selection.text.len() / 16).min(MAX_INSTRUCTIONS));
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
            continue;
        }
        match reader.listing.object.read_line(statement.code) {
            Line::Label(name) => reader.label(name),
            Line::Taken => {}
            Line::Assembly => (reader.statement(&statement))
                .or_else(|error| reader.undecoded(&statement, error))?,
        }
    }
    reader.listing.declare_function_symbols();
    Ok(reader.listing)
}

impl Listing<'_> {
    /// objdump's headings name one symbol at each address, and do not tell which are functions.
    fn declare_function_symbols(&mut self) {
        for symbol in self.object.symbols.iter().filter(|each| each.is_function) {
            if let Some(position) = self.object.position(symbol.address) {
                let name = symbol.name;
                self.declared.insert(name);
                self.labels.push(Label { name, position });
            }
        }
        if !self.object.symbols.is_empty() {
            self.labels
                .sort_by_key(|label| (label.position, label.name));
            self.labels
                .dedup_by_key(|label| (label.position, label.name));
        }
    }
}

impl<'a> Reader<'a> {
    /// In a disassembly, a line that cannot be read stands for words that LLVM could not decode.
    #[cold]
    fn undecoded(&mut self, statement: &Statement<'a>, error: Error) -> Result<(), Error> {
        objdump::split_comment(statement.comment).ok_or(error)?;
        let instruction = self.decoder.undecoded(statement.code, statement.line);
        self.add(instruction, statement.comment)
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
        if self.sections.in_code() {
            let position = self.listing.instructions.len();
            self.listing.labels.push(Label { name, position });
        }
    }

    #[inline(always)]
    fn add(&mut self, instruction: Instruction<'a>, comment: &str) -> Result<(), Error> {
        let (line, position) = (instruction.line, self.listing.instructions.len());
        if position == MAX_INSTRUCTIONS {
            let problem = format!("the file is over the limit of {MAX_INSTRUCTIONS} instructions");
            return Err(Error::Syntax { line, problem });
        }
        self.listing.instructions.push(instruction);
        let branches = matches!(
            instruction.class(),
            Class::Branch | Class::Jump | Class::Call
        );
        self.listing
            .object
            .read_comment(comment, position, branches);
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
            switch if Sections::DIRECTIVES.contains(&switch) => {
                let is_followed = self
                    .sections
                    .follow(switch, cursor, &self.listing.instructions);
                if !is_followed {
                    return Err(self.needs_disassembly(name, line));
                }
            }
            block if OPAQUE_BLOCKS.contains(&block) => self.skip_block(block, line)?,
            "fill" if self.is_padding(cursor) => {}
            raw if self.sections.in_code() && is_raw(raw) => {
                return Err(self.needs_disassembly(name, line));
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

    fn needs_disassembly(&self, directive: &str, line: u32) -> Error {
        let command = format!(
            "{} -filetype=obj -o flat.o && llvm-objdump -d --mcpu={} flat.o > flat.s",
            self.assembler, self.decoder.arch,
        );
        Error::NotFlat {
            line,
            directive: directive.to_owned(),
            command,
        }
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
