//! `#[split]`: the cost of the dearest share of a loop's trips.
//!
//! A share is some evenly spaced trips. Workers come in two groups, within which every share has
//! the same number: those with a whole share, and those with a shorter one. So the dearest share is
//! a maximum over each group, of a sum over the share, and both are loops like any other.
//!
//! If the body only rises or only falls with the index, so do a group's shares, and only those at
//! its ends need be looked at.

use super::{
    close::{Budget, Loop},
    edge::Tiles,
    fold::{Fold, join},
    loops::{Lowerer, Origin},
    trend::{Direction, direction},
};
use crate::function::{Lets, fresh};
use cyclecast_ir::{Binary::*, *};

/// One `#[split]`.
struct Split {
    workers: Node,
    is_round_robin: bool,
}

/// The trips `first`, `first + stride` and so on.
#[derive(Clone)]
struct Share {
    first: Node,
    stride: Node,
    trips: Node,
}

impl Share {
    fn trip(&self, position: Node) -> Node {
        Add.of(self.first.clone(), Mul.of(position, self.stride.clone()))
            .simplified()
    }
}

/// The workers `first..first + count`, who each have this many trips.
struct Group {
    first: Node,
    count: Node,
    trips: Node,
}

/// How the dearest share is found.
#[derive(Clone, Copy)]
enum Search {
    /// At the ends of each group.
    Ends(Direction),
    /// By the closed form of a maximum.
    Closed,
    /// By looking at each.
    Run,
}

struct Sharer<'a, 'b> {
    lowerer: &'a mut Lowerer<'b>,
    whole: &'a Loop,
    origin: Origin,
    search: Search,
}

impl Lowerer<'_> {
    /// `among` has the workers of each split, and then the most trips that any has.
    pub fn split(
        &mut self,
        mut it: Loop,
        mut among: Vec<Node>,
        dealt: u64,
        origin: Origin,
    ) -> Node {
        let (kind, most) = (
            it.kind,
            among.pop().expect("the parser gives the largest share"),
        );
        let enter = |trips| kind.of(Op::Enter(origin.level).of([trips]));
        if !it.body.mentions(it.index) {
            return Op::Sum(kind)
                .of([
                    enter(most.clone()),
                    self.plain(Loop { trips: most, ..it }, origin),
                ])
                .folded();
        }
        let splits = among.into_iter().enumerate().map(|(at, workers)| Split {
            workers,
            is_round_robin: dealt >> at & 1 == 1,
        });
        let splits: Vec<_> = splits.collect();
        let mut lets = Lets::default();
        if let Some(tiles) = self.tiles(&it) {
            if let [split] = &splits[..]
                && !tiles.whole_body.mentions(it.index)
            {
                let dearest = self.split_tiles(&it, tiles, split, most, origin);
                return it
                    .trips
                    .is_positive()
                    .choose(dearest, enter(0.into()))
                    .simplified();
            }
            lets = tiles.lets;
            it.body = Node::from(it.index)
                .less(tiles.whole)
                .choose(tiles.whole_body, tiles.short_body);
        }
        let all = Share {
            first: 0.into(),
            stride: 1.into(),
            trips: it.trips.clone(),
        };
        let searches = [
            direction(&it.body, it.index)
                .filter(|_| self.closes_loops())
                .map(Search::Ends),
            Some(Search::Closed),
            Some(Search::Run),
        ];
        let dearest = searches.into_iter().flatten().find_map(|search| {
            Sharer {
                lowerer: self,
                whole: &it,
                origin,
                search,
            }
            .dearest(&all, &splits)
        });
        let dearest = lets.around(dearest.expect("shares can always be run"));
        if !self.closes_loops() {
            return dearest.simplified();
        }
        it.trips
            .is_positive()
            .choose(dearest, enter(0.into()))
            .simplified()
    }

    /// Where all whole tiles cost the same, the dearest share is the first, which has `most`
    /// trips, or the one with the short tile.
    fn split_tiles(
        &mut self,
        it: &Loop,
        tiles: Tiles,
        split: &Split,
        most: Node,
        origin: Origin,
    ) -> Node {
        let Tiles {
            mut lets,
            whole,
            whole_body,
            rest,
            short_body,
        } = tiles;
        let (kind, workers) = (it.kind, split.workers.clone());
        let most = self.atom(most, &mut lets, "share");
        let (in_first, before_short) = match split.is_round_robin {
            true => (
                DivCeil.of(whole.clone(), workers.clone()),
                Div.of(whole, workers),
            ),
            false => (
                Min.of(whole.clone(), most.clone()),
                Rem.of(whole, most.clone()),
            ),
        };
        let in_first = self.atom(in_first, &mut lets, "in_first_share");
        let before_short = self.atom(before_short, &mut lets, "in_last_share");
        let mut share = |trips: Node, whole_tiles: Node, short_tile: Node| {
            let body = whole_body.clone();
            let whole_tiles = self.plain(
                Loop {
                    trips: whole_tiles,
                    body,
                    ..*it
                },
                origin,
            );
            Op::Sum(kind).of([
                kind.of(Op::Enter(origin.level).of([trips])),
                whole_tiles,
                short_tile,
            ])
        };
        let first = share(most, in_first, kind.zero());
        let last = share(
            Add.of(before_short.clone(), 1.into()),
            before_short,
            short_body,
        );
        lets.around(join(
            Combine::Max,
            kind,
            [first, rest.is_positive().choose(last, kind.zero())],
        ))
    }
}

impl Sharer<'_, '_> {
    /// The cost of the dearest of the shares into which some splits cut one that has trips.
    fn dearest(&mut self, share: &Share, splits: &[Split]) -> Option<Node> {
        let Some((
            Split {
                workers,
                is_round_robin,
            },
            inner,
        )) = splits.split_first()
        else {
            return self.sum(share);
        };
        let (mut lets, trips) = (Lets::default(), &share.trips);
        let mut atom = |node, name| self.lowerer.atom(node, &mut lets, name);
        let most = atom(
            DivCeil.of(trips.clone(), workers.clone().adapted(Adapter::Few)),
            "share",
        );
        let (whole, short) = if *is_round_robin {
            // Each has one trip in the last round, or none.
            let fewer = atom(Sub.of(most.clone(), 1.into()), "short_share");
            let whole = atom(
                Sub.of(trips.clone(), Mul.of(fewer.clone(), workers.clone())),
                "whole_shares",
            );
            (whole.clone(), (Sub.of(workers.clone(), whole), fewer))
        } else {
            let whole = atom(Div.of(trips.clone(), most.clone()), "whole_shares");
            (
                whole,
                (
                    1.into(),
                    atom(Rem.of(trips.clone(), most.clone()), "short_share"),
                ),
            )
        };
        let (spacing, stride) = match is_round_robin {
            // A stride that saturates is never taken.
            true => (
                1.into(),
                atom(
                    SaturatingMul.of(share.stride.clone(), workers.clone()),
                    "stride",
                ),
            ),
            false => (most.clone(), share.stride.clone()),
        };
        let long = Group {
            first: 0.into(),
            count: whole.clone(),
            trips: most,
        };
        let short = Group {
            first: whole,
            count: atom(short.0, "short_shares"),
            trips: short.1,
        };
        let of_worker = |worker: Node, trips: &Node| Share {
            first: share.trip(Mul.of(worker, spacing.clone())),
            stride: stride.clone(),
            trips: trips.clone(),
        };
        let kind = self.whole.kind;
        let has_short = short.count.is_positive().and(short.trips.is_positive());
        let dearest = match self.search {
            // The first share is the longest too. The last trip is evaluated for its checks.
            Search::Ends(Direction::Fixed | Direction::Falling) => {
                lets.check(
                    self.at(&share.trip(Sub.of(trips.clone(), 1.into())))
                        .unmarked(),
                );
                self.dearest(&of_worker(0.into(), &long.trips), inner)?
            }
            Search::Run => {
                let worker = fresh(&mut self.lowerer.function.definition.variables, "worker");
                let left = SaturatingSub.of(trips.clone(), Mul.of(worker.into(), spacing.clone()));
                let (busy, own_trips) = match is_round_robin {
                    true => (
                        Min.of(workers.clone(), trips.clone()),
                        DivCeil.of(left, workers.clone()),
                    ),
                    false => (
                        DivCeil.of(trips.clone(), long.trips.clone()),
                        Min.of(long.trips, left),
                    ),
                };
                // A formula is shorter if it counts the idle workers too.
                let busy = if self.lowerer.closes_loops() {
                    busy
                } else {
                    workers.clone()
                };
                let (mut own, busy) = (
                    Lets::default(),
                    self.lowerer.atom(busy, &mut lets, "busy_workers"),
                );
                let own_trips = self.lowerer.atom(own_trips, &mut own, "own_trips");
                let body = own.around(self.dearest(&of_worker(worker.into(), &own_trips), inner)?);
                self.lowerer.run(
                    Loop {
                        index: worker,
                        combine: Combine::Max,
                        kind,
                        trips: busy,
                        body,
                    },
                    self.origin,
                    Form::Shares,
                )
            }
            Search::Ends(Direction::Rising | Direction::Either) | Search::Closed => {
                let [long, short] =
                    [long, short].map(|group| self.group(&group, &of_worker, inner));
                join(
                    Combine::Max,
                    kind,
                    [long?, has_short.choose(short?, kind.zero())],
                )
            }
        };
        Some(lets.around(dearest))
    }

    /// The dearest share of a group that has workers.
    fn group(
        &mut self,
        group: &Group,
        of_worker: &dyn Fn(Node, &Node) -> Share,
        inner: &[Split],
    ) -> Option<Node> {
        let (kind, share) = (self.whole.kind, |at| {
            of_worker(Add.of(group.first.clone(), at), &group.trips)
        });
        let last = Sub.of(group.count.clone(), 1.into());
        match self.search {
            _ if group.count.int() == Some(1) => self.dearest(&share(0.into()), inner),
            Search::Ends(Direction::Rising) => Some(
                self.at(&share(0.into()).first)
                    .unmarked()
                    .then(self.dearest(&share(last), inner)?),
            ),
            Search::Ends(_) => Some(join(
                Combine::Max,
                kind,
                [
                    self.dearest(&share(0.into()), inner)?,
                    self.dearest(&share(last), inner)?,
                ],
            )),
            Search::Closed | Search::Run => {
                let worker = fresh(&mut self.lowerer.function.definition.variables, "worker");
                let body = self.dearest(&share(worker.into()), inner)?.simplified();
                self.lowerer.closed(
                    &Loop {
                        index: worker,
                        combine: Combine::Max,
                        kind,
                        trips: group.count.clone(),
                        body,
                    },
                    Budget::SHARES,
                )
            }
        }
    }

    fn at(&self, trip: &Node) -> Node {
        self.whole.body.clone().substituted(self.whole.index, trip)
    }

    /// The cost of one share.
    fn sum(&mut self, share: &Share) -> Option<Node> {
        let (kind, mut lets) = (self.whole.kind, Lets::default());
        let share = Share {
            first: self
                .lowerer
                .atom(share.first.clone(), &mut lets, "first_trip"),
            ..share.clone()
        };
        let index = fresh(&mut self.lowerer.function.definition.variables, "trip");
        let it = Loop {
            index,
            trips: share.trips.clone(),
            body: self.at(&share.trip(index.into())),
            ..*self.whole
        };
        let sum = match (self.lowerer.closed(&it, Budget::LOOP), self.search) {
            (Some(closed), _) => closed,
            (None, Search::Closed) => return None,
            (None, Search::Ends(_)) => self.lowerer.run(it, self.origin, Form::Open),
            (None, Search::Run) => {
                lets.check(
                    self.lowerer
                        .limit(&self.whole.trips, self.origin, Form::Open),
                );
                self.lowerer.run(it, self.origin, Form::Open)
            }
        };
        Some(lets.around(
            Op::Sum(kind).of([kind.of(Op::Enter(self.origin.level).of([share.trips])), sum]),
        ))
    }
}
