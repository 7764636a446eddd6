//! One field of a derived type, with its `#[data(...)]` attribute.

use crate::attributes::Attributes;
use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote};
use syn::{Ident, Member, Type};

pub(crate) struct Field<'a> {
    pub member: Member,
    /// What the field is called in a pattern.
    pub binding: Ident,
    kind: &'a Type,
    attributes: Attributes,
    /// A constant expression of type `Rounding`.
    rounding: Option<Tokens>,
    wire: &'a Tokens,
}

pub(crate) fn fields<'a>(fields: &'a syn::Fields, wire: &'a Tokens) -> syn::Result<Vec<Field<'a>>> {
    let parsed = fields.members().zip(fields).enumerate().map(|(index, (member, field))| {
        let attributes =
            Attributes::parse(&field.attrs, &["range", "precision", "was", "default"])?;
        let (binding, kind) = (format_ident!("field_{index}"), &field.ty);
        let rounding = rounding(&attributes, kind, wire);
        Ok(Field { member, binding, kind, attributes, rounding, wire })
    });
    parsed.collect()
}

fn rounding(attributes: &Attributes, kind: &Type, wire: &Tokens) -> Option<Tokens> {
    let range = attributes
        .range
        .as_ref()
        .map(|(low, high)| quote!(::core::option::Option::Some(((#low) as f64, (#high) as f64))));
    let step = match &attributes.precision {
        Some(step) => quote!((#step) as f64),
        None if range.is_none() => return None,
        None => quote!({
            ::core::assert!(<#kind as #wire::Rounded>::WHOLE, "a `range` of floats needs a `precision`");
            1.0
        }),
    };
    let range = range.unwrap_or_else(|| quote!(::core::option::Option::None));
    Some(quote!(const { #wire::Rounding::new(#step, #range) }))
}

impl Field<'_> {
    pub fn rounds(&self) -> Tokens {
        let (kind, wire) = (self.kind, self.wire);
        if self.rounding.is_some() { quote!(true) } else { quote!(<#kind as #wire::Data>::ROUNDS) }
    }

    pub fn write(&self, packed: bool) -> Tokens {
        let (binding, wire) = (&self.binding, self.wire);
        match (packed, &self.rounding) {
            (false, _) => quote!(#wire::Data::write(#binding, out)),
            (true, None) => quote!(#wire::Data::write_packed(#binding, out)),
            (true, Some(rounding)) => {
                quote!(#wire::Rounded::write_rounded(#binding, #rounding, out))
            }
        }
    }

    pub fn read(&self, packed: bool) -> Tokens {
        let wire = self.wire;
        match (packed, &self.rounding) {
            (false, _) => quote!(#wire::Data::read(input)?),
            (true, None) => quote!(#wire::Data::read_packed(input)?),
            (true, Some(rounding)) => quote!(#wire::Rounded::read_rounded(#rounding, input)?),
        }
    }

    fn name(&self) -> String {
        match &self.member {
            Member::Named(ident) => ident.to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        }
    }

    /// Its `Member` in the type's layout. In a struct, `whole` is the struct's default, if it has one.
    pub fn layout(&self, in_struct: bool) -> Tokens {
        let Self { kind, wire, member, .. } = self;
        let (name, was) = (self.name(), self.attributes.was());
        let given = match &self.attributes.default {
            Some(default) => {
                quote!(::core::option::Option::Some(&::core::convert::identity::<#kind>(#default)))
            }
            None if in_struct => quote!(match &whole {
                ::core::option::Option::Some(whole) => ::core::option::Option::Some(&whole.#member),
                ::core::option::Option::None => ::core::option::Option::None,
            }),
            None => quote!(::core::option::Option::None),
        };
        quote!(#wire::Member::field::<#kind>(#name, #was, #given, #wire::DefaultOf::<#kind>::get()))
    }

    /// The field's name and schema, as a pair.
    pub fn schema(&self) -> Tokens {
        let (kind, wire) = (self.kind, self.wire);
        let name = self.name();
        match &self.rounding {
            Some(rounding) => quote!((#name.into(), (#rounding).schema::<#kind>())),
            None => quote!((#name.into(), <#kind as #wire::Data>::schema())),
        }
    }
}
