//! Models that are given as text. The diff can then be applied, and the result loaded and run.

use crate::{disturbance, patching::applied};
use cyclecast::{
    calibrate::{CalibrateError, Calibration, Measurements, Options, Sources, calibrate},
    interpret::Arguments,
    load::Library,
};
use fastrand::Rng;

const FILE: &str = "kernel.rs";

/// A model named `kernel`. Each `«old|true»` in its text is a number that calibration should find.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub text: &'a str,
    /// As `name=value`. A value `1..=9` is drawn for each row, with all magnitudes equally likely.
    pub arguments: &'a str,
    pub fit: &'a [&'a str],
    pub rows: usize,
    pub noise: Noise,
    pub seed: u64,
}

#[derive(Clone, Copy)]
pub enum Noise {
    None,
    /// Normal, at 2%.
    Plain,
    WithOutliers,
}

/// The first or the second of each `«old|true»`.
fn choose(text: &str, side: usize) -> String {
    let pieces = text.split(['«', '»']).enumerate();
    pieces
        .map(|(at, piece)| {
            if at % 2 == 0 {
                piece
            } else {
                piece.split('|').nth(side).unwrap()
            }
        })
        .collect()
}

fn load(text: &str) -> Library {
    Library::parse(FILE, text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn draw(library: &Library, words: &str, seed: u64) -> Arguments {
    let (mut arguments, mut random) = (
        Arguments::new(library.model("kernel").unwrap()),
        Rng::with_seed(seed),
    );
    for (name, value) in words
        .split_whitespace()
        .map(|word| word.split_once('=').unwrap())
    {
        let drawn = value.split_once("..=").map(|(low, high)| {
            let [low, high] = [low, high].map(|end| end.parse::<f64>().unwrap());
            (low * ((high + 1.0) / low).powf(random.f64()))
                .floor()
                .to_string()
        });
        arguments
            .parse(name, drawn.as_deref().unwrap_or(value))
            .unwrap();
    }
    arguments
}

impl<'a> Case<'a> {
    pub fn new(text: &'a str, arguments: &'a str, fit: &'a [&'a str]) -> Self {
        Self {
            text: text.strip_prefix('\n').unwrap_or(text),
            arguments,
            fit,
            rows: 200,
            noise: Noise::None,
            seed: 0,
        }
    }

    pub fn old_text(self) -> String {
        format!(
            "use cyclecast::{{Param, helper, model}};\n{}\n",
            choose(self.text, 0)
        )
    }

    pub fn true_text(self) -> String {
        format!(
            "use cyclecast::{{Param, helper, model}};\n{}\n",
            choose(self.text, 1)
        )
    }

    pub fn try_run(self) -> Result<Calibration, CalibrateError> {
        let (old, truth) = (load(&self.old_text()), load(&self.true_text()));
        let model = old.model("kernel").unwrap();
        let (mut measurements, mut random) = (
            Measurements::new(Arguments::new(model)),
            Rng::with_seed(self.seed),
        );
        for _ in 0..self.rows {
            let seed = random.u64(..);
            let factor = match self.noise {
                Noise::None => 1.0,
                Noise::Plain => 1.0 + 0.02 * ((0..12).map(|_| random.f64()).sum::<f64>() - 6.0),
                Noise::WithOutliers => disturbance(&mut random, 0.02),
            };
            let measured = draw(&truth, &choose(self.arguments, 1), seed)
                .amount()
                .unwrap()
                .as_f64();
            measurements.push(
                &draw(&old, &choose(self.arguments, 0), seed),
                measured * factor,
            )?;
        }
        let options = Options {
            fit: self.fit.iter().map(|&name| name.to_owned()).collect(),
            sources: Sources::of(&old, model, |_| Some(self.old_text())),
            ..Options::default()
        };
        calibrate(&measurements, &options)
    }

    pub fn run(self) -> Calibration {
        self.try_run()
            .unwrap_or_else(|error| panic!("{error}\n{}", self.text))
    }

    /// The text with the diff applied. The calibration must predict what that gives.
    pub fn patched(self, calibration: &Calibration) -> String {
        assert!(!calibration.diff.is_empty(), "{}", calibration.report());
        let text = applied(FILE, &self.old_text(), &calibration.diff);
        let (old, new, words) = (
            load(&self.old_text()),
            load(&text),
            choose(self.arguments, 0),
        );
        for seed in 0..30 {
            let predicted = calibration
                .predict_amount(&draw(&old, &words, seed))
                .unwrap()
                .as_f64();
            let given = draw(&new, &words, seed).amount().unwrap().as_f64();
            assert!(
                (predicted - given).abs() <= 1e-9 * given,
                "{predicted} {given}\n{text}"
            );
        }
        text
    }

    /// The diff must give the true text.
    pub fn check(self) {
        let calibration = self.run();
        assert_eq!(
            self.patched(&calibration),
            self.true_text(),
            "{}",
            calibration.report()
        );
    }
}
