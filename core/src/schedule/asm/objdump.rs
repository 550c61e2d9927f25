//! What `llvm-objdump -d` says beside the instructions: addresses, relocations and symbols.

use super::cursor::Cursor;
use rustc_hash::FxHashMap;

/// A place in the object. Addresses start again in each section, so sections are counted too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address {
    pub section: u32,
    pub offset: u64,
}

impl Address {
    pub fn plus(self, bytes: i64) -> Option<Self> {
        let offset = self.offset.checked_add_signed(bytes)?;
        Some(Self { offset, ..self })
    }
}

/// What the comment after an instruction says.
#[derive(Clone, Copy)]
pub(super) struct Encoding {
    pub position: usize,
    pub address: Address,
    /// The low half of its first word, which for a branch is its distance in words.
    pub words: Option<i16>,
}

/// A line of the symbol table.
pub(super) struct Symbol<'a> {
    pub name: &'a str,
    pub address: Address,
    pub is_function: bool,
}

/// A field that the linker has yet to fill in.
#[derive(Clone, Copy)]
struct Relocation<'a> {
    symbol: &'a str,
    addend: i64,
    offset: u64,
}

/// All that is known of the object behind a listing. It is empty for plain assembly.
#[derive(Default)]
pub(super) struct Object<'a> {
    /// In order of position and of address.
    encodings: Vec<Encoding>,
    /// Those in code, from a table that follows the code.
    pub symbols: Vec<Symbol<'a>>,
    /// The addresses of sections and of headings such as `0000000000001700 <gemm>:`.
    names: FxHashMap<&'a str, Address>,
    section: u32,
    /// By the position of their instruction.
    relocations: FxHashMap<usize, Relocation<'a>>,
}

/// What a line turns out to be.
pub(super) enum Line<'a> {
    Label(&'a str),
    /// Other text of objdump's own.
    Taken,
    Assembly,
}

impl<'a> Object<'a> {
    /// Takes the lines that objdump prints around the instructions.
    #[inline]
    pub fn read_line(&mut self, code: &'a str) -> Line<'a> {
        // Only the heading of the file can start as most instructions do.
        match code.as_bytes() {
            [b'a'..=b'z', .., last] if *last != b'u' && *last != b':' => Line::Assembly,
            _ => self.read_other(code),
        }
    }

    fn read_other(&mut self, code: &'a str) -> Line<'a> {
        if let Some((offset, name)) = code
            .strip_suffix(">:")
            .and_then(|rest| rest.split_once('<'))
        {
            self.name(name, hexadecimal(offset.trim_end()).unwrap_or(0));
            return Line::Label(name);
        }
        if let Some(name) = code.strip_prefix("Disassembly of section ") {
            self.section += 1;
            self.name(name.trim_end_matches(':'), 0);
        } else if code.starts_with('0') && code.contains("R_AMDGPU_") {
            self.read_relocation(code);
        } else if let Some(offset) = code.get(..16).and_then(hexadecimal) {
            self.read_symbol(offset, &code[16..]);
        } else if !(code == "..." || code == "SYMBOL TABLE:" || code.ends_with("elf64-amdgpu")) {
            return Line::Assembly;
        }
        Line::Taken
    }

    fn name(&mut self, name: &'a str, offset: u64) {
        let section = self.section;
        self.names.insert(name, Address { section, offset });
    }

    /// `0000000000000048:  R_AMDGPU_REL32_LO  .text+0x88`
    fn read_relocation(&mut self, code: &'a str) -> Option<()> {
        let (offset, rest) = code.split_once(':')?;
        let value = rest.split_ascii_whitespace().nth(1)?;
        let (symbol, addend) = match value.rsplit_once("+0x") {
            Some((symbol, addend)) => (symbol, i64::from_str_radix(addend, 16).ok()?),
            None => (value, 0),
        };
        let relocation = Relocation {
            symbol,
            addend,
            offset: hexadecimal(offset)?,
        };
        self.relocations
            .insert(self.encodings.last()?.position, relocation);
        Some(())
    }

    /// ` g     F .text  0000000000000058 .protected gemm`
    fn read_symbol(&mut self, offset: u64, rest: &'a str) -> Option<()> {
        let (flags, rest) = rest.split_at_checked(9)?;
        let mut words = rest.split_ascii_whitespace();
        let section = self.names.get(words.next()?)?.section;
        self.symbols.push(Symbol {
            name: words.next_back()?,
            address: Address { section, offset },
            is_function: flags.contains('F'),
        });
        Some(())
    }

    /// Takes the comment after the instruction at `position`.
    #[inline]
    pub fn read_comment(&mut self, comment: &str, position: usize, branches: bool) {
        let Some((offset, words)) = split_comment(comment) else {
            return;
        };
        let mut address = Address {
            section: self.section,
            offset,
        };
        // A listing that was cut may lack the section's heading.
        if (self.encodings.last()).is_some_and(|last| address <= last.address) {
            self.section += 1;
            address.section += 1;
        }
        let word = branches.then(|| hexadecimal(Cursor::new(words).word()));
        self.encodings.push(Encoding {
            position,
            address,
            words: word.flatten().map(|word| word as i16),
        });
    }

    pub fn encoding(&self, position: usize) -> Option<&Encoding> {
        let found = (self.encodings).binary_search_by_key(&position, |each| each.position);
        self.encodings.get(found.ok()?)
    }

    /// The position of the instruction that starts there.
    pub fn position(&self, address: Address) -> Option<usize> {
        let found = (self.encodings).binary_search_by_key(&address, |each| each.address);
        Some(self.encodings[found.ok()?].position)
    }

    pub fn is_relocated(&self, position: usize) -> bool {
        self.relocations.contains_key(&position)
    }

    /// Where the relocation of an instruction points, and the offset of the field that it fills.
    pub fn relocated(&self, position: usize) -> Option<(Address, u64)> {
        let relocation = self.relocations.get(&position)?;
        let address = self.names.get(relocation.symbol)?;
        Some((address.plus(relocation.addend)?, relocation.offset))
    }
}

fn hexadecimal(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok()
}

/// The address and the rest of `// 00000000033C: BF850184`.
#[inline]
pub(super) fn split_comment(comment: &str) -> Option<(u64, &str)> {
    let (address, rest) = comment.strip_prefix("// ")?.split_at_checked(12)?;
    Some((hexadecimal(address)?, rest.strip_prefix(": ")?))
}
