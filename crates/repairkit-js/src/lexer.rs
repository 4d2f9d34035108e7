//! swc's lexer, wrapped to record tokens and to end the input when nesting gets too deep.
//!
//! swc's own `Capturing` misses the tokens of JSX children, and cannot stop the parser.

use repairkit_core::{Span, Token, TokenKind};
use swc_atoms::Atom;
use swc_common::BytePos;
use swc_ecma_ast::EsVersion;
use swc_ecma_parser::error::Error;
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::unstable::{Token as Swc, TokenAndSpan, TokenFlags, TokenValue};
use swc_ecma_parser::{Context, Lexer, SyntaxFlags};

use crate::stack::{Chains, Guard};

#[derive(Clone)]
pub(crate) struct Recorder<'a> {
    lexer: Lexer<'a>,
    guard: &'a Guard,
    tokens: Vec<TokenAndSpan>,
    chains: Chains,
}

impl<'a> Recorder<'a> {
    pub fn new(lexer: Lexer<'a>, guard: &'a Guard, text_len: usize) -> Self {
        Self {
            lexer,
            guard,
            tokens: Vec::with_capacity(text_len / 6),
            chains: Chains::default(),
        }
    }

    /// The tokens inside `text`, which starts at swc's position `origin`.
    ///
    /// `names` are the sorted offsets of identifiers, since `in` is no keyword in `a.in`.
    pub fn tokens(&self, text: &str, origin: u32, names: &[u32]) -> Vec<Token> {
        let mut names = names.iter().copied().peekable();
        let mut tokens = Vec::<Token>::with_capacity(self.tokens.len());
        let mut follows_hash = false;
        for &TokenAndSpan { token, span, .. } in &self.tokens {
            let Some(start) = span.lo.0.checked_sub(origin) else {
                continue;
            };
            let mut span = Span::new(start, span.hi.0 - origin);
            let mut kind = kind_of(token);
            if kind == TokenKind::Keyword {
                while names.next_if(|&name| name < start).is_some() {}
                if names.peek() == Some(&start) {
                    kind = TokenKind::Identifier;
                }
            } else if token == Swc::JSXText {
                let piece = text.get(span.range()).unwrap_or("");
                let start = span.end - piece.trim_start().len() as u32;
                span = Span::new(start, start + piece.trim().len() as u32);
            }
            if std::mem::replace(&mut follows_hash, token == Swc::Hash)
                && let Some(hash) = tokens.pop()
            {
                (kind, span.start) = (TokenKind::Identifier, hash.span.start);
            }
            if token != Swc::Shebang && !span.is_empty() && span.end as usize <= text.len() {
                tokens.push(Token { kind, span });
            }
        }
        tokens
    }

    #[inline(always)]
    fn record(&mut self, token: TokenAndSpan) -> TokenAndSpan {
        if self.chains.is_too_long_with(token.token) || self.tokens.len() > self.guard.most_tokens {
            self.guard.trip();
        }
        // A token that is read again, in the light of the grammar, replaces its first reading.
        let overlaps = |last: &mut TokenAndSpan| last.span.hi > token.span.lo;
        while self.tokens.pop_if(overlaps).is_some() {}
        if token.token != Swc::Eof {
            self.tokens.push(token);
        }
        token
    }
}

fn kind_of(token: Swc) -> TokenKind {
    match token {
        Swc::Str => TokenKind::String,
        Swc::Num | Swc::BigInt => TokenKind::Number,
        Swc::Regex => TokenKind::Regex,
        Swc::Template
        | Swc::NoSubstitutionTemplateLiteral
        | Swc::TemplateHead
        | Swc::TemplateMiddle
        | Swc::TemplateTail
        | Swc::JSXText => TokenKind::Text,
        Swc::Ident | Swc::JSXName | Swc::Module => TokenKind::Identifier,
        _ if token.is_keyword() => TokenKind::Keyword,
        _ if token.is_known_ident() => TokenKind::Identifier,
        _ => TokenKind::Punctuation,
    }
}

macro_rules! forward {
    (& $(fn $name:ident($($arg:ident: $type:ty),*) $(-> $out:ty)?;)*) => {
        $(#[inline] fn $name(&self, $($arg: $type),*) $(-> $out)? { self.lexer.$name($($arg),*) })*
    };
    (mut $(fn $name:ident($($arg:ident: $type:ty),*) $(-> $out:ty)?;)*) => {
        $(#[inline] fn $name(&mut self, $($arg: $type),*) $(-> $out)? { self.lexer.$name($($arg),*) })*
    };
    (record $(fn $name:ident($($arg:ident: $type:ty),*);)*) => {
        $(fn $name(&mut self, $($arg: $type),*) -> TokenAndSpan {
            let token = self.lexer.$name($($arg),*);
            self.record(token)
        })*
    };
}

impl<'a> Tokens for Recorder<'a> {
    type Checkpoint = (
        <Lexer<'a> as Tokens>::Checkpoint,
        usize,
        [Option<TokenAndSpan>; 2],
    );

    #[inline]
    fn next_token(&mut self) -> TokenAndSpan {
        if self.guard.must_stop() {
            let end = self.lexer.end_pos();
            return TokenAndSpan::new(Swc::Eof, swc_common::Span::new(end, end), true);
        }
        let token = self.lexer.next_token();
        self.record(token)
    }

    // The current and the peeked token may be read again before the checkpoint is loaded.
    fn checkpoint_save(&self) -> Self::Checkpoint {
        let settled = self.tokens.len().saturating_sub(2);
        let unsettled = [settled, settled + 1].map(|index| self.tokens.get(index).copied());
        (self.lexer.checkpoint_save(), settled, unsettled)
    }

    fn checkpoint_load(&mut self, (lexer, settled, unsettled): Self::Checkpoint) {
        self.tokens.truncate(settled);
        self.tokens.extend(unsettled.into_iter().flatten());
        self.lexer.checkpoint_load(lexer);
    }

    fn try_load_lookahead(&mut self, (lexer, ..): Self::Checkpoint) -> bool {
        self.lexer.try_load_lookahead(lexer)
    }

    fn update_token_flags(&mut self, update: impl FnOnce(&mut TokenFlags)) {
        self.lexer.update_token_flags(update);
    }

    forward! { record
        fn first_token();
        fn scan_jsx_token();
        fn scan_jsx_open_el_terminal_token();
        fn rescan_jsx_open_el_terminal_token(reset: BytePos);
        fn rescan_jsx_token(reset: BytePos);
        fn rescan_type_gt(span: swc_common::Span);
        fn scan_jsx_identifier(start: BytePos);
        fn scan_jsx_attribute_value();
        fn rescan_template_token(start: BytePos, start_with_back_tick: bool);
    }

    forward! { &
        fn ctx() -> Context;
        fn syntax() -> SyntaxFlags;
        fn target() -> EsVersion;
        fn read_string(span: swc_common::Span) -> &str;
        fn read_atom(span: swc_common::Span) -> Atom;
        fn start_pos() -> BytePos;
        fn end_pos() -> BytePos;
        fn has_errors() -> bool;
        fn diagnostic_checkpoint_save() -> (usize, usize);
        fn token_flags() -> TokenFlags;
        fn clone_token_value() -> Option<TokenValue>;
        fn get_token_value() -> Option<&TokenValue>;
    }

    forward! { mut
        fn set_ctx(ctx: Context);
        fn ctx_mut() -> &mut Context;
        fn set_expr_allowed(allow: bool);
        fn set_next_regexp(start: Option<BytePos>);
        fn add_error(error: Error);
        fn add_module_mode_error(error: Error);
        fn take_errors() -> Vec<Error>;
        fn take_script_module_errors() -> Vec<Error>;
        fn diagnostic_checkpoint_load(checkpoint: (usize, usize));
        fn set_defer_comments(defer: bool);
        fn swap_defer_comments(defer: bool) -> Option<bool>;
        fn finalize_comments();
        fn take_token_value() -> Option<TokenValue>;
        fn set_token_value(value: Option<TokenValue>);
    }
}
