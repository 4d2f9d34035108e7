use std::env;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use repairkit_js::JavaScript;
use repairkit_propose::{Error, OpenOptions, Proposers, Request};

use crate::mock::{Call, Mock, replies, response};
use crate::{ask, ask_and_cancel, assert_says, js, open, options, this_test_again};

/// `count` replies that no other call gives.
pub fn fresh(call: &Call, count: usize) -> Option<String> {
    replies((0..count).map(|index| format!("b({}, {index});", call.index)))
}

/// Options that note each pause before a retry.
pub fn watched() -> (OpenOptions, mpsc::Receiver<Duration>) {
    let (mut options, (sender, pauses)) = (options(), mpsc::channel());
    options.on_retry = Arc::new(move |_, pause| sender.send(pause).unwrap());
    (options, pauses)
}

#[test]
fn the_prompt_has_a_bounded_window_and_the_failure() {
    let mock = Mock::new(|call| fresh(call, 1));
    let file = js(&(1..=5000)
        .map(|it| format!("é({it});\r\n"))
        .collect::<String>());
    let mut request = Request::hunk(&file, 2000..2002, &JavaScript).unwrap();
    request.top = 1;
    request.failure = Some(format!("expected 3{}1 failed", "é".repeat(100_000)));
    let proposer = open(&format!("{}/", mock.url), &options());
    assert_eq!(proposer.suggest(&request).unwrap().len(), 1);

    let Call { head, body, .. } = &mock.calls()[0];
    assert!(head.starts_with("POST /v1/chat/completions "), "{head}");
    assert_eq!(body["model"], "tiny");
    let prompt = body["messages"][2]["content"].as_str().unwrap();
    let marked = "é(1999);\n<BUG>\né(2000);\né(2001);\n</BUG>\né(2002);\n";
    for part in [marked, "```javascript", "expected 3", "1 failed"] {
        assert!(prompt.contains(part), "{part}");
    }
    assert!(prompt.len() < 10_500);
    let whole = Request::hunk(&file, 1..5001, &JavaScript).unwrap();
    assert_says(&proposer.propose(&whole).unwrap_err(), &["16000 at most"]);
}

#[test]
fn top_candidates_come_whether_n_is_obeyed_ignored_or_refused() {
    type Respond = fn(&Call) -> Option<String>;
    let servers: [(Respond, &[usize]); 4] = [
        (|call| fresh(call, call.n()), &[1, 5]),
        (|call| fresh(call, 1), &[1, 5, 4, 3, 2, 1]),
        (
            |call| match call.n() {
                1 => fresh(call, 1),
                _ => response("500 Error", "Only one completion choice is allowed"),
            },
            &[1, 5, 2, 1, 1, 1, 1, 1],
        ),
        (
            |call| match call.n() {
                n @ ..=4 => fresh(call, n),
                _ => response("400 Bad Request", "n is more than the slots"),
            },
            &[1, 5, 2, 2, 1],
        ),
    ];
    for (respond, expected) in servers {
        let mock = Mock::new(respond);
        assert_eq!(ask(&open(&mock.url, &options()), 6).unwrap().len(), 6);
        assert_eq!(
            mock.calls().iter().map(Call::n).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn the_greedy_reply_leads_then_the_most_frequent_and_drawing_ends() {
    let mock = Mock::new(|call| match call.index {
        0 => replies(["b();"]),
        1 => replies(["c();", "d();", "d();"]),
        _ => replies(["a();"]),
    });
    assert_eq!(
        ask(&open(&mock.url, &options()), 4).unwrap(),
        ["b();", "d();", "c();"]
    );
    let calls = mock.calls();
    assert_eq!(calls.len(), 6);
    assert_eq!(
        (&calls[0].body["temperature"], &calls[1].body["temperature"]),
        (&0.0.into(), &0.8.into())
    );
}

#[test]
fn each_call_has_its_own_seed_which_follows_from_ours() {
    let seeds = |seed| {
        let (mock, mut options) = (Mock::new(|call| fresh(call, 1)), options());
        options.seed = seed;
        ask(&open(&mock.url, &options), 2).unwrap();
        [0, 1].map(|index| mock.calls()[index].body["seed"].as_u64().unwrap())
    };
    assert_eq!(seeds(1), seeds(1));
    assert_ne!(seeds(1), seeds(2));
    assert_ne!(seeds(1)[0], seeds(1)[1]);
}

#[test]
fn a_busy_server_is_asked_again_after_the_pause_that_it_names_or_a_growing_one() {
    let mock = Mock::new(|call| match call.index {
        0 | 1 => response("503 Service Unavailable", ""),
        2 => response("429 Too Many Requests\r\nRetry-After: 1", ""),
        3 => response(
            "429 Too Many Requests\r\nRetry-After: Sun, 06 Nov 1994 08:49:37 GMT",
            "",
        ),
        _ => replies(["b();"]),
    });
    let (options, pauses) = watched();
    assert_eq!(ask(&open(&mock.url, &options), 1).unwrap(), ["b();"]);
    let pauses: Vec<_> = pauses.try_iter().map(|it| it.as_millis()).collect();
    assert_eq!(pauses, [500, 1000, 1000, 0]);
}

#[test]
fn a_refusal_is_final_and_retries_are_bounded() {
    for (status, body, cause, calls) in [
        (
            "404 Not Found",
            r#"{"error": {"message": "no model \u001b[2J"}}"#,
            r"404: no model \u{1b}[2J",
            1,
        ),
        (
            "400 Bad Request",
            r#"{"error": "too long"}"#,
            "400: too long",
            1,
        ),
        ("401 Unauthorized", "", "401: Unauthorized", 1),
        (
            "429 Slow\r\nRetry-After: 86400",
            "quota",
            "quota (it asks for a pause of 86400 s)",
            1,
        ),
        (
            "502 Bad\r\nRetry-After: 0",
            "<p>down</p>",
            "502: <p>down</p> (tried 5 times)",
            5,
        ),
    ] {
        let mock = Mock::new(move |_| response(status, body));
        let error = ask(&open(&mock.url, &options()), 3).unwrap_err();
        assert_says(&error, &[&mock.url, cause]);
        assert_eq!(mock.calls().len(), calls);
    }
}

#[test]
fn a_broken_answer_is_named() {
    for (broken, cause) in [
        (
            response("200 OK", "<html>"),
            "malformed answer (expected value at line 1 column 1): <html>",
        ),
        (response("200 OK", r#"{"choices": []}"#), "no choices"),
        (
            response("200 OK", &" ".repeat(17 << 20)),
            "more than 16 MiB",
        ),
        (
            Some("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{".into()),
            "connection",
        ),
        (Some(String::new()), "connection"),
    ] {
        let mock = Mock::new(move |call| match call.index {
            0 => broken.clone(),
            _ => replies(["b();"]),
        });
        let (mut options, (sender, messages)) = (options(), mpsc::channel());
        options.on_retry = Arc::new(move |error, _| sender.send(error.to_string()).unwrap());
        assert_eq!(ask(&open(&mock.url, &options), 1).unwrap(), ["b();"]);
        let message = messages.try_recv().unwrap();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_silent_server_times_out() {
    let (mock, mut options) = (Mock::new(|_| None), options());
    options.timeout = Duration::from_millis(500);
    let error = ask(&open(&mock.url, &options), 1).unwrap_err();
    assert_says(&error, &["no answer within 500ms", "tried 2 times"]);
}

#[test]
fn cancelling_ends_a_call_and_a_pause() {
    for answer in [None, response("429 Slow\r\nRetry-After: 60", "")] {
        let mock = Mock::new(move |_| answer.clone());
        ask_and_cancel(&mock.url, || !mock.calls().is_empty());
        assert_eq!(mock.calls().len(), 1);
    }
}

#[test]
fn a_bad_url_or_one_with_a_place_for_a_secret_is_refused_without_being_repeated() {
    for url in [
        "http://me:secret@127.0.0.1/v1",
        "https://me:secret/x@127.0.0.1/v1",
        "http://127.0.0.1/v1?key=secret",
        "http://secret word/v1",
        "http://:80/v1",
        "http://127.0.0.1:80800/v1",
    ] {
        let error = Proposers::builtin().open(url, &options()).err().unwrap();
        assert!(matches!(error, Error::BadUrl), "{url}");
    }
}

#[test]
fn the_key_goes_to_the_named_server_and_nowhere_else() {
    const KEY: &str = "sk-test/123";
    if env::var("REPAIRKIT_API_KEY").is_ok_and(|key| key.trim() == KEY) {
        let elsewhere = Mock::new(|_| replies(["b();"]));
        let redirect = format!("307 Moved\r\nLocation: {}/chat/completions", elsewhere.url);
        let mock = Mock::new(move |call| match call.index {
            0 => response(&redirect, ""),
            1 => response(
                "401 No",
                r#"{"error": {"message": "bad key sk-test\/123"}}"#,
            ),
            _ => response("403 No", &call.head),
        });
        let proposer = open(&mock.url, &options());
        for cause in ["not followed", "bad key [key]", "Bearer [key]"] {
            let error = ask(&proposer, 1).unwrap_err();
            assert_says(&error, &[cause]);
            assert!(!format!("{error} {error:?}").contains("sk-test"));
        }
        assert!(
            mock.calls()[0]
                .head
                .contains(&format!("authorization: Bearer {KEY}\r\n"))
        );
        assert!(elsewhere.calls().is_empty());
        return;
    }
    let output = this_test_again()
        .env("REPAIRKIT_API_KEY", format!("{KEY}\n"))
        .output();
    let stdout = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(stdout.contains("1 passed"), "{stdout}");
}
