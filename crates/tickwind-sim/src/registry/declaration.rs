//! Describing a component while the program runs.

use crate::Share;
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};
use tickwind_ecs::Descriptor;
use tickwind_wire::{Data, Layout, Member};

/// A component that has no Rust type, for [`Rules::declare`](crate::Rules::declare).
///
/// ```
/// # use tickwind_sim::{Declaration, Rules, Share};
/// let health = Declaration::new("Health").field("now", 100.0_f32).field("lives", 3_u8);
/// Rules::new("game").declare(health.replicated(Share::default()));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Declaration {
    name: String,
    former_names: Vec<String>,
    fields: Vec<(String, Member)>,
    dropped: Vec<String>,
    share: Option<Share>,
    pub(crate) is_in_profile: bool,
}

impl Declaration {
    /// One with no fields, which stays on the server.
    ///
    /// # Panics
    /// Unless `name` is made of letters, digits and `_`.
    pub fn new(name: &str) -> Self {
        let (former_names, fields, dropped, share, is_in_profile) = Default::default();
        Self { name: checked(name), former_names, fields, dropped, share, is_in_profile }
    }

    /// Adds a field with the type and the default of `default`.
    ///
    /// # Panics
    /// If the name is taken, or is not made of letters, digits and `_`.
    pub fn field<T: Data>(self, name: &str, default: T) -> Self {
        self.renamed_field(name, &[], default)
    }

    /// As [`field`](Self::field), for one that earlier builds saved under other names.
    pub fn renamed_field<T: Data>(mut self, name: &str, was: &[&str], default: T) -> Self {
        let is_new = self.fields.iter().all(|field| field.0 != name);
        assert!(is_new, "`{}` has two fields named `{name}`", self.name);
        self.fields.push((checked(name), Member::field(name, intern(was), Some(&default), None)));
        self
    }

    /// Says that earlier builds saved the component under this name.
    pub fn was(mut self, name: &str) -> Self {
        self.former_names.push(name.into());
        self
    }

    /// Says that the saved values of a field that it no longer has are meant to go.
    pub fn dropped(mut self, field: &str) -> Self {
        self.dropped.push(field.into());
        self
    }

    /// Replicates it.
    pub fn replicated(self, share: Share) -> Self {
        Self { share: Some(share), ..self }
    }

    /// Makes it part of each player's [profile](crate::Rules::profile).
    pub fn in_profile(self) -> Self {
        Self { is_in_profile: true, ..self }
    }

    pub(crate) fn finish(self) -> (Descriptor, Option<Share>) {
        let name = intern(&[self.name])[0];
        let fields = self.fields.into_iter().map(|field| field.1).collect();
        let layout = Layout::record(fields).declared(name, intern(&self.dropped));
        (Descriptor::new(name, name, intern(&self.former_names), layout), self.share)
    }
}

fn checked(name: &str) -> String {
    let is_word = !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    assert!(is_word, "{name:?} cannot name a component or a field; use letters, digits and _");
    name.into()
}

/// Gives names the lifetime that those of Rust types have. Each list is kept once, so declaring the
/// same again takes no more memory.
pub fn intern(names: &[impl AsRef<str>]) -> &'static [&'static str] {
    static KEPT: Mutex<BTreeSet<&'static [&'static str]>> = Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let same = kept.iter().find(|list| list.iter().copied().eq(names.iter().map(AsRef::as_ref)));
    same.copied().unwrap_or_else(|| {
        let list = names.iter().map(|name| &*name.as_ref().to_owned().leak());
        let list: &[&str] = list.collect::<Vec<_>>().leak();
        kept.insert(list);
        list
    })
}
