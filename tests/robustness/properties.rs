//! What must hold for any program and any training run.

use std::fs;
use std::ops::ControlFlow;

use rand::RngExt;
use rand::seq::IndexedRandom;
use repairkit::codec::{Input, Registry};
use repairkit::core::{FrontEnd, Protocol, Sample, Site, SourceFile};
use repairkit::corpus::{Dataset, MutateOptions, Operators, ReadOptions, Split, mutate};
use repairkit::js::JavaScript;
use repairkit::seq2seq::{Device, Ending, Model, Pairs, Precision, Settings, Trainer};

use crate::Folder;
use crate::fuzz::{self, Random};

/// In these templates `$` is an expression, `¬` an operator, and `_` white space or a comment.
const STATEMENTS: [&str; 10] = [
    "$;",
    "$",
    "if ($) return_($);",
    "const [é = $] = $;",
    "for (var i = $; $; i++) {}",
    "for (const k of $) continue;",
    "h = () => $",
    "class A extends ($) { p = $; }",
    "switch ($) { case $: }",
    "throw $;",
];
const EXPRESSIONS: [&str; 22] = [
    "$_¬_$",
    "$_¬_$",
    "$_¬_$",
    "$_¬_$_¬_$",
    "f(_$,_$_)",
    "o.m($, $, $,)",
    "new C($, ...$)",
    "o?.m($,$)",
    "($)",
    "($, $)",
    "(x = $)",
    "(y => $)",
    "-$",
    "+$",
    "!$",
    "typeof $",
    "await $",
    "$ ? $ : $",
    "[$][0]",
    "({ k: $ })",
    "`t${$}`",
    "(<b c={$} />)",
];
const ATOMS: &str = "a rowCount größe o.p n++ --n 1 2. .5 'é' \"<unk>\" /r/ /r/g null this {} \
    [] function(){} class{}";
const OPERATORS: &str =
    "+ - * / % ** < <= > >= == != === !== << >> >>> & | ^ && || ?? in instanceof";

/// A few statements that parse, full of what makes splicing hard.
pub fn program(random: &mut Random) -> String {
    let line_end = *["\n", "\r\n"].choose(random).unwrap();
    let wrapped =
        |body: &str| format!("async function run() {{\n{body}}}\n").replace('\n', line_end);
    let (mut body, mut statements) = (String::new(), 0);
    while statements < 4 {
        let statement = fill(STATEMENTS.choose(random).unwrap(), 2, random);
        // swc lets some bare `in` through in the head of a `for`, and a fix then adds parentheses.
        let is_doubtful = statement.starts_with("for (var") && statement.contains("in");
        let longer = format!("{body}{statement}\n");
        let source = SourceFile::new("app.js", wrapped(&longer)).unwrap();
        if !is_doubtful && JavaScript.parse(source).is_ok() {
            (body, statements) = (longer, statements + 1);
        }
    }
    wrapped(&body)
}

fn fill(template: &str, depth: u32, random: &mut Random) -> String {
    let any = |words: &str, random: &mut Random| {
        let words: Vec<_> = words.split(' ').collect();
        words.choose(random).unwrap().to_string()
    };
    let piece = |(at, character)| match character {
        '$' if template[at..].starts_with("${") => "$".into(),
        '$' if depth == 0 || random.random_ratio(1, 4) => any(ATOMS, random),
        '$' => fill(EXPRESSIONS.choose(random).unwrap(), depth - 1, random),
        '¬' => any(OPERATORS, random),
        '_' => [" ", " ", " ", "", "", " /* c */ ", " // c\n"]
            .choose(random)
            .unwrap()
            .to_string(),
        other => other.to_string(),
    };
    template.char_indices().map(piece).collect()
}

#[test]
fn a_mutant_parses_and_its_fix_restores_the_file() {
    let (folder, registry) = (Folder::new(&[]), Registry::builtin());
    let (corpus, out) = (folder.path("corpus"), folder.path("data"));
    fuzz::cases(20, |random| {
        for project in ["a", "b", "c"] {
            folder.write(format!("corpus/{project}/index.js"), program(random));
        }
        let mut options = MutateOptions::new(Operators::builtin());
        options.protocol = *[Protocol::Strict, Protocol::Paper].choose(random).unwrap();
        options.seed = random.random();
        mutate(&corpus, &JavaScript, &options, &out, |_| {})?;
        let data = Dataset::open(&out).unwrap();
        let name = ["WT1", "WT2", "DB1", "TF1", "CONTEXT"]
            .choose(random)
            .unwrap();
        let codecs = registry.pair(name, name)?.fitter(Protocol::Strict).finish();

        let text = |site: &Site| site.file().unwrap().source().text().to_owned();
        let check = |sample: &Sample| {
            let (mutant, original) = (text(&sample.buggy), text(&sample.fixed));
            let afresh = JavaScript.parse(SourceFile::new("app.js", &mutant).unwrap());
            let afresh = afresh.unwrap_or_else(|error| panic!("unparsed: {error}\n{mutant}"));
            let mut sites = JavaScript.sites(&afresh).into_iter();
            let site = sites.find(|site| site.span() == sample.buggy.span());
            let site = site.unwrap_or_else(|| panic!("the site is gone from\n{mutant}"));
            // Under `paper` a mutant may have gained parentheses, which its fix keeps.
            if options.protocol == Protocol::Strict {
                let input = Input::new(&sample.buggy);
                let target = codecs.encode_target(input, &sample.fixed).unwrap();
                if target == codecs.encode_target(input, &sample.buggy).unwrap() {
                    return; // The operands have one name, so the tokens cannot tell.
                }
                let fix = codecs.decode(Input::new(&site), &target);
                let fix = fix.unwrap_or_else(|error| panic!("{error}:\n{mutant}for\n{original}"));
                let restored = fix.edit().unwrap().apply(&mutant).unwrap();
                // A fix may add a space where two tokens could join, as in `a+-b`.
                let [a, b] = [&restored, &original].map(|text| text.replace(' ', ""));
                let is_spaced_out = a == b && restored.len() > original.len();
                assert!(
                    restored == original || is_spaced_out,
                    "{name} gave\n{restored}for\n{original}"
                );
            }
        };
        for split in Split::ALL.into_iter().filter(|&split| data.len(split) > 0) {
            data.map(split, &JavaScript, &ReadOptions::default(), check)
                .unwrap();
        }
        Ok(())
    });
}

#[test]
fn a_run_that_is_stopped_anywhere_equals_an_unbroken_one() {
    let pairs = |range: std::ops::Range<usize>| -> Pairs {
        let pair = |n| ([format!("a{n}"), format!("b{}", n % 3)], [format!("a{n}")]);
        range.map(pair).collect()
    };
    let (training, validation) = (pairs(0..150), pairs(145..155));
    fuzz::cases(12, |random| {
        let mut settings = Settings::small();
        for (name, values) in [
            ("steps", &["1", "9", "25"][..]),
            ("batch_size", &["1", "7", "64"]),
            ("embedding_size", &["3"]),
            ("encoder_size", &["5"]),
            ("decoder_size", &["7"]),
            ("encoder_layers", &["1", "2"]),
            ("decoder_layers", &["1", "2"]),
            ("min_count", &["1", "3"]),
            ("copy", &["true", "false"]),
            ("unknown_slots", &["0", "2"]),
            ("part_buckets", &["0", "8"]),
            ("optimizer", &["adam", "sgd"]),
            ("learning_rate", &["0.01", "1"]),
            ("warmup_steps", &["0", "5"]),
            ("decay", &["none", "linear", "halving"]),
            ("embedding_dropout", &["0", "0.2"]),
            ("unknown_rate", &["0", "0.2"]),
            ("label_smoothing", &["0", "0.1"]),
            ("freeze_embeddings", &["true", "false"]),
            ("validate_every", &["2", "100"]),
            ("patience", &["0", "2"]),
        ] {
            settings.set(name, values.choose(random).unwrap()).unwrap();
        }
        settings.training.seed = random.random();
        let folder = Folder::new(&[]);
        let mut weights = |name: &str, chance_of_stop: f64| loop {
            let model = Model::new(&settings, &training, &Device::cpu()).unwrap();
            let trainer = Trainer::new(model, &settings.training, &training, &validation).unwrap();
            let checkpoint = folder.path(format!("{name}.checkpoint"));
            let mut trainer = trainer.with_checkpoint(checkpoint).unwrap();
            let ending = trainer.run(|_| match random.random_bool(chance_of_stop) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            });
            if ending.unwrap() != Ending::Interrupted {
                let model = trainer.try_into_model().unwrap();
                model.save(folder.path(name), Precision::Full).unwrap();
                break fs::read(folder.path(name).join("weights.safetensors")).unwrap();
            }
        };
        assert!(
            weights("unbroken", 0.0) == weights("stopped", 0.3),
            "{settings:?}"
        );
        Ok(())
    });
}
