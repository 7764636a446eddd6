//! The `Data` derive. A struct is coded as an enum of one variant, whose tag takes no bits.

use crate::attributes::Attributes;
use crate::field::{Field, fields};
use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{DeriveInput, parse_quote};

/// One way to build the type: `Self` or `Self::Variant`, with its fields.
struct Variant<'a> {
    path: Tokens,
    name: String,
    fields: Vec<Field<'a>>,
    attributes: Attributes,
}

/// The attributes on the type itself. Only a component's name is stored, so only it has former ones.
pub(crate) fn attributes(input: &DeriveInput, is_component: bool) -> syn::Result<Attributes> {
    let is_struct = matches!(input.data, syn::Data::Struct(_));
    let allowed = [is_component.then_some("was"), is_struct.then_some("dropped")];
    Attributes::parse(&input.attrs, &allowed.into_iter().flatten().collect::<Vec<_>>())
}

pub(crate) fn derive(input: &DeriveInput, own: Attributes, wire: &Tokens) -> syn::Result<Tokens> {
    let variants = variants(input, own, wire)?;
    let layout = layout(input, &variants, wire);
    let rounds = variants.iter().flat_map(|variant| &variant.fields).map(Field::rounds);
    let blank = variants[0].build(|_| quote!(#wire::Data::blank()));
    let (exact, packed) = (codec(&variants, false, wire), codec(&variants, true, wire));
    let schema = if matches!(input.data, syn::Data::Enum(_)) {
        let variants = variants.iter().map(|variant| {
            let (name, schema) = (&variant.name, variant.schema(wire));
            quote!((#name.into(), #schema))
        });
        quote!(#wire::Schema::Choice(::std::vec![#(#variants),*]))
    } else {
        variants[0].schema(wire)
    };

    let mut generics = input.generics.clone();
    for parameter in generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(#wire::Data));
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let ident = &input.ident;
    Ok(quote! {
        #[automatically_derived]
        #[allow(clippy::unnecessary_cast, unused_parens)]
        impl #parameters #wire::Data for #ident #arguments #bounds {
            const ROUNDS: bool = false #(|| #rounds)*;
            fn blank() -> Self {
                #blank
            }
            fn schema() -> #wire::Schema {
                #schema
            }
            // Inline, so that it is compiled only where it is used.
            #[inline]
            #[allow(unused_imports, unused_variables)]
            fn layout() -> #wire::Layout {
                use #wire::NoDefault as _;
                #layout
            }
            #exact
            #packed
        }
    })
}

fn layout(input: &DeriveInput, variants: &[Variant<'_>], wire: &Tokens) -> Tokens {
    let name = input.ident.to_string();
    if matches!(input.data, syn::Data::Struct(_)) {
        let layout = variants[0].layout(&name, true, wire);
        return quote!(let whole = #wire::DefaultOf::<Self>::get(); #layout);
    }
    let variants = variants.iter().map(|variant| {
        let (own, was) = (&variant.name, variant.attributes.was());
        let layout = variant.layout(&format!("{name}::{own}"), false, wire);
        quote!(#wire::Member::new(#own, #was, #layout))
    });
    quote!(#wire::Layout::choice(::std::vec![#(#variants),*]).declared(#name, &[]))
}

fn variants<'a>(
    input: &'a DeriveInput,
    own: Attributes,
    wire: &'a Tokens,
) -> syn::Result<Vec<Variant<'a>>> {
    match &input.data {
        syn::Data::Struct(item) => Ok(vec![Variant {
            path: quote!(Self),
            name: String::new(),
            fields: fields(&item.fields, wire)?,
            attributes: own,
        }]),
        syn::Data::Enum(item) if !item.variants.is_empty() => {
            let variants = item.variants.iter().map(|variant| {
                let (ident, fields) = (&variant.ident, fields(&variant.fields, wire)?);
                let attributes = Attributes::parse(&variant.attrs, &["was", "dropped"])?;
                Ok(Variant {
                    path: quote!(Self::#ident),
                    name: ident.to_string(),
                    fields,
                    attributes,
                })
            });
            variants.collect()
        }
        _ => Err(syn::Error::new_spanned(
            &input.ident,
            "expected a struct, or an enum with variants",
        )),
    }
}

/// The methods that write and read one of the two forms.
fn codec(variants: &[Variant<'_>], packed: bool, wire: &Tokens) -> Tokens {
    let count = variants.len();
    let writes = variants.iter().enumerate().map(|(tag, variant)| {
        let pattern = variant.build(|field| {
            let binding = &field.binding;
            quote!(#binding)
        });
        let writes = variant.fields.iter().map(|field| field.write(packed));
        quote!(#pattern => {
            #wire::Sink::choice(out, #tag, #count);
            #(#writes;)*
        })
    });
    let reads = variants.iter().enumerate().map(|(tag, variant)| {
        let value = variant.build(|field| field.read(packed));
        quote!(#tag => #value)
    });
    let (write, read) = if packed {
        (quote!(write_packed), quote!(read_packed))
    } else {
        (quote!(write), quote!(read))
    };
    quote! {
        #[inline]
        fn #write(&self, out: &mut impl #wire::Sink) {
            match self { #(#writes)* }
        }
        fn #read(input: &mut impl #wire::Source) -> ::core::result::Result<Self, #wire::DecodeError> {
            ::core::result::Result::Ok(match #wire::Source::choice(input, #count)? {
                #(#reads,)*
                _ => ::core::unreachable!("`choice` checks its range"),
            })
        }
    }
}

impl Variant<'_> {
    /// An expression or pattern with `part` for each field.
    fn build(&self, part: impl Fn(&Field<'_>) -> Tokens) -> Tokens {
        let (path, members) = (&self.path, self.fields.iter().map(|field| &field.member));
        let parts = self.fields.iter().map(part);
        quote!(#path { #(#members: #parts),* })
    }

    fn layout(&self, name: &str, is_struct: bool, wire: &Tokens) -> Tokens {
        let fields = self.fields.iter().map(|field| field.layout(is_struct));
        let dropped = self.attributes.dropped();
        quote!(#wire::Layout::record(::std::vec![#(#fields),*]).declared(#name, #dropped))
    }

    fn schema(&self, wire: &Tokens) -> Tokens {
        let fields = self.fields.iter().map(Field::schema);
        quote!(#wire::Schema::Record(::std::vec![#(#fields),*]))
    }
}
