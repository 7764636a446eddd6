//! The functions that a script can call, by number.

use crate::cells::{Cells, Encoding, push_text};
use crate::context::{self, Context};
use crate::kind::{Kind, Part, Parts};
use crate::{Outcome, api};
use serde_json::json;
use std::cell::Cell;
use std::sync::{LazyLock, OnceLock};
use tickwind_ecs::wire::{BitReader, Bytes, Layout};

pub(crate) struct Function {
    /// The type or the context whose method it is in TypeScript.
    pub owner: &'static str,
    pub name: &'static str,
    pub doc: &'static str,
    pub body: Body,
}

/// Each parameter with its name, and the result.
type Signature = (Vec<(&'static str, Layout)>, Layout);

pub(crate) enum Body {
    /// One whose TypeScript is written from its signature.
    Typed {
        signature: fn() -> Signature,
        run: fn(&mut Context<'_, '_>, &mut BitReader<'_>) -> Outcome<Bytes>,
    },
    /// One that reads and writes cells itself, since their kinds depend on the call.
    Raw(fn(&mut Context<'_, '_>, &mut Cells<'_>, &mut Vec<f64>) -> Outcome),
}

impl Function {
    pub const fn raw(
        name: &'static str,
        run: fn(&mut Context<'_, '_>, &mut Cells<'_>, &mut Vec<f64>) -> Outcome,
    ) -> Self {
        Self { owner: "raw", name, doc: "", body: Body::Raw(run) }
    }
}

/// Lists the methods of one owner. Each body has the owner's part of the [`Context`] under the name that is
/// given, and may use `?`.
///
/// In TypeScript a name is in camel case, and an `Option` at the end may be left out. A first parameter `this` makes a method of
/// a value, and `this_mut` one that overwrites the value with its result.
macro_rules! functions {
    ($list:ident: $owner:literal, $game:pat = $access:ident; $(
        $(#[doc = $doc:literal])*
        fn $name:ident($($parameter:ident: $kind:ty),* $(,)?) $(-> $result:ty)? $body:block
    )*) => {
        #[allow(unused_variables, unused_parens, clippy::unused_unit, reason = "not every function has all parts")]
        pub(crate) const $list: &[$crate::table::Function] = &[$($crate::table::Function {
            owner: $owner,
            name: stringify!($name),
            doc: if cfg!(target_arch = "wasm32") { "" } else { concat!($($doc),*) },
            body: $crate::table::Body::Typed {
                signature: || (
                    vec![$((stringify!($parameter), <$kind as Data>::layout())),*],
                    <($($result)?) as Data>::layout(),
                ),
                run: |context, input| {
                    $(let $parameter = <$kind as Data>::read(input).map_err(|it| it.to_string())?;)*
                    let $game = context.$access()?;
                    let result: ($($result)?) = $body;
                    Ok(tickwind_ecs::wire::Bytes::encoded(&result))
                },
            },
        }),*];
    };
}

pub(crate) use functions;

struct Entry {
    function: &'static Function,
    /// Of its parameters as one record, and of its result.
    kinds: OnceLock<[Kind; 2]>,
}

/// A script knows the numbers of these two, and learns the others from the first.
const OWN: &[Function] = &[Function::raw("list", list), Function::raw("signature", signature)];

static TABLE: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let all = OWN.iter().chain(api::ALL.iter().copied().flatten());
    all.map(|function| Entry { function, kinds: OnceLock::new() }).collect()
});

impl Entry {
    fn numbered(number: usize) -> Outcome<&'static Self> {
        TABLE.get(number).ok_or_else(|| format!("the engine has no function {number}"))
    }

    fn kinds(&self, signature: fn() -> Signature) -> &[Kind; 2] {
        self.kinds.get_or_init(|| {
            let (parameters, result) = signature();
            let part = |(name, layout): (&str, Layout)| {
                Part::of((name.into(), layout.clone(), layout.default_bytes()))
            };
            let parts = parameters.into_iter().map(part).collect();
            [Kind::Record(Parts { parts, ..Parts::default() }), Kind::of(&result)]
        })
    }
}

fn list(_: &mut Context<'_, '_>, _: &mut Cells<'_>, out: &mut Vec<f64>) -> Outcome {
    let names: Vec<_> =
        TABLE.iter().map(|it| [it.function.owner, it.function.name].join(".")).collect();
    push_text(&names.join(" "), out);
    Ok(())
}

fn signature(_: &mut Context<'_, '_>, cells: &mut Cells<'_>, out: &mut Vec<f64>) -> Outcome {
    let entry = Entry::numbered(cells.next() as usize)?;
    let Body::Typed { signature, .. } = entry.function.body else {
        return Err("it has no signature".into());
    };
    let [parameters, result] = entry.kinds(signature);
    push_text(
        &json!({ "doc": entry.function.doc.trim(), "parameters": parameters, "result": result })
            .to_string(),
        out,
    );
    Ok(())
}

fn run(number: u32, cells: &mut Cells<'_>, out: &mut Vec<f64>) -> Outcome {
    let entry = Entry::numbered(number as usize)?;
    context::borrow(|context| match entry.function.body {
        Body::Raw(run) => run(context, cells, out),
        Body::Typed { signature, run } => {
            let [parameters, result] = entry.kinds(signature);
            let given = parameters.encode(cells, Encoding::Exact, entry.function.name)?;
            let answer = run(context, &mut BitReader::new(&given))?;
            result.decode(&answer, Encoding::Exact, out).map_err(|cause| cause.to_string())
        }
    })
}

/// What is passed in one call, and back. Its memory serves the next.
#[derive(Default)]
pub(crate) struct Exchange {
    pub given: Vec<f64>,
    pub answer: Vec<f64>,
}

thread_local!(static SPARE: Cell<Exchange> = Cell::default());

impl Exchange {
    /// That of the last call, unless that is still under way.
    pub fn take() -> Self {
        SPARE.take()
    }

    /// Gives the length of the answer, negated if that is the text of an error.
    pub fn call(&mut self, number: u32) -> i32 {
        self.answer.clear();
        match run(number, &mut Cells(&self.given), &mut self.answer) {
            Ok(()) => self.answer.len() as i32,
            Err(cause) => self.fail(&cause),
        }
    }

    pub fn fail(&mut self, cause: &str) -> i32 {
        self.answer.clear();
        push_text(cause, &mut self.answer);
        -(self.answer.len() as i32)
    }

    pub fn keep(self) {
        SPARE.set(self);
    }
}
