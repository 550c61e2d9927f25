//! The distinct instructions of a trace, each stored once.

use super::error::{Fault, MAX_NAME_BYTES, MAX_STEPS};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// What the label of a vertex's first instruction holds.
pub(super) const VERTEX_MARK: &str = "__runCodelet_";
/// What a stall prints in place of an instruction.
pub(super) const STALL: &str = "-";

bitflags::bitflags! {
    /// What a line means for counting and for control flow. Any other instruction has no role.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(super) struct Role: u16 {
        const STALL = 1;
        /// At the first address of a vertex.
        const ENTRY = 1 << 1;
        /// The stalls that follow are its own, and no bubble of the next instruction.
        const HOLDS = 1 << 2;
        const SYNC = 1 << 3;
        /// Starts workers.
        const RUN = 1 << 4;
        /// Ends a worker, if its condition holds.
        const EXIT = 1 << 5;
        const CALL = 1 << 6;
        /// Jumps to the address in a register, as a return does.
        const INDIRECT = 1 << 7;
        /// Jumps to the address that it prints, if its condition holds.
        const CONDITIONAL = 1 << 8;
        const RPT = 1 << 9;
        /// Always jumps to the address that it prints.
        const JUMP = 1 << 10;
    }
}

impl Role {
    fn of(mnemonic: &str) -> Self {
        let starts = |prefix| mnemonic.starts_with(prefix);
        match mnemonic {
            STALL => Self::STALL,
            "rpt" => Self::RPT,
            "call" => Self::CALL,
            "br" => Self::HOLDS | Self::INDIRECT,
            "bri" => Self::HOLDS | Self::JUMP,
            _ if starts("br") => Self::HOLDS | Self::CONDITIONAL,
            _ if starts("sync") => Self::HOLDS | Self::SYNC,
            _ if starts("put") || starts("uput") || starts("get") => Self::HOLDS,
            _ if starts("run") => Self::RUN,
            _ if starts("exit") => Self::EXIT,
            _ => Self::empty(),
        }
    }
}

/// An instruction at an address. Tiles may hold different code at one address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub address: u64,
    pub label: Arc<str>,
    pub offset: u64,
    pub mnemonic: Arc<str>,
    /// The last operand of a conditional branch or a `rpt`: the target, or the body's size.
    pub operand: Option<u64>,
}

impl Site {
    pub fn role(&self) -> Role {
        let mut role = Role::of(&self.mnemonic);
        role.set(Role::ENTRY, self.offset == 0 && self.has_vertex_label());
        role
    }

    pub fn has_vertex_label(&self) -> bool {
        self.label.contains(VERTEX_MARK)
    }
}

/// A site's place in [`Sites`]. Threads race to hand these out, so no result depends on their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SiteId(u32);

impl SiteId {
    /// Fewer than 30 bits are used.
    pub fn bits(self) -> u32 {
        self.0
    }
}

/// The sites that all threads have met.
#[derive(Debug, Default)]
pub(super) struct Sites(Mutex<Table>);

impl Sites {
    pub fn lock(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug, Default)]
pub(super) struct Table {
    sites: Vec<Site>,
    ids: FxHashMap<Site, SiteId>,
    names: FxHashSet<Arc<str>>,
    name_bytes: usize,
}

impl Table {
    pub fn add(&mut self, mut site: Site) -> Result<SiteId, Fault> {
        if !site.role().intersects(Role::CONDITIONAL | Role::RPT) {
            site.operand = None;
        }
        if let Some(&id) = self.ids.get(&site) {
            return Ok(id);
        }
        if self.sites.len() == MAX_STEPS {
            return Err(Fault::TooMuchCode);
        }
        site.label = self.share(site.label)?;
        site.mnemonic = self.share(site.mnemonic)?;
        let id = SiteId(self.sites.len() as u32);
        self.ids.insert(site.clone(), id);
        self.sites.push(site);
        Ok(id)
    }

    /// The instructions that issue together, in the order printed.
    pub fn issue(&self, first: SiteId, partner: Option<SiteId>) -> Issue<'_> {
        Issue {
            first: &self[first],
            partner: partner.map(|partner| &self[partner]),
        }
    }

    fn share(&mut self, name: Arc<str>) -> Result<Arc<str>, Fault> {
        if let Some(known) = self.names.get(&name) {
            return Ok(known.clone());
        }
        self.name_bytes += name.len();
        if self.name_bytes > MAX_NAME_BYTES {
            return Err(Fault::TooManyNames);
        }
        self.names.insert(name.clone());
        Ok(name)
    }
}

impl std::ops::Index<SiteId> for Table {
    type Output = Site;

    fn index(&self, id: SiteId) -> &Site {
        &self.sites[id.0 as usize]
    }
}

/// An instruction or a bundle. Nothing here relies on the order in which a bundle prints.
#[derive(Clone, Copy)]
pub(super) struct Issue<'a> {
    first: &'a Site,
    partner: Option<&'a Site>,
}

impl<'a> Issue<'a> {
    /// The instruction at the lower address, and the other.
    pub fn parts(self) -> (&'a Site, Option<&'a Site>) {
        match self.partner {
            Some(partner) if partner.address < self.first.address => (partner, Some(self.first)),
            partner => (self.first, partner),
        }
    }

    pub fn address(self) -> u64 {
        self.parts().0.address
    }

    /// The address of whatever follows.
    pub fn end(self) -> u64 {
        self.address()
            .saturating_add(if self.partner.is_some() { 8 } else { 4 })
    }

    /// Whether the instruction at `address` is one of those that follow. If a bundle follows,
    /// either half may print first.
    pub fn is_followed_by(self, address: u64) -> bool {
        matches!(address.checked_sub(self.end()), Some(0 | 4))
    }

    /// A branch's target or the size of a `rpt` body.
    pub fn operand(self) -> Option<u64> {
        self.first.operand.or_else(|| self.partner?.operand)
    }
}
