//! Compiles exported models into a program that calls them on request. `driver.hpp` has its protocol.

use cyclecast::{Model, Value, description::Type, export::CppHeader};
use std::{fmt::Write, fs, path::Path, process::Command};
use tempfile::TempDir;

/// What every header must compile under.
pub const STRICT: [&str; 6] = [
    "-std=c++17",
    "-Wall",
    "-Wextra",
    "-Wpedantic",
    "-Wshadow",
    "-Werror",
];

/// Runs a command that must succeed, and gives what it printed.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output();
    let output = output.unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let error = String::from_utf8_lossy(&output.stderr);
    let error = String::from_iter(error.chars().take(6000));
    assert!(
        output.status.success(),
        "{command:?}: {}\n{error}",
        output.status
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Some models, compiled.
pub struct Program {
    folder: TempDir,
    models: Vec<Model>,
}

impl Program {
    /// Compiles them with a command such as `g++ -O2`. `CYCLECAST_KEEP` keeps the files.
    pub fn build(models: &[&Model], compiler: &str) -> Self {
        let mut folder = TempDir::with_prefix("cyclecast-cpp").unwrap();
        folder.disable_cleanup(std::env::var_os("CYCLECAST_KEEP").is_some());
        let header = CppHeader::of(models.iter().copied()).text().unwrap();
        for (name, text) in [
            ("models.hpp", &*header),
            ("driver.hpp", include_str!("driver.hpp")),
            ("main.cpp", &main(models)),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        compile(folder.path(), compiler);
        let models = models.iter().copied().cloned().collect();
        Self { folder, models }
    }

    /// The lines that it answers with, to calls of one model.
    pub fn ask(&self, model: &Model, calls: &[Vec<Value>]) -> Vec<String> {
        let number = self.models.iter().position(|own| own == model).unwrap();
        let mut request = format!("{number} {}", calls.len());
        calls
            .iter()
            .flatten()
            .for_each(|value| encode(value, &mut request));
        let path = self.folder.path().join(format!("{}.txt", model.name));
        fs::write(&path, request).unwrap();
        let mut program = Command::new(self.folder.path().join("main"));
        let answer = succeed(program.stdin(fs::File::open(path).unwrap()));
        answer.lines().map(str::to_owned).collect()
    }
}

/// Compiles `main.cpp` in a folder to `main`, with no warning.
#[track_caller]
pub fn compile(folder: &Path, compiler: &str) {
    let mut words = compiler.split(' ');
    let mut command = Command::new(words.next().unwrap());
    command
        .args(STRICT)
        .args(words)
        .args(["main.cpp", "-o", "main"]);
    succeed(command.current_dir(folder));
}

fn encode(value: &Value, request: &mut String) {
    let number = match value {
        Value::Float(float) => Some(float.to_bits()),
        Value::List(items) => Some(items.len() as u64),
        _ => value.number(),
    };
    if let Some(number) = number {
        write!(request, " {number}").unwrap();
    }
    value.parts().iter().for_each(|part| encode(part, request));
}

/// The type of an argument, with the functions that read it added to `readers`.
fn spelling(ty: &Type, readers: &mut Vec<String>) -> String {
    let (name, skip, parts): (_, _, Vec<&Type>) = match ty {
        Type::Number { name: "usize", .. } => return "std::size_t".to_owned(),
        Type::Number { name, .. } => return format!("std::uint{}_t", &name[1..]),
        Type::Bool => return "bool".to_owned(),
        Type::Float => return "double".to_owned(),
        Type::Float32 => return "float".to_owned(),
        Type::Text => return "std::string_view".to_owned(),
        Type::Enum { name, .. } => return format!("cyclecast::{name}"),
        Type::List { item, len } => {
            let item = spelling(item, readers);
            return len.map_or(format!("cyclecast::List<{item}>"), |len| {
                format!("std::array<{item}, {len}>")
            });
        }
        Type::Record { name, fields, .. } => (
            name.to_string(),
            "",
            fields.iter().map(|it| &*it.ty).collect(),
        ),
        // The value of a tuple is a list, and so comes with its length.
        Type::Tuple(parts) => (
            format!("Tuple{}", parts.len()),
            "input.next();",
            parts.iter().map(|it| &**it).collect(),
        ),
    };
    let types = Vec::from_iter(parts.iter().map(|part| spelling(part, readers)));
    let name = match ty {
        Type::Tuple(_) => format!("cyclecast::{name}<{}>", types.join(", ")),
        _ => format!("cyclecast::{name}"),
    };
    let (names, reads) = names_and_reads(types.len());
    let reader = format!(
        "inline void read(Input& input, {name}& it) {{ {skip} auto& [{names}] = it; {reads} }}\n"
    );
    if !readers.contains(&reader) {
        readers.push(reader);
    }
    name
}

/// `p0, p1`, and the statements that read those.
fn names_and_reads(count: usize) -> (String, String) {
    let names = Vec::from_iter((0..count).map(|at| format!("p{at}")));
    let reads = names.iter().map(|name| format!("read(input, {name}); "));
    (names.join(", "), reads.collect())
}

fn alignment(ty: &Type) -> u32 {
    match ty {
        Type::Number { max, .. } => max.count_ones() / 8,
        Type::Bool | Type::Enum { .. } => 1,
        Type::Record { name, fields, .. } if *name != "Target" => {
            fields.iter().map(|it| alignment(&it.ty)).max().unwrap_or(1)
        }
        _ => 8,
    }
}

fn main(models: &[&Model]) -> String {
    let (mut readers, mut calls, mut cases) = (Vec::new(), String::new(), String::new());
    for (number, model) in models.iter().enumerate() {
        // As in a Rust tuple, so that both sides of a benchmark read as many bytes.
        let mut fields = Vec::from_iter(model.parameters.iter().enumerate());
        fields.sort_by_key(|(_, parameter)| std::cmp::Reverse(alignment(&parameter.ty)));
        let fields =
            fields.into_iter().map(
                |(at, parameter)| match spelling(&parameter.ty, &mut readers) {
                    ty if ty == "cyclecast::Target" => format!("Shared<{ty}> p{at}; "),
                    ty => format!("{ty} p{at}; "),
                },
            );
        let (fields, name) = (String::from_iter(fields), &model.name);
        let (arguments, reads) = names_and_reads(model.parameters.len());
        calls += &format!(
            "struct Call{number} {{
  {fields}
  void read_from([[maybe_unused]] Input& input) {{ {reads} }}
  auto value() const {{ return cyclecast::{name}({arguments}); }}
  auto checked() const {{ return cyclecast::{name}_checked({arguments}); }}
}};\n"
        );
        cases += &format!("    case {number}: serve<Call{number}>(input); break;\n");
    }
    format!(
        "#include \"models.hpp\"\n#include \"driver.hpp\"\n{}{calls}
int main() {{\n  Input input;\n  switch (input.next()) {{\n{cases}  }}\n}}\n",
        readers.concat()
    )
}
