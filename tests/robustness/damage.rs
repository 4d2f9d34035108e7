//! Damage that keeps most of a file's structure, so that it gets past the first check.

use std::path::Path;

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use crate::fuzz::Random;

const NUMBERS: &str = "0 1 2 3 7 -1 255 8192 65536 1048576 2147483647 4294967295 4294967296 \
    9223372036854775807 18446744073709551615 0.5 1e-45 3e38 1e308 -1e308";
const WORDS: [&str; 40] = [
    "",
    " ",
    "\n",
    "\r",
    "\t",
    "\0",
    "\u{feff}",
    "\u{2028}",
    "é",
    "😀",
    "\"",
    "'",
    "`",
    "\\",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    ",",
    "=",
    "/*",
    "//",
    "<unk>",
    "<CAMEL>",
    "<START_BUG>",
    "Var_0",
    "@0",
    "@3",
    "@4294967296",
    "％",
    "％D800",
    "\\u{",
    "￨",
    "#1",
    "nan",
    "inf",
    "**",
    "??",
];

/// Damages a file in the way that suits its extension.
pub fn file(path: &Path, bytes: &mut Vec<u8>, random: &mut Random) {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let content = String::from_utf8_lossy(bytes);
    let damaged = match &*extension {
        _ if random.random_ratio(1, 12) => None,
        "safetensors" | "checkpoint" => tensors(bytes, random),
        "json" => json_text(&content, random).map(String::into_bytes),
        "jsonl" => json_lines(&content, random).map(String::into_bytes),
        _ => Some(text(&content, random).into_bytes()),
    };
    match damaged {
        Some(damaged) => *bytes = damaged,
        None => raw(bytes, random),
    }
}

/// Changes a line, or a word. Most new words come from the same text.
pub fn text(text: &str, random: &mut Random) -> String {
    if random.random_ratio(1, 4) {
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        list(&mut lines, random);
        return lines.concat();
    }
    let is_word = |c: &char| c.is_alphanumeric() || "_-".contains(*c);
    let characters: Vec<char> = text.chars().collect();
    let words = characters.chunk_by(|a, b| is_word(a) && is_word(b));
    let mut words: Vec<String> = words.map(String::from_iter).collect();
    let numbers: Vec<_> = (0..words.len())
        .filter(|&at| words[at].parse::<f64>().is_ok())
        .collect();
    match numbers.choose(random) {
        Some(&at) if random.random_ratio(1, 3) => words[at] = number(random).into(),
        _ => tokens(&mut words, random),
    }
    words.concat()
}

/// Adds an awkward token, or rearranges those that there are.
pub fn tokens(tokens: &mut Vec<String>, random: &mut Random) {
    if random.random_ratio(2, 3) {
        return list(tokens, random);
    }
    let at = random.random_range(0..=tokens.len());
    let end = tokens.len().min(at + random.random_range(0..2));
    tokens.splice(at..end, [WORDS.choose(random).unwrap().to_string()]);
}

/// Changes one value anywhere in a JSON document.
pub fn json(root: &mut Value, random: &mut Random) {
    let mut all = Vec::new();
    pointers(root, String::new(), &mut all);
    let other = root.pointer(all.choose(random).unwrap()).unwrap().clone();
    let value = root.pointer_mut(all.choose(random).unwrap()).unwrap();
    let small = value
        .as_i64()
        .map(|n| n.saturating_add(random.random_range(-9..9)));
    match value {
        _ if random.random_ratio(1, 8) => *value = other,
        _ if random.random_ratio(1, 12) => *value = Value::Null,
        Value::Null => *value = other,
        Value::Bool(flag) => *flag ^= true,
        Value::Number(_) if small.is_some() && random.random() => *value = json!(small),
        Value::Number(_) => *value = number(random).parse().unwrap(),
        Value::String(string) => {
            // A checkpoint keeps a document in a string.
            let inner = string.starts_with('{').then(|| json_text(string, random));
            *string = inner.flatten().unwrap_or_else(|| text(string, random));
        }
        Value::Array(items) => list(items, random),
        Value::Object(entries) => {
            let keys: Vec<_> = entries.keys().cloned().collect();
            let removed = keys
                .choose(random)
                .and_then(|key| entries.remove_entry(key));
            if let Some((key, value)) = removed.filter(|_| random.random()) {
                entries.insert(text(&key, random), value);
            }
        }
    }
}

fn json_text(text: &str, random: &mut Random) -> Option<String> {
    let mut value = text.parse().ok()?;
    json(&mut value, random);
    Some(value.to_string())
}

fn json_lines(text: &str, random: &mut Random) -> Option<String> {
    let mut lines: Vec<String> = text.lines().map(Into::into).collect();
    if lines.is_empty() || random.random_ratio(1, 8) {
        list(&mut lines, random);
    } else {
        let at = random.random_range(0..lines.len());
        lines[at] = json_text(&lines[at], random)?;
    }
    Some(lines.join("\n") + "\n")
}

/// Changes the JSON header of a safetensors file, or some of its numbers.
fn tensors(bytes: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (header, data) = rest.split_at_checked(u64::from_le_bytes(*length) as usize)?;
    let (mut header, mut data) = (header.to_vec(), data.to_vec());
    if random.random_ratio(1, 3) {
        // In either precision, these are not a number, very large, and zero.
        let byte = *[0xff, 0x7b, 0].choose(random)?;
        let start = random.random_range(0..=data.len());
        let length = 1 << random.random_range(1..10);
        let end = data.len().min(start + length);
        data[start..end].fill(byte);
    } else {
        let mut value: Value = serde_json::from_slice(&header).ok()?;
        match value.get_mut("__metadata__") {
            Some(state) if random.random_ratio(3, 4) => json(state, random),
            _ => json(&mut value, random),
        }
        header = value.to_string().into_bytes();
    }
    Some([&(header.len() as u64).to_le_bytes()[..], &header, &data].concat())
}

fn raw(bytes: &mut Vec<u8>, random: &mut Random) {
    let at = random.random_range(0..=bytes.len());
    match bytes.get_mut(at) {
        Some(byte) if random.random() => *byte = random.random(),
        _ => list(bytes, random),
    }
}

fn list<T: Clone>(items: &mut Vec<T>, random: &mut Random) {
    if items.is_empty() {
        return;
    }
    let [a, b] = [(); 2].map(|()| random.random_range(0..items.len()));
    match random.random_range(0..12) {
        0 => items.clear(),
        1 => items.truncate(a),
        2..5 => drop(items.remove(a)),
        5..7 => items.swap(a, b),
        7..9 => items.insert(a, items[b].clone()),
        _ => items[a] = items[b].clone(),
    }
}

fn number(random: &mut Random) -> &'static str {
    let numbers: Vec<_> = NUMBERS.split(' ').collect();
    numbers.choose(random).unwrap()
}

fn pointers(value: &Value, here: String, all: &mut Vec<String>) {
    let escaped = |key: &str| key.replace('~', "~0").replace('/', "~1");
    for (key, value) in value.as_object().into_iter().flatten() {
        pointers(value, format!("{here}/{}", escaped(key)), all);
    }
    for (index, value) in value.as_array().into_iter().flatten().enumerate() {
        pointers(value, format!("{here}/{index}"), all);
    }
    all.push(here);
}
