use repairkit_propose::{Candidate, Error, OpenOptions, Proposer, Proposers, Request};

use crate::{ask, assert_says, options};

struct Fixed(String);

impl Proposer for Fixed {
    fn propose(&self, _: &Request) -> Result<Vec<Candidate>, Error> {
        Ok(vec![Candidate::new(&self.0)])
    }
}

#[test]
fn a_consumer_adds_a_kind_beside_the_built_in_ones() {
    let mut all = Proposers::builtin();
    all.register("fixed:", |name, _| Ok(Box::new(Fixed(name.into()))))
        .unwrap();
    let prefixes: Vec<_> = all.prefixes().collect();
    assert!(prefixes.starts_with(&["rk-rules", "rk-conditions"]));
    assert!(prefixes.ends_with(&["exec:", "http://", "https://", "fixed:"]));
    let proposer = all.open("fixed:b", &options()).unwrap().unwrap();
    assert_eq!(ask(&proposer, 1).unwrap(), ["fixed:b"]);
    assert!(all.open("models/java", &options()).unwrap().is_none());
    let again = all.register("exec:", |_, _| Err(Error::NoSource));
    assert_says(&again.unwrap_err(), &["`exec:`", "already"]);
}

#[test]
fn a_url_says_what_it_lacks() {
    let opened = Proposers::builtin().open("http://127.0.0.1/v1", &OpenOptions::default());
    let lacks = if cfg!(feature = "server") {
        "--model-name"
    } else {
        "the feature `server`"
    };
    assert_says(&opened.err().unwrap(), &[lacks]);
}
