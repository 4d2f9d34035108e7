//! Moving operands and changing operators in source text, keeping comments and spacing.

use crate::site::Origin;
use crate::{Binary, Binding, Edit, Node, Operand, Operator, ParsedFile, Role, Shape, Site};
use crate::{Slot, Span};

/// An edit that gives a site's operands a new order or a new operator, with the intended tree.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Splice {
    /// The edit, which lies inside the site. It replaces nothing with nothing if no part changes.
    pub edit: Edit,
    /// Whether precedence called for new parentheses.
    pub adds_parentheses: bool,
    /// Whether precedence no longer calls for parentheses around the site or an operand, as when
    /// `(a + b) * c` becomes `(a + b) - c`. They stay.
    pub makes_parentheses_redundant: bool,
    /// The reverse: whether precedence now calls for parentheses that were redundant.
    pub makes_parentheses_necessary: bool,
    /// Whether a space had to keep two tokens apart, as when `a+b` becomes `a in b`.
    pub adds_spaces: bool,
    /// Whether only a parser can confirm the result: see [`is_ambiguous`](crate::Surroundings::is_ambiguous).
    pub needs_check: bool,
}

/// Why a site cannot be rearranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpliceError {
    /// The site was built from names alone.
    #[error("the site has no source text")]
    NoSource,
    /// The order does not name each operand once.
    #[error("the order must name each of the site's operands once")]
    NotAPermutation,
    /// An operator was given for a call or a line.
    #[error("the site has no operator")]
    NoOperator,
    /// The result would change how the code around it is read.
    #[error("the result would join the statement before it, or cannot stand there")]
    Misplaced,
}

impl Site {
    /// Exchanges two of its [operands](Site::operands).
    pub fn swap(&self, first: usize, second: usize) -> Result<Splice, SpliceError> {
        if self.operands().len() == 2 && first.min(second) == 0 && first.max(second) == 1 {
            return self.rearrange(&[1, 0], None);
        }
        let mut order: Vec<usize> = (0..self.operands().len()).collect();
        if first.max(second) >= order.len() {
            return Err(SpliceError::NotAPermutation);
        }
        order.swap(first, second);
        self.rearrange(&order, None)
    }

    /// Changes a binary expression's operator.
    pub fn with_operator(&self, operator: Operator) -> Result<Splice, SpliceError> {
        self.as_binary().ok_or(SpliceError::NoOperator)?;
        self.rearrange(&[0, 1], Some(operator))
    }

    /// Puts operand `order[i]` in place `i`, and changes the operator if one is given.
    ///
    /// An operand moves with its parentheses. Comments and spacing between operands stay.
    pub fn rearrange(
        &self,
        order: &[usize],
        operator: Option<Operator>,
    ) -> Result<Splice, SpliceError> {
        let origin = self.origin().ok_or(SpliceError::NoSource)?;
        let operands = self.operands();
        if !is_permutation(order, operands.len()) {
            return Err(SpliceError::NotAPermutation);
        }
        let mut writer = Writer::new(origin);
        match (self.shape(), operator) {
            (Shape::Binary(binary), _) => {
                writer.binary(binary, order[0] == 1, operator.unwrap_or(binary.operator))?;
            }
            (_, Some(_)) => return Err(SpliceError::NoOperator),
            (_, None) => {
                for (place, &from) in order.iter().enumerate() {
                    if place != from {
                        let text = origin.file.borrow(span_of(&operands[from])?);
                        writer.replace(span_of(&operands[place])?, text);
                    }
                }
            }
        }
        Ok(writer.finish())
    }
}

/// Joins replacements, given from left to right, into one edit.
struct Writer<'a> {
    origin: &'a Origin,
    file: &'a ParsedFile,
    span: Option<Span>,
    text: String,
    /// All but its edit.
    splice: Splice,
}

impl<'a> Writer<'a> {
    fn new(origin: &'a Origin) -> Self {
        let (file, text) = (&origin.file, String::with_capacity(64));
        Self {
            origin,
            file,
            span: None,
            text,
            splice: Splice::default(),
        }
    }

    fn binary(
        &mut self,
        binary: &Binary,
        swaps: bool,
        operator: Operator,
    ) -> Result<(), SpliceError> {
        if !swaps && operator == binary.operator {
            return Ok(());
        }
        let [old_left, old_right] = &binary.operands;
        if old_left.binding == Binding::Fixed {
            return Err(SpliceError::Misplaced);
        }
        let [left, right] = [swaps, !swaps].map(|side| &binary.operands[usize::from(side)]);
        let (span, around) = (self.origin.span, self.origin.surroundings);
        let operator_span = binary.operator_span.ok_or(SpliceError::NoSource)?;
        let left_text = self.file.borrow(span_of(left)?);
        let right_text = self.file.borrow(span_of(right)?);
        let starts = around.cannot_begin_with;
        let is_misread = |text| starts.iter().any(|start| begins_with(text, start));

        let wraps_all = around.slot.needs_parentheses(Binding::Operator(operator))
            || (around.forbids_in && operator == Operator::In);
        let wraps_left = Slot::LeftOf(operator).needs_parentheses(left.binding)
            || (swaps && !wraps_all && is_misread(left_text));
        let wraps_right = Slot::RightOf(operator).needs_parentheses(right.binding);
        // A start that is only lucky to parse could not be put back, so it is not moved away.
        let is_one_way = swaps && is_misread(right_text);
        if is_one_way || (wraps_all || wraps_left) && is_misread("(") {
            return Err(SpliceError::Misplaced);
        }

        if wraps_all {
            self.replace(Span::new(span.start, span.start), "(");
        }
        if swaps || wraps_left {
            self.operand(span_of(old_left)?, left_text, wraps_left);
        }
        // A regular expression would take `in` for its flags, and `1.` for more of the number.
        let absorbs_word = !wraps_left
            && matches!(operator, Operator::In | Operator::InstanceOf)
            && left_text.ends_with(['/', '.'])
            && span_of(old_left)?.end == operator_span.start;
        if absorbs_word {
            self.replace(Span::new(operator_span.start, operator_span.start), " ");
            self.splice.adds_spaces = true;
        }
        if operator != binary.operator {
            self.replace(operator_span, operator.symbol());
        }
        if swaps || wraps_right {
            self.operand(span_of(old_right)?, right_text, wraps_right);
        }
        if wraps_all {
            self.replace(Span::new(span.end, span.end), ")");
        }
        self.splice.adds_parentheses = wraps_all || wraps_left || wraps_right;
        self.compare_parentheses(binary, swaps, operator);
        Ok(())
    }

    /// Notes whether the parentheses that stay are needed as they were.
    fn compare_parentheses(&mut self, binary: &Binary, swaps: bool, operator: Operator) {
        let file = self.file;
        let mut note = |was_needed: bool, is_needed: bool| {
            self.splice.makes_parentheses_redundant |= was_needed && !is_needed;
            self.splice.makes_parentheses_necessary |= is_needed && !was_needed;
        };
        for (operand, is_left) in binary.operands.iter().zip([true, false]) {
            let node = operand.node.and_then(|id| file.node(id));
            if let Some(node) = node.filter(|node| node.has(Role::PARENTHESES)) {
                let inner = binding_of(node.without_parentheses());
                note(
                    Slot::beside(binary.operator, is_left).needs_parentheses(inner),
                    Slot::beside(operator, is_left != swaps).needs_parentheses(inner),
                );
            }
        }
        if let Some(slot) = file.node(self.origin.node).and_then(slot_of_parentheses) {
            note(
                slot.needs_parentheses(Binding::Operator(binary.operator)),
                slot.needs_parentheses(Binding::Operator(operator)),
            );
        }
    }

    fn operand(&mut self, span: Span, text: &str, wraps: bool) {
        if wraps {
            self.replace(span, &format!("({text})"))
        } else {
            self.replace(span, text)
        }
    }

    fn replace(&mut self, span: Span, text: &str) {
        let done = self.span.unwrap_or(Span::new(span.start, span.start));
        self.push(done.end, self.file.borrow(Span::new(done.end, span.start)));
        self.push(span.start, text);
        self.span = Some(Span::new(done.start, span.end));
    }

    /// Appends text that takes over from the original at byte `at`.
    fn push(&mut self, at: u32, text: &str) {
        self.separate(at, text.bytes().next());
        self.text.push_str(text);
    }

    fn separate(&mut self, at: u32, next: Option<u8>) {
        let old_last = at.checked_sub(1).and_then(|before| self.file.byte(before));
        let last = self.text.bytes().next_back().or(old_last);
        if would_merge(last, next) && (last, next) != (old_last, self.file.byte(at)) {
            self.text.push(' ');
            self.splice.adds_spaces = true;
        }
    }

    fn finish(mut self) -> Splice {
        let start = self.origin.span.start;
        let span = self.span.unwrap_or(Span::new(start, start));
        let next = self.file.byte(span.end);
        // An operand that moves to the end may absorb a word after the site, too.
        let is_last = span.end == self.origin.span.end;
        if is_last && self.text.ends_with(['/', '.']) && next.is_some_and(is_word) {
            self.text.push(' ');
            self.splice.adds_spaces = true;
        }
        self.separate(span.end, next);
        Splice {
            edit: Edit::new(span, self.text),
            needs_check: self.origin.surroundings.is_ambiguous,
            ..self.splice
        }
    }
}

/// Where the parentheses around a node stand, if it has some and they are an operand.
fn slot_of_parentheses(node: Node<'_>) -> Option<Slot> {
    let pairs = node
        .ancestors()
        .take_while(|above| above.has(Role::PARENTHESES));
    let outermost = pairs.last()?;
    let parent = outermost.parent()?;
    let is_left = parent.span().start == outermost.span().start;
    Some(Slot::beside(operator_of(parent)?, is_left))
}

/// What needs parentheses beside every operator counts as tight, since no operator changes that.
fn binding_of(node: Node<'_>) -> Binding {
    const UNARY: [&str; 8] = ["-", "+", "!", "~", "typeof", "void", "delete", "await"];
    let first = node.tokens().next().map_or("", |token| token.text);
    match operator_of(node) {
        Some(operator) => Binding::Operator(operator),
        None if UNARY.contains(&first) && node.children().count() == 1 => Binding::Prefix,
        None => Binding::Tight,
    }
}

fn operator_of(node: Node<'_>) -> Option<Operator> {
    Operator::from_symbol(node.has(Role::BINARY).then_some(node)?.infix()?)
}

fn span_of(operand: &Operand) -> Result<Span, SpliceError> {
    operand.span.ok_or(SpliceError::NoSource)
}

fn is_permutation(order: &[usize], len: usize) -> bool {
    if len == 2 {
        return matches!(order, [0, 1] | [1, 0]);
    }
    let mut sorted = order.to_vec();
    sorted.sort_unstable();
    sorted.into_iter().eq(0..len)
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\') || !byte.is_ascii()
}

fn begins_with(text: &str, start: &str) -> bool {
    let continues_word =
        |rest: &str| start.bytes().all(is_word) && rest.bytes().next().is_some_and(is_word);
    text.strip_prefix(start)
        .is_some_and(|rest| !continues_word(rest))
}

/// Whether tokens that end and begin with these bytes could be read as one, or as a comment.
fn would_merge(last: Option<u8>, next: Option<u8>) -> bool {
    let (Some(last), Some(next)) = (last, next) else {
        return false;
    };
    (is_word(last) && is_word(next))
        || matches!(
            &[last, next],
            b"++" | b"--" | b"//" | b"/*" | b"<<" | b"<!" | b"</" | b">>" | b">=" | b"->" | b"!="
        )
}
