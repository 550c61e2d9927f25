//! The `calibrate` command.

use super::Outcome;
use crate::{
    claims,
    input::{self, Source},
    model::{Assignment, Chip},
    output,
    traces::{self, OneRun},
};
use anyhow::{Result, ensure};
use cyclecast::{
    Model,
    calibrate::{Calibration, Fixed, Measurements, Options, Skipped, Sources, calibrate},
    explain::Catalogue,
    interpret::Arguments,
    trace::{Splits, Vertex},
};
use std::path::{Path, PathBuf};

/// Fit a model's costs or parameters to measurements, and print the change as a diff
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cyclecast calibrate block_transpose samples/calibrate/block_transpose.csv --fix supervisor
  cyclecast calibrate transfer samples/calibrate/dma.csv chip=SMALL --file samples/calibrate/dma.rs --fit latency --fit rate")]
pub struct Args {
    /// A name from `cyclecast models`
    model: String,
    /// CSV or JSON Lines with the parameters and `cycles`, or CISS traces. NAME=VALUE serves where a file gives none; repeat it after each file to vary it
    #[arg(value_name = "FILE|NAME=VALUE", required = true)]
    words: Vec<PathBuf>,
    /// Fit this parameter, field or constant, such as a bandwidth, in place of the costs
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        conflicts_with = "fix"
    )]
    fit: Vec<String>,
    /// Hold a cost, a site, a constant or a line fixed, at its old value or at this one
    #[arg(long, visible_alias = "hold", value_name = "NAME[=VALUE]")]
    fix: Vec<Fixed>,
    /// List this many of the worst rows, and of the skipped ones
    #[arg(long, value_name = "N", default_value_t = Options::default().top)]
    top: usize,
    /// The folder that the model's paths start at [default: this one, or one above it]
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
    /// Write the diff to a file, or with no file print it alone
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    diff: Option<PathBuf>,
    /// Write a plot of predicted against measured
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    run: OneRun,
    #[command(flatten)]
    chip: Chip,
    #[command(flatten)]
    page: output::Page,
    #[command(flatten)]
    format: output::Format,
}

pub fn run(args: Args, catalogue: &Catalogue) -> Result<Outcome> {
    let model = catalogue.find(&args.model)?;
    let options = Options {
        fit: args.fit.clone(),
        presets: args.presets(),
        fixed: args.fix.clone(),
        sources: sources(&args, model, catalogue)?,
        top: args.top,
    };
    let calibration = calibrate(&args.measurements(model, &options)?, &options)?;
    show(&args, &calibration, &Arguments::new(model))?;
    Ok(match calibration.verdict.is_success() {
        true => Outcome::Success,
        false => Outcome::Finding,
    })
}

/// A file, and the values that follow it.
struct Given<'a> {
    file: &'a Path,
    values: Vec<Assignment>,
}

impl Args {
    /// The files, and all values with the first given for each name last.
    fn given(&self) -> (Vec<Given<'_>>, Vec<Assignment>) {
        let (mut files, mut all) = (Vec::<Given>::new(), Vec::new());
        for word in &self.words {
            let text = word.to_str().filter(|_| !word.exists());
            match text.and_then(|text| text.parse::<Assignment>().ok()) {
                Some(value) => {
                    all.insert(0, value.clone());
                    files
                        .last_mut()
                        .into_iter()
                        .for_each(|last| last.values.push(value.clone()));
                }
                None => files.push(Given {
                    file: word,
                    values: Vec::new(),
                }),
            }
        }
        (files, all)
    }

    /// The values as they were typed, of which some may name constants.
    fn presets(&self) -> Vec<(String, String)> {
        let values = self.given().1.into_iter();
        values
            .map(|Assignment { name, value }| (name, value))
            .collect()
    }

    fn measurements(&self, model: &Model, options: &Options) -> Result<Measurements> {
        let (files, all) = self.given();
        ensure!(!files.is_empty(), "give a file of measurements");
        let mut measurements = Measurements::new(Arguments::new(model));
        for Given { file, values } in files {
            self.chip
                .apply(&[&all[..], &values].concat(), measurements.defaults_mut())?;
            options.guess(measurements.defaults_mut());
            let source = Source::repeatable(file)?;
            match traces::other_text(&source)? {
                Some(text) => measurements.read(&source.name(), &text)?,
                None => self.read_trace(&source, &mut measurements)?,
            }
        }
        Ok(measurements)
    }

    /// Adds the split that was named, or else every split of the trace's one vertex.
    fn read_trace(&self, source: &Source, measurements: &mut Measurements) -> Result<()> {
        let is_chosen = self.run.split.is_some();
        let mut first = None::<Vertex>;
        self.run.for_each_split(source, |profile| {
            // With one tile named, only its own vertices matter.
            let ran = if self.run.tile.is_some() { &profile.vertices[..] } else { &profile.trace_vertices };
            for vertex in ran.iter().filter(|_| !is_chosen) {
                let first = first.get_or_insert_with(|| vertex.clone());
                ensure!(
                    first.label == vertex.label,
                    "{} ran {first} and {vertex}, and a model describes one vertex: choose with --split",
                    source.name()
                );
            }
            let name = match profile.view.splits {
                Splits::One(split) if profile.split_count > 1 => format!("{}, split {split}", source.name()),
                _ => source.name(),
            };
            Ok(measurements.push_trace(&name, &profile)?)
        })
    }
}

fn sources(args: &Args, model: &Model, catalogue: &Catalogue) -> Result<Sources> {
    let start = std::path::absolute(args.root.as_deref().unwrap_or(Path::new(".")))?;
    ensure!(start.is_dir(), "{} is not a folder", start.display());
    let read = |path: &Path| {
        claims::input(path);
        std::fs::read_to_string(path).ok()
    };
    if let Some(library) = catalogue
        .library()
        .filter(|it| it.counterpart(model).is_some())
    {
        let sources = Sources::of(library, model, |file| read(Path::new(file)));
        return Ok(sources.relative_to(diff_root(library.files(), &start)));
    }
    let root = start
        .ancestors()
        .find(|folder| folder.join(&model.file).is_file())
        .unwrap_or(&start);
    Ok(Sources::load(model, |file| read(&root.join(file))).relative_to(root))
}

/// The start of the paths of some loaded files that a diff leaves out: the folder where it is to be
/// applied, or if they lie elsewhere, the one that holds them all.
pub fn diff_root<'a>(files: &'a [PathBuf], folder: &Path) -> &'a Path {
    let first = files
        .first()
        .into_iter()
        .flat_map(|file| file.ancestors().skip(1));
    let common = first.filter(|root| files.iter().all(|file| file.starts_with(root)));
    let is_folder =
        |root: &&Path| same_file::is_same_file(Path::new(".").join(root), folder).unwrap_or(false);
    let stays_inside = |root: &&Path| {
        files.iter().all(|file| {
            !file
                .strip_prefix(root)
                .is_ok_and(|rest| rest.starts_with(".."))
        })
    };
    common
        .clone()
        .filter(stays_inside)
        .find(is_folder)
        .or(common.clone().next())
        .unwrap_or(Path::new(""))
}

fn show(args: &Args, calibration: &Calibration, model: &Arguments) -> Result<()> {
    output::write_text(args.svg.as_deref(), output::Kind::Svg, || {
        Ok(calibration.plot().svg()?)
    })?;
    match args.diff.as_deref() {
        // An earlier run's diff must not be applied as this one's.
        Some(path) if !calibration.verdict.is_success() && !input::is_standard(path) => {
            output::replace_stale(path, output::Kind::Diff, "")?;
        }
        path => output::write_text(path, output::Kind::Diff, || Ok(calibration.diff.clone()))?,
    }
    let made_from = |report| output::with_arguments(report, model, &args.chip);
    let whole = || made_from(calibration.report_with_diff());
    args.page.write(whole)?;
    // The report, which says all this, is not printed then.
    if !claims::standard_output_is_free() {
        eprintln!("{}", calibration.headline());
        if let Some(Skipped { place, reason }) = calibration.skipped.first() {
            let count = calibration.rows.skipped;
            eprintln!("skipped rows: {count}, such as {place}: {reason}");
        }
    }
    args.format.print(calibration, || {
        if args.diff.is_some() {
            made_from(calibration.report())
        } else {
            whole()
        }
    })
}
