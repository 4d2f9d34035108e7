//! Binary operators and their precedence.

use std::str::FromStr;

use crate::UnknownName;

macro_rules! operators {
    ($($name:ident $symbol:literal $precedence:literal,)*) => {
        /// A binary operator. Java's are a subset of JavaScript's, with the same precedence.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize, strum::Display)]
        #[non_exhaustive]
        pub enum Operator {
            $(#[doc = concat!("`", $symbol, "`")]
            #[serde(rename = $symbol)] #[strum(to_string = $symbol)] $name,)*
        }

        impl Operator {
            /// Every operator.
            pub const ALL: &'static [Operator] = &[$(Self::$name),*];

            /// How it is written.
            pub const fn symbol(self) -> &'static str {
                match self { $(Self::$name => $symbol,)* }
            }

            /// How tightly it binds: higher is tighter.
            pub const fn precedence(self) -> u8 {
                match self { $(Self::$name => $precedence,)* }
            }

            /// The operator that is written so.
            pub fn from_symbol(symbol: &str) -> Option<Self> {
                match symbol { $($symbol => Some(Self::$name),)* _ => None }
            }
        }
    };
}

operators! {
    Multiply "*" 10,
    Remainder "%" 10,
    Divide "/" 10,
    Add "+" 9,
    Subtract "-" 9,
    ShiftRight ">>" 8,
    ShiftLeft "<<" 8,
    UnsignedShiftRight ">>>" 8,
    Greater ">" 7,
    Less "<" 7,
    GreaterOrEqual ">=" 7,
    LessOrEqual "<=" 7,
    In "in" 7,
    InstanceOf "instanceof" 7,
    Equal "==" 6,
    NotEqual "!=" 6,
    StrictEqual "===" 6,
    StrictNotEqual "!==" 6,
    BitAnd "&" 5,
    BitXor "^" 4,
    BitOr "|" 3,
    And "&&" 2,
    Or "||" 1,
    Coalesce "??" 1,
    Power "**" 11,
}

impl Operator {
    /// The 23 operators that the `paper` protocol draws from: all but `??` and `**`.
    pub const PAPER: &'static [Operator] = Self::ALL.split_at(23).0;

    /// Whether it is `&&`, `||` or `??`.
    pub const fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Coalesce)
    }
}

impl FromStr for Operator {
    type Err = UnknownName;

    fn from_str(symbol: &str) -> Result<Self, UnknownName> {
        Self::from_symbol(symbol).ok_or_else(|| UnknownName::new("operator", symbol, Self::ALL))
    }
}
