//! From a file to ranked patches.

use std::iter::zip;
use std::ops::Range;

use repairkit_codec::Input;
use repairkit_core::{FrontEnd, LineError, ParsedFile, Protocol, Site, SiteKind, Span};
use repairkit_propose::{Filter, Request, Suggestion, rank, search_width};
use repairkit_seq2seq::Search;

use crate::predict::SearchResult;
use crate::{Error, Repairer};

/// How often the beam doubles when too few of its candidates can be offered.
const WIDENINGS: usize = 2;
/// Each candidate holds its whole line, so the work grows with the square of a line's length.
const MAX_LINE_TOKENS: usize = 2000;

/// A repairer at work on one parsed file.
///
/// It never offers the unknown token, the code as it is, the same result twice, or a patch after
/// which the file has more syntax errors.
pub struct Suggester<'a> {
    repairer: &'a Repairer,
    front_end: &'a dyn FrontEnd,
    file: ParsedFile,
    filter: Filter<'a>,
    pub(crate) beam_width: BeamWidth,
}

/// How wide a search is for some number of changes.
#[derive(Clone, Copy)]
pub(crate) enum BeamWidth {
    /// It widens until that many pass the filter.
    Widening,
    /// They are filtered from a beam of this width.
    Fixed(usize),
    /// The beam is that wide, and nothing is filtered, since the caller does that.
    Unfiltered,
}

impl Repairer {
    /// Starts work on a file that `front_end` has parsed. A model of the `paper` protocol is refused.
    pub fn suggester<'a>(
        &'a self,
        file: ParsedFile,
        front_end: &'a dyn FrontEnd,
    ) -> Result<Suggester<'a>, Error> {
        self.check_can_repair(front_end)?;
        Ok(Suggester {
            repairer: self,
            front_end,
            filter: Filter::new(&file, front_end),
            file,
            beam_width: BeamWidth::Widening,
        })
    }

    pub(crate) fn check_can_repair(&self, front_end: &dyn FrontEnd) -> Result<(), Error> {
        if self.task.protocol() == Protocol::Paper {
            return Err(Error::PaperModel);
        }
        Ok(self.task.check_language(front_end.language())?)
    }

    /// `None` unless the requests can be answered together. One at a time, each then gets its own error.
    pub(crate) fn suggest_hunks<'a>(
        &'a self,
        requests: &[Request<'a>],
    ) -> Option<Vec<Vec<Suggestion>>> {
        let prepare = |request: &Request<'a>| {
            let suggester = self
                .suggester(request.file().clone(), request.front_end())
                .ok()?;
            let hunk = Site::hunk(request.file(), request.lines()).ok()?;
            Some((suggester.sites_on(&hunk).ok()?.0.pop()?, suggester))
        };
        let requests = self.task.knows_hunks().then_some(requests)?;
        let (sites, suggesters): (Vec<_>, Vec<_>) =
            requests.iter().map(prepare).collect::<Option<_>>()?;
        let top = requests.iter().map(|it| it.top).max()?;
        let width = requests.iter().filter_map(|it| it.width).max();
        let width = width.unwrap_or(self.first_width(top));
        let found = suggesters[0].changes(&sites, width.clamp(1, Search::MAX_BEAM), top);
        let all = zip(requests, &suggesters).zip(found.ok()?);
        Some(
            all.map(|((request, own), found)| own.offer(found, request.top))
                .collect(),
        )
    }

    /// Every site of a kind that the model was trained on.
    pub(crate) fn sites(&self, file: &ParsedFile, front_end: &dyn FrontEnd) -> Vec<Site> {
        if self.task.covers(SiteKind::Line) {
            let lines = 1..=file.source().line_count();
            return (lines.filter_map(|line| Site::line(file, line).ok())).collect();
        }
        let mut sites = front_end.sites(file);
        sites.retain(|site| self.task.covers(site.kind()));
        sites
    }

    /// The beam that a search for `top` changes starts with. Many whole lines are filtered out.
    fn first_width(&self, top: usize) -> usize {
        let wanted = match self.task.covers(SiteKind::Line) {
            true => search_width(top),
            false => top,
        };
        wanted.clamp(self.model.settings().search.beam, Search::MAX_BEAM)
    }
}

impl Suggester<'_> {
    /// The `top` best changes to a line, counted from 1. The beam widens to find that many, so
    /// time and memory grow with `top`.
    pub fn at_line(&self, line: u32, top: usize) -> Result<Vec<Suggestion>, Error> {
        let whole = Site::line_of_code(&self.file, line).map_err(|cause| self.bad_line(cause))?;
        if self.repairer.task.knows_hunks() {
            return self.at_lines(line..line + 1, top);
        }
        self.search(&whole, top)
    }

    /// As [`at_line`](Self::at_line) for a range of lines. A model of hunks replaces them as a whole,
    /// and inserts before the start of an empty range. Any other changes one of them at a time.
    pub fn at_lines(&self, lines: Range<u32>, top: usize) -> Result<Vec<Suggestion>, Error> {
        let hunk = Site::hunk(&self.file, lines.clone()).map_err(|cause| self.bad_line(cause))?;
        if self.repairer.task.knows_hunks() {
            return self.search(&hunk, top);
        }
        let sites: Vec<_> = lines
            .map(|line| Site::line_of_code(&self.file, line))
            .collect();
        if sites.iter().all(Result::is_err) {
            let first = sites.into_iter().find_map(Result::err);
            return Err(first.map_or(Error::CannotInsert, |cause| self.bad_line(cause)));
        }
        let lists = sites.iter().flatten().map(|line| self.search(line, top));
        Ok(rank::by_score(lists.collect::<Result<Vec<_>, _>>()?, top))
    }

    fn bad_line(&self, cause: LineError) -> Error {
        Error::Line {
            path: self.file.path().into(),
            cause,
        }
    }

    fn search(&self, whole: &Site, top: usize) -> Result<Vec<Suggestion>, Error> {
        let (sites, span) = self.sites_on(whole)?;
        let (beam, widenings) = match self.beam_width {
            BeamWidth::Widening => (self.repairer.first_width(top), WIDENINGS),
            BeamWidth::Fixed(width) => (width, 0),
            BeamWidth::Unfiltered => (top, 0),
        };
        let (mut beam, mut offered) = (beam.clamp(1, Search::MAX_BEAM), Vec::new());
        for _ in 0..=widenings {
            let mut found = self.changes(&sites, beam, top)?.concat();
            found.retain(|change| {
                change.span().start <= span.end && span.start <= change.span().end
            });
            offered = self.offer(found, top);
            if offered.len() >= top || beam == Search::MAX_BEAM {
                break;
            }
            beam = (2 * beam).min(Search::MAX_BEAM);
        }
        Ok(offered)
    }

    /// The sites that a change to a line could be made at, and the line's code.
    fn sites_on(&self, whole: &Site) -> Result<(Vec<Site>, Span), Error> {
        let span = whole.span().unwrap_or_default();
        if self.file.tokens(span).nth(MAX_LINE_TOKENS).is_some() {
            return Err(Error::LongLine {
                path: self.file.path().into(),
                line: whole.lines().unwrap_or_default().start,
                limit: MAX_LINE_TOKENS,
            });
        }
        if self.repairer.task.covers(SiteKind::Line) {
            return Ok((vec![whole.clone()], span));
        }
        // A callback's body lies inside the call's span. Match the call only on lines where an argument starts.
        let mut sites = self.repairer.sites(&self.file, self.front_end);
        sites.retain(|site| {
            let operator = site.as_binary().and_then(|binary| binary.operator_span);
            let operands = site.operands().iter().filter_map(|operand| operand.span);
            (operands.chain(operator)).any(|part| (span.start..span.end).contains(&part.start))
        });
        Ok((sites, span))
    }

    /// Each site's changes, best first.
    fn changes(
        &self,
        sites: &[Site],
        beam: usize,
        top: usize,
    ) -> Result<Vec<Vec<Suggestion>>, Error> {
        let task = &self.repairer.task;
        let inputs: Vec<_> = sites.iter().map(Input::new).collect();
        let mut search = Search::new(beam);
        search.allow_unknown = false;
        let mut searched = self.repairer.predictor().search(&inputs, search)?;
        if task.covers(SiteKind::Line) {
            let read = searched
                .iter_mut()
                .map(|found| (&found.source, &mut found.hypotheses));
            let all = zip(sites, read).map(|(site, (source, found))| (site, source, found));
            self.repairer.rerank(all.collect(), self.front_end, top)?;
        }
        let of_site = |(input, searched): (Input, SearchResult)| {
            let kept = (searched.as_written_score).filter(|_| task.knows_correct_code());
            let changes = searched.changes(task, input);
            let suggestions = changes.filter_map(|(hypothesis, decoded)| {
                let score = f64::from(hypothesis.score - kept.unwrap_or(0.0));
                repairkit_score::suggestion(input.site(), decoded, score)
            });
            suggestions.collect()
        };
        Ok(zip(inputs, searched).map(of_site).collect())
    }

    /// The `top` best that may be offered.
    fn offer(&self, mut found: Vec<Suggestion>, top: usize) -> Vec<Suggestion> {
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        if let BeamWidth::Unfiltered = self.beam_width {
            return found.into_iter().take(top).collect();
        }
        let admitted = self.filter.admit(&found, top).into_iter();
        admitted.map(|place| found[place].clone()).collect()
    }
}
