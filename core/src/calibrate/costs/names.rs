//! What unknowns are called, in reports and by users.

use super::Costs;
use crate::{
    calibrate::unknown::Unknown,
    suggest::{advice, are_alike},
};
use itertools::Itertools;

impl Unknown {
    /// The loop, block or model that its first site lies in.
    fn level(&self) -> &str {
        let first = self.levels().next();
        first.map_or("", |(model, site)| &model.levels[site.parent.index()].name)
    }

    /// Whether a name is that of its constant, or of one of its sites, or a line of either.
    fn answers_to(&self, name: &str) -> bool {
        let (file, line) = name.rsplit_once(':').unwrap_or(("", name));
        let is_at = |own: &str, at: u32| line.parse() == Ok(at) && own.ends_with(file);
        let is_named = |own: &str| are_alike(own, name);
        let constant = self
            .constant
            .iter()
            .flat_map(|path| path.split(['[', '.']).next());
        self.place().is_some_and(|(file, line)| is_at(file, line))
            || constant.chain([&*self.name]).any(is_named)
            || self.levels().any(|(model, site)| {
                let within = format!("{}/{}", model.levels[site.parent.index()].name, site.name);
                is_at(&model.file, site.line) || is_named(&site.name) || is_named(&within)
            })
    }
}

/// Names each after its constant or site, and says more only where that leaves two alike.
pub(super) fn assign(unknowns: &mut [Unknown]) {
    for unknown in &mut *unknowns {
        let site = unknown.levels().next().map(|(_, site)| site.name.clone());
        unknown.name = unknown.constant.clone().or(site).unwrap_or_default();
    }
    let longer: [fn(&Unknown) -> String; 3] = [
        |it| match it.level().starts_with("for ") {
            true => it.name.clone(),
            false => format!("{}/{}", it.level(), it.name),
        },
        |it| format!("{}({})", it.name, it.text),
        |it| {
            let (line, column) = it.extent.as_ref().map_or((0, 0), |extent| extent.start);
            format!("{}@{line}:{}", it.name, column + 1)
        },
    ];
    for longer in longer {
        let alike = (0..unknowns.len()).into_group_map_by(|&id| unknowns[id].name.clone());
        for ids in alike.into_values() {
            if !ids.iter().map(|&id| longer(&unknowns[id])).all_equal() {
                ids.into_iter()
                    .for_each(|id| unknowns[id].name = longer(&unknowns[id]));
            }
        }
    }
}

impl Costs {
    /// The unknowns that a name stands for, or else advice.
    pub fn find(&self, name: &str) -> Result<Vec<usize>, String> {
        let all = || self.unknowns.iter();
        let mut found = all()
            .positions(|unknown| unknown.name == name)
            .collect_vec();
        if found.is_empty() {
            found.extend(all().positions(|unknown| unknown.answers_to(name)));
        }
        match found.is_empty() {
            true => Err(format!(
                "no cost has that name: {}",
                advice(name, all().map(|unknown| &unknown.name))
            )),
            false => Ok(found),
        }
    }
}
