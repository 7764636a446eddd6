//! The derives of Tickwind. Use them through `tickwind`, `tickwind-ecs` or `tickwind-wire`.

mod attributes;
mod data;
mod field;
mod sources;

use proc_macro::TokenStream;
use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote};
use syn::{DeriveInput, parse_macro_input};

/// The engine's crates that define components, whose ids are set apart from a game's.
const ENGINE_CRATES: [&str; 7] = [
    "tickwind",
    "tickwind_ecs",
    "tickwind_host",
    "tickwind_mechanics",
    "tickwind_net",
    "tickwind_plugins",
    "tickwind_sim",
];

/// Derives `Data` for a struct or enum whose fields are all `Data`.
///
/// A number or vector may be marked `#[data(range = LOW..=HIGH, precision = STEP)]`, with either
/// part or both, to round it in the packed form.
///
/// For reading what earlier versions of the type stored:
///
/// | attribute | on | says |
/// | --- | --- | --- |
/// | `was = "name"` | a field, a variant or a component | that it was renamed; may be repeated |
/// | `dropped = "name"` | a struct or a variant | that a field is meant to go; may be repeated |
/// | `default = VALUE` | a field | what it is where nothing was stored |
///
/// Without `default`, a new field is as in its struct's `Default`, or else its own type's, or else zero.
#[proc_macro_derive(Data, attributes(data))]
pub fn derive_data(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let derived =
        data::attributes(&input, false).and_then(|own| data::derive(&input, own, &wire_path()));
    derived.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Derives `Component` and `Data`, which give a type its rewind, hash, encoding and field names.
///
/// The component is known in files and packets by the type's name.
#[proc_macro_derive(Component, attributes(data))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    component(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn component(input: &DeriveInput) -> syn::Result<Tokens> {
    if !input.generics.params.is_empty() {
        let reason = "a component cannot be generic, since its name must tell it from all others";
        return Err(syn::Error::new_spanned(&input.generics, reason));
    }
    let own = data::attributes(input, true)?;
    let (was, data) = (own.was(), data::derive(input, own, &wire_path())?);
    let (ecs, ident) = (ecs_path(), &input.ident);
    let name = ident.to_string();
    let is_engines =
        std::env::var("CARGO_CRATE_NAME").is_ok_and(|it| ENGINE_CRATES.contains(&&*it));
    let id = if is_engines { format!("tickwind::{name}") } else { name.clone() };
    let is_internal = is_engines && !matches!(input.vis, syn::Visibility::Public(_));
    let sources = sources::hash();
    Ok(quote! {
        #data
        impl #ecs::Component for #ident {
            const NAME: &'static str = #name;
            const ID: &'static str = #id;
            const FORMER_IDS: &'static [&'static str] = #was;
            const SOURCE_HASH: u64 = #sources;
            const IS_INTERNAL: bool = #is_internal;
        }
        #ecs::link_component!(#ident);
    })
}

/// The path by which the calling crate knows `package`, if it depends on it.
fn dependency(package: &str) -> Option<Tokens> {
    let name = match crate_name(package).ok()? {
        FoundCrate::Itself => package.replace('-', "_"),
        FoundCrate::Name(name) => name,
    };
    let name = format_ident!("{name}");
    Some(quote!(::#name))
}

fn ecs_path() -> Tokens {
    dependency("tickwind-ecs").unwrap_or_else(|| {
        let engine = dependency("tickwind").unwrap_or_else(|| quote!(::tickwind));
        quote!(#engine::ecs)
    })
}

fn wire_path() -> Tokens {
    dependency("tickwind-wire").unwrap_or_else(|| {
        let ecs = ecs_path();
        quote!(#ecs::wire)
    })
}
