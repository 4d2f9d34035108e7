//! Trains our embeddings and gensim's in turn, on the same sentences with the same settings.
//!
//! `PYTHON` names an interpreter that has gensim. `SENTENCES` may name a file with one sentence of
//! space-separated tokens on each line; otherwise the sentences are generated.

use std::error::Error;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs, thread};

use rand::distr::weighted::WeightedIndex;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use repairkit_embed::{Method, Settings, train};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    // `cargo test --all-targets` runs benchmarks too, but without this flag.
    if !env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let text = match env::var_os("SENTENCES") {
        Some(path) => fs::read_to_string(path)?,
        None => generated()?,
    };
    let sentences: Vec<Vec<&str>> = text
        .lines()
        .map(|line| line.split_whitespace().collect())
        .collect();
    let file = tempfile::NamedTempFile::new()?;
    let lines: Vec<_> = sentences.iter().map(|tokens| tokens.join(" ")).collect();
    fs::write(&file, lines.join("\n"))?;
    let mut peer = Peer::start(file.path())?;
    let words: usize = sentences.iter().map(Vec::len).sum();
    let mut thread_counts = vec![1, thread::available_parallelism()?.get()];
    thread_counts.dedup();

    println!("{words} words in {} sentences", sentences.len());
    println!("method    dimensions  threads  ours, words/s  gensim, words/s  ratio");
    for (method, epochs) in [
        (Method::Cbow, 4),
        (Method::SkipGram, 1),
        (Method::FastText, 1),
    ] {
        for dimensions in [64, 512] {
            for &threads in &thread_counts {
                let mut settings = Settings::new(method);
                settings.dimensions = dimensions;
                settings.threads = threads;
                settings.epochs = epochs;
                // gensim allocates every bucket: the default would take it 4 GB.
                settings.buckets = 200_000;

                let theirs = (words * epochs) as f64 / peer.seconds(&settings)?;
                let start = Instant::now();
                train(&sentences, &settings, |_| {})?;
                let ours = (words * epochs) as f64 / start.elapsed().as_secs_f64();
                let ratio = ours / theirs;
                println!(
                    "{method:8}  {dimensions:10}  {threads:7}  {ours:13.0}  {theirs:15.0}  {ratio:5.2}"
                );
            }
        }
    }
    Ok(())
}

/// The Python process, which ends when its input is dropped.
struct Peer {
    requests: PipeWriter,
    answers: BufReader<PipeReader>,
}

impl Peer {
    fn start(sentences: &Path) -> Result<Self> {
        let python = env::var("PYTHON").unwrap_or("python3".into());
        let ((input, requests), (answers, output)) = (io::pipe()?, io::pipe()?);
        Command::new(&python)
            .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/gensim_peer.py"))
            .arg(sentences)
            .stdin(input)
            .stdout(output)
            .spawn()
            .map_err(|error| format!("cannot run {python}: {error}"))?;
        let answers = BufReader::new(answers);
        Ok(Self { requests, answers })
    }

    fn seconds(&mut self, settings: &Settings) -> Result<f64> {
        writeln!(self.requests, "{}", serde_json::to_string(settings)?)?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer)?;
        let advice = "the peer failed; set PYTHON to an interpreter that has gensim";
        answer.trim().parse().map_err(|_| advice.into())
    }
}

/// Sentences of 5 to 25 words, drawn by Zipf's law from 10,000 words of 3 to 12 letters.
fn generated() -> Result<String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut word = |_| {
        let letters = 0..random.random_range(3..=12);
        letters.map(|_| random.random_range('a'..='z')).collect()
    };
    let vocabulary: Vec<String> = (0..10_000).map(&mut word).collect();
    let zipf = WeightedIndex::new((1..=vocabulary.len()).map(|rank| 1.0 / rank as f64))?;
    let mut text = String::new();
    for _ in 0..10_000 {
        for _ in 0..random.random_range(5..=25) {
            text.extend([&vocabulary[random.sample(&zipf)], " "]);
        }
        text.push('\n');
    }
    Ok(text)
}
