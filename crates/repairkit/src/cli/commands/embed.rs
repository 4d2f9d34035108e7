use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use repairkit_corpus::{Content, Dataset, Split};
use repairkit_embed::{Embeddings, Method, Settings};
use repairkit_repair::{Samples, Task};
use repairkit_seq2seq::{Pairs, factors};
use serde_json::json;

use crate::cli::output::{Format, note, row, table};
use crate::cli::{Result, Toolkit, terminal};
use crate::workflow::output::staged;
use crate::workflow::{Error, Representations, Selection};

/// Train token embeddings on a training split, or list a token's nearest neighbours
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit embed data --repr WT1 --method cbow --out vectors.txt
  repairkit embed --vectors vectors.txt --nearest width")]
pub struct Embed {
    /// A data set
    #[arg(required_unless_present = "vectors")]
    data: Option<PathBuf>,
    #[command(flatten)]
    representations: Representations,
    /// cbow, skipgram, glove or fasttext
    #[arg(long, default_value = "cbow")]
    method: Method,
    /// The file to write, in the word2vec text format
    #[arg(long, value_name = "FILE", required_unless_present = "nearest")]
    out: Option<PathBuf>,
    /// Read these vectors, and train none
    #[arg(long, value_name = "FILE", conflicts_with_all = ["data", "out"], requires = "nearest")]
    vectors: Option<PathBuf>,
    /// List the tokens closest to this one; can be repeated
    #[arg(long, value_name = "TOKEN", allow_hyphen_values = true)]
    nearest: Vec<String>,
    /// How many to list
    #[arg(long, value_name = "K", default_value_t = 10)]
    top: usize,
    /// The length of a vector [default: 100]
    #[arg(long, value_name = "N")]
    dimensions: Option<usize>,
    /// Tokens of context on each side [default: 10, GloVe 20]
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// Passes over the data [default: 5, GloVe 15]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Rarer tokens are dropped [default: 2]
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    /// With more than one, equal seeds no longer give equal vectors
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    #[command(flatten)]
    selection: Selection,
    /// Seed of everything random
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Embed {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let has_content = |path: &&PathBuf| path.metadata().is_ok_and(|file| file.len() > 0);
        if let Some(path) = self.out.as_ref().filter(has_content) {
            let refusal = "holds something other than word vectors, so it is left as it is";
            Embeddings::load(path).map_err(|_| Error::refusal(path, refusal))?;
        }
        // Fails now, and not after training, if the file cannot be written.
        self.out.as_deref().map(staged).transpose()?;
        let embeddings = match (&self.data, &self.vectors) {
            (Some(folder), _) => self.train(&self.read(toolkit, &Dataset::open(folder)?)?)?,
            (None, path) => Embeddings::load(path.as_ref().ok_or("name a data set or --vectors")?)?,
        };
        let (tokens, dimensions) = (embeddings.tokens().len(), embeddings.dimensions());
        if let Some(path) = &self.out {
            embeddings.save(path)?;
            note(format!("saved {}", path.display()));
        }
        let mut nearest = BTreeMap::new();
        for token in &self.nearest {
            nearest.insert(token, embeddings.nearest(token, self.top)?);
        }
        let json = json!({ "tokens": tokens, "dimensions": dimensions, "nearest": nearest });
        format.print(&json, |out| {
            writeln!(out, "{tokens} tokens, {dimensions} dimensions")?;
            nearest.iter().try_for_each(|(token, neighbours)| {
                let rows = neighbours
                    .iter()
                    .map(|near| row![near.token.escape_debug(), format!("{:.3}", near.similarity)]);
                writeln!(out, "\nnearest to {token}")?;
                table(out, 1, &rows.collect::<Vec<_>>())
            })
        })
    }

    fn read(&self, toolkit: &Toolkit, data: &Dataset) -> Result<Pairs> {
        let options = self.selection.options(self.seed);
        if data.manifest().content == Content::Text && !self.representations.are_named() {
            let pairs = data.pairs(Split::Train, &options)?.into_iter();
            return Ok(pairs.map(|pair| (pair.source, pair.target)).collect());
        }
        let pair = toolkit.pair(self.representations.names(data), data, &self.selection)?;
        let samples = Samples::new(data, Split::Train, &options, &toolkit.front_ends)?;
        Ok(Task::for_encoding(&pair, &samples)?.pairs(&samples)?)
    }

    /// Both sides are sentences, since `train` starts both tables from one file.
    fn train(&self, pairs: &Pairs) -> Result<Embeddings> {
        let mut settings = Settings::new(self.method);
        settings.dimensions = self.dimensions.unwrap_or(settings.dimensions);
        settings.window = self.window.unwrap_or(settings.window);
        settings.epochs = self.epochs.unwrap_or(settings.epochs);
        settings.min_count = self.min_count.unwrap_or(settings.min_count);
        (settings.threads, settings.seed) = (self.threads, self.seed);
        let sentences = (0..pairs.len())
            .flat_map(|index| [pairs.source(index), pairs.target(index)])
            .map(|tokens| tokens.into_iter().flat_map(factors));
        let monitor = terminal::monitor();
        Ok(repairkit_embed::train(sentences, &settings, |progress| {
            monitor.progress("embedding", progress.done as u64, progress.total as u64, "");
        })?)
    }
}
