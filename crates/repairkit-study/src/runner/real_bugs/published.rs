//! The real bugs of Namavar et al., as their replication package has them.

use std::path::Path;

use repairkit_core::{OperandKind, Operator, ValueType};
use serde::Deserialize;

use super::{Line, Named, Names};
use crate::Error;
use crate::run::files;

const FOLDER: &str = "create-dataset/real-bugs-dataset";
const CALLS: &str = "calls/fixed/data-training-calls.json";
const OPERANDS: &str = "operands/fixed/data-training-binOps.json";
const BUGGY_OPERATORS: &str = "operator/buggy/data-training-binOps.json";
const FIXED_OPERATORS: &str = "operator/fixed/data-training-binOps.json";

#[derive(Deserialize)]
struct Entry<T> {
    original: T,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Call {
    base: Tagged,
    callee: Tagged,
    arguments: [Tagged; 2],
    argument_types: [ValueType; 2],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Binary {
    left: Tagged,
    op: Operator,
    right: Tagged,
    left_type: ValueType,
    right_type: ValueType,
}

/// `ID:name` or `LIT:value`, or nothing for a call without a base.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Tagged(OperandKind, String);

/// The bugs in the package or in its folder of real bugs, and the text of their files.
pub(super) fn read(folder: &Path) -> Result<(Vec<Line>, String), Error> {
    let inner = folder.join(FOLDER);
    let folder = if inner.is_dir() { &inner } else { folder };
    let mut text = String::new();
    let calls = sites::<Call>(&folder.join(CALLS), &mut text)?;
    let buggy = sites::<Binary>(&folder.join(BUGGY_OPERATORS), &mut text)?;
    let fixed = sites::<Binary>(&folder.join(FIXED_OPERATORS), &mut text)?;
    let operands = sites::<Binary>(&folder.join(OPERANDS), &mut text)?;
    if buggy.len() != fixed.len() {
        let cause = format!("has {} sites for {} bugs", fixed.len(), buggy.len());
        return Err(Error::invalid(&folder.join(FIXED_OPERATORS), cause));
    }
    let line = |bug: &str, (buggy, fixed)| Line {
        bug: bug.into(),
        buggy,
        fixed,
    };
    // Of a swap, only the fixed side is published.
    let swap = |bug, fixed: Names| line(bug, (mirrored(fixed.clone()), fixed));
    let lines = (calls.into_iter().map(|it| swap("swapped-arguments", it)))
        .chain((buggy.into_iter().zip(fixed)).map(|pair| line("wrong-operator", pair)))
        .chain(operands.into_iter().map(|it| swap("swapped-operands", it)));
    Ok((lines.collect(), text))
}

fn sites<T>(path: &Path, all_text: &mut String) -> Result<Vec<Names>, Error>
where
    T: for<'a> Deserialize<'a> + Into<Names>,
{
    let text = files::read(path)?;
    let entries: Vec<Entry<T>> =
        serde_json::from_str(&text).map_err(|cause| Error::invalid(path, cause))?;
    *all_text += &text;
    Ok(Vec::from_iter(
        entries.into_iter().map(|entry| entry.original.into()),
    ))
}

fn mirrored(mut site: Names) -> Names {
    match &mut site {
        Names::Call { arguments, .. } => arguments.reverse(),
        Names::Binary { left, right, .. } => std::mem::swap(left, right),
    }
    site
}

impl Tagged {
    fn of_type(self, value_type: ValueType) -> Named {
        Named {
            kind: self.0,
            name: self.1,
            value_type,
        }
    }
}

impl TryFrom<String> for Tagged {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.split_once(':') {
            Some(("ID", name)) => Ok(Self(OperandKind::Identifier, name.into())),
            Some(("LIT", value)) => Ok(Self(OperandKind::Literal, value.into())),
            None if text.is_empty() => Ok(Self(OperandKind::Identifier, text)),
            _ => Err(format!("{text:?} starts with neither `ID:` nor `LIT:`")),
        }
    }
}

impl From<Call> for Names {
    fn from(call: Call) -> Self {
        let arguments = call.arguments.into_iter().zip(call.argument_types);
        Self::Call {
            base: Some(call.base.1).filter(|name| !name.is_empty()),
            callee: call.callee.1,
            arguments: arguments.map(|(name, own)| name.of_type(own)).collect(),
        }
    }
}

impl From<Binary> for Names {
    fn from(binary: Binary) -> Self {
        Self::Binary {
            left: binary.left.of_type(binary.left_type),
            operator: binary.op,
            right: binary.right.of_type(binary.right_type),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn swaps_are_mirrored_and_operators_paired() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, site: &str| {
            let path = folder.path().join(FOLDER).join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, format!("[\r\n{{\"original\": {{{site}}}}}]")).unwrap();
        };
        let binary = |op| {
            let types = r#""leftType": "unknown", "rightType": "string""#;
            format!(r#""left": "ID:n", "op": "{op}", "right": "LIT:a:b", {types}"#)
        };
        let call = r#""base": "", "callee": "ID:poll", "arguments": ["ID:job", "LIT:9"],
            "argumentTypes": ["unknown", "number"]"#;
        write(CALLS, call);
        write(BUGGY_OPERATORS, &binary("-"));
        write(FIXED_OPERATORS, &binary("+"));
        write(OPERANDS, &binary("in"));
        let show = |site: &Names| match site {
            Names::Call {
                base, arguments, ..
            } => format!("{base:?} {} {}", arguments[0].name, arguments[1].name),
            Names::Binary {
                left,
                operator,
                right,
            } => format!("{} {operator} {}", left.name, right.name),
        };
        let show = |it: &Line| format!("{}: {} to {}", it.bug, show(&it.buggy), show(&it.fixed));
        assert_eq!(
            Vec::from_iter(read(folder.path()).unwrap().0.iter().map(show)),
            [
                "swapped-arguments: None 9 job to None job 9",
                "wrong-operator: n - a:b to n + a:b",
                "swapped-operands: a:b in n to n in a:b"
            ]
        );

        write(CALLS, &call.replace("ID:job", "job"));
        let error = read(folder.path()).err().unwrap().to_string();
        assert!(error.contains(CALLS) && error.contains("line 2"), "{error}");
    }
}
