//! Binding a wasm module to JavaScript.
//!
//! `wasm-bindgen` builds a tree of every function and writes it out again, which takes seconds for a module
//! that is not optimised. Yet it reads or changes only the few that describe a binding or call an import.
//! So it can be shown a *hollow* module, in which the others are stubs, and those are then grafted back.

mod graft;
mod hollow;
mod module;
mod program;
mod references;

pub(crate) use program::program;

use crate::command::Run;
use anyhow::{Context, Result};
use hollow::Hollow;
use module::Module;
use std::{fs, path::Path, process::Command};

/// Has `program` write `NAME.js` and `NAME_bg.wasm` into `folder`, without the code that is never called.
pub(crate) fn bind(program: &Path, wasm: &Path, folder: &Path) -> Result<()> {
    let name = wasm.file_stem().unwrap_or_default().to_string_lossy();
    show(program, &crate::roots::quicken_file(wasm)?, &name, folder)
}

fn show(program: &Path, module: &[u8], name: &str, folder: &Path) -> Result<()> {
    let shown = folder.join(format!("{name}.shown"));
    fs::write(&shown, module).with_context(|| format!("cannot write {}", shown.display()))?;
    Command::new(program).arg(&shown).arg(folder).run()?;
    Ok(fs::remove_file(shown)?)
}

/// The same in a fraction of the time, for a module whose size does not matter.
pub(crate) fn bind_quickly(program: &Path, wasm: &Path, folder: &Path) -> Result<()> {
    let bytes = fs::read(wasm).with_context(|| format!("cannot read {}", wasm.display()))?;
    let module = Module::parse(&bytes).with_context(|| format!("{} is damaged", wasm.display()))?;
    let hollow = Hollow::of(module)?;
    let name = wasm.file_stem().unwrap_or_default().to_string_lossy();
    show(program, &hollow.encode()?, &name, folder)?;
    let bound = folder.join(format!("{name}_bg.wasm"));
    let whole = graft::graft(&hollow, &Module::parse(&fs::read(&bound)?)?)?;
    Ok(fs::write(bound, whole)?)
}

// Every test in a browser runs a module that has been through this and the real `wasm-bindgen`.
#[cfg(test)]
mod tests {
    use super::*;
    use references::Code;
    use wasm_encoder::{
        CodeSection, EntityType, ExportKind, ExportSection, Function, FunctionSection,
        ImportSection, TypeSection,
    };
    use wasmparser::Operator;

    /// After two imports: each function's name, by which it is known whatever its number, and what it calls.
    const FUNCTIONS: [(char, &[u32]); 7] = [
        ('m', &[3]),
        ('a', &[4, 5]),
        ('b', &[5]),
        ('i', &[0]),
        ('d', &[7]),
        ('e', &[8]),
        ('f', &[1]),
    ];

    fn module() -> Vec<u8> {
        let (mut types, mut imports, mut functions) =
            (TypeSection::new(), ImportSection::new(), FunctionSection::new());
        let (mut exports, mut code) = (ExportSection::new(), CodeSection::new());
        types.ty().function([], []);
        for name in ["alert", "__wbindgen_describe"] {
            imports.import("host", name, EntityType::Function(0));
        }
        exports.export("main", ExportKind::Func, 2);
        exports.export("__wbindgen_describe_alert", ExportKind::Func, 6);
        for (name, callees) in FUNCTIONS {
            let mut function = Function::new([]);
            let mut sink = function.instructions();
            sink.i32_const(name as i32).drop();
            callees.iter().for_each(|&callee| _ = sink.call(callee));
            sink.end();
            functions.function(0);
            code.function(&function);
        }
        let mut file = wasm_encoder::Module::new();
        file.section(&types).section(&imports).section(&functions).section(&exports).section(&code);
        file.finish()
    }

    /// The names of all that a call would run, in order.
    fn trace(module: &Module<'_>, function: usize) -> String {
        let Some(body) = function.checked_sub(module.imports.len()).map(|it| &module.bodies[it])
        else {
            return format!("({})", module.imports[function]);
        };
        let own = match body.get_operators_reader().unwrap().read().unwrap() {
            Operator::I32Const { value } => char::from(value as u8).into(),
            _ => String::new(),
        };
        Code::scan(body).unwrap().functions().fold(own, |all, callee| all + &trace(module, callee))
    }

    fn traces(bytes: &[u8]) -> Vec<String> {
        let module = Module::parse(bytes).unwrap();
        let exports = module.exports.iter().filter(|it| !it.name.starts_with(hollow::MARK));
        exports.map(|export| trace(&module, export.index as usize)).collect()
    }

    #[test]
    fn descriptions_are_shown_whole_and_what_is_hidden_calls_the_same_once_grafted() {
        let bytes = module();
        let hollow = Hollow::of(Module::parse(&bytes).unwrap()).unwrap();
        let shown = hollow.encode().unwrap();
        assert_eq!(traces(&shown), ["m", "def(__wbindgen_describe)"]);
        let whole = graft::graft(&hollow, &Module::parse(&shown).unwrap()).unwrap();
        assert_eq!(traces(&whole), ["mabi(alert)i(alert)", "def(__wbindgen_describe)"]);
    }
}
