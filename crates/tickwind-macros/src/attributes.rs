//! Reading `#[data(...)]`.

use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{Attribute, Expr, ExprRange, LitStr, RangeLimits};

/// What the attributes of one type, variant or field say.
#[derive(Default)]
pub(crate) struct Attributes {
    was: Vec<LitStr>,
    dropped: Vec<LitStr>,
    pub default: Option<Expr>,
    pub precision: Option<Expr>,
    pub range: Option<(Box<Expr>, Box<Expr>)>,
}

impl Attributes {
    /// Any key that is not `allowed` in this place is an error.
    pub fn parse(attributes: &[Attribute], allowed: &[&str]) -> syn::Result<Self> {
        let mut found = Self::default();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("data")) {
            attribute.parse_nested_meta(|meta| {
                match allowed.iter().find(|key| meta.path.is_ident(key)).copied() {
                    Some("was") => found.was.push(meta.value()?.parse()?),
                    Some("dropped") => found.dropped.push(meta.value()?.parse()?),
                    Some("default") => found.default = Some(meta.value()?.parse()?),
                    Some("precision") => found.precision = Some(meta.value()?.parse()?),
                    Some("range") => match meta.value()?.parse()? {
                        ExprRange {
                            start: Some(low),
                            limits: RangeLimits::Closed(_),
                            end: Some(high),
                            ..
                        } => found.range = Some((low, high)),
                        _ => return Err(meta.error("expected a range of the form `LOW..=HIGH`")),
                    },
                    _ if allowed.is_empty() => {
                        return Err(meta.error("this belongs on a variant or a field"));
                    }
                    _ => return Err(meta.error(format!("expected `{}`", allowed.join("` or `")))),
                }
                Ok(())
            })?;
        }
        Ok(found)
    }

    /// The former names, as a constant slice.
    pub fn was(&self) -> Tokens {
        let names = &self.was;
        quote!(&[#(#names),*])
    }

    /// The fields that are meant to go, as a constant slice.
    pub fn dropped(&self) -> Tokens {
        let names = &self.dropped;
        quote!(&[#(#names),*])
    }
}
