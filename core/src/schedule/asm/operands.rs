//! Reads the registers and modifiers of an instruction. Constants only hold their place.

use super::{
    cursor::{Cursor, Parsed, excerpt, small_number},
    symbols::Symbols,
};
use crate::schedule::isa::{MAX_OPERANDS, Registers};

/// The modifiers that bear on timing or hazards.
#[derive(Default)]
pub(super) struct Modifiers {
    /// `cbsz` and `blgp`.
    pub formats: [i64; 2],
    /// A bit for each entry of the list, the first lowest.
    pub op_sel: u8,
    pub op_sel_hi: Option<u8>,
    /// SDWA writes less than the whole register.
    pub narrow_destination: bool,
    /// SDWA moves the result out of the lowest bits.
    pub moves_result: bool,
    pub dpp: bool,
    pub lds: bool,
    pub gds: bool,
    /// `glc` or `sc0`.
    pub coherent: bool,
}

#[derive(Default)]
pub(super) struct Operands {
    pub registers: [Registers; MAX_OPERANDS],
    pub count: usize,
    pub modifiers: Modifiers,
}

impl Operands {
    /// Reads to the end of the statement.
    #[inline(always)]
    pub fn read<'a>(&mut self, mut cursor: Cursor<'a>, symbols: &Symbols<'a>) -> Parsed<()> {
        // Whether the tokens since the last comma already stand for an operand.
        let mut placed = false;
        let mut depth = 0_u32;
        while let Some(byte) = cursor.peek() {
            if let Some(registers) = plain_register(&mut cursor) {
                self.push(registers)?;
                placed = !cursor.eat(b',') || depth > 0;
                continue;
            }
            match byte {
                b',' => placed &= depth > 0,
                b'(' => depth += 1,
                b')' if depth > 0 => depth -= 1,
                b'-' | b'+' | b'|' | b'*' | b'/' | b'%' | b'&' | b'^' | b'~' | b'!' | b'<'
                | b'>' | b'=' => {}
                _ => {
                    // Lending a copy lets the cursor itself stay in registers.
                    let mut lent = cursor;
                    placed = self.read_token(&mut lent, symbols, placed)?;
                    cursor = lent;
                    continue;
                }
            }
            cursor.skip(1);
        }
        if depth > 0 {
            Err(cursor.expected("`)`"))
        } else {
            Ok(())
        }
    }

    /// Reads registers, a modifier or part of a constant. Tells whether the operand is now placed.
    fn read_token<'a>(
        &mut self,
        cursor: &mut Cursor<'a>,
        symbols: &Symbols<'a>,
        placed: bool,
    ) -> Parsed<bool> {
        let word = cursor.word();
        let buffer = &mut [0; 16];
        let name = lower_case(word, buffer);
        let is_name = name.first().is_some_and(|first| !first.is_ascii_digit());
        if is_name && self.modifiers.read(name, cursor, symbols)? {
            return Ok(true);
        }
        if word.is_empty() {
            self.push(register_list(cursor, symbols)?)?;
        } else if is_name && let Some(registers) = register(word, name, cursor, symbols)? {
            self.push(registers)?;
        } else if matches!(name, b"abs" | b"neg" | b"sext") {
            return Ok(placed);
        } else if !placed {
            self.push(Registers::NONE)?;
        }
        Ok(true)
    }

    #[inline]
    pub fn push(&mut self, registers: Registers) -> Parsed<()> {
        *self
            .registers
            .get_mut(self.count)
            .ok_or("too many operands")? = registers;
        self.count += 1;
        Ok(())
    }
}

impl Modifiers {
    /// Reads the modifier that starts with this lower-case name, if it is one.
    fn read<'a>(
        &mut self,
        name: &[u8],
        cursor: &mut Cursor<'a>,
        symbols: &Symbols<'a>,
    ) -> Parsed<bool> {
        let has_value = cursor.eat(b':');
        match name {
            b"cbsz" => self.formats[0] = symbols.evaluate(cursor)?,
            b"blgp" => self.formats[1] = symbols.evaluate(cursor)?,
            b"op_sel" => self.op_sel = bit_list(cursor, symbols)?,
            b"op_sel_hi" => self.op_sel_hi = Some(bit_list(cursor, symbols)?),
            b"dst_sel" => {
                let part = cursor.word();
                self.narrow_destination = !part.eq_ignore_ascii_case("dword");
                self.moves_result = self.narrow_destination && !part.ends_with('0');
            }
            b"lds" => self.lds = true,
            b"gds" => self.gds = true,
            b"glc" | b"sc0" => self.coherent = true,
            b"row_mirror" | b"row_half_mirror" => self.dpp = true,
            b"offen" | b"idxen" | b"slc" | b"sc1" | b"nt" | b"clamp" => {}
            _ if has_value => {
                self.dpp |=
                    name == b"quad_perm" || name.starts_with(b"row_") || name.starts_with(b"wave_");
                skip_value(cursor)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// A short word in lower case. A word too long to be a keyword comes back empty.
#[inline]
fn lower_case<'b>(word: &str, buffer: &'b mut [u8; 16]) -> &'b [u8] {
    let lower = buffer.get_mut(..word.len()).unwrap_or_default();
    for (to, from) in lower.iter_mut().zip(word.bytes()) {
        *to = from.to_ascii_lowercase();
    }
    lower
}

/// Passes the first token of a modifier's value, or all of it if it is in brackets.
fn skip_value(cursor: &mut Cursor<'_>) -> Parsed<()> {
    let close = match cursor.peek() {
        Some(b'[') => ']',
        _ if cursor.word().eq_ignore_ascii_case("swizzle") => ')',
        _ => return Ok(()),
    };
    let inside = cursor.rest().split_once(close);
    *cursor = Cursor::new(inside.ok_or_else(|| format!("`{close}` is missing"))?.1);
    Ok(())
}

/// `[1,0,1]`.
fn bit_list<'a>(cursor: &mut Cursor<'a>, symbols: &Symbols<'a>) -> Parsed<u8> {
    cursor.expect(b'[')?;
    let mut bits = 0;
    for position in 0..4 {
        bits |= u8::from(symbols.evaluate(cursor)? != 0) << position;
        if !cursor.eat(b',') {
            break;
        }
    }
    cursor.expect(b']').map(|()| bits)
}

/// Passes `v3` or `s[4:7]` as compilers write them. [`register`] reads these too, more slowly.
#[inline(always)]
fn plain_register(cursor: &mut Cursor<'_>) -> Option<Registers> {
    let bytes = cursor.bytes();
    let file = Registers::file(bytes.get(..1)?)?;
    let (first, last, rest) = match &bytes[1..] {
        [b'[', inside @ ..] => {
            let (first, rest) = small_number(inside)?;
            let (last, rest) = small_number(rest.strip_prefix(b":")?)?;
            (first, last, rest.strip_prefix(b"]")?)
        }
        digits => small_number(digits).map(|(index, rest)| (index, index, rest))?,
    };
    let registers = file.slice(first, last)?;
    cursor.skip(bytes.len() - rest.len());
    Some(registers)
}

/// The registers that start with `word`, if it starts any: `v3`, `acc[n:n+3]`, `vcc`. `name` is the
/// word in lower case.
fn register<'a>(
    word: &str,
    name: &[u8],
    cursor: &mut Cursor<'a>,
    symbols: &Symbols<'a>,
) -> Parsed<Option<Registers>> {
    let letters = name
        .iter()
        .position(u8::is_ascii_digit)
        .unwrap_or(name.len());
    let Some(file) = Registers::file(&name[..letters]) else {
        return Ok(
            Registers::named(name).filter(|_| name == word.as_bytes() || !symbols.contains(word))
        );
    };
    let (first, last) = match word[letters..].parse() {
        // `A0` may be a symbol. `a0` never is.
        Ok(_) if word.as_bytes()[0].is_ascii_uppercase() && symbols.contains(word) => {
            return Ok(None);
        }
        Ok(index) => (index, index),
        Err(_) if letters == word.len() && cursor.eat(b'[') => {
            let first = symbols.evaluate(cursor)?;
            let last = if cursor.eat(b':') {
                symbols.evaluate(cursor)?
            } else {
                first
            };
            cursor.expect(b']')?;
            (first, last)
        }
        Err(_) => return Ok(None),
    };
    let missing = || {
        format!(
            "there are no registers `{}[{first}:{last}]`",
            excerpt(&word[..letters])
        )
    };
    file.slice(first, last).map(Some).ok_or_else(missing)
}

/// `[v0, v1]`.
fn register_list<'a>(cursor: &mut Cursor<'a>, symbols: &Symbols<'a>) -> Parsed<Registers> {
    let next = |cursor: &mut Cursor<'a>| {
        let before = *cursor;
        let word = cursor.word();
        register(word, lower_case(word, &mut [0; 16]), cursor, symbols)?
            .ok_or_else(|| before.expected("a register"))
    };
    if !cursor.eat(b'[') {
        return Err(cursor.expected("an operand"));
    }
    let mut list = next(cursor)?;
    while cursor.eat(b',') {
        list = list
            .followed_by(next(cursor)?)
            .ok_or("the registers of a list must be consecutive")?;
    }
    cursor.expect(b']').map(|()| list)
}
