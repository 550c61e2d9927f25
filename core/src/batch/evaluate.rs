//! Deals the points out to threads and blocks, and gives the interpreter those that a block defers.

use super::{
    Points,
    block::{BLOCK, Block, Pool, Wide, bits, is_scalar},
};
use crate::{
    Amount, Failure,
    description::{
        NumberKind, Type,
        eval::{Machine, Stop},
    },
    interpret::InterpretError,
};
use itertools::Itertools;
use std::{
    ops::Range,
    panic::resume_unwind,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

/// The points that a thread takes at a time.
const SHARE: usize = 16 * BLOCK;
/// With fewer points than this for each, starting a thread takes longer than it saves.
const POINTS_PER_THREAD: usize = 128 * BLOCK;
/// How often a caller that waits for other threads asks whether to stop.
const WAIT: Duration = Duration::from_millis(20);

/// The points were not evaluated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BatchError {
    /// A value is wrong or missing, or the model runs too long.
    #[error(transparent)]
    Arguments(#[from] InterpretError),
    /// The caller asked to stop.
    #[error("the evaluation was stopped")]
    Stopped,
}

/// The points that are outside the domain.
type Refused = Result<Vec<usize>, BatchError>;

impl Points<'_> {
    /// The cost at each point, or why that is outside the domain.
    pub fn amounts(&self) -> Result<Vec<Result<Amount, Failure>>, InterpretError> {
        let mut bits = vec![0; self.len()];
        let refused = self.evaluate_into(&mut bits, 1, &mut || false);
        let refused = refused.map_err(|error| match error {
            BatchError::Arguments(error) => error,
            BatchError::Stopped => unreachable!("nothing stops it"),
        })?;
        let amount = |bits| match self.arguments.model().kind() {
            NumberKind::Integer => Ok(Amount::Whole(bits)),
            NumberKind::Float => Ok(Amount::Fraction(f64::from_bits(bits))),
        };
        let mut amounts = bits.into_iter().map(amount).collect_vec();
        let mut arguments = self.arguments.clone();
        for point in refused {
            self.move_to(point, &mut arguments)?;
            amounts[point] = match arguments.amount() {
                Err(InterpretError::Domain(failure)) => Err(failure),
                other => Ok(other?),
            };
        }
        Ok(amounts)
    }

    /// Writes the value at each point: an integer, a condition as 0 or 1, or the bits of a float.
    /// It gives the points that are outside the domain, where it writes 0.
    ///
    /// It uses up to this many threads, and on the caller's it often asks `stop` whether to give up.
    ///
    /// # Panics
    ///
    /// If `out` does not have a place for each point.
    pub fn evaluate_into(
        &self,
        out: &mut [u64],
        threads: usize,
        stop: &mut dyn FnMut() -> bool,
    ) -> Result<Vec<usize>, BatchError> {
        assert_eq!(out.len(), self.len(), "each point needs a place");
        let model = self.arguments.model();
        if !is_scalar(model.return_type()) {
            return Err(InterpretError::NoNumber(model.name.clone()).into());
        }
        if !self.is_empty() {
            self.at(0)?.values()?;
        }
        let shares = Mutex::new(Some((0..).step_by(SHARE).zip(out.chunks_mut(SHARE))));
        let shares = || shares.lock().expect("nothing panics with it");
        let work = |stop: &mut dyn FnMut() -> bool| {
            let (mut pool, mut done) = (Pool::default(), Vec::new());
            for (first, out) in std::iter::from_fn(|| shares().as_mut()?.next()) {
                let refused = self.share(first, out, &mut pool, stop);
                shares().take_if(|_| refused.is_err());
                done.push((first, refused));
            }
            done
        };
        let is_stopped = AtomicBool::new(false);
        let mut stop = || {
            let asked = stop();
            is_stopped.fetch_or(asked, Relaxed) || asked
        };
        let mut done = thread::scope(|scope| {
            // The channel closes when the last thread ends.
            let (running, ended) = mpsc::channel::<()>();
            let others = (1..threads.min(self.len() / POINTS_PER_THREAD)).filter_map(|_| {
                let (running, work, is_stopped) = (running.clone(), &work, &is_stopped);
                let help = move || {
                    let _running = running;
                    work(&mut || is_stopped.load(Relaxed))
                };
                thread::Builder::new().spawn_scoped(scope, help).ok()
            });
            let others = others.collect_vec();
            drop(running);
            let mut done = work(&mut stop);
            while ended.recv_timeout(WAIT) == Err(RecvTimeoutError::Timeout) && !stop() {}
            for other in others {
                done.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
            }
            done
        });
        done.sort_by_key(|(first, _)| *first);
        let refused = done.into_iter().map(|(_, refused)| refused);
        Ok(refused.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Evaluates the points from `first` on.
    fn share(
        &self,
        first: usize,
        out: &mut [u64],
        pool: &mut Pool,
        stop: &mut dyn FnMut() -> bool,
    ) -> Refused {
        let mut refused = Vec::new();
        for (first, out) in (first..).step_by(BLOCK).zip(out.chunks_mut(BLOCK)) {
            pool.width = out.len();
            let dropped = match self.parameters(first..first + out.len(), pool)? {
                Some(values) => {
                    Block::new(pool, stop).evaluate(self.arguments.model(), values, out)
                }
                None => Ok(((0..out.len()).collect(), false)),
            };
            let (mut lanes, are_refused) = dropped.map_err(|_| BatchError::Stopped)?;
            if !are_refused {
                lanes = self.interpret(first, lanes, out, stop)?;
            }
            lanes.iter().for_each(|&lane| out[lane] = 0);
            refused.extend(lanes.into_iter().map(|lane| first + lane));
        }
        match stop() {
            true => Err(BatchError::Stopped),
            false => Ok(refused),
        }
    }

    /// Evaluates some lanes of a block one by one, and gives those that are outside the domain.
    fn interpret(
        &self,
        first: usize,
        lanes: Vec<usize>,
        out: &mut [u64],
        stop: &mut dyn FnMut() -> bool,
    ) -> Refused {
        let (model, mut arguments) = (self.arguments.model(), self.arguments.clone());
        let (mut machine, mut refused) = (Machine::with(()), Vec::new());
        for lane in lanes {
            self.move_to(first + lane, &mut arguments)?;
            match machine
                .evaluate(model, arguments.values()?)
                .map_err(|it| *it)
            {
                Ok(value) => out[lane] = bits(&value).expect("the model gives a number"),
                Err(Stop::Domain(_)) => refused.push(lane),
                Err(stop) => return Err(InterpretError::stopped(stop, model).into()),
            }
            if stop() {
                return Err(BatchError::Stopped);
            }
        }
        Ok(refused)
    }

    /// The parameters at some points, unless a list or a text differs among them.
    fn parameters(
        &self,
        points: Range<usize>,
        pool: &mut Pool,
    ) -> Result<Option<Vec<Wide>>, InterpretError> {
        let mut inputs = Vec::with_capacity(self.varied.len());
        for (input, varied) in self.arguments.inputs().iter().zip(&self.varied) {
            inputs.push(match varied {
                None => input.value.as_ref().map(Wide::from),
                Some(varied) if is_scalar(&input.ty) => {
                    let lanes = pool.filled(&mut |out| varied.copy(points.start, out));
                    if lanes.range.high > varied.column.limit(&input.ty) {
                        points.clone().try_for_each(|it| self.at(it).map(drop))?;
                    }
                    Some(lanes.into())
                }
                Some(varied) => varied
                    .column
                    .shared(points.clone().map(|it| varied.place(it))),
            });
        }
        let (mut inputs, model) = (inputs.into_iter(), self.arguments.model());
        let parameters = model.parameters.iter();
        Ok(parameters
            .map(|it| assembled(&it.ty, &mut inputs))
            .collect())
    }
}

/// The value of this type that the next inputs make, if they all have one.
fn assembled(ty: &Type, inputs: &mut impl Iterator<Item = Option<Wide>>) -> Option<Wide> {
    let Type::Record { fields, .. } = ty else {
        return inputs.next()?;
    };
    let parts = fields.iter().map(|field| assembled(&field.ty, inputs));
    parts.collect::<Option<_>>().map(Wide::Parts)
}
