//! Sites with source, tokens and an ESTree-shaped tree, made without a parser.

use repairkit_core::{
    Binary, Call, Node, Operand, Operator, ParsedFile, Role, Shape, Site, SiteKind, SourceFile,
    Span, Surroundings, Token, TokenKind, Tree, TreeBuilder,
};

/// A piece of JavaScript.
#[derive(Clone, Debug)]
pub enum Syntax {
    Token(TokenKind, String),
    /// White space and comments.
    Gap(&'static str),
    Node {
        kind: &'static str,
        field: &'static str,
        role: Role,
        children: Vec<Syntax>,
    },
}

/// An expression, and the operand that it reduces to.
#[derive(Clone, Debug)]
pub struct Expression {
    pub syntax: Syntax,
    pub operand: Operand,
}

/// A call or binary expression, to be written on line 2 of a file.
#[derive(Clone, Debug)]
pub struct Blueprint {
    pub head: Head,
    pub operands: Vec<Expression>,
    /// What follows each comma, or stands on both sides of the operator.
    pub gap: &'static str,
    /// The file's first line.
    pub preamble: &'static str,
}

#[derive(Clone, Debug)]
pub enum Head {
    Call(CallHead),
    Binary(Operator),
}

#[derive(Clone, Debug)]
pub struct CallHead {
    pub base: Option<String>,
    pub callee: String,
    pub is_new: bool,
}

impl Syntax {
    pub fn node(kind: &'static str, role: Role, children: impl Into<Vec<Syntax>>) -> Self {
        Self::Node {
            kind,
            field: "",
            role,
            children: children.into(),
        }
    }

    pub fn leaf(kind: &'static str, token: TokenKind, text: &str) -> Self {
        Self::node(kind, Role::NONE, [Self::Token(token, text.to_owned())])
    }

    pub fn identifier(name: &str) -> Self {
        Self::leaf("Identifier", TokenKind::Identifier, name)
    }

    pub fn member(object: &str, property: &str) -> Self {
        let parts = [
            Self::identifier(object).at("object"),
            Self::mark("."),
            Self::identifier(property).at("property"),
        ];
        Self::node("MemberExpression", Role::NONE, parts)
    }

    pub fn mark(text: &str) -> Self {
        let kind = if text.starts_with(char::is_alphabetic) {
            TokenKind::Keyword
        } else {
            TokenKind::Punctuation
        };
        Self::Token(kind, text.to_owned())
    }

    /// The node, in this field of its parent.
    pub fn at(mut self, name: &'static str) -> Self {
        if let Self::Node { field, .. } = &mut self {
            *field = name;
        }
        self
    }

    /// A file of statements and gaps.
    pub fn file(parts: Vec<Syntax>) -> Option<ParsedFile> {
        let (text, tokens, tree) = Self::node("Program", Role::NONE, parts).parsed();
        let source = SourceFile::new("awkward.js", text).ok()?;
        Some(ParsedFile::new(source, tokens, tree))
    }

    fn len(&self) -> u32 {
        match self {
            Self::Token(_, text) => text.len() as u32,
            Self::Gap(text) => text.len() as u32,
            Self::Node { children, .. } => children.iter().map(Self::len).sum(),
        }
    }

    fn parsed(&self) -> (String, Vec<Token>, Tree) {
        let (mut text, mut tokens, mut tree) = (String::new(), Vec::new(), TreeBuilder::default());
        self.emit(&mut text, &mut tokens, &mut tree);
        (text, tokens, tree.finish())
    }

    fn emit(&self, text: &mut String, tokens: &mut Vec<Token>, tree: &mut TreeBuilder) {
        let start = text.len() as u32;
        let span = Span::new(start, start + self.len());
        match self {
            Self::Token(kind, token) => {
                text.push_str(token);
                tokens.push(Token { kind: *kind, span });
            }
            Self::Gap(gap) => text.push_str(gap),
            Self::Node {
                kind,
                field,
                role,
                children,
            } => {
                tree.open(kind, field, *role, span);
                children
                    .iter()
                    .for_each(|child| child.emit(text, tokens, tree));
                tree.close();
            }
        }
    }
}

impl Blueprint {
    /// The expression, or for [`SiteKind::Line`] the line that holds it.
    pub fn site(&self, kind: SiteKind) -> Option<Site> {
        self.site_in(&self.file()?, kind)
    }

    /// As [`site`](Self::site), laid over the file of `fixed` as a planted bug is.
    pub fn mutant_of(&self, fixed: &Self, kind: SiteKind) -> Option<Site> {
        let (text, tokens, tree) = self.expression().at("right").parsed();
        let file = ParsedFile::overlay(assigned(&fixed.file()?)?, text, tokens, tree);
        self.site_in(&file, kind)
    }

    fn site_in(&self, file: &ParsedFile, kind: SiteKind) -> Option<Site> {
        if kind == SiteKind::Line {
            return Site::line(file, 2).ok();
        }
        let node = assigned(file)?;
        let mut shape = self.shape()?;
        let mut children = node.children();
        match &mut shape {
            Shape::Call(call) => {
                let callee = children.next()?;
                if let Some(base) = &mut call.base {
                    locate(base, callee.child("object")?);
                }
                locate(&mut call.callee, callee.child("property").unwrap_or(callee));
                for (operand, node) in call.arguments.iter_mut().zip(children) {
                    locate(operand, node);
                }
            }
            Shape::Binary(binary) => {
                let [left, right] = [children.next()?, children.next()?];
                locate(&mut binary.operands[0], left);
                locate(&mut binary.operands[1], right);
                let between = Span::new(left.span().end, right.span().start);
                binary.operator_span = Some(file.tokens(between).next()?.span);
            }
            _ => return None,
        }
        Some(Site::from_node(node, shape, Surroundings::default()))
    }

    /// The expression's names, without source.
    pub fn shape(&self) -> Option<Shape> {
        let operands = Vec::from_iter(self.operands.iter().map(|part| part.operand.clone()));
        Some(match &self.head {
            Head::Call(head) => {
                let base = head.base.as_ref().map(Operand::identifier);
                let mut call = Call::new(base, Operand::identifier(&head.callee), operands);
                call.is_new = head.is_new;
                Shape::Call(call)
            }
            Head::Binary(operator) => {
                let [left, right] = operands.try_into().ok()?;
                Shape::Binary(Binary::new(left, *operator, right))
            }
        })
    }

    /// `result = expression`, and the semicolon if it is wanted.
    pub fn statement(&self, has_semicolon: bool) -> Syntax {
        let (gap, none) = (Syntax::Gap(" "), Role::NONE);
        let assignment = [
            Syntax::identifier("result").at("left"),
            gap.clone(),
            Syntax::mark("="),
            gap,
            self.expression().at("right"),
        ];
        let assignment = Syntax::node("AssignmentExpression", none, assignment).at("expression");
        let mut parts = vec![assignment];
        parts.extend(has_semicolon.then(|| Syntax::mark(";")));
        Syntax::node("ExpressionStatement", Role::STATEMENT, parts).at("body")
    }

    fn file(&self) -> Option<ParsedFile> {
        let (preamble, end) = (Syntax::Gap(self.preamble), Syntax::Gap(" // end\n"));
        Syntax::file(vec![preamble, self.statement(true), end])
    }

    fn expression(&self) -> Syntax {
        let gap = Syntax::Gap(self.gap);
        let operand = |index: usize, field| self.operands[index].syntax.clone().at(field);
        match &self.head {
            Head::Binary(operator) => {
                let kind = if operator.is_logical() {
                    "LogicalExpression"
                } else {
                    "BinaryExpression"
                };
                let parts = [
                    operand(0, "left"),
                    gap.clone(),
                    Syntax::mark(operator.symbol()),
                    gap,
                    operand(1, "right"),
                ];
                Syntax::node(kind, Role::BINARY, parts)
            }
            Head::Call(head) => {
                let (kind, mut parts) = match head.is_new {
                    true => ("NewExpression", vec![Syntax::mark("new"), Syntax::Gap(" ")]),
                    false => ("CallExpression", Vec::new()),
                };
                let callee = match &head.base {
                    Some(base) => Syntax::member(base, &head.callee),
                    None => Syntax::identifier(&head.callee),
                };
                parts.extend([callee.at("callee"), Syntax::mark("(")]);
                for index in 0..self.operands.len() {
                    if index > 0 {
                        parts.extend([Syntax::mark(","), gap.clone()]);
                    }
                    parts.push(operand(index, "arguments"));
                }
                parts.push(Syntax::mark(")"));
                Syntax::node(kind, Role::CALL, parts)
            }
        }
    }
}

/// The blueprint's expression in its file.
fn assigned(file: &ParsedFile) -> Option<Node<'_>> {
    let statement = file.root().child("body")?;
    statement.child("expression")?.child("right")
}

fn locate(operand: &mut Operand, node: Node<'_>) {
    operand.span = Some(node.span());
    operand.node = Some(node.id());
}
