//! How the common servers refuse, cut off and limit, in their own words, and what they may be sent.

use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use repairkit_core::{FrontEnd, SourceFile};
use repairkit_js::JavaScript;
use repairkit_propose::Request;
use serde_json::{Value, json};

use crate::mock::{Mock, replies, response};
use crate::server::{fresh, watched};
use crate::{ask, assert_says, js, open, options};

fn choice(message: Value, ending: &str) -> Option<String> {
    let completion = json!({"choices": [{"message": message, "finish_reason": ending}]});
    response("200 OK", &completion.to_string())
}

fn error(message: &str) -> Value {
    json!({"error": {"message": message}})
}

#[test]
fn a_refused_parameter_is_dropped_or_renamed_once() {
    let renamed = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
    let too_large =
        || error("max_tokens is too large: this model supports at most 256 completion tokens");
    let context =
        "This model's maximum context length is 600 tokens. However, you requested 700 tokens";
    type Refusals<'a> = &'a [(&'static str, Value)];
    let servers: [(Refusals, &[&str]); 6] = [
        (
            &[
                ("max_tokens", error(renamed)),
                (
                    "temperature",
                    json!({"error": {"message": "Unsupported value", "param": "temperature"}}),
                ),
            ],
            &["max_completion_tokens", "seed"],
        ),
        (
            &[(
                "temperature",
                error("`temperature` is deprecated for this model."),
            )],
            &["max_tokens", "seed"],
        ),
        (
            &[(
                "seed",
                json!([error(
                    "Invalid JSON payload received. Unknown name \"seed\""
                )]),
            )],
            &["max_tokens", "temperature"],
        ),
        (
            &[(
                "seed",
                json!({"detail": [{"loc": ["body", "seed"], "msg": "Extra inputs"}]}),
            )],
            &["max_tokens", "temperature"],
        ),
        (
            &[("max_tokens", json!({"message": context}))],
            &["seed", "temperature"],
        ),
        (
            &[
                ("max_tokens", too_large()),
                ("max_completion_tokens", too_large()),
            ],
            &["seed", "temperature"],
        ),
    ];
    for (refusals, kept) in servers {
        let (count, refusals) = (refusals.len(), refusals.to_vec());
        let mock = Mock::new(move |call| {
            match refusals
                .iter()
                .find(|(name, _)| call.body.get(name).is_some())
            {
                Some((_, body)) => response("400 Bad Request", &body.to_string()),
                None => fresh(call, 1),
            }
        });
        let proposer = open(&mock.url, &options());
        assert_eq!(ask(&proposer, 1).unwrap().len(), 1);
        assert_eq!(ask(&proposer, 1).unwrap().len(), 1);
        let calls = mock.calls();
        assert_eq!(calls.len(), count + 2);
        let mut names = Vec::from_iter(calls[count + 1].body.as_object().unwrap().keys());
        names.retain(|name| !["model", "messages"].contains(&name.as_str()));
        assert_eq!(names, kept);
    }
}

#[test]
fn the_users_fields_are_sent_and_never_dropped() {
    let (mock, mut options) = (Mock::new(|call| fresh(call, 1)), options());
    let fields = json!({"reasoning_effort": "low", "seed": null, "max_completion_tokens": 99, "temperature": 1});
    options.fields = fields.as_object().unwrap().clone();
    ask(&open(&mock.url, &options), 1).unwrap();
    let mut body = mock.calls()[0].body.clone();
    body.as_object_mut().unwrap().remove("messages");
    let expected = json!({"model": "tiny", "reasoning_effort": "low", "max_completion_tokens": 99, "temperature": 1});
    assert_eq!(body, expected);

    let mock = Mock::new(|_| response("400 Bad Request", "no temperature"));
    assert_says(
        &ask(&open(&mock.url, &options), 1).unwrap_err(),
        &["no temperature"],
    );
    assert_eq!(mock.calls().len(), 1);
}

#[test]
fn a_model_that_reasons_gets_room_or_else_the_cause_is_named() {
    let thoughts = format!("<think>{}", "hm ".repeat(9000));
    for content in [json!(""), json!(null), json!("```js\nb("), json!(thoughts)] {
        for (needed, is_enough) in [(20_000, true), (90_000, false)] {
            let message = json!({"content": content, "reasoning": "hm"});
            let mock =
                Mock::new(
                    move |call| match call.body["max_tokens"].as_u64() > Some(needed) {
                        true => replies(["b();"]),
                        false => choice(message.clone(), "length"),
                    },
                );
            let proposer = open(&mock.url, &options());
            for answer in [ask(&proposer, 1), ask(&proposer, 1)] {
                match is_enough {
                    true => assert_eq!(answer.unwrap(), ["b();"]),
                    false => assert_says(&answer.unwrap_err(), &["used up its room", "max_tokens"]),
                }
            }
            assert_eq!(mock.calls().len(), 3);
        }
    }
}

#[test]
fn content_in_parts_is_read_and_a_withheld_reply_is_an_error() {
    let parts = json!([
        {"type": "thinking", "thinking": [{"type": "text", "text": "c();"}]},
        {"type": "reasoning", "text": "d();"},
        {"type": "text", "text": "b("},
        {"type": "text", "text": ");"},
    ]);
    let mock = Mock::new(move |call| match call.index {
        0 => choice(json!({"content": parts}), "stop"),
        1 => choice(json!({"content": null, "refusal": "I cannot"}), "stop"),
        _ => choice(json!({}), "content_filter"),
    });
    let proposer = open(&mock.url, &options());
    assert_eq!(ask(&proposer, 1).unwrap(), ["b();"]);
    assert_says(&ask(&proposer, 1).unwrap_err(), &["declined", "I cannot"]);
    assert_says(&ask(&proposer, 1).unwrap_err(), &["content_filter"]);
}

#[test]
fn the_pause_in_a_body_is_kept_and_a_408_is_tried_again() {
    let details = json!([{"error": {"message": "quota", "details": [{"retryDelay": "44s"}]}}]);
    for (status, body, milliseconds) in [
        ("429 Slow", error("Please try again in 20ms. Visit us"), 20),
        ("429 Slow", error("Please try again in 0m2.5s."), 2500),
        (
            "429 Slow",
            error("Please retry after 6 seconds. Go on"),
            6000,
        ),
        ("429 Slow", error("Please retry in 41.500001s."), 41_500),
        ("429 Slow", details, 44_000),
        ("429 Slow", error("Please try again in a while"), 4000),
        ("408 Request Timeout", error(""), 500),
    ] {
        let mock = Mock::new(move |_| response(status, &body.to_string()));
        let (options, pauses) = watched();
        let proposer = open(&mock.url, &options);
        std::thread::scope(|scope| {
            scope.spawn(|| ask(&proposer, 1));
            let pause = pauses.recv_timeout(Duration::from_secs(30));
            options.cancel.store(true, Ordering::Relaxed);
            assert_eq!(pause.unwrap().as_millis(), milliseconds);
        });
    }
}

#[test]
fn the_replies_so_far_outlive_a_failure_only_with_a_note() {
    let mock = Mock::new(|call| match call.index % 6 {
        0 => replies(["b();"]),
        _ => response("429 Slow", "try again in 1ms"),
    });
    assert_says(&ask(&open(&mock.url, &options()), 3).unwrap_err(), &["429"]);
    let (mut options, (sender, notes)) = (options(), mpsc::channel());
    options.on_note = Some(Arc::new(move |note| sender.send(note.to_owned()).unwrap()));
    assert_eq!(ask(&open(&mock.url, &options), 3).unwrap(), ["b();"]);
    assert!(notes.try_recv().unwrap().contains("only 1 of 3"));
}

#[test]
fn no_request_is_sent_that_could_pass_the_token_limit() {
    let mock = Mock::new(|call| {
        let choices = [json!({"message": {"content": format!("b({});", call.index)}})];
        response(
            "200 OK",
            &json!({"choices": choices, "usage": {"total_tokens": 700}}).to_string(),
        )
    });
    let (file, mut options) = (js("a();\n"), options());
    options.token_limit = 2400;
    options.on_note = Some(Arc::new(|_| {}));
    let (proposer, request) = (
        open(&mock.url, &options),
        Request::line(&file, 1, &JavaScript).unwrap(),
    );
    assert_eq!(proposer.propose(&request).unwrap().len(), 3);
    let usage = request.meter.usage();
    assert_eq!((usage.requests, usage.tokens), (3, 2100));
    assert_says(
        &proposer.propose(&request).unwrap_err(),
        &["limit of 2400 tokens"],
    );
    assert_eq!(mock.calls().len(), 3);
}

#[test]
fn values_from_the_environment_are_masked_and_only_those_in_the_code_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let variables = "export DB_PASSWORD='hunter' # ours\nHOST=db-7.internal\nMODE=production\n";
    std::fs::write(folder.path().join(".env.test"), variables).unwrap();
    let source = SourceFile::new(folder.path().join("src/a.js"), "a('db-7.internal');\n");
    let file = JavaScript.parse(source.unwrap()).unwrap();
    let mut request = Request::line(&file, 1, &JavaScript).unwrap();
    let own = std::env::var("CARGO_MANIFEST_DIR").unwrap();
    (request.top, request.failure) = (1, Some(format!("hunter in production at {own}")));

    let mock = Mock::new(|_| replies(["b('__ENV_HOST__', '__ENV_DB_PASSWORD__');"]));
    let candidates = open(&mock.url, &options()).propose(&request).unwrap();
    assert_eq!(
        candidates[0].text,
        "b('db-7.internal', '__ENV_DB_PASSWORD__');"
    );
    let sent = mock.calls()[0].body.to_string();
    assert!(
        sent.contains("__ENV_DB_PASSWORD__ in production at __ENV_"),
        "{sent}"
    );
    assert!(!sent.contains("db-7") && !sent.contains(&own), "{sent}");
}
