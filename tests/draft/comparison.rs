//! Mistakes planted in a model of pooling must come out on top, with or without labels.

use crate::{profile, programs};
use cyclecast::{
    Model, Param,
    compare::{Cause, Comparison, Error, Measurement},
    interpret::{Arguments, InterpretError},
    model,
    trace::Profile,
};
use cyclecast_tests::ciss::{Settings, programs::pool};

#[derive(Clone, Copy, Debug, PartialEq, Param)]
enum Mistake {
    Nothing,
    BatchCost,
    WindowCost,
    ChannelCost,
    BatchTrips,
    RowTrips,
    ChannelTrips,
    NoFill,
    NoWindow,
    ExtraLoop,
}

/// The same model twice: with labels, and with nothing but its shape to go by.
macro_rules! pooling {
    ($name:ident, [$(#[$batch:meta])?], [$(#[$row:meta])?], [$(#[$fill:meta])?], [$(#[$window:meta])?], [$(#[$channel:meta])?]) => {
        #[model]
        const fn $name(mistake: Mistake) -> u64 {
            cost!(10);
            $(#[$batch])?
            'batch: for batch in 0..if mistake == Mistake::BatchTrips { 4 } else { 3 } {
                cost!(if mistake == Mistake::BatchCost { 11 } else { 10 });
                cost!(if batch > 0 { 5 } else { 0 });
                #[barrel(6)]
                'worker: {
                    cost!(4);
                    $(#[$row])?
                    'row: for _ in 0..if mistake == Mistake::RowTrips { 2 } else { 4 } {
                        cost!(5);
                        if mistake != Mistake::NoFill {
                            $(#[$fill])?
                            'fill: for _ in 0..9 {
                                cost!(1);
                            }
                        }
                        if mistake == Mistake::NoWindow {
                            $(#[$channel])?
                            'channel: for _ in 0..9 {
                                cost!(3);
                            }
                        } else {
                            $(#[$window])?
                            'window: for _ in 0..5 {
                                cost!(if mistake == Mistake::WindowCost { 5 } else { 6 });
                                $(#[$channel])?
                                'channel: for _ in 0..if mistake == Mistake::ChannelTrips { 8 } else { 9 } {
                                    cost!(if mistake == Mistake::ChannelCost { 4 } else { 3 });
                                }
                            }
                        }
                        if mistake == Mistake::ExtraLoop {
                            'scale: for _ in 0..7 {
                                cost!(1);
                            }
                        }
                    }
                }
            }
        }
    };
}
pooling!(labelled, [#[label("MaxPooling+8")]], [#[label("pool_rows")]], [#[label("pool_rows+8")]], [#[label("pool_rows+20")]], [#[label("pool_channels")]]);
pooling!(plain, [], [], [], [], []);

fn measured() -> Profile {
    let settings = Settings::default().trips("batches", 3).trips("rows", 4);
    profile(&pool(), &settings.trips("window", 5).trips("chans", 9))
}

fn with(model: &'static Model, mistake: Mistake) -> Arguments {
    Arguments::new(model)
        .set("mistake", mistake)
        .unwrap()
        .clone()
}

#[test]
fn each_mistake_comes_out_on_top() {
    let profile = measured();
    for model in [labelled::MODEL, plain::MODEL] {
        let right = Comparison::new(&with(model, Mistake::Nothing), &profile).unwrap();
        right.assert_within(0.0);
        assert!(
            right.rows.iter().all(|row| row.cause.is_none()),
            "{}",
            right.report(9)
        );
        for (mistake, label, cause) in [
            (Mistake::BatchCost, Some("MaxPooling+8"), Cause::Cost),
            (Mistake::WindowCost, Some("pool_rows+20"), Cause::Cost),
            (Mistake::ChannelCost, Some("pool_channels"), Cause::Cost),
            (Mistake::BatchTrips, Some("MaxPooling+8"), Cause::Trips),
            (Mistake::RowTrips, Some("pool_rows"), Cause::Trips),
            (Mistake::ChannelTrips, Some("pool_channels"), Cause::Trips),
            (Mistake::NoFill, Some("pool_rows+8"), Cause::OnlyInTrace),
            (Mistake::NoWindow, Some("pool_rows+20"), Cause::OnlyInTrace),
            (Mistake::ExtraLoop, None, Cause::OnlyInModel),
        ] {
            let found = Comparison::new(&with(model, mistake), &profile).unwrap();
            let (top, error) = (
                &found.rows[0],
                i128::from(found.predicted) - i128::from(found.measured),
            );
            // Where the model has the loop but these arguments skip it, a label shows that it has 0 trips.
            let is_skipped = cause == Cause::OnlyInTrace && model.name == "labelled";
            let cause = if is_skipped { Cause::Trips } else { cause };
            assert_eq!(
                (top.label.as_deref(), top.cause, top.impact),
                (label, Some(cause), error),
                "{mistake:?}\n{}",
                found.report(9)
            );
        }
    }
}

const ROW_LINE: u32 = line!() + 8;
#[model]
const fn unfinished(batch: u32, row: u32) -> u64 {
    'batch: for _ in 0..batch {
        cost!(15);
        #[barrel(6)]
        #[split(6)]
        #[label("pool_rows")]
        'row: for _ in 0..row {
            cost!(5);
            #[label("Gone")]
            'gone: for _ in 0..2 {
                cost!(1);
            }
        }
    }
}

fn unfinished_arguments() -> Arguments {
    let mut arguments = Arguments::new(unfinished::MODEL);
    arguments
        .set("batch", 3_u32)
        .unwrap()
        .set("row", 24_u32)
        .unwrap();
    arguments
}

#[test]
fn loops_on_one_side_are_listed_with_their_place() {
    let found = Comparison::new(&unfinished_arguments(), &measured()).unwrap();
    assert_eq!(found.only_in_model, ["gone"]);
    assert_eq!(
        found.only_in_trace,
        ["pool_rows+20", "pool_rows+8", "pool_channels"]
    );
    assert_eq!(
        (&*found.rows[0].file, found.rows[0].line),
        (file!(), ROW_LINE)
    );
    let impacts: i128 = found.rows.iter().map(|row| row.impact).sum();
    assert_eq!(
        impacts,
        i128::from(found.predicted) - i128::from(found.measured)
    );
}

#[test]
#[should_panic(expected = "the model is off by more than 2%")]
fn the_test_helper_catches_drift() {
    let found = Comparison::new(&with(plain::MODEL, Mistake::ChannelCost), &measured());
    found.unwrap().assert_within(2.0);
}

#[test]
fn a_parameter_that_is_not_its_loops_trips_is_not_taken_from_the_trace() {
    let mut arguments = Arguments::new(unfinished::MODEL);
    let found = Comparison::new(arguments.set("batch", 3_u32).unwrap(), &measured());
    assert!(matches!(
        found,
        Err(Error::Model(InterpretError::Missing { .. }))
    ));
}

#[test]
fn a_measurement_gives_each_level_its_own_cycles() {
    let profile = measured();
    let measurement = Measurement::new(
        &with(plain::MODEL, Mistake::Nothing).breakdown().unwrap(),
        &profile,
    );
    let levels = &measurement.levels;
    assert_eq!(
        levels.iter().map(|level| level.own).sum::<u64>(),
        profile.total.cycles
    );
    let channels = levels
        .iter()
        .find(|level| level.name == "pool_channels")
        .unwrap();
    assert_eq!(
        (channels.entries, channels.iterations, channels.own),
        (60, 540, 540 * 3 * 6)
    );
}

#[test]
fn only_cycles_can_be_compared() {
    #[model(unit = bytes)]
    const fn memory() -> u64 {
        cost!(8);
    }
    let profile = profile(&programs::deep(), &programs::all_at(&["n", "one"], 1));
    let found = Comparison::new(&Arguments::new(memory::MODEL), &profile);
    assert!(matches!(found, Err(Error::Unit { .. })));
}

#[test]
fn costs_tell_which_of_several_like_loops_is_missing() {
    #[model]
    const fn no_rows() -> u64 {
        cost!(15);
        'batch: for _ in 0..2 {
            cost!(10);
            #[barrel(6)]
            {
                cost!(4);
                'a: for _ in 0..2 {
                    cost!(6);
                    'b: for _ in 0..2 {
                        cost!(3);
                    }
                }
            }
        }
    }
    let counts = programs::all_at(&["batches", "rows", "window"], 2).trips("chans", 2);
    let found =
        Comparison::new(&Arguments::new(no_rows::MODEL), &profile(&pool(), &counts)).unwrap();
    assert_eq!(
        found.only_in_trace,
        ["pool_rows", "pool_rows+8"],
        "{}",
        found.report(9)
    );
}
