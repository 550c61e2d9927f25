//! Keeps the user's lines through an assembler.
//!
//! Macros and raw words are spelled out by `llvm-mc` and `llvm-objdump`. Debug information would
//! lose the lines of raw words and of included files. So a copy of the source gets a mark before
//! each statement that may make code. A mark sets a symbol, which names the line and has the
//! address of that code. The symbols lie far past the end of their section, since a symbol inside
//! it would split an instruction that is written as two words.

use super::{
    cursor::Cursor,
    objdump::{Address, Object},
    reader::{OPAQUE_BLOCKS, is_raw},
    statements::Statements,
    target,
};
use crate::schedule::{Error, Gpu, Instruction};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

const MARK: &str = "cyclecast_mark";
/// How far past its code a mark's symbol lies.
const DISPLACEMENT: i64 = 1 << 40;
/// How deeply files may include each other.
const MAX_INCLUDE_DEPTH: usize = 64;

/// Where an instruction comes from, beyond its line in the file that was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Origin<'a> {
    /// The included file that the line is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<&'a str>,
    /// Where it is written, if the line only calls a macro.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_macro: Option<SourceLine<'a>>,
    /// Its address, if it was read from a code object or a disassembly.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<u64>,
}

impl Origin<'_> {
    pub(crate) fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}

/// A line of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct SourceLine<'a> {
    /// The file's name.
    pub file: &'a str,
    /// Counted from 1.
    pub line: u32,
}

/// A file that `.include` names.
#[derive(Clone, Debug)]
pub struct Included {
    /// How reports speak of it. One file has one name.
    pub name: String,
    /// All its text.
    pub text: String,
}

/// A statement that may make code.
#[derive(Clone, Copy)]
struct Mark {
    file: usize,
    line: u32,
    in_macro: bool,
    /// Whether it stands in the main file, outside any macro or repetition.
    is_outermost: bool,
}

#[derive(Default)]
struct MarkedFile {
    name: String,
    text: String,
    /// The line of the original that the copy starts with.
    first_line: u32,
    /// The lines of the copy that the original lacks, in order.
    added: Vec<u32>,
}

/// The marks in force at an instruction.
#[derive(Clone, Copy, Default)]
pub(super) struct Site {
    outside: Option<u32>,
    in_macro: Option<u32>,
}

/// Source that needs an assembler, marked so that its disassembly leads back to its lines.
///
/// Write [`files`](Self::files) to one folder, and assemble the first with `llvm-mc
/// -filetype=obj --save-temp-labels`. Give the output of `llvm-objdump -dr`, followed by that of
/// `llvm-objdump -t`, to [`Program::parse_expanded`](super::Program::parse_expanded).
///
/// ```
/// use cyclecast::schedule::{Arch, Expansion};
///
/// let text = ".rept 2\ns_nop 0\n.endr";
/// let expansion = Expansion::new("k.s", text, Some(Arch::Gfx942.into()), |_, _| None)?;
/// let (copy, marked) = expansion.files().next().unwrap();
/// let line = 1 + marked.lines().position(|line| line == "s_nop 0").unwrap();
/// assert_eq!(expansion.original(&copy, line as u32).unwrap().line, 2);
/// # Ok::<(), cyclecast::schedule::Error>(())
/// ```
pub struct Expansion {
    gpu: Gpu,
    features: Vec<&'static str>,
    files: Vec<MarkedFile>,
    marks: Vec<Mark>,
}

impl Expansion {
    /// Marks a file and all that it includes. `include` is given the name of the including file and
    /// the name after `.include`. What it does not find is left to the assembler.
    pub fn new(
        file: &str,
        text: &str,
        gpu: Option<Gpu>,
        include: impl FnMut(&str, &str) -> Option<Included>,
    ) -> Result<Self, Error> {
        let (first_line, text) = target::device_code(text.trim_start_matches('\u{feff}'), gpu)?;
        let mut marker = Marker {
            include,
            files: Vec::new(),
            marks: Vec::new(),
            numbers: FxHashMap::default(),
            macros: FxHashSet::default(),
            conditions: 0,
            targets: String::new(),
        };
        marker.mark_file(file, text, first_line, 0)?;
        let declarations = marker.targets + text;
        let selection = target::select(&declarations, gpu)?;
        Ok(Self {
            gpu: selection.gpu,
            features: selection.attributes,
            files: marker.files,
            marks: marker.marks,
        })
    }

    /// The target to assemble for.
    pub fn gpu(&self) -> Gpu {
        self.gpu
    }

    /// The features that the source names, as `-mattr` takes them.
    pub fn features(&self) -> &[&'static str] {
        &self.features
    }

    /// The name and the text of each marked copy, the main file first.
    pub fn files(&self) -> impl Iterator<Item = (String, &str)> {
        let files = self.files.iter().enumerate();
        files.map(|(number, file)| (copy_name(number), file.text.as_str()))
    }

    /// The user's line for a line of a copy, such as the assembler names in an error.
    pub fn original(&self, copy: &str, line: u32) -> Option<SourceLine<'_>> {
        let number = (0..self.files.len()).find(|&number| copy_name(number) == copy)?;
        let file = &self.files[number];
        let added = file.added.partition_point(|&added| added < line) as u32;
        Some(SourceLine {
            file: &file.name,
            line: (line - added).saturating_add(file.first_line - 1),
        })
    }

    /// Gives each instruction its outermost line in the main file, so that lines never fall.
    pub(super) fn place(&self, object: &Object, instructions: &mut [Instruction]) -> Vec<Site> {
        let mut marks = (object.symbols.iter())
            .filter_map(|symbol| self.read_mark(symbol.name, symbol.address))
            .sorted_unstable()
            .peekable();
        let (mut site, mut line) = (Site::default(), 1);
        let mut sites = Vec::with_capacity(instructions.len());
        for (position, instruction) in instructions.iter_mut().enumerate() {
            let address = object.encoding(position).map(|encoding| encoding.address);
            while let Some((_, _, id)) = marks.next_if(|mark| Some(mark.0) <= address) {
                let mark = self.marks[id as usize];
                site.in_macro = mark.in_macro.then_some(id);
                if !mark.in_macro {
                    site.outside = Some(id);
                }
                if mark.is_outermost {
                    line = line.max(mark.line);
                }
            }
            instruction.line = line;
            sites.push(site);
        }
        sites
    }

    /// The address of a mark's code, the turn at which the assembler met it, and its number.
    fn read_mark(&self, symbol: &str, address: Address) -> Option<(Address, u64, u32)> {
        let (id, turn) = symbol.strip_prefix(MARK)?.get(1..)?.split_once('.')?;
        let id = id
            .parse()
            .ok()
            .filter(|&id| (id as usize) < self.marks.len());
        Some((address.plus(-DISPLACEMENT)?, turn.parse().ok()?, id?))
    }

    /// The line outside any macro that an instruction comes from.
    pub(super) fn origin(&self, site: Site) -> Option<(u32, Origin<'_>)> {
        let mark = self.marks[site.outside? as usize];
        let in_macro = site.in_macro.map(|id| self.marks[id as usize]);
        let origin = Origin {
            file: (mark.file > 0).then(|| self.files[mark.file].name.as_str()),
            in_macro: in_macro.map(|mark| SourceLine {
                file: &self.files[mark.file].name,
                line: mark.line,
            }),
            address: None,
        };
        Some((mark.line, origin))
    }
}

fn copy_name(number: usize) -> String {
    format!("cyclecast-{number}.s")
}

struct Marker<F> {
    include: F,
    files: Vec<MarkedFile>,
    marks: Vec<Mark>,
    /// Of the included files, by name.
    numbers: FxHashMap<String, usize>,
    /// A macro's name may look like a directive.
    macros: FxHashSet<String>,
    /// How many `.if`s are open, in this file and in those that include it.
    conditions: u32,
    /// Every `.amdgcn_target` line.
    targets: String,
}

impl<F: FnMut(&str, &str) -> Option<Included>> Marker<F> {
    fn mark_file(
        &mut self,
        name: &str,
        text: &str,
        first_line: u32,
        depth: usize,
    ) -> Result<(), Error> {
        let file = self.files.len();
        self.files.push(MarkedFile::default());
        let mut copy = MarkedFile {
            name: name.to_owned(),
            first_line,
            ..MarkedFile::default()
        };
        if file == 0 {
            let symbol = format!(r"{MARK}.\{MARK}_id\().\@");
            copy.text =
                format!(".macro {MARK} {MARK}_id\n.set {symbol}, . + {DISPLACEMENT}\n.endm\n");
            copy.added.extend(1..=3);
        }
        let mut statements = Statements::new(text, first_line);
        let (mut copied, mut macros, mut repetitions) = (0, 0_u32, 0_u32);
        while let Some(statement) = statements.next()? {
            let (code, line) = (statement.code, statement.line);
            let start = code.as_ptr().addr() - text.as_ptr().addr();
            copy.text += &text[copied..start];
            copied = start + code.len();
            let (word, mut cursor) = after_labels(code);
            let lower = word.to_ascii_lowercase();
            let directive = lower.strip_prefix('.');
            let repeats = matches!(directive, Some("rept" | "rep" | "irp" | "irpc"));
            let makes_code = match directive {
                Some(name) => {
                    repeats || name == "include" || is_raw(name) || self.macros.contains(word)
                }
                None => cursor.peek().map_or(!word.is_empty(), |next| next != b'='),
            };
            if makes_code {
                copy.added
                    .push(line - first_line + 1 + copy.added.len() as u32);
                copy.text += &format!("{MARK} {}\n", self.marks.len());
                self.marks.push(Mark {
                    file,
                    line,
                    in_macro: macros > 0,
                    is_outermost: file == 0 && macros == 0 && repetitions == 0,
                });
            }
            match directive.unwrap_or_default() {
                _ if repeats => repetitions += 1,
                "endr" => repetitions = repetitions.saturating_sub(1),
                "endif" => self.conditions = self.conditions.saturating_sub(1),
                other if other.starts_with("if") && !makes_code => self.conditions += 1,
                "macro" => {
                    macros += 1;
                    self.macros.insert(cursor.name().to_owned());
                }
                "endm" | "endmacro" => macros = macros.saturating_sub(1),
                // The assembler would refuse gfx941, or Triton's spelling of the triple.
                "amdgcn_target" => {
                    self.targets += &format!("{code}\n");
                    continue;
                }
                "include" => {
                    let before = &code[..code.len() - cursor.rest().len()];
                    if let Some(number) = self.mark_included(name, cursor.name(), line, depth)? {
                        copy.text += &format!("{before}\"{}\"", copy_name(number));
                        continue;
                    }
                }
                block if block == "amdhsa_kernel" || OPAQUE_BLOCKS.contains(&block) => {
                    statements.skip_block(&format!(".end_{block}"));
                }
                _ => {}
            }
            copy.text += code;
        }
        copy.text += &text[copied..];
        copy.text.push('\n');
        self.files[file] = copy;
        Ok(())
    }

    /// The number of the marked copy of an included file.
    fn mark_included(
        &mut self,
        from: &str,
        written: &str,
        line: u32,
        depth: usize,
    ) -> Result<Option<usize>, Error> {
        let Some(Included { name, text }) = (self.include)(from, written) else {
            return Ok(None);
        };
        if let Some(&number) = self.numbers.get(&name) {
            // A copy has no text until it is finished. The assembler would go round without end.
            if self.files[number].text.is_empty() && self.conditions == 0 {
                let problem = format!("`{name}` includes itself");
                return Err(Error::Syntax { line, problem });
            }
            return Ok(Some(number));
        }
        if depth == MAX_INCLUDE_DEPTH {
            let problem = format!("includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}");
            return Err(Error::Syntax { line, problem });
        }
        let number = self.files.len();
        self.numbers.insert(name.clone(), number);
        match self.mark_file(&name, &text, 1, depth + 1) {
            Ok(()) => Ok(Some(number)),
            Err(error @ Error::Included { .. }) => Err(error),
            Err(error) => Err(Error::Included {
                file: name,
                error: Box::new(error),
            }),
        }
    }
}

/// A statement's first word that is no label, and what follows it.
fn after_labels(code: &str) -> (&str, Cursor<'_>) {
    let mut cursor = Cursor::new(code);
    loop {
        let word = cursor.name();
        if word.is_empty() || !cursor.eat(b':') {
            return (word, cursor);
        }
    }
}
