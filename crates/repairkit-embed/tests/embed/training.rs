use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use repairkit_embed::{Embeddings, Error, Method, Settings, train};

/// Spelling says nothing about the topic, so only context can group these.
const TOPICS: [[&str; 4]; 3] = [
    ["width", "height", "margin", "offset"],
    ["request", "socket", "header", "cookie"],
    ["timer", "delay", "clock", "interval"],
];

/// Each sentence draws from one topic, with punctuation that all topics share.
fn sentences() -> Vec<Vec<&'static str>> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let sentence = |number: usize| {
        let token = |_| {
            let shared = random.random_bool(0.2);
            let pool = if shared {
                ["(", ")", ".", ","]
            } else {
                TOPICS[number % TOPICS.len()]
            };
            *pool.choose(&mut random).unwrap()
        };
        (0..8).map(token).collect()
    };
    (0..1500).map(sentence).collect()
}

fn settings(method: Method) -> Settings {
    let mut settings = Settings::new(method);
    settings.dimensions = 20;
    settings.subsample = 0.01;
    settings.epochs = if method == Method::Glove { 50 } else { 3 };
    settings
}

fn trained(settings: &Settings) -> Embeddings {
    train(sentences(), settings, |_| {}).unwrap()
}

#[test]
fn related_tokens_are_closer_than_unrelated_ones() {
    for (&method, threads) in Method::ALL.iter().flat_map(|m| [(m, 1), (m, 2)]) {
        let mut settings = settings(method);
        settings.threads = threads;
        let embeddings = trained(&settings);
        for topic in TOPICS {
            let others = TOPICS.iter().filter(|&&other| other != topic).flatten();
            for token in topic {
                let similarity = |other: &&str| embeddings.similarity(token, other).unwrap();
                let related = topic.iter().map(similarity).fold(1.0, f32::min);
                let unrelated = others.clone().map(similarity).fold(-1.0, f32::max);
                assert!(
                    related > unrelated + 0.2,
                    "{method}, {token}: {related} against {unrelated}"
                );
            }
        }
    }
}

#[test]
fn the_seed_decides_the_vectors() {
    for &method in Method::ALL {
        let mut settings = settings(method);
        let first = trained(&settings);
        assert_eq!(first.matrix(), trained(&settings).matrix(), "{method}");
        settings.seed = 1;
        assert_ne!(first.matrix(), trained(&settings).matrix(), "{method}");
    }
}

#[test]
fn only_fasttext_places_unseen_tokens() {
    let fasttext = trained(&settings(Method::FastText));
    for (unseen, topic) in ["maxWidth", "sockets", "délayed"].into_iter().zip(TOPICS) {
        let nearest = fasttext.nearest(unseen, 4).unwrap();
        assert!(nearest.iter().all(|near| topic.contains(&near.token)));
    }
    assert_eq!(fasttext.vector("zzz"), None);
    assert_eq!(trained(&settings(Method::Cbow)).vector("sockets"), None);
}

#[test]
fn the_vocabulary_is_ranked_and_without_rare_tokens() {
    let sentences = [["b", "a", "once"], ["a", "b", "a"]];
    let embeddings = train(sentences, &settings(Method::Cbow), |_| {}).unwrap();
    assert_eq!(embeddings.tokens(), ["a", "b"]);
}

#[test]
fn progress_rises_to_its_total() {
    let mut reports = Vec::new();
    train(sentences(), &settings(Method::Cbow), |at| reports.push(at)).unwrap();
    let done: Vec<_> = reports.iter().map(|report| report.done).collect();
    assert!(done.len() > 1);
    assert_eq!(done, (1..=reports[0].total).collect::<Vec<_>>());
}

#[test]
fn bad_input_names_its_cause() {
    let mut settings = settings(Method::SkipGram);
    for empty in [vec![], vec![vec!["a", "b"]], vec![vec!["a"], vec!["a"]]] {
        let error = train(empty, &settings, |_| {}).unwrap_err();
        assert!(matches!(error, Error::EmptyCorpus { min_count: 2, .. }));
    }
    settings.learning_rate = 1e6;
    let error = train(sentences(), &settings, |_| {}).unwrap_err();
    assert!(matches!(error, Error::Diverged { .. }));
    settings.window = 0;
    let error = train(sentences(), &settings, |_| {}).unwrap_err();
    assert!(error.to_string().contains("`window` must be from 1"));
}

#[test]
fn method_names_parse_in_any_case() {
    for &method in Method::ALL {
        let capitals = method.name().to_uppercase();
        assert_eq!(capitals.parse::<Method>().unwrap(), method);
    }
    assert_eq!("Skip-gram".parse::<Method>().unwrap(), Method::SkipGram);
    let message = "elmo".parse::<Method>().unwrap_err().to_string();
    assert!(message.contains("elmo"));
    assert!(Method::ALL.iter().all(|m| message.contains(m.name())));
}
