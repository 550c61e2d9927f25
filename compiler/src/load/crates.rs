//! Finds the files: the roots of a crate, and the file of each `mod`.

use super::{
    LoadError,
    limits::{MAX_BYTES, MAX_FILES, MAX_MODULE_DEPTH},
    loader::{Loader, Scope, ScopeId},
    problem::Outcome,
    source::File,
};
use std::{
    io,
    path::{Path, PathBuf},
    rc::Rc,
};
use syn::{Expr, ExprLit, ItemMod, Lit, ext::IdentExt};
use toml::de::{DeTable, DeValue};

/// Where the files of a module's own `mod`s are.
#[derive(Clone)]
pub struct Folders {
    /// For a plain `mod name;`.
    pub of_names: PathBuf,
    /// For one with `#[path]`.
    pub of_paths: PathBuf,
}

impl Folders {
    fn both(folder: PathBuf) -> Self {
        Self {
            of_names: folder.clone(),
            of_paths: folder,
        }
    }

    fn beside(file: &Path) -> Self {
        Self::both(file.parent().unwrap_or(file).to_owned())
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
}

impl Loader<'_> {
    /// Lists the items of a file or of a crate's folder, and of all its modules.
    pub fn read_crate(&mut self, path: &Path) -> Result<(), LoadError> {
        if path.ends_with("Cargo.toml") {
            return self.read_folder(path.parent().unwrap_or(path));
        }
        match self.file(path) {
            Ok(file) => self.read_root(file, ""),
            Err(cause)
                if path.extension().is_some_and(|it| it == "rs")
                    && cause.kind() != io::ErrorKind::IsADirectory =>
            {
                return Err(LoadError::read(path, &cause));
            }
            Err(_) => return self.read_folder(path),
        };
        Ok(())
    }

    fn read_folder(&mut self, folder: &Path) -> Result<(), LoadError> {
        let manifest = folder.join("Cargo.toml");
        let (name, library) = match self.optional_file(&manifest)? {
            Some(file) => self.read_manifest(&file)?,
            None => (None, None),
        };
        let libraries =
            library
                .iter()
                .map(String::as_str)
                .chain(["src/lib.rs", "lib.rs", "mod.rs"]);
        let library = self.first_file(folder, libraries)?;
        let program = self.first_file(folder, ["src/main.rs", "main.rs"])?;
        if library.is_none() && program.is_none() {
            let cause = match (self.reader)(folder) {
                Err(cause)
                    if !matches!(
                        cause.kind(),
                        io::ErrorKind::IsADirectory | io::ErrorKind::PermissionDenied
                    ) =>
                {
                    cause
                }
                _ => io::Error::other(
                    "this folder has no `src/lib.rs` or `src/main.rs`: name a `.rs` file, or the folder of one crate",
                ),
            };
            return Err(LoadError::read(folder, &cause));
        }
        let prefix = if library.is_some() { "main::" } else { "" };
        if let Some(file) = library {
            let root = self.read_root(file, "");
            self.crates.extend(name.map(|name| (name, root)));
        }
        if let Some(file) = program {
            self.read_root(file, prefix);
        }
        Ok(())
    }

    /// Turns on the default features, and gives the name and the path of the library.
    fn read_manifest(
        &mut self,
        file: &File,
    ) -> Result<(Option<String>, Option<String>), LoadError> {
        let manifest = DeTable::parse(&file.text)
            .map_err(|cause| LoadError::read(&file.path, &io::Error::other(cause.to_string())))?;
        let entry = |table: &str, key: &str| -> Option<&DeValue> {
            Some(manifest.get_ref().get(table)?.get_ref().get(key)?.get_ref())
        };
        let mut pending = vec!["default"];
        while let Some(feature) = pending.pop() {
            if self.configuration.features.insert(feature.to_owned()) {
                let implied = entry("features", feature).and_then(DeValue::as_array);
                let implied = implied
                    .into_iter()
                    .flatten()
                    .filter_map(|it| it.get_ref().as_str());
                // `serde/std` turns `serde` on as well.
                pending.extend(implied.filter_map(|it| it.split('/').next()));
            }
        }
        let text = |table, key| entry(table, key)?.as_str();
        let name = text("lib", "name").or(text("package", "name"));
        Ok((
            name.map(|name| name.replace('-', "_")),
            text("lib", "path").map(str::to_owned),
        ))
    }

    fn first_file<'n>(
        &mut self,
        folder: &Path,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Result<Option<Rc<File>>, LoadError> {
        let mut files = names
            .into_iter()
            .map(|name| self.optional_file(&folder.join(name)));
        files.find_map(Result::transpose).transpose()
    }

    fn optional_file(&mut self, path: &Path) -> Result<Option<Rc<File>>, LoadError> {
        match self.file(path) {
            Ok(file) => Ok(Some(file)),
            Err(cause) if is_absent(&cause) => Ok(None),
            Err(cause) => Err(LoadError::read(path, &cause)),
        }
    }

    fn file(&mut self, path: &Path) -> io::Result<Rc<File>> {
        let is_full = |loader: &Self| loader.files.len() >= MAX_FILES || loader.bytes > MAX_BYTES;
        if !is_full(self) {
            let text = (self.reader)(path)?;
            self.bytes += text.len();
            if !is_full(self) {
                self.files.push(path.to_owned());
                return Ok(File::new(path, &text).into());
            }
        }
        Err(io::Error::other(format!(
            "the limit is {MAX_FILES} files, and {} MiB in all",
            MAX_BYTES >> 20
        )))
    }

    fn read_root(&mut self, file: Rc<File>, prefix: &str) -> ScopeId {
        let root = self.add_scope(Scope::new(file.clone(), prefix.to_owned(), None));
        let outcome = self.read_file(root, &Folders::beside(&file.path));
        self.report(outcome);
        root
    }

    fn read_file(&mut self, scope: ScopeId, folders: &Folders) -> Outcome<()> {
        let file = self[scope].file.clone();
        let mut syntax = file
            .parse()
            .map_err(|(error, end)| file.mistakes(error, end))?;
        if self.keeps(scope, &mut syntax.attrs) {
            self.declare_all(scope, syntax.items, Some(folders));
        }
        Ok(())
    }

    /// Reads a `mod` into its own scope, which so far has the file of the module around it.
    pub fn read_module(
        &mut self,
        scope: ScopeId,
        module: ItemMod,
        folders: &Folders,
    ) -> Outcome<()> {
        let (name, span) = (module.ident.unraw().to_string(), module.ident.span());
        if self.ancestry(scope).count() > MAX_MODULE_DEPTH {
            return Err(self.mistake(
                scope,
                span,
                format!("modules nest more than {MAX_MODULE_DEPTH} deep"),
            ));
        }
        let path = module.attrs.iter().find_map(|attribute| {
            let value = &attribute
                .meta
                .require_name_value()
                .ok()
                .filter(|it| it.path.is_ident("path"))?
                .value;
            let Expr::Lit(ExprLit {
                lit: Lit::Str(path),
                ..
            }) = value
            else {
                return None;
            };
            Some(folders.of_paths.join(path.value()))
        });
        let own = folders.of_names.join(&name);
        if let Some((_, items)) = module.content {
            self.declare_all(scope, items, Some(&Folders::both(path.unwrap_or(own))));
            return Ok(());
        }
        let candidates = match &path {
            Some(path) => vec![path.clone()],
            None => self.candidates(scope, &name, folders),
        };
        let mut found = Vec::new();
        // The first two are where rustc looks, and only one of them may exist.
        for candidate in candidates.chunks(2) {
            for path in candidate {
                let file = self.optional_file(path);
                found.extend(file.map_err(|error| self.mistake(scope, span, error.to_string()))?);
            }
            if !found.is_empty() {
                break;
            }
        }
        let file = match &found[..] {
            [file] => file.clone(),
            [first, second, ..] => {
                let message = format!(
                    "this module is both in {} and in {}: remove one",
                    first.name, second.name
                );
                return Err(self.mistake(scope, span, message));
            }
            [] => {
                let message = format!(
                    "cannot find this module's file, {}",
                    candidates[0].display()
                );
                return Err(self.mistake(scope, span, message));
            }
        };
        if self.ancestry(scope).any(|outer| {
            self[outer].file.text == file.text
                && self[outer].file.path.file_name() == file.path.file_name()
                && path.is_some()
        }) {
            return Err(self.mistake(scope, span, format!("{} is a module of itself", file.name)));
        }
        let mut folders = Folders::beside(&file.path);
        if path.is_none() {
            folders.of_names = match file.path.ends_with("mod.rs") {
                true => folders.of_paths.clone(),
                false => file.path.with_extension(""),
            };
        }
        self[scope].file = file;
        self.read_file(scope, &folders)
    }

    /// Where the file of `mod name;` may be. The file that was asked for may itself be a crate's
    /// module, such as `kernels.rs`, whose own modules are then in `kernels/`.
    fn candidates(&self, scope: ScopeId, name: &str, folders: &Folders) -> Vec<PathBuf> {
        let is_in_root = self.ancestry(scope).count() == 2;
        let below_root = is_in_root.then(|| self[scope].file.path.with_extension(""));
        let folders = [folders.of_names.clone()].into_iter().chain(below_root);
        folders
            .flat_map(|folder| {
                [
                    folder.join(format!("{name}.rs")),
                    folder.join(name).join("mod.rs"),
                ]
            })
            .collect()
    }
}
