//! From a study to its rows. Nothing here reads source code or trains.

mod estimate;
mod factors;

use std::collections::BTreeSet;

use repairkit_codec::Registry;
use repairkit_core::{Protocol, SiteKind, UnknownName};
use repairkit_seq2seq::Architectures;

pub(crate) use self::estimate::{seconds, typical};
use self::factors::{Recipe, combinations, preset};
use crate::run::TOKENS;
use crate::{Error, Row, RowSpec, Study, Trainables};

/// A bug, and the kinds of site that it has.
pub(crate) struct Bug {
    pub name: String,
    pub kinds: Vec<SiteKind>,
}

pub(crate) struct Planner<'a> {
    pub study: &'a Study,
    pub representations: &'a Registry,
    pub architectures: &'a Architectures,
    pub trainables: &'a Trainables,
    /// The study's bugs.
    pub bugs: Vec<Bug>,
    /// The names of those and of all others that a row may list.
    pub known: Vec<String>,
    /// That of a finished data set.
    pub protocol: Option<Protocol>,
    /// Whether the data set is imported text, which has no bugs, protocol or representations.
    pub is_text: bool,
}

impl Planner<'_> {
    /// The rows: bug by bug, in the study's order, and seed by seed.
    pub fn rows(&self) -> Result<Vec<Row>, Error> {
        let study = self.study;
        let Some(&first_seed) = study.seeds.first() else {
            return Err(Error::Study("`seeds` is empty".into()));
        };
        let base_with = |preset: &str| {
            let mut base = Recipe::new(self.architectures.preset(preset)?, self.protocol);
            base.apply(&study.base, self.representations, self.trainables)
                .map(|()| base)
        };
        let base = base_with(&preset(&study.base).unwrap_or(study.preset.clone()))?;
        let mut rows: Vec<Row> = Vec::new();
        let mut names: Vec<String> = Vec::new();
        for spec in &study.rows {
            for (name, factors) in combinations(spec)? {
                if lists(&names, &name) {
                    return Err(Error::Study(format!("two rows are named `{name}`")));
                }
                let mut expand = || {
                    let mut recipe =
                        preset(&factors).map_or(Ok(base.clone()), |preset| base_with(&preset))?;
                    recipe.apply(&factors, self.representations, self.trainables)?;
                    let among = earlier(&spec.among, &names)?;
                    if self.is_text {
                        recipe.check(None, self.architectures)?;
                        let row = recipe.for_tokens().row(&name, TOKENS, &factors, first_seed);
                        let is_new = !rows.iter().any(|other| other.trains_as(&row));
                        rows.extend(is_new.then_some(row));
                        return Ok(());
                    }
                    for bug in self.bugs_of(spec, &recipe)? {
                        let mut row = recipe.row(&name, &bug.name, &factors, first_seed);
                        link(&mut row, &among, &rows)?;
                        rows.push(row);
                    }
                    Ok(())
                };
                expand().map_err(|cause| Error::Row {
                    name: name.clone(),
                    cause: Box::new(cause),
                })?;
                names.push(name);
            }
        }
        if rows.is_empty() {
            return Err(Error::Study("the study has no rows".into()));
        }
        rows.sort_by_key(|row| self.bugs.iter().position(|bug| bug.name == row.bug));
        require_known(&study.repeat, &rows)?;
        Ok(rows.iter().flat_map(|row| self.seeded(row)).collect())
    }

    /// The bugs that a row runs on. Each that it names must suit it; otherwise, at least one.
    fn bugs_of(&self, spec: &RowSpec, recipe: &Recipe) -> Result<Vec<&Bug>, Error> {
        recipe.check(self.protocol, self.architectures)?;
        let suits = |bug: &Bug| {
            let sides = [&recipe.source, &recipe.target];
            let mut named = sides
                .into_iter()
                .filter(|side| place(side).is_none() && recipe.given_model().is_none());
            named.try_for_each(|name| {
                let require = |&kind| self.representations.require(name, kind);
                bug.kinds.iter().try_for_each(require)
            })
        };
        if spec.bugs.is_empty() {
            let suited: Vec<_> = self.bugs.iter().filter(|bug| suits(bug).is_ok()).collect();
            if suited.is_empty() {
                self.bugs.iter().try_for_each(suits)?;
            }
            return Ok(suited);
        }
        require_bugs(&spec.bugs, &self.known)?;
        let bugs: Vec<_> = (self.bugs.iter())
            .filter(|bug| lists(&spec.bugs, &bug.name))
            .collect();
        bugs.iter().try_for_each(|bug| suits(bug))?;
        Ok(bugs)
    }

    fn seeded(&self, row: &Row) -> Vec<Row> {
        let mut seeds = self.study.seeds.clone();
        if self.study.repeat.iter().any(|name| row.is_named(name)) {
            seeds.extend([1, 2].map(|step| row.seed.wrapping_add(step)));
        }
        let mut seen = BTreeSet::new();
        seeds.retain(|&seed| seen.insert(seed));
        seeds.into_iter().map(|seed| row.with_seed(seed)).collect()
    }
}

impl Row {
    /// Whether `name` is its `NAME`, `BUG/NAME` or id, in any letter case.
    pub fn is_named(&self, name: &str) -> bool {
        let with_bug = format!("{}/{}", self.bug, self.name);
        let names = [&self.name, &with_bug, &self.id];
        names.iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Rows that differ only in their representations are one row on imported text.
    fn trains_as(&self, other: &Self) -> bool {
        (&self.settings, self.embedding) == (&other.settings, other.embedding)
            && (&self.model, &self.from) == (&other.model, &other.from)
            && self.trainable == other.trainable
    }

    fn with_seed(&self, seed: u64) -> Self {
        let mut row = self.clone();
        (row.seed, row.settings.training.seed) = (seed, seed);
        row.id = format!("{}/{}/{seed}", row.bug, row.name);
        row
    }
}

/// The place among earlier rows that a representation such as `#1` stands for, from 1.
pub(crate) fn place(representation: &str) -> Option<usize> {
    let place = representation.strip_prefix('#')?.parse().ok();
    place.filter(|&place| place > 0)
}

/// Whether a name is in a list, in any letter case.
pub(crate) fn lists(names: &[String], name: &str) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Refuses the name of a bug that is not known.
pub(crate) fn require_bugs(names: &[String], known: &[String]) -> Result<(), UnknownName> {
    let unknown = names.iter().find(|name| !lists(known, name));
    unknown.map_or(Ok(()), |name| Err(UnknownName::new("bug", name, known)))
}

/// Refuses a name that none of the rows [has](Row::is_named).
pub(crate) fn require_known(names: &[String], rows: &[Row]) -> Result<(), UnknownName> {
    let is_unknown = |name: &&String| !rows.iter().any(|row| row.is_named(name));
    let Some(name) = names.iter().find(is_unknown) else {
        return Ok(());
    };
    let with_bug = |row: &Row| format!("{}/{}", row.bug, row.name);
    let mut valid: Vec<_> = rows.iter().map(with_bug).collect();
    valid.dedup();
    Err(UnknownName::new("row", name, valid))
}

/// The earlier rows that `wanted` lists, each by its name or in a range `FIRST..LAST`.
fn earlier<'a>(wanted: &[String], names: &'a [String]) -> Result<Vec<&'a String>, UnknownName> {
    let find = |name: &str| {
        let found = names
            .iter()
            .position(|known| known.eq_ignore_ascii_case(name));
        found.ok_or_else(|| UnknownName::new("earlier row", name, names))
    };
    let mut found = Vec::new();
    for item in wanted {
        let (first, last) = item.split_once("..").unwrap_or((item, item));
        let (first, last) = (find(first)?, find(last)?);
        found.extend(&names[first.min(last)..=first.max(last)]);
    }
    Ok(found)
}

/// Ties a row to those of its bug and protocol that it is chosen among.
fn link(row: &mut Row, among: &[&String], earlier: &[Row]) -> Result<(), Error> {
    let is_rival = |rival: &&Row| {
        rival.bug == row.bug && rival.protocol == row.protocol && among.contains(&&rival.name)
    };
    let rivals: Vec<&Row> = earlier.iter().filter(is_rival).collect();
    let needed = place(&row.source).max(place(&row.target)).unwrap_or(0);
    if needed == 0 && !among.is_empty() {
        let cause = "`among` needs a representation such as `#1` to choose";
        return Err(Error::Study(cause.into()));
    }
    if rivals.len() < needed {
        let (bug, found) = (&row.bug, rivals.len());
        let cause = format!("`#{needed}` needs that many rows in `among`, and {bug} has {found}");
        return Err(Error::Study(cause));
    }
    row.stage = 1 + rivals.iter().map(|it| it.stage).max().unwrap_or(0);
    row.among = rivals.iter().map(|row| row.id.clone()).collect();
    Ok(())
}
