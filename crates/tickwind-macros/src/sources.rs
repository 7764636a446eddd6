//! A hash of the source of the crate that is being compiled.
//!
//! It must be equal for a server and a browser that are built from one checkout, on any systems. So
//! it covers the text of every module, whatever its `cfg`, and no path or line ending.

use proc_macro2::{Delimiter, TokenStream as Tokens, TokenTree};
use quote::quote;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use syn::LitStr;

/// A constant expression of type `u64`.
pub(crate) fn hash() -> Tokens {
    // A compiler's process expands one crate.
    static SOURCES: OnceLock<Sources> = OnceLock::new();
    let Sources { hash, conditional, .. } = SOURCES.get_or_init(Sources::of_this_crate);
    // Cargo builds a crate again only for a change in a file that the compiler has read.
    let watched = conditional.iter().filter_map(|path| path.to_str());
    quote!({
        #(const _: &[u8] = ::core::include_bytes!(#watched);)*
        #hash
    })
}

#[derive(Default)]
struct Sources {
    hash: u64,
    seen: Vec<PathBuf>,
    /// The files that the compiler may not read in this build.
    conditional: Vec<PathBuf>,
}

/// Where the modules of one file, or of one inline module, are.
struct Scope<'a> {
    file: &'a Path,
    /// What `#[path]` is relative to.
    base: &'a Path,
    /// Where `mod name;` is looked for.
    modules: &'a Path,
    conditional: bool,
}

impl Sources {
    fn of_this_crate() -> Self {
        let is_rust = |path: &PathBuf| path.extension().is_some_and(|it| it == "rs");
        // A long command line is passed in a file, and then only this module is known.
        let root = std::env::args_os().skip(1).map(PathBuf::from).find(is_rust);
        let mut sources = Self::default();
        if let Some(root) = root.or_else(|| proc_macro::Span::call_site().local_file()) {
            sources.add_file(&root, true, false);
            // A game's `main.rs` may add systems to what its library defines.
            if root.ends_with("lib.rs") {
                sources.add_file(&root.with_file_name("main.rs"), true, true);
            }
        }
        sources
    }

    /// Hashes a file, and gives its text unless it is missing or was hashed before.
    fn add_text(&mut self, path: &Path, conditional: bool) -> Option<String> {
        let whole = std::path::absolute(path).ok().filter(|path| !self.seen.contains(path))?;
        let text = std::fs::read_to_string(path).ok()?;
        let text = text.trim_start_matches('\u{feff}').replace('\r', "");
        // FNV-1a.
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        self.hash = text.bytes().fold(self.hash ^ 0xcbf2_9ce4_8422_2325, step);
        self.conditional.extend(conditional.then(|| whole.clone()));
        self.seen.push(whole);
        Some(text)
    }

    /// A file that `owns_folder`, as `mod.rs` does, has its modules beside it.
    fn add_file(&mut self, file: &Path, owns_folder: bool, conditional: bool) {
        let Some(Ok(tokens)) = self.add_text(file, conditional).map(|text| text.parse()) else {
            return;
        };
        let base = file.parent().unwrap_or(file);
        let modules = if owns_folder { base.into() } else { file.with_extension("") };
        self.scan(tokens, &Scope { file, base, modules: &modules, conditional });
    }

    /// Follows each `mod`, `include!` and `include_str!` among `tokens`.
    fn scan(&mut self, tokens: Tokens, scope: &Scope<'_>) {
        use TokenTree::{Group, Ident, Punct};
        let tokens: Vec<_> = tokens.into_iter().collect();
        // What the attributes of the item being passed have said.
        let (mut path, mut conditional) = (None, scope.conditional);
        for (at, token) in tokens.iter().enumerate() {
            match (&tokens[..at], token) {
                ([.., Punct(hash)], Group(attribute)) if hash.as_char() == '#' => {
                    match &attribute.stream().into_iter().collect::<Vec<_>>()[..] {
                        [Ident(key), _, value] if key == "path" => path = text_of(value.clone()),
                        [Ident(key), ..] if key == "cfg" || key == "cfg_attr" => conditional = true,
                        _ => {}
                    }
                    continue;
                }
                ([.., Ident(word), Ident(name)], Group(_) | Punct(_)) if word == "mod" => {
                    let name = name.to_string();
                    let scope = Scope { conditional, ..*scope };
                    self.add_module(name.trim_start_matches("r#"), path.as_deref(), token, &scope);
                }
                ([.., Ident(name), Punct(_)], Group(arguments))
                    if name == "include" || name == "include_str" =>
                {
                    let included = text_of(arguments.stream());
                    let folder = scope.file.parent().unwrap_or(scope.file);
                    included.map(|included| self.add_text(&folder.join(included), true));
                }
                (_, Group(group)) => self.scan(group.stream(), &Scope { conditional, ..*scope }),
                _ => {}
            }
            if matches!(token, Punct(end) if end.as_char() == ';')
                || matches!(token, Group(body) if body.delimiter() == Delimiter::Brace)
            {
                (path, conditional) = (None, scope.conditional);
            }
        }
    }

    /// `body` is the module's braces, or its semicolon.
    fn add_module(&mut self, name: &str, path: Option<&str>, body: &TokenTree, scope: &Scope<'_>) {
        let named = path.map_or_else(|| scope.modules.join(name), |path| scope.base.join(path));
        if let TokenTree::Group(body) = body {
            self.scan(body.stream(), &Scope { base: &named, modules: &named, ..*scope });
        } else if path.is_some() {
            self.add_file(&named, true, scope.conditional);
        } else {
            self.add_file(&named.with_extension("rs"), false, scope.conditional);
            self.add_file(&named.join("mod.rs"), true, scope.conditional);
        }
    }
}

fn text_of(literal: impl Into<Tokens>) -> Option<String> {
    syn::parse2::<LitStr>(literal.into()).ok().map(|literal| literal.value())
}

#[cfg(test)]
mod tests {
    use super::*;

    const GAME: [(&str, &str); 7] = [
        ("lib.rs", "mod walk;\n#[cfg(unix)]\npub(crate) mod host;\nmod inner { mod deep; }\n"),
        ("walk.rs", "mod speed;\n#[path = \"other/jump.rs\"]\nmod jump;\n"),
        ("walk/speed.rs", "fn speed() -> &'static str { include_str!(\"speed.txt\") }\n"),
        ("walk/speed.txt", "4.0\n"),
        ("other/jump.rs", "const JUMP: f32 = 1.0;\n"),
        ("host/mod.rs", "const PORT: u16 = 1;\n"),
        ("inner/deep.rs", "const DEPTH: u8 = 1;\n"),
    ];

    fn sources(case: &str, edit: impl Fn(&str, &str) -> String) -> Sources {
        let folder = std::env::temp_dir().join(format!("sources-{}-{case}", std::process::id()));
        for (name, text) in GAME.into_iter().chain([("unused.rs", "")]) {
            std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
            std::fs::write(folder.join(name), edit(name, text)).unwrap();
        }
        let mut sources = Sources::default();
        sources.add_file(&folder.join("lib.rs"), true, false);
        std::fs::remove_dir_all(folder).unwrap();
        sources
    }

    #[test]
    fn the_hash_follows_every_file_of_the_crate_and_nothing_else() {
        let plain = sources("plain", |_, text| text.into());
        let watched: Vec<_> = plain.conditional.iter().filter_map(|it| it.file_name()).collect();
        assert_eq!(watched, ["speed.txt", "mod.rs"]);
        let windows =
            sources("windows", |_, text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
        assert_eq!(windows.hash, plain.hash);
        let edited = |file: &str| {
            sources("edit", |name, text| format!("{text}{}", if name == file { ";" } else { "" }))
        };
        assert_eq!(edited("unused.rs").hash, plain.hash);
        GAME.iter().for_each(|(file, _)| assert_ne!(edited(file).hash, plain.hash, "{file}"));
    }
}
