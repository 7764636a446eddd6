//! A module without the code that `wasm-bindgen` has no need to see.

use super::module::{List, Module};
use super::references::{Code, Numbering};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::thread;
use wasm_encoder::reencode::Reencode;
use wasm_encoder::{ElementSection, Function, SectionId};
use wasmparser::{Export, ExternalKind, FunctionBody, Operator};

/// What starts the name of each import and export through which a binding is described.
const DESCRIBES: &str = "__wbindgen_describe";
/// What starts the name of each export that is added here. A number or one of [`FIRSTS`] follows.
pub(super) const MARK: &str = "hollow:";
/// These are exported so that they are kept, though only hidden code uses them.
pub(super) const FIRSTS: [(&str, ExternalKind); 2] =
    [("global", ExternalKind::Global), ("table", ExternalKind::Table)];
/// A stub starts with a constant that is this and its function's number.
const STUB: i64 = (u32::from_be_bytes(*b"stub") as i64) << 32;

/// A module, and which of its functions are hidden.
pub(super) struct Hollow<'a> {
    pub module: Module<'a>,
    /// For each body.
    code: Vec<Code<'a>>,
    /// For each function.
    is_hidden: Vec<bool>,
}

impl<'a> Hollow<'a> {
    pub fn of(module: Module<'a>) -> Result<Self> {
        ensure!(!module.has_start, "a module that is built for threads cannot be bound");
        let (code, imports) = (scan(&module.bodies)?, module.imports.len());
        let mut is_hidden = vec![false; imports];
        // `wasm-bindgen` runs these, and so all that they call.
        let mut interpreted = Vec::new();
        for (code, index) in code.iter().zip(imports..) {
            let imported = || code.functions().filter_map(|it| module.imports.get(it));
            is_hidden.push(code.is_plain && imported().next().is_none());
            interpreted.extend(imported().any(|it| it.starts_with(DESCRIBES)).then_some(index));
        }
        for export in module.exports.iter().filter(|it| it.kind == ExternalKind::Func) {
            is_hidden[export.index as usize] = false;
            interpreted.extend(export.name.starts_with(DESCRIBES).then_some(export.index as usize));
        }
        let mut is_visited = vec![false; is_hidden.len()];
        while let Some(index) = interpreted.pop() {
            if index >= imports && !std::mem::replace(&mut is_visited[index], true) {
                is_hidden[index] = false;
                interpreted.extend(code[index - imports].functions());
            }
        }
        Ok(Self { module, code, is_hidden })
    }

    /// Of a function that is no import.
    pub fn code(&self, index: u32) -> &Code<'a> {
        &self.code[index as usize - self.module.imports.len()]
    }

    /// A hidden function is a stub if anything else names it, and otherwise left out. Each other one that
    /// hidden code calls gets an exported caller, since `wasm-bindgen` may drop it or send its calls elsewhere.
    pub fn encode(&self) -> Result<Vec<u8>> {
        let (module, imports) = (&self.module, self.module.imports.len());
        let hidden = self.code.iter().zip(&self.is_hidden[imports..]).filter(|it| *it.1);
        let callees = hidden.flat_map(|(code, _)| code.functions());
        let entrances: BTreeSet<_> = callees.filter(|&it| !self.is_hidden[it]).collect();
        let mut numbers = Numbering::new(module.types.len(), imports + entrances.len());
        (0..imports as u32).for_each(|import| numbers.set(import, import));

        let [mut functions, mut exports, mut code]: [List; 3] = Default::default();
        for (callee, index) in entrances.into_iter().zip(imports as u32..) {
            let (name, signature) = (format!("{MARK}{callee}"), module.types[callee]);
            exports.push_export(&Export { name: &name, kind: ExternalKind::Func, index });
            functions.push(&signature);
            code.push(&caller(numbers.of(callee as u32), module.arities[signature as usize]));
        }
        for (name, kind) in FIRSTS {
            exports.push_export(&Export { name: &format!("{MARK}{name}"), kind, index: 0 });
        }
        for &Export { name, kind, index } in &module.exports {
            let index = if kind == ExternalKind::Func { numbers.of(index) } else { index };
            exports.push_export(&Export { name, kind, index });
        }
        let mut elements = ElementSection::new();
        if let Some(section) = module.elements.clone() {
            numbers.parse_element_section(&mut elements, section)?;
        }
        while let Some(index) = numbers.next_added() {
            functions.push(&module.types[index as usize]);
            match self.is_hidden[index as usize] {
                true => code.push(&stub(index)),
                false => code.push(&self.code(index).renumbered(&mut numbers, 0)[..]),
            }
        }
        Ok(module.encode_with(&[
            (SectionId::Function, functions),
            (SectionId::Export, exports),
            (SectionId::Element, List::of_section(&elements)?),
            (SectionId::Code, code),
        ]))
    }
}

fn scan<'a>(bodies: &[FunctionBody<'a>]) -> Result<Vec<Code<'a>>> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let parts = bodies.chunks(bodies.len().div_ceil(4 * cores).max(1));
        let scan = |part: &[_]| part.iter().map(Code::scan).collect::<Result<Vec<_>>>();
        let jobs: Vec<_> = parts.map(|part| scope.spawn(move || scan(part))).collect();
        let mut all = Vec::new();
        for job in jobs {
            all.extend(job.join().ok().context("reading the module has panicked")??);
        }
        Ok(all)
    })
}

fn stub(index: u32) -> Function {
    let mut stub = Function::new([]);
    stub.instructions().i64_const(STUB + i64::from(index)).unreachable().end();
    stub
}

/// The number that the function had which this stands for, if it is a stub.
pub(super) fn stubbed(body: &FunctionBody<'_>) -> Result<Option<u32>> {
    let mut code = body.get_operators_reader()?;
    Ok(match code.read()? {
        Operator::I64Const { value } if code.read()? == Operator::Unreachable => {
            value.wrapping_sub(STUB).try_into().ok()
        }
        _ => None,
    })
}

fn caller(callee: u32, arity: u32) -> Function {
    let mut caller = Function::new([]);
    let mut code = caller.instructions();
    (0..arity).for_each(|parameter| _ = code.local_get(parameter));
    code.call(callee).end();
    caller
}
