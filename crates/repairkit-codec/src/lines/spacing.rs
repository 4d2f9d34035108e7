//! Where a programmer puts spaces, in languages that are written like Java and JavaScript.

/// How far ahead the `>` of type arguments is looked for.
const MAX_TYPE_TOKENS: usize = 48;

/// The part that a token plays in the spacing of its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// A name or a literal.
    Operand,
    /// A reserved word that no `(` or `[` clings to.
    Keyword,
    Infix,
    Prefix,
    Postfix,
    /// `.`, `?.` or `::`.
    Dot,
    /// `,`, `;`, or the `:` of a label or key.
    Separator,
    /// `(` or `[`.
    Open,
    /// `)` or `]`.
    Close,
    OpenBrace,
    CloseBrace,
    /// The `<` of type arguments.
    OpenAngle,
    CloseAngle,
    /// The `}` of a template's substitution, or the text from there to the next `${`.
    TemplateMiddle,
}

/// The part that each token plays.
pub(crate) fn parts(tokens: &[&str]) -> Vec<Part> {
    use Part::*;
    let mut parts = Vec::with_capacity(tokens.len());
    let (mut angles, mut conditions) = (0, 0);
    // For each open brace, whether it is a template's `${`.
    let mut braces = Vec::new();
    for (at, &token) in tokens.iter().enumerate() {
        let previous = parts.last().copied();
        let follows_operand = matches!(previous, Some(Operand | Close | Postfix | CloseAngle));
        let is_template_text = previous == Some(TemplateMiddle) && tokens[at - 1] == "}";
        let opens_substitution = token.ends_with("${");
        let part = match token {
            _ if is_template_text && opens_substitution => TemplateMiddle,
            _ if is_template_text => Postfix,
            _ if opens_substitution => Prefix,
            "}" if braces.last() == Some(&true) => TemplateMiddle,
            "(" | "[" => Open,
            ")" | "]" => Close,
            "{" => OpenBrace,
            "}" => CloseBrace,
            "," | ";" => Separator,
            "." | "?." | "::" => Dot,
            // The JavaScript front end gives `?.` as two tokens.
            "?" if tokens.get(at + 1) == Some(&".") => Dot,
            "<" if angles > 0 || opens_type_arguments(tokens, at) => OpenAngle,
            ">" if angles > 0 => CloseAngle,
            "?" if angles > 0 => Operand,
            ":" if conditions > 0 || at == 0 || tokens[0] == "for" => Infix,
            ":" => Separator,
            "++" | "--" | "..." if follows_operand => Postfix,
            "++" | "--" | "..." | "!" | "~" | "@" => Prefix,
            // At the start of a line, a sign continues the line above.
            "+" | "-" if !follows_operand && at > 0 => Prefix,
            _ if previous == Some(Dot) => Operand,
            _ if is_keyword(token) => Keyword,
            _ if token.bytes().all(|b| b"+-*/%&|^<>=!?".contains(&b)) => Infix,
            _ => Operand,
        };
        match (part, token) {
            _ if opens_substitution || part == OpenBrace => braces.push(opens_substitution),
            (CloseBrace | TemplateMiddle, _) => _ = braces.pop(),
            (OpenAngle, _) => angles += 1,
            (CloseAngle, _) => angles -= 1,
            (Infix, "?") => conditions += 1,
            (Infix, ":") if conditions > 0 => conditions -= 1,
            _ => {}
        }
        parts.push(part);
    }
    parts
}

/// Whether a space belongs between two tokens.
pub(crate) fn is_spaced(left: Part, right: Part) -> bool {
    use Part::*;
    !matches!(
        (left, right),
        (Open | OpenAngle | Dot | Prefix | TemplateMiddle, _)
            | (_, Close | CloseAngle | Separator | Postfix | TemplateMiddle)
            | (
                Operand | Keyword | Close | CloseAngle | CloseBrace | Postfix,
                Dot
            )
            | (Operand | Close | CloseAngle, Open)
            | (Operand, OpenAngle)
            | (OpenBrace, CloseBrace)
    )
}

/// Whether the spacing of one pair of tokens suits another, as that of `a )` suits `] )`.
pub(crate) fn are_alike(old: (Part, Part), new: (Part, Part)) -> bool {
    use Part::*;
    let general = |pair| match pair {
        (Close | Postfix, right @ (Close | Infix | Separator)) => (Operand, right),
        (left @ (Open | Infix | Separator), Open | Prefix) => (left, Operand),
        pair => pair,
    };
    general(old) == general(new)
}

/// Whether two tokens would be read as something else with no space between them.
pub(crate) fn fuse(left: &str, right: &str) -> bool {
    let (Some(last), Some(first)) = (left.chars().next_back(), right.chars().next()) else {
        return false;
    };
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '\\') || !c.is_ascii();
    let is_number = left.starts_with(|c: char| c.is_ascii_digit());
    let is_regex = left.len() > 2 && left.starts_with('/');
    match (last, first) {
        _ if is_word(first) && (is_word(last) || is_number || is_regex) => true,
        (_, '.') if is_number => true,
        ('.', '0'..='9') => left != "...",
        ('+' | '-' | '*' | '/' | '%' | '&' | '|' | '^' | '<' | '>' | '=' | '!' | '?', '=') => true,
        ('-' | '=', '>') | ('/', '*') | ('<', '!') => true,
        ('?', '.') => right != ".",
        _ => last == first && "+-*/&|<>?:.\"".contains(last),
    }
}

/// Whether a token is an operator that needs an operand on each side. `<`, `>` and `/` are also
/// parts of tags and types.
pub(crate) fn is_infix(token: &str) -> bool {
    token.bytes().all(|b| b"+-*/%&|^<>=!?".contains(&b))
        && !matches!(
            token,
            "<" | ">" | ">>" | "/" | "</" | "/>" | "++" | "--" | "!"
        )
}

/// Whether the `<` at this place is followed by types and then its `>`.
fn opens_type_arguments(tokens: &[&str], at: usize) -> bool {
    let is_type = |token: &str| token.starts_with(char::is_uppercase);
    let before = at.checked_sub(1).map_or("", |at| tokens[at]);
    if !is_type(before) && before != "." && !tokens.get(at + 1).is_some_and(|next| is_type(next)) {
        return false;
    }
    let mut depth = 0;
    for &token in tokens[at..].iter().take(MAX_TYPE_TOKENS) {
        match token {
            "<" => depth += 1,
            ">" if depth == 1 => return true,
            ">" => depth -= 1,
            "," | "." | "?" | "[" | "]" | "&" => {}
            _ if token.starts_with(char::is_alphabetic) => {}
            _ => return false,
        }
    }
    false
}

fn is_keyword(token: &str) -> bool {
    const KEYWORDS: [&str; 28] = [
        "assert",
        "async",
        "await",
        "case",
        "catch",
        "const",
        "delete",
        "do",
        "else",
        "final",
        "for",
        "function",
        "if",
        "in",
        "instanceof",
        "let",
        "of",
        "private",
        "protected",
        "public",
        "return",
        "static",
        "switch",
        "synchronized",
        "throw",
        "try",
        "typeof",
        "while",
    ];
    KEYWORDS.contains(&token)
}
