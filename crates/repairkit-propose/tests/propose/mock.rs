//! A chat server on loopback that answers as a test tells it to.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

pub struct Mock {
    pub url: String,
    calls: Arc<Mutex<Vec<Call>>>,
}

#[derive(Clone)]
pub struct Call {
    /// How many came before it.
    pub index: usize,
    pub head: String,
    pub body: Value,
}

impl Mock {
    /// `respond` gives all the bytes of a response, or none to leave the caller waiting.
    pub fn new(respond: impl Fn(&Call) -> Option<String> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let calls = Arc::<Mutex<Vec<Call>>>::default();
        let log = calls.clone();
        thread::spawn(move || {
            let mut waiting = Vec::new();
            for (index, mut stream) in listener.incoming().flatten().enumerate() {
                let call = read(index, &stream);
                log.lock().unwrap().push(call.clone());
                match respond(&call) {
                    Some(response) => drop(stream.write_all(response.as_bytes())),
                    None => waiting.push(stream),
                }
            }
        });
        Self { url, calls }
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }
}

impl Call {
    pub fn n(&self) -> usize {
        self.body["n"].as_u64().unwrap_or(1) as usize
    }
}

/// `status` may be followed by headers.
pub fn response(status: &str, body: &str) -> Option<String> {
    let length = body.len();
    Some(format!(
        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
    ))
}

pub fn replies(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let choices = texts
        .into_iter()
        .map(|text| json!({"message": {"content": text.as_ref()}}));
    response(
        "200 OK",
        &json!({"choices": choices.collect::<Value>()}).to_string(),
    )
}

fn read(index: usize, stream: impl Read) -> Call {
    let (mut stream, mut head) = (BufReader::new(stream), String::new());
    while stream.read_line(&mut head).unwrap() > 2 {}
    let length = head
        .lines()
        .find_map(|it| it.strip_prefix("content-length: "));
    let body = serde_json::from_reader(stream.take(length.unwrap().parse().unwrap())).unwrap();
    Call { index, head, body }
}
