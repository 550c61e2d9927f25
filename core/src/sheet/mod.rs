//! Tables as spreadsheets save them: any separator, a title above the header, empty rows, and
//! numbers in the local style.

mod numeral;

use crate::interpret::text;
use csv::StringRecord;
use itertools::Itertools;
use numeral::Mark;
use std::{cell::OnceCell, cmp::Reverse};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header is sought in this many rows.
const MAX_TITLE_ROWS: usize = 100;

/// A table whose header has been found.
pub(crate) struct Sheet<'t> {
    text: &'t str,
    separator: u8,
    /// How many records precede the header.
    titles: usize,
    header: Vec<String>,
    /// The columns whose names are known.
    known: Vec<usize>,
    decimal_mark: OnceCell<Option<Mark>>,
}

/// A row under the header.
pub(crate) struct Row<'s> {
    sheet: &'s Sheet<'s>,
    record: &'s StringRecord,
    /// The line that it starts on, from 1.
    pub line: u64,
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// A cell without the space around it, and the quotes that such space hides from the reader.
fn bare(cell: &str) -> &str {
    let cell = cell.trim();
    let inside = cell
        .strip_prefix('"')
        .and_then(|cell| cell.strip_suffix('"'));
    inside.unwrap_or(cell)
}

/// A column's name, without a leading `#` or a unit in brackets.
fn heading(cell: &str) -> &str {
    let name = bare(cell).trim_start_matches('#');
    name.split(['(', '[']).next().unwrap_or(name).trim()
}

/// Whether a spreadsheet wrote a cell in place of a value, as it does `#N/A`, `#DIV/0!` and `###`.
fn is_error(cell: &str) -> bool {
    let is_code = cell.ends_with(['!', '?']) && !cell.contains(|it: char| it.is_lowercase());
    is_code || cell == "#N/A" || cell.bytes().all(|byte| byte == b'#')
}

impl<'t> Sheet<'t> {
    /// Takes as the header the first row with the most known names, if any row has one.
    pub fn new(text: &'t str, is_known: impl Fn(&str) -> bool) -> Option<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let candidates = SEPARATORS.into_iter().flat_map(|separator| {
            let records = reader(text, separator).into_records().take(MAX_TITLE_ROWS);
            records
                .flatten()
                .enumerate()
                .map(move |(titles, record)| (separator, titles, record))
        });
        let sheets = candidates.map(|(separator, titles, record)| {
            let header = record
                .iter()
                .map(|cell| heading(cell).to_owned())
                .collect_vec();
            Self {
                text,
                separator,
                titles,
                known: header.iter().positions(|name| is_known(name)).collect(),
                header,
                decimal_mark: OnceCell::new(),
            }
        });
        sheets
            .filter(|sheet| !sheet.known.is_empty())
            .min_by_key(|sheet| {
                (
                    Reverse(sheet.known.len()),
                    Reverse(sheet.header.len() > 1),
                    sheet.titles,
                )
            })
    }

    /// The name of each column.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// Visits each row that holds data. An error comes with its line.
    pub fn read(
        &self,
        mut visit: impl FnMut(&Row) -> Result<(), String>,
    ) -> Result<(), (u64, String)> {
        let bytes = self.text.as_bytes();
        let newline = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
        let (mut reader, mut record) = (reader(self.text, self.separator), StringRecord::new());
        let (mut line, mut counted) = (1, 0);
        for position in 0.. {
            // The reader's own line numbers lag behind after CRLF and empty lines.
            let mut start = reader.position().byte() as usize;
            start += bytes[start..]
                .iter()
                .take_while(|byte| b"\r\n".contains(byte))
                .count();
            line += bytecount::count(&bytes[counted..start], newline) as u64;
            counted = start;
            if !reader
                .read_record(&mut record)
                .map_err(|error| (line, error.to_string()))?
            {
                break;
            }
            let row = Row {
                sheet: self,
                record: &record,
                line,
            };
            if position > self.titles && row.holds_data() {
                row.check_width()
                    .and_then(|()| visit(&row))
                    .map_err(|problem| (line, problem))?;
            }
        }
        Ok(())
    }

    /// The decimal mark that the known columns prove, or else the one that the separator implies.
    fn decimal_mark(&self) -> Option<Mark> {
        *self.decimal_mark.get_or_init(|| {
            let mut proven = Vec::new();
            // A bad row is reported when its turn comes.
            let _ = self.read(|row| {
                let marks = self
                    .known
                    .iter()
                    .filter_map(|&column| numeral::proven_mark(row.text(column)));
                proven.extend(marks);
                proven.dedup();
                Ok(())
            });
            match proven[..] {
                [] => (self.separator == b',').then_some(Mark::Point),
                [mark] => Some(mark),
                _ => None,
            }
        })
    }
}

impl Row<'_> {
    /// A cell, which is empty past the end of the row.
    pub fn text(&self, column: usize) -> &str {
        bare(self.record.get(column).unwrap_or_default())
    }

    /// A cell as a whole number, which may be written as `8.0`.
    pub fn whole(&self, column: usize) -> Result<u64, String> {
        let cell = self.text(column);
        if let Ok(number) = cell.parse() {
            return Ok(number);
        }
        let plain = self.plain_number(cell)?;
        let digits = match plain.split_once('.') {
            Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => whole,
            _ => &plain,
        };
        text::number(digits).map_err(|_| {
            format!(
                "`{}` is not a whole number from 0 to 2^64 - 1",
                cell.escape_debug()
            )
        })
    }

    /// A cell as a number.
    pub fn real(&self, column: usize) -> Result<f64, String> {
        let cell = self.text(column);
        if let Ok(whole) = cell.parse::<u64>() {
            return Ok(whole as f64);
        }
        let number = self.plain_number(cell)?.parse();
        number.map_err(|_| format!("`{}` is not a number", cell.escape_debug()))
    }

    fn plain_number(&self, cell: &str) -> Result<String, String> {
        numeral::plain(cell, || self.sheet.decimal_mark()).ok_or_else(|| {
            format!("`{cell}` could have decimals or thousands: save the file without thousands separators, and with other than three decimals")
        })
    }

    /// Whether it is neither empty, nor a comment, nor the header again.
    fn holds_data(&self) -> bool {
        let Sheet { known, header, .. } = self.sheet;
        let is_blank = known.iter().all(|&column| self.text(column).is_empty());
        let is_whole = self.record.len() >= header.len();
        let is_data = is_whole && (known[0] != 0 || is_error(self.text(0)));
        let is_comment = self.text(0).starts_with('#') && !is_data;
        let is_header = known
            .iter()
            .all(|&column| heading(self.text(column)) == header[column]);
        !(is_blank || is_comment || is_header)
    }

    fn check_width(&self) -> Result<(), String> {
        let width = self.sheet.header.len();
        match (width..self.record.len()).all(|column| self.text(column).is_empty()) {
            true => Ok(()),
            false => Err(format!(
                "the row has more cells than the header's {width}: put quotes around a value that holds `{}`",
                char::from(self.sheet.separator).escape_debug()
            )),
        }
    }
}
