//! Putting the hidden functions back into a hollow module, once it is bound.

use super::hollow::{Hollow, MARK, stubbed};
use super::module::{List, Module};
use super::references::Numbering;
use anyhow::{Result, ensure};
use wasm_encoder::SectionId;

/// Each stub that `bound` still has gets its code. The hidden functions which that calls are added at the end,
/// and so are all the types of the first module.
pub(super) fn graft(hollow: &Hollow<'_>, bound: &Module<'_>) -> Result<Vec<u8>> {
    let mut numbers = Numbering::new(hollow.module.types.len(), bound.types.len());
    let mut exports = List::default();
    for export in &bound.exports {
        match export.name.strip_prefix(MARK).map(str::parse) {
            None => exports.push_export(export),
            Some(Ok(callee)) => numbers.set(callee, export.index),
            Some(Err(_)) => ensure!(export.index == 0, "wasm-bindgen has moved {}", export.name),
        }
    }
    let stubs = bound.bodies.iter().map(stubbed).collect::<Result<Vec<_>>>()?;
    for (stub, index) in stubs.iter().zip(bound.imports.len() as u32..) {
        stub.iter().for_each(|&hidden| numbers.set(hidden, index));
    }

    let (mut types, more) = (bound.list(SectionId::Type)?, hollow.module.list(SectionId::Type)?);
    let first_type = types.count;
    types.count += more.count;
    types.items.extend(more.items);
    let (mut functions, mut code) = (bound.list(SectionId::Function)?, List::default());
    for (body, stub) in bound.bodies.iter().zip(stubs) {
        match stub {
            Some(hidden) => {
                code.push(&hollow.code(hidden).renumbered(&mut numbers, first_type)[..])
            }
            None => code.push(body.as_bytes()),
        }
    }
    while let Some(hidden) = numbers.next_added() {
        functions.push(&(first_type + hollow.module.types[hidden as usize]));
        code.push(&hollow.code(hidden).renumbered(&mut numbers, first_type)[..]);
    }
    Ok(bound.encode_with(&[
        (SectionId::Type, types),
        (SectionId::Function, functions),
        (SectionId::Export, exports),
        (SectionId::Code, code),
    ]))
}
