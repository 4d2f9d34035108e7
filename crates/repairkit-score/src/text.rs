//! Judging candidates that are source text.

use repairkit_codec::Error::NeedsSource;
use repairkit_core::{FrontEnd, Sample, Site, SiteKind};
use repairkit_propose::{Candidate, Fingerprint, Request};

use crate::{Error, FrontEnds};

/// What reports name as the representation of candidates that are source text.
pub const SOURCE_TEXT: &str = "text";

/// A sample's lines, with the system's replacements for them, best first.
pub(crate) struct TextJudge<'a> {
    sample: &'a Sample,
    request: &'a Request<'a>,
    ranked: Vec<Candidate>,
}

impl<'a> TextJudge<'a> {
    pub fn new(sample: &'a Sample, candidates: &[Candidate], request: &'a Request<'a>) -> Self {
        let ranked = Candidate::ranked(candidates).into_iter();
        let ranked = ranked.map(|(candidate, _)| Candidate::new(&candidate.text));
        Self {
            sample,
            request,
            ranked: ranked.collect(),
        }
    }

    /// The rank of the right answer among all candidates, from 1.
    pub fn rank(&self) -> Option<usize> {
        let is_fix = |candidate| self.gives_code_of(candidate, &self.sample.fixed);
        Some(self.ranked.iter().position(is_fix)? + 1)
    }

    /// How many of the first `count` candidates change the code.
    pub fn changes(&self, count: usize) -> usize {
        let changes = |candidate: &&Candidate| !self.gives_code_of(candidate, &self.sample.buggy);
        self.ranked.iter().take(count).filter(changes).count()
    }

    /// The rank that the candidate of this rank has among the `top` that would be offered.
    pub fn filtered_rank(&self, rank: usize, top: usize) -> Option<usize> {
        let mut request = self.request.clone();
        request.top = top;
        let admitted = request.admit(&self.ranked[..rank]);
        let last = admitted.last()?.patch()?.edit();
        (request.edit(&self.ranked[rank - 1]).as_ref() == Some(last)).then_some(admitted.len())
    }

    /// Whether the file then has the code of `site`'s file. Few candidates hold that site's tokens in
    /// order, and only those are parsed.
    fn gives_code_of(&self, candidate: &Candidate, site: &Site) -> bool {
        let tokens = site.tokens().into_iter().flatten();
        let mut rest = Some(candidate.text.as_str());
        for piece in tokens.flat_map(|token| token.text.split_whitespace()) {
            rest = rest.and_then(|rest| Some(rest.split_once(piece)?.1));
        }
        let after = || {
            let edit = self.request.edit(candidate)?;
            Fingerprint::after(self.request.file(), &edit, self.request.front_end())
        };
        rest.is_some()
            && !self.has_more_code(candidate, site)
            && after().is_some_and(|code| site.file().map(Fingerprint::of) == Some(code))
    }

    /// Whether a candidate is longer than `site`'s lines, where no comment can account for that. It
    /// spares parsing every candidate for a fix that only deletes.
    fn has_more_code(&self, candidate: &Candidate, site: &Site) -> bool {
        let size = |text: &str| text.split_whitespace().map(str::len).sum::<usize>();
        let lines = || {
            let file = site.file().filter(|_| site.kind() == SiteKind::Line)?;
            Some(file.slice(file.source().lines_span(site.lines()?).ok()?))
        };
        // In these languages, every comment has a slash.
        FrontEnds::is_builtin(self.request.front_end().language())
            && !candidate.text.contains('/')
            && lines().is_some_and(|lines| size(&candidate.text) > size(&lines))
    }
}

/// It holds the buggy file alone, so that no proposer can read a mutant's fix under it.
pub(crate) fn request_for<'a>(
    sample: &Sample,
    front_end: &'a dyn FrontEnd,
) -> Result<Request<'a>, Error> {
    sample.buggy.file().ok_or(NeedsSource)?;
    let mut request = Request::new(&sample.buggy.detached(), front_end)?;
    request.id.clone_from(&sample.id);
    Ok(request)
}
