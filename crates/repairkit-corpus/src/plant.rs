//! Planting bugs in one file. Nothing here depends on any other file, so files run in parallel.

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use repairkit_core::{EditedSiteError, FrontEnd, LeftOut, Protocol, Site};
use repairkit_core::{Mutation, MutationContext, MutationOperator};
use repairkit_files::count_lines;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::corpus::CorpusFile;
use crate::dataset::{FileLine, SampleRecord};
use crate::{Operators, SiteCounts, SkipReason, load};

/// What to plant, and by which rules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MutateOptions {
    /// The bugs.
    pub operators: Operators,
    /// The rules. The default is `strict`.
    pub protocol: Protocol,
    /// Fixes the split and every draw.
    pub seed: u64,
    /// The most training sites with equal names and operator that one project may give. The default
    /// is no limit.
    pub max_repeats: Option<usize>,
}

impl MutateOptions {
    /// These bugs under `strict`, with seed 0.
    pub fn new(operators: Operators) -> Self {
        Self {
            operators,
            protocol: Protocol::default(),
            seed: 0,
            max_repeats: None,
        }
    }
}

/// An operator, or one of its variants: what samples are counted by.
pub(crate) struct Bug<'a> {
    pub operator: &'a dyn MutationOperator,
    pub variant: Option<&'static str>,
    salt: u64,
}

pub(crate) struct Planter<'a> {
    pub bugs: Vec<Bug<'a>>,
    front_end: &'a dyn FrontEnd,
    pub protocol: Protocol,
}

/// A file's samples, written as JSON but not yet checked for duplicates.
#[derive(Default)]
pub(crate) struct Planted {
    pub line: FileLine,
    pub text_hash: u64,
    pub lines: usize,
    pub sites: SiteCounts,
    /// For each site, the hash of its names and operator, and its part of `outcomes`.
    pub keys: Vec<(u64, Range<usize>)>,
    /// An index into the bugs, and the sample's place in `line` or why there is none.
    pub outcomes: Vec<(usize, Result<Range<usize>, LeftOut>)>,
}

impl<'a> Planter<'a> {
    pub fn new(front_end: &'a dyn FrontEnd, options: &'a MutateOptions) -> Self {
        let protocol = options.protocol;
        let mut bugs = Vec::new();
        for operator in options.operators.iter() {
            let variants = operator.variants(protocol);
            let sole = variants.is_empty().then_some(None);
            for variant in variants.iter().copied().map(Some).chain(sole) {
                let label = format!("{protocol} {} {}", operator.name(), variant.unwrap_or(""));
                bugs.push(Bug {
                    operator,
                    variant,
                    salt: xxh3_64_with_seed(label.as_bytes(), options.seed),
                });
            }
        }
        Self {
            bugs,
            front_end,
            protocol,
        }
    }

    pub fn plant(&self, file: &CorpusFile) -> Result<Planted, SkipReason> {
        let parsed = load(&file.path, self.front_end)?;
        let source = parsed.source();
        let mut planted = Planted {
            text_hash: text_hash(source.text()),
            lines: count_lines(source.text()),
            ..Planted::default()
        };
        let file_hash = xxh3_64(file.name.as_bytes());
        let mut names = Vec::new();
        self.front_end.for_each_site(&parsed, &mut |site| {
            let (site, ordinal) = (&site, planted.keys.len());
            if ordinal == 0 {
                planted.line = FileLine::new(&file.name, &file.project, source.text());
            }
            planted.sites.count(site);
            let key = key(site, &mut names);
            let first = planted.outcomes.len();
            for (index, bug) in self.bugs.iter().enumerate() {
                if bug.operator.applies_to(site.kind()) {
                    // No byte offset goes in, so line endings and comments change no id and no draw.
                    let identity = [file_hash, ordinal as u64, key].map(u64::to_le_bytes);
                    let seed = xxh3_64_with_seed(identity.as_flattened(), bug.salt);
                    let outcome = self.sample(site, bug, seed, &mut planted.line);
                    planted.outcomes.push((index, outcome));
                }
            }
            planted.keys.push((key, first..planted.outcomes.len()));
        });
        Ok(planted)
    }

    fn sample(
        &self,
        site: &Site,
        bug: &Bug<'_>,
        seed: u64,
        line: &mut FileLine,
    ) -> Result<Range<usize>, LeftOut> {
        if self.protocol == Protocol::Paper && !site.is_paper_site() {
            return Err(LeftOut("not one of the paper's sites"));
        }
        let mut rng = SplitMix64::seed_from_u64(seed);
        let [id, correct_id] = [rng.random::<u64>(), rng.random()].map(hex);
        let mut draw = |bound| rng.random_range(0..bound);
        let mut context = MutationContext::new(self.protocol, bug.variant, &mut draw);
        let edit = match bug.operator.mutate(site, &mut context)? {
            Mutation::Splice(splice) if !splice.needs_check && !splice.edit.span.is_empty() => {
                splice.edit
            }
            unchecked => {
                self.check(site, &unchecked)?;
                unchecked.edit().clone()
            }
        };
        let text = |id| std::str::from_utf8(id).unwrap_or_default().into();
        Ok(line.push(&SampleRecord {
            id: text(&id),
            bug: bug.operator.name().into(),
            variant: bug.variant.map(Into::into),
            span: site.span(),
            edit: Some(edit),
            correct_id: (self.protocol == Protocol::Strict).then(|| text(&correct_id)),
            ..SampleRecord::default()
        }))
    }

    fn check(&self, site: &Site, mutation: &Mutation) -> Result<(), LeftOut> {
        let misread = LeftOut("is not a site once edited");
        let edited = self.front_end.edited(site, mutation.edit());
        let mutant = edited.map_err(|error| match error {
            EditedSiteError::Outside => LeftOut("edit reaches outside the site"),
            EditedSiteError::Parse(_) => LeftOut("does not parse"),
            _ => misread,
        })?;
        let has_same_form =
            mutant.kind() == site.kind() && mutant.operands().len() == site.operands().len();
        match mutation {
            Mutation::Splice(_) if !has_same_form => Err(misread),
            _ if self.protocol == Protocol::Strict && mutant.text() == site.text() => {
                Err(LeftOut("changes nothing"))
            }
            _ => Ok(()),
        }
    }
}

/// Equal for sites with equal names and operator. `buffer` is scratch space.
fn key(site: &Site, buffer: &mut Vec<u8>) -> u64 {
    buffer.clear();
    let mut add = |name: &str| {
        buffer.extend_from_slice(name.as_bytes());
        // This byte is in no UTF-8 text.
        buffer.push(0xff);
    };
    add(site.operator().map_or("", |operator| operator.symbol()));
    if let Some(call) = site.as_call() {
        add(call.base.as_ref().map_or("", |base| &base.name));
        add(&call.callee.name);
    }
    site.operands()
        .iter()
        .for_each(|operand| add(&operand.name));
    xxh3_64(buffer)
}

/// Equal for files that differ only in how they were saved.
fn text_hash(text: &str) -> u64 {
    let text = text.trim_start_matches('\u{feff}').trim_end();
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        xxh3_64(text.replace("\r\n", "\n").as_bytes())
    } else {
        xxh3_64(text.as_bytes())
    }
}

fn hex(value: u64) -> [u8; 16] {
    std::array::from_fn(|digit| b"0123456789abcdef"[(value >> (60 - 4 * digit)) as usize & 15])
}
