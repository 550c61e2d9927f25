//! Lists and structs whose parts may differ from lane to lane.

use super::{Block, Lanes, Step};
use crate::{Value, description::Type};
use std::rc::Rc;

/// A value of any type, in each lane.
#[derive(Clone)]
pub enum Wide {
    Lanes(Lanes),
    /// A list, a struct or a text that is the same in every lane.
    Same(Value),
    /// The items of a list or the fields of a struct.
    Parts(Rc<[Wide]>),
}

/// What stands for a number, a condition or a variant in a lane.
pub fn bits(value: &Value) -> Option<u64> {
    value.number().or(value.float().map(f64::to_bits))
}

/// Whether the values of a type have [`bits`].
pub fn is_scalar(ty: &Type) -> bool {
    match ty {
        Type::Number { .. } | Type::Bool | Type::Float | Type::Float32 | Type::Enum { .. } => true,
        Type::Text | Type::Record { .. } | Type::List { .. } | Type::Tuple(_) => false,
    }
}

impl From<&Value> for Wide {
    fn from(value: &Value) -> Self {
        bits(value).map_or_else(|| Self::Same(value.clone()), |it| Self::Lanes(it.into()))
    }
}

impl From<Lanes> for Wide {
    fn from(lanes: Lanes) -> Self {
        Self::Lanes(lanes)
    }
}

impl Wide {
    pub const ZERO: Self = Self::Lanes(Lanes::ZERO);

    pub fn lanes(self) -> Lanes {
        match self {
            Self::Lanes(lanes) => lanes,
            Self::Same(_) | Self::Parts(_) => unreachable!("linking has checked for a number"),
        }
    }

    /// How many parts it has.
    pub fn len(&self) -> usize {
        match self {
            Self::Lanes(_) => 0,
            Self::Same(value) => value.parts().len(),
            Self::Parts(parts) => parts.len(),
        }
    }

    pub fn part(&self, position: usize) -> Self {
        match self {
            Self::Lanes(_) => unreachable!("only lists and structs have parts"),
            Self::Same(value) => Self::from(&value.parts()[position]),
            Self::Parts(parts) => parts[position].clone(),
        }
    }

    fn parts_mut(&mut self) -> &mut [Self] {
        if let Self::Same(value) = self {
            *self = Self::Parts(value.parts().iter().map(Self::from).collect());
        }
        let Self::Parts(parts) = self else {
            unreachable!("only lists and structs have parts");
        };
        Rc::make_mut(parts)
    }

    pub fn is_same(&self) -> bool {
        match self {
            Self::Lanes(lanes) => lanes.same().is_some(),
            Self::Same(_) => true,
            Self::Parts(parts) => parts.iter().all(Self::is_same),
        }
    }

    /// Its value in one lane, as an opaque function can take it.
    pub fn at(&self, ty: &Type, lane: usize) -> Value {
        let part = |(position, ty): (usize, &Type)| self.part(position).at(ty, lane);
        match (self, ty) {
            (Self::Same(value), _) => value.clone(),
            (Self::Lanes(it), Type::Float | Type::Float32) => {
                Value::Float(f64::from_bits(it.at(lane)))
            }
            (Self::Lanes(it), _) => Value::Number(it.at(lane)),
            (_, Type::Record { fields, .. }) => Value::List(
                fields
                    .iter()
                    .map(|it| &*it.ty)
                    .enumerate()
                    .map(part)
                    .collect(),
            ),
            (_, Type::Tuple(types)) => {
                Value::List(types.iter().map(|it| &**it).enumerate().map(part).collect())
            }
            (_, Type::List { item, .. }) => {
                Value::List((0..self.len()).map(|at| part((at, item))).collect())
            }
            (Self::Parts(_), _) => unreachable!("only lists and structs have parts"),
        }
    }
}

/// The longest list of structs or of varying numbers that a varying index picks from.
const MAX_CHOICES: u64 = 256;

impl Block<'_> {
    /// The second operand where the first holds, and the third elsewhere.
    pub(super) fn merged(&mut self, test: &Lanes, then: Wide, otherwise: Wide) -> Step<Wide> {
        match (test.same(), &then, &otherwise) {
            (Some(holds), ..) => Ok(if holds != 0 { then } else { otherwise }),
            (_, Wide::Lanes(a), Wide::Lanes(b)) => Ok(self.pool.select(test, a, b).into()),
            (_, Wide::Same(a), Wide::Same(b)) if a.parts().is_empty() && a == b => Ok(then),
            (_, Wide::Same(Value::Text(_)), _) => Err(self.defer()),
            _ if then.len() != otherwise.len() => Err(self.defer()),
            _ => (0..then.len())
                .map(|at| self.merged(test, then.part(at), otherwise.part(at)))
                .collect::<Step<_>>()
                .map(Wide::Parts),
        }
    }

    pub(super) fn item(&mut self, list: &Wide, index: &Lanes) -> Step<Wide> {
        let last = list.len().checked_sub(1).ok_or_else(|| self.refuse_all())?;
        self.at_most(index, last as u64)?;
        let [first, last] = [index.range.low, index.range.high].map(|it| it.min(last as u64));
        if let Wide::Same(table) = list
            && first < last
            && bits(&table.parts()[0]).is_some()
        {
            let items = table.parts();
            let item = |lane| bits(&items[index.at(lane).min(last) as usize]).unwrap_or(0);
            let gather = |out: &mut [u64]| (0..out.len()).for_each(|lane| out[lane] = item(lane));
            return Ok(self.pool.measured(gather).into());
        }
        if last - first > MAX_CHOICES {
            return Err(self.defer());
        }
        (first..last).try_fold(list.part(last as usize), |others, position| {
            let is_here = self.pool.equal(index, &position.into());
            self.merged(&is_here, list.part(position as usize), others)
        })
    }

    pub(super) fn slice(&mut self, list: &Wide, ends: [Lanes; 2]) -> Step<Wide> {
        match ends.map(|end| end.same()) {
            [Some(start), Some(end)] if start <= end && end <= list.len() as u64 => Ok(
                Wide::Parts((start..end).map(|at| list.part(at as usize)).collect()),
            ),
            _ => Err(self.defer()),
        }
    }

    /// Replaces the part that some indices lead to, in the lanes of a mask.
    pub(super) fn assign(
        &mut self,
        whole: &mut Wide,
        path: &[Lanes],
        (value, mask): (&Wide, &Lanes),
    ) -> Step<()> {
        let Some((index, path)) = path.split_first() else {
            *whole = self.merged(mask, value.clone(), whole.clone())?;
            return Ok(());
        };
        let parts = whole.parts_mut();
        for position in index.range.low..=index.range.high.min(parts.len() as u64 - 1) {
            let is_here = self.pool.equal(index, &position.into());
            let mask = self.pool.both(mask, &is_here);
            self.assign(&mut parts[position as usize], path, (value, &mask))?;
        }
        Ok(())
    }
}
